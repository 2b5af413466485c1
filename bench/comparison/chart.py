"""An SVG chart of Ferry's speed over its fastest peer's, with data on the device.

Bars start at 1 on a logarithmic axis, so a loss points left.
"""

import math
from dataclasses import dataclass

from .catalog import COPY
from .results import Results
from .svg import BLUE, GREY, ORANGE, box, heading, picture, text
from .tables import TIMES, ratio, share

LEFT, RIGHT, TOP, ROW, BAR = 170, 600, 76, 22, 14
FASTER, SLOWER, NO_PEER = BLUE, ORANGE, GREY
KEYS = [(FASTER, "Faster"), (SLOWER, "Slower"), (NO_PEER, "No peer: share of the copy rate")]
MOST_TICKS = 9


@dataclass
class Bar:
    case: str
    speed: float
    label: str
    colour: str


def bars_of(results: Results) -> list[Bar]:
    bars = []
    for own in results.own("device"):
        against = results.best_peer(own) or COPY
        speed = results.speed(own, against)
        if speed and against == COPY:
            bars.append(Bar(own["case"], speed, f"{share(speed)} of copy", NO_PEER))
        elif speed:
            colour = FASTER if speed >= 1 else SLOWER
            bars.append(Bar(own["case"], speed, f"{ratio(speed)} {against}", colour))
    return bars


def chart(results: Results) -> str:
    bars = bars_of(results)
    powers = [-1, 1, *(math.log2(bar.speed) for bar in bars)]
    low, high = math.floor(min(powers)), math.ceil(max(powers))
    step = math.ceil((high - low + 1) / MOST_TICKS)
    bottom = TOP + ROW * len(bars)

    def place(power: float) -> float:
        return LEFT + (RIGHT - LEFT) * (power - low) / (high - low)

    shapes = heading(f"Ferry's speed over its fastest peer's, on {results.device}", KEYS)
    for power in range(low + -low % step, high + 1, step):
        tick = f"{2**power}{TIMES}" if power >= 0 else f"1/{2**-power}"
        shapes.append(text(place(power), TOP - 7, tick, 'text-anchor="middle" font-size="12"'))
        shapes.append(
            box(place(power) - 0.5, TOP, 1, bottom - TOP, f'opacity="{0.2 if power else 1}"')
        )
    for index, bar in enumerate(bars):
        y = TOP + ROW * index + (ROW - BAR) / 2
        start, end = sorted([place(0), place(math.log2(bar.speed))])
        shapes.append(text(LEFT - 12, y + BAR - 3, bar.case, 'text-anchor="end"'))
        shapes.append(box(start, y, max(end - start, 1.5), BAR, f'fill="{bar.colour}"'))
        shapes.append(text(end + 7, y + BAR - 3, bar.label))

    return picture(bottom + 8, shapes)
