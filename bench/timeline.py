"""Draws the middle of a trace's last stream as an SVG, and prints how far its stages overlapped."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from comparison import svg

STAGES = {"upload": svg.BLUE, "kernel": svg.ORANGE, "download": svg.GREEN}
LEFT, RIGHT, TOP = 130, svg.WIDTH - 12, 62
CHUNKS_SHOWN = 12


@dataclass(frozen=True)
class Slice:
    category: str
    line: int
    start: float  # microseconds
    end: float


def last_stream(path: Path) -> tuple[str, Slice, list[Slice]]:
    """The device's name, the call, and what happened during it."""
    events = json.loads(path.read_text())
    timed = [each for each in events if each["ph"] == "X"]
    slices = [Slice(e["cat"], e["tid"], e["ts"], e["ts"] + e["dur"]) for e in timed]
    calls = [
        made for made, event in zip(slices, timed, strict=True) if event["name"] == "ferry_stream"
    ]
    if not calls:
        raise SystemExit(f"{path} has no call of ferry_stream")

    groups = [each["args"]["name"] for each in events if each["name"] == "process_name"]
    call = calls[-1]
    return groups[-1], call, [each for each in slices if call.start <= each.start < call.end]


def time_with(slices: list[Slice], stages: set[str]) -> float:
    """How long all of these stages were busy at once."""
    own = [each for each in slices if each.category in stages]
    edges = [(each.start, each.category, 1) for each in own]
    edges += [(each.end, each.category, -1) for each in own]
    busy = dict.fromkeys(stages, 0)
    total = before = 0.0
    for time, stage, change in sorted(edges):
        if all(busy.values()):
            total += time - before
        busy[stage] += change
        before = time
    return total


def draw(device: str, slices: list[Slice]) -> str:
    kernels = sorted(each.start for each in slices if each.category == "kernel")
    first = max(0, (len(kernels) - CHUNKS_SHOWN) // 2)
    start = kernels[first]
    end = kernels[first + CHUNKS_SHOWN] if len(kernels) > first + CHUNKS_SHOWN else None
    span = (end or max(each.end for each in slices)) - start

    def x_of(time: float) -> float:
        return LEFT + (RIGHT - LEFT) * min(1, max(0, (time - start) / span))

    def bars(chosen: list[Slice], y: int, height: int, colour: str) -> list[str]:
        ends = [(x_of(each.start), x_of(each.end)) for each in chosen]
        style = f'fill="{colour}"'
        return [svg.box(a, y, max(0.3, b - a - 0.5), height, style) for a, b in ends if a < b]

    shapes = svg.heading(f"A stream on {device}", [])
    y = TOP - 24
    for stage, colour in STAGES.items():
        shapes += [svg.text(8, y + 16, f"{stage} queue")]
        shapes += bars([each for each in slices if each.category == stage], y, 22, colour)
        y += 28

    copies = [each for each in slices if each.category == "staging"]
    threads = sorted({each.line for each in copies})
    shapes += [svg.text(8, y + 16, f"{len(threads)} threads"), svg.text(8, y + 32, "copying")]
    for row, thread in enumerate(threads):
        shapes += bars([each for each in copies if each.line == thread], y + 7 * row, 5, svg.GREY)
    y += max(40, 7 * len(threads)) + 4

    step = next(n * 10**power for power in range(9) for n in (1, 2, 5) if n * 10**power > span / 8)
    for time in range(0, int(0.94 * span), step):
        x = x_of(start + time)
        shapes += [svg.box(x, y, 1, 5, ""), svg.text(x, y + 19, f"{time} µs", 'font-size="11"')]
    return svg.picture(y + 28, shapes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path)
    parser.add_argument("picture", type=Path)
    given = parser.parse_args()

    device, call, slices = last_stream(given.trace)
    given.picture.write_text(draw(device, slices))
    whole = call.end - call.start
    print(f"{device}: the call took {whole / 1000:.2f} ms")
    for stages in [*({each} for each in STAGES), {"upload", "download"}, set(STAGES)]:
        print(f"{time_with(slices, stages) / whole:4.0%} {' and '.join(sorted(stages))}")


if __name__ == "__main__":
    main()
