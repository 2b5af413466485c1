"""Markdown for the benchmarks' reports."""


def duration(time: float) -> str:
    return f"{time * 1e6:.1f} µs" if time < 1e-3 else f"{time * 1e3:.1f} ms"


def table(heading: list[str], lines: list[list[str]]) -> str:
    rows = (heading, ["---"] * len(heading), *lines)
    return "".join("| " + " | ".join(row) + " |\n" for row in rows)
