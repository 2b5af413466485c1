"""The results of bench/report.py in Markdown. A figure that is missing leaves its cell empty."""

import math
from collections.abc import Callable

from comparison.results import Record, Results
from comparison.tables import machine, not_measured, ratio, share
from formatting import duration, table
from targets import Bar, Verdict, judge, targets_table

KIB, MIB, GIB = 2**10, 2**20, 2**30
SHOWN = [4, 4 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB, 64 * MIB, GIB, 4 * GIB]
DIRECTIONS = ["upload", "download"]

# The benchmark and Ferry's way: the title, and the way that is its ceiling.
RATES = {
    ("upload", "ferry"): ("Upload {} from `malloc`", "pinned"),
    ("download", "ferry"): ("Download {} to `malloc`", "pinned"),
    ("pitched", "ferry"): ("Upload {} f32 to pitched", "pinned"),
    ("pitched", "ferry_pinned"): ("Upload {} f32 to pitched, from pinned memory", "pinned"),
    ("image", "ferry"): ("Upload {} f32 to an image", "pinned"),
    ("stream", "ferry"): ("{} from `malloc`, through a kernel and back", "both_ways"),
    ("stream", "ferry_pinned"): ("{} from pinned memory, through a kernel and back", "both_ways"),
    ("between", "ferry"): ("{} between two contexts", ""),
}
LAUNCHES = {"queued": "Launch, queued", "waited": "Launch and wait"}
SWITCHES = {"FERRY_TRACE": "`FERRY_TRACE`", "FERRY_CHECK": "`FERRY_CHECK=1`"}
FIRST_BUILD, WAIT = "Build, warm, first in a process", "Host CPU during a 100 ms wait"


def find(results: Results, **wanted: object) -> Record:
    """The largest that matches, up to 1 GiB unless a size is asked for. Empty if there is none."""
    rows = [row for row in results.ferry if wanted.items() <= row.items()]
    rows = [row for row in rows if "bytes" in wanted or row.get("bytes", 0) <= GIB]
    return max(rows, key=lambda row: row.get("bytes", 0), default={})


def seconds(results: Results, name: str, case: str, way: str = "ferry") -> float | None:
    return find(results, benchmark=name, case=case, way=way).get("seconds")


def over(above: float | None, below: float | None) -> float | None:
    return above / below if above is not None and below else None


def rate(results: Results, name: str, way: str) -> float | None:
    row = find(results, benchmark=name, way=way)
    return over(row.get("bytes"), row.get("seconds"))


def load(results: Results, way: str) -> float | None:
    row = find(results, benchmark="wait", way=way)
    return over(row.get("cpu_seconds"), row.get("seconds"))


def cell(value: float | None, show: Callable[[float], str]) -> str:
    return "" if value is None else show(value)


def gigabytes(value: float) -> str:
    return f"{value / 1e9:.1f} GB/s"


def percent(value: float) -> str:
    """Rounded up, so that a cost never reads as within a bar that it passes."""
    return f"{math.ceil(value * 1000 - 1e-6) / 10:g}%"


def extra_time(times: float) -> str:
    if times >= 2:
        return f"{ratio(times)} the time"
    return f"{'+' * (times >= 1)}{percent(times - 1)} time"


def title_of(results: Results, name: str, way: str) -> str:
    size = find(results, benchmark=name, way=way).get("case", "")
    return " ".join(RATES[name, way][0].format(size).split())


def rate_line(results: Results, name: str, way: str) -> list[str]:
    own, ceiling = rate(results, name, way), RATES[name, way][1]
    raw = rate(results, name, "plain") if way == "ferry" else None
    most = rate(results, name, ceiling)
    notes = [cell(over(own, raw), ratio)]
    if own and most:
        notes.append(f"{share(own / most)} of {ceiling.replace('_', ' ')} ({gigabytes(most)})")
    figures = [cell(own, gigabytes), cell(raw, gigabytes), "; ".join(filter(None, notes))]
    return [title_of(results, name, way), *figures]


def any_size(results: Results, name: str) -> Verdict:
    ferry, plain = (
        {
            row["bytes"]: row["seconds"]
            for row in results.ferry
            if (row["benchmark"], row["way"]) == (name, way)
        }
        for way in ("ferry", "plain")
    )
    used = {size: ferry[size] / (plain[size] * 1.1 + 2e-6) for size in ferry if size in plain}
    reached, within, never_slower = "not measured", None, None
    if used:
        worst = max(used, key=lambda size: used[size])
        slower = sum(ferry[size] > plain[size] for size in used)
        reached = (
            f"{duration(ferry[worst])} against {duration(plain[worst])} at worst ({worst} B); "
            f"slower at {slower} of {len(used)} sizes"
        )
        within, never_slower = used[worst] <= 1, not slower
    bars = Bar("+10% + 2 µs", within), Bar("never slower", never_slower)
    return Verdict(f"{name.capitalize()}, any size", "raw call", reached, *bars)


