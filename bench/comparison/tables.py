"""The results in Markdown."""

import math

from formatting import table

from .catalog import COPY, FERRY, PARTS, PEERS, SWEPT, Target
from .results import Record, Results

TIMES = "\N{MULTIPLICATION SIGN}"


def decimals(value: float) -> int:
    """Those that give three significant digits."""
    return max(0, 2 - math.floor(math.log10(value)))


def digits(value: float) -> str:
    return f"{value:.{decimals(value)}f}"


def ratio(speed: float) -> str:
    """Rounded down, so that a loss never reads as 1.00."""
    places = min(decimals(speed), 2)
    return f"{math.floor(speed * 10**places + 1e-9) / 10**places:.{places}f}{TIMES}"


def share(speed: float) -> str:
    return f"{math.floor(speed * 100 + 1e-9)}%"


def count(elements: int) -> str:
    return f"2^{elements.bit_length() - 1}" if elements.bit_count() == 1 else str(elements)


def extent_cell(results: Results, own: Record) -> str:
    if not PARTS[results.part].by_shape:
        return count(own["elements"])
    return TIMES.join(count(each) if each > 2**14 else str(each) for each in own["shape"])


def rate_cell(results: Results, own: Record) -> str:
    return digits(results.rate(own, own["seconds"])) if "operations" in own else ""


def peer_cell(results: Results, own: Record, peer: str) -> str:
    speed = results.speed(own, peer)
    if speed is None:
        return "failed" if results.attempts(own, peer) else ""
    cell = f"{digits(results.times(own)[peer] * 1e3)} ({ratio(speed)})"
    return cell if speed >= 1 else f"**{cell}**"


def times_table(results: Results, rows: list[Record], with_copy: bool) -> str:
    peers = [peer.name for peer in PEERS if any(results.attempts(own, peer.name) for own in rows)]
    with_rate = any("operations" in own for own in rows)
    lines = [
        [
            f"`{own['case']}`",
            extent_cell(results, own),
            digits(own["seconds"] * 1e3),
            *([rate_cell(results, own)] if with_rate else []),
            *([share(own["share_of_copy"])] if with_copy else []),
            *(peer_cell(results, own, peer) for peer in peers),
        ]
        for own in rows
    ]
    heading = ["Case", "Shape" if PARTS[results.part].by_shape else "Elements", FERRY]
    heading += [results.rate_unit] * with_rate + ["Of copy"] * with_copy
    return table([*heading, *peers], lines)


def sweep_table(results: Results) -> str:
    columns: dict[str, dict[int, str]] = {}
    for own in sorted(results.sweep(), key=lambda own: SWEPT.index(own["case"])):
        for library, seconds in {FERRY: own["seconds"], **results.times(own)}.items():
            column = columns.setdefault(f"{own['case'].removeprefix('gemm_')} {library}", {})
            column[own["shape"][0]] = digits(results.rate(own, seconds))
    sides = sorted({side for column in columns.values() for side in column})
    lines = [[str(side), *(column.get(side, "") for column in columns.values())] for side in sides]
    return table(["Side", *columns], lines)


def losses(results: Results, rows: list[Record]) -> str:
    races = [(own, peer) for own in rows if (peer := results.best_peer(own))]
    lost = [
        f"`{own['case']}` ({ratio(speed)} {peer})"
        for own, peer in races
        if (speed := results.speed(own, peer)) and speed < 1
    ]
    if not races:
        return "No peer ran these cases.\n"
    among = f"of the {len(races)} cases that a peer ran"
    if not lost:
        return f"Ferry is slower in none {among}.\n"
    return f"Ferry is slower in {len(lost)} {among}: {', '.join(lost)}.\n"


def target_line(results: Results, target: Target) -> list[str]:
    show = share if target.against == COPY else ratio
    speeds = [
        (speed, own["case"])
        for own in results.own("device")
        if target.case in (None, own["case"]) and (speed := results.speed(own, target.against))
    ]

    def verdict(bar: float | None) -> str:
        if bar is None:
            return ""
        if not speeds:
            return show(bar)
        return f"{show(bar)}: {'met' if min(speeds)[0] >= bar else '**missed**'}"

    reached = show(min(speeds)[0]) if speeds else "not measured"
    if speeds and not target.case:
        reached += f" at worst (`{min(speeds)[1]}`)"
    work = f"`{target.case}`" if target.case else "Every shared case"
    return [work, target.against, reached, verdict(target.floor), verdict(target.goal)]


def introduction(results: Results) -> str:
    text = f"{results.device}, driver {results.driver_version}."
    for copy in [row for row in results.ferry if (row["case"], row["place"]) == (COPY, "device")][
        :1
    ]:
        rate = digits(copy["bytes"] / copy["seconds"] / 1e9)
        text += f" A copy kernel reads and writes {rate} GB/s in all."
    for peer, host in sorted({(row["peer"], row["device"]) for row in results.peers}):
        if host != results.device:
            text += f" {peer} runs on {host}."
    return (
        f"{text}\nTimes are in ms. Beside a peer's time is Ferry's speed over that peer's. "
        "Bold marks a loss.\n"
    )


def remarks(results: Results) -> str:
    failures = [
        f"{row['peer']} failed `{row['case']}` ({row['way']}): {row['error']}"
        for row in results.peers
        if "error" in row
    ]
    return "".join(f"- {note}.\n" for note in dict.fromkeys(results.notes + failures))


def markdown(results: Results, chart: str | None = None, sweep: str | None = None) -> str:
    parts = [introduction(results)]
    if chart:
        parts.append(f"![Ferry's speed over its fastest peer's, for each case]({chart})\n")
    for title, rows, with_copy in [
        ("Data on the device", results.own("device"), True),
        ("From host to host", results.own("host"), False),
    ]:
        if rows:
            times = times_table(results, rows, with_copy)
            parts += [f"### {title}\n", times, losses(results, rows)]
    if results.sweep():
        parts.append("### Square GEMM over sizes\n")
        if sweep:
            parts.append(f"![The speed of square GEMM over sizes, beside its peers']({sweep})\n")
        parts += [f"Speeds are in {results.rate_unit}.\n", sweep_table(results)]
    lines = [target_line(results, target) for target in PARTS[results.part].targets[results.kind]]
    if lines:
        parts += ["### Targets\n", table(["Case", "Against", "Reached", "Floor", "Goal"], lines)]
    if not_run := remarks(results):
        parts += ["### Not measured\n", not_run]
    return "\n".join(parts)
