"""The results in Markdown."""

import math

from formatting import table
from targets import Verdict, judge, targets_table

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


def times_table(results: Results, rows: list[Record], on_device: bool) -> str:
    from_host = {own["case"]: digits(own["seconds"] * 1e3) for own in results.own("host")}
    with_host = on_device and bool(from_host)
    peers = [peer.name for peer in PEERS if any(results.attempts(own, peer.name) for own in rows)]
    with_rate = any("operations" in own for own in rows)
    lines = [
        [
            f"`{own['case']}`",
            extent_cell(results, own),
            digits(own["seconds"] * 1e3),
            *([rate_cell(results, own)] if with_rate else []),
            *([share(own["share_of_copy"])] if on_device else []),
            *(peer_cell(results, own, peer) for peer in peers),
            *([from_host.get(own["case"], "")] if with_host else []),
        ]
        for own in rows
    ]
    heading = ["Case", "Shape" if PARTS[results.part].by_shape else "Elements", FERRY]
    heading += [results.rate_unit] * with_rate + ["Of copy"] * on_device
    return table([*heading, *peers, *["Ferry, host to host"] * with_host], lines)


def sweep_table(results: Results) -> str:
    columns: dict[str, dict[int, str]] = {}
    for own in sorted(results.sweep(), key=lambda own: SWEPT.index(own["case"])):
        for library, seconds in {FERRY: own["seconds"], **results.times(own)}.items():
            column = columns.setdefault(f"{own['case'].removeprefix('gemm_')} {library}", {})
            column[own["shape"][0]] = digits(results.rate(own, seconds))
    sides = sorted({side for column in columns.values() for side in column})
    lines = [[str(side), *(column.get(side, "") for column in columns.values())] for side in sides]
    return table(["Side", *columns], lines)


def races(results: Results, rows: list[Record]) -> list[tuple[Record, str]]:
    """The cases that a peer ran, each with its fastest peer."""
    return [(own, peer) for own in rows if (peer := results.best_peer(own))]


def lost(results: Results, rows: list[Record]) -> list[str]:
    return [
        f"`{own['case']}` ({ratio(speed)} {peer})"
        for own, peer in races(results, rows)
        if (speed := results.speed(own, peer)) and speed < 1
    ]


def losses(results: Results, rows: list[Record]) -> str:
    raced, slower = len(races(results, rows)), lost(results, rows)
    if not raced:
        return "No peer ran these cases.\n"
    among = f"of the {raced} cases that a peer ran"
    if not slower:
        return f"Ferry is slower in none {among}.\n"
    return f"Ferry is slower in {len(slower)} {among}: {', '.join(slower)}.\n"


def verdict_of(results: Results, target: Target) -> Verdict:
    speeds = [
        (speed, own["case"])
        for own in results.own("device")
        if target.case in (None, own["case"]) and (speed := results.speed(own, target.against))
    ]
    verdict = judge(
        f"`{target.case}`" if target.case else "Every shared case",
        target.against,
        min(speeds)[0] if speeds else None,
        share if target.against == COPY else ratio,
        (target.floor, target.goal),
    )
    if speeds and not target.case:
        verdict.reached += f" at worst (`{min(speeds)[1]}`)"
    return verdict


def verdicts(results: Results) -> list[Verdict]:
    return [verdict_of(results, target) for target in PARTS[results.part].targets[results.kind]]


def machine(results: Results) -> str:
    host = f", with {results.host}" if results.host else ""
    return f"{results.device}, driver {results.driver_version}{host}."


def introduction(results: Results) -> str:
    text = machine(results)
    copies = [row for row in results.ferry if (row["case"], row["place"]) == (COPY, "device")]
    if copies:
        rate = digits(copies[0]["bytes"] / copies[0]["seconds"] / 1e9)
        text += f" A copy kernel reads and writes {rate} GB/s in all."
    for peer, host in sorted({(row["peer"], row["device"]) for row in results.peers}):
        if host != results.device:
            text += f" {peer} runs on {host}."
    versions = {row["peer"]: row["version"] for row in results.peers if "version" in row}
    text += "".join(f" {peer} is {version}." for peer, version in versions.items())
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


def not_measured(results: Results) -> list[str]:
    return ["### Not measured\n", remarks(results)] if remarks(results) else []


def markdown(results: Results, chart: str | None = None, sweep: str | None = None) -> str:
    parts = [introduction(results)]
    if chart:
        parts.append(f"![Ferry's speed over its fastest peer's, for each case]({chart})\n")
    from_host = [
        own
        for own in results.own("host")
        if any(results.attempts(own, each.name) for each in PEERS)
    ]
    for title, rows, on_device in [
        ("Data on the device", results.own("device"), True),
        ("From host to host, beside the peers", from_host, False),
    ]:
        if rows:
            times = times_table(results, rows, on_device)
            parts += [f"### {title}\n", times, losses(results, rows)]
    if results.sweep():
        parts.append("### Square GEMM over sizes\n")
        if sweep:
            parts.append(f"![The speed of square GEMM over sizes, beside its peers']({sweep})\n")
        parts += [f"Speeds are in {results.rate_unit}.\n", sweep_table(results)]
    if judged := verdicts(results):
        parts += ["### Targets\n", targets_table(judged)]
    return "\n".join(parts + not_measured(results))