def transfer_verdicts(results: Results) -> list[Verdict]:
    def against(name: str, way: str, other: str, *bars: float | None) -> Verdict:
        speed = over(rate(results, name, way), rate(results, name, other))
        rival, show = ("raw call", ratio) if other == "plain" else (other.replace("_", " "), share)
        return judge(title_of(results, name, way), rival, speed, show, (bars[0], bars[1]))

    return [
        *(against(name, "ferry", "pinned", 0.8, 0.95) for name in DIRECTIONS),
        *(any_size(results, name) for name in DIRECTIONS),
        against("pitched", "ferry", "plain", 4, None),
        against("pitched", "ferry", "pinned", None, 0.85),
        against("stream", "ferry", "plain", 5, 9),
        against("stream", "ferry_pinned", "both_ways", 0.8, 0.95),
    ]


def sweep(results: Results, name: str) -> str:
    def figure(way: str, size: int) -> str:
        time = find(results, benchmark=name, way=way, bytes=size).get("seconds")
        return cell(time, duration if size < MIB else lambda each: f"{size / each / 1e9:.1f}")

    rows = [row for row in results.ferry if row["benchmark"] == name]
    ways = list(dict.fromkeys(row["way"] for row in rows))
    cases = {row["bytes"]: row["case"] for row in rows}
    lines = [[cases[size], *(figure(way, size) for way in ways)] for size in SHOWN if size in cases]
    return table([name.capitalize(), *(f"`{way}`" for way in ways)], lines)


def transfers(results: Results) -> str:
    lines = [rate_line(results, name, way) for name, way in RATES]
    parts = [
        f"{machine(results)}\n",
        table(["Work", "Ferry", "Raw OpenCL", "Comparison"], lines),
        "### Targets\n",
        targets_table(transfer_verdicts(results)),
        "### Transfers by size\n",
        "Rates are in GB/s. Under 1 MiB the figure is the time.\n",
        *(sweep(results, name) for name in DIRECTIONS),
    ]
    return "\n".join(parts + not_measured(results))


def time_line(results: Results, title: str, name: str, case: str) -> list[str]:
    own, raw = (seconds(results, name, case, way) for way in ("ferry", "plain"))
    return [title, cell(own, duration), cell(raw, duration), cell(over(own, raw), extra_time)]


def launch_lines(results: Results, case: str) -> list[list[str]]:
    """A switch can slow the raw calls too, so its cost is over Ferry's ordinary time."""
    lines = [time_line(results, LAUNCHES[case], "launch", case)]
    for variable, switch in SWITCHES.items():
        time = seconds(results, "launch", f"{case} with {variable}")
        cost = cell(over(time, seconds(results, "launch", case)), extra_time)
        title = f"{LAUNCHES[case]}, with {switch}"
        lines.append(
            [title, cell(time, duration), "", cost and f"{cost}, against Ferry without it"]
        )
    return lines


def wait_line(results: Results) -> list[str]:
    own, raw = (find(results, benchmark="wait", way=way) for way in ("ferry", "plain"))
    apart = abs(own["seconds"] - raw["seconds"]) if own and raw else None
    loads = [cell(load(results, way), percent) for way in ("ferry", "plain")]
    return [WAIT, *loads, cell(apart, lambda time: f"the waits end {duration(time)} apart")]


def launch_verdicts(results: Results) -> list[Verdict]:
    def launch(case: str) -> Verdict:
        times = over(seconds(results, "launch", case), seconds(results, "launch", case, "plain"))
        return judge(LAUNCHES[case], "raw calls", times, extra_time, (1.1, 1), lower_wins=True)

    def build(title: str, case: str) -> Verdict:
        time = seconds(results, "build", case)
        return judge(title, "", time, duration, (5e-3, 1e-3), lower_wins=True)

    return [
        *map(launch, LAUNCHES),
        build("Build, warm", "warm"),
        build(FIRST_BUILD, "first warm"),
        judge(WAIT, "", load(results, "ferry"), percent, (0.1, 0.02), lower_wins=True),
    ]


def launches(results: Results) -> str:
    lines = [
        *(line for case in LAUNCHES for line in launch_lines(results, case)),
        time_line(results, "Build, cold", "build", "cold"),
        time_line(results, "Build, warm", "build", "warm"),
        time_line(results, "Build, cold, first in a process", "build", "first cold"),
        time_line(results, FIRST_BUILD, "build", "first warm"),
        wait_line(results),
    ]
    parts = [
        f"{machine(results)}\n",
        table(["Work", "Ferry", "Raw OpenCL", "Comparison"], lines),
        "### Targets\n",
        targets_table(launch_verdicts(results)),
    ]
    return "\n".join(parts + not_measured(results))
