"""A chart of square GEMM's speed over sizes: a panel for each type, a line for each library."""

import math

from .catalog import FERRY, SWEPT
from .results import Results
from .svg import BLUE, GREEN, ORANGE, WIDTH, box, heading, picture, text

TOP, PANEL, ABOVE, BELOW, LEFT, RIGHT = 56, 220, 28, 28, 56, WIDTH - 24
COLOURS = {FERRY: BLUE, "cuBLAS": GREEN, "OpenBLAS": GREEN, "CLBlast": ORANGE}
MOST_STEPS = 5

Lines = dict[str, list[tuple[int, float]]]  # each library's sides and speeds


def lines_of(results: Results, case: str) -> Lines:
    lines: Lines = {}
    for own in results.sweep():
        if own["case"] == case:
            for library, seconds in {FERRY: own["seconds"], **results.times(own)}.items():
                lines.setdefault(library, []).append((own["shape"][0], results.rate(own, seconds)))
    return lines


def round_step(highest: float) -> float:
    unit = math.pow(10, math.floor(math.log10(highest / MOST_STEPS)))
    return next(unit * each for each in (1, 2, 5, 10) if unit * each * MOST_STEPS >= highest)


def panel(title: str, lines: Lines, top: int) -> list[str]:
    sides = [side for line in lines.values() for side, _ in line]
    speeds = [speed for line in lines.values() for _, speed in line]
    low = math.floor(math.log2(min(sides)))
    high = max(math.ceil(math.log2(max(sides))), low + 1)
    step = round_step(max(speeds))
    steps = math.ceil(max(speeds) / step)
    bottom, height = top + PANEL - BELOW, PANEL - ABOVE - BELOW

    def across(side: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(side) - low) / (high - low)

    def up(speed: float) -> float:
        return bottom - height * speed / (step * steps)

    shapes = [text(8, top + 14, title, 'font-weight="bold"')]
    for speed in (step * index for index in range(steps + 1)):
        shapes.append(
            box(LEFT, up(speed) - 0.5, RIGHT - LEFT, 1, f'opacity="{0.2 if speed else 1}"')
        )
        shapes.append(
            text(LEFT - 8, up(speed) + 4, f"{speed:g}", 'text-anchor="end" font-size="12"')
        )
    for side in (2**power for power in range(low, high + 1)):
        shapes.append(
            text(across(side), bottom + 17, str(side), 'text-anchor="middle" font-size="12"')
        )
    for library, line in reversed(lines.items()):
        points = [(across(side), up(speed)) for side, speed in line]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        colour = COLOURS[library]
        shapes.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in points]
    return shapes


def sweep_chart(results: Results) -> str:
    panels = {case: lines for case in SWEPT if (lines := lines_of(results, case))}
    libraries = dict.fromkeys(library for lines in panels.values() for library in lines)
    shapes = heading(
        f"Square GEMM by the matrices' side, on {results.device}",
        [(COLOURS[library], library) for library in libraries],
    )
    for index, (case, lines) in enumerate(panels.items()):
        title = f"{case.removeprefix('gemm_')}, in {results.rate_unit}"
        shapes += panel(title, lines, TOP + PANEL * index)
    return picture(TOP + PANEL * len(panels), shapes)
