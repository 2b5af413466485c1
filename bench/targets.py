"""Judges a figure against its floor and its goal."""

from collections.abc import Callable
from dataclasses import dataclass

from formatting import table


@dataclass
class Bar:
    text: str
    met: bool | None  # None if the figure was not measured

    def __str__(self) -> str:
        return self.text + {None: "", True: ": met", False: ": **missed**"}[self.met]


@dataclass
class Verdict:
    work: str
    against: str
    reached: str
    floor: Bar | None
    goal: Bar | None


def judge(
    work: str,
    against: str,
    value: float | None,
    show: Callable[[float], str],
    bars: tuple[float | None, float | None],
    lower_wins: bool = False,
) -> Verdict:
    def bar(level: float | None) -> Bar | None:
        if level is None:
            return None
        met = None if value is None else value <= level if lower_wins else value >= level
        return Bar(show(level), met)

    reached = "not measured" if value is None else show(value)
    return Verdict(work, against, reached, bar(bars[0]), bar(bars[1]))


def targets_table(verdicts: list[Verdict]) -> str:
    lines = [
        [each.work, each.against, each.reached, str(each.floor or ""), str(each.goal or "")]
        for each in verdicts
    ]
    return table(["Case", "Against", "Reached", "Floor", "Goal"], lines)
