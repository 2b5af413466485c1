"""Measures the figures of docs/performance.md, and prints its tables in Markdown.

Usage: python3 bench/report.py PATH/TO/ferry [RESULTS.json]
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from formatting import duration, table

KIB, MIB, GIB = 2**10, 2**20, 2**30
# Every power of two, and the sizes just past which Ferry changes its route.
SIZES = sorted({2**power for power in range(2, 33)} | {512 * KIB + 4, MIB - 4, 32 * MIB + 4})
SHOWN = [4, 4 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB, 64 * MIB, GIB, 4 * GIB]
KERNEL = Path(__file__).resolve().parent.parent / "examples" / "blur.cl"

Row = dict[str, Any]


def find(rows: list[Row], **wanted: object) -> Row | None:
    return next((row for row in rows if wanted.items() <= row.items()), None)


def seconds(rows: list[Row], **wanted: object) -> float:
    row = find(rows, **wanted)
    if row is None:
        raise SystemExit(f"the benchmark gave no result for {wanted}")
    return float(row["seconds"])


def first_builds(ferry: str) -> list[float]:
    """A new process's first build: once with an empty cache, then several times from it."""
    with tempfile.TemporaryDirectory() as cache:
        command = [ferry, "inspect", str(KERNEL), f"-DVARIANT={os.urandom(4).hex()}", "--time"]
        env = {**os.environ, "FERRY_CACHE_DIR": cache}
        logs = [
            subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr
            for _ in range(6)
        ]
    return [float(re.findall(r"build +([\d.]+) ms", log)[0]) / 1e3 for log in logs]


def transfer_lines(rows: list[Row], name: str) -> list[list[str]]:
    def time(way: str, size: int) -> float:
        return seconds(rows, benchmark=name, way=way, bytes=size)

    def allowance_used(size: int) -> float:
        return time("ferry", size) / (time("plain", size) * 1.1 + 2e-6)

    ferry, plain, pinned = (GIB / time(way, GIB) / 1e9 for way in ("ferry", "plain", "pinned"))
    worst = max(SIZES, key=allowance_used)
    slower = sum(time("ferry", size) > time("plain", size) for size in SIZES)
    return [
        [
            f"{name.capitalize()} 1 GiB",
            f"{ferry:.1f} GB/s",
            f"{plain:.1f} GB/s",
            f"{ferry / plain:.1f} times; {ferry / pinned:.0%} of pinned ({pinned:.1f} GB/s)",
        ],
        [
            f"{name.capitalize()}, Ferry's worst size ({worst} B)",
            duration(time("ferry", worst)),
            duration(time("plain", worst)),
            f"{'within' if allowance_used(worst) <= 1 else 'past'} 10% + 2 µs; "
            f"slower at {slower} of {len(SIZES)} sizes",
        ],
    ]


def rate(rows: list[Row], name: str, way: str) -> float:
    row = find(rows, benchmark=name, way=way)
    if row is None:
        raise SystemExit(f"the benchmark gave no result for {name}, {way}")
    return float(row["bytes"] / row["seconds"] / 1e9)


def rate_lines(rows: list[Row]) -> list[list[str]]:
    """Each has Ferry's way, the raw calls' way if there is one, and a ceiling if there is one."""
    lines = []
    for title, name, way, raw, ceiling in [
        ("Upload 4096x4000 f32 to pitched", "pitched", "ferry", "plain", "pinned"),
        ("The same from pinned memory", "pitched", "ferry_pinned", "", "pinned"),
        ("Upload 4096x4000 f32 to an image", "image", "ferry", "plain", "pinned"),
        ("1 GiB from `malloc`, through a kernel and back", "stream", "ferry", "plain", "both_ways"),
        ("The same from and to pinned memory", "stream", "ferry_pinned", "", "both_ways"),
        ("1 GiB between two contexts", "between", "ferry", "plain", ""),
    ]:
        own = rate(rows, name, way)
        notes = [f"{own / rate(rows, name, raw):.1f} times"] if raw else []
        if ceiling:
            most = rate(rows, name, ceiling)
            notes.append(f"{own / most:.0%} of {ceiling.replace('_', ' ')} ({most:.1f} GB/s)")
        plain = f"{rate(rows, name, raw):.1f} GB/s" if raw else ""
        lines.append([title, f"{own:.1f} GB/s", plain, "; ".join(notes)])
    return lines


def summary(rows: list[Row], builds: list[float]) -> None:
    lines = transfer_lines(rows, "upload") + transfer_lines(rows, "download") + rate_lines(rows)
    for title, name, case in [
        ("Launch, queued", "launch", "queued"),
        ("Launch and wait", "launch", "waited"),
        ("Build, cold", "build", "cold"),
        ("Build, warm", "build", "warm"),
    ]:
        ferry, plain = (seconds(rows, benchmark=name, case=case, way=w) for w in ("ferry", "plain"))
        lines.append(
            [title, duration(ferry), duration(plain), f"{round(ferry / plain * 100) - 100:+}% time"]
        )

    warm = duration(statistics.median(builds[1:]))
    lines.append(["Build, warm, first in a process", warm, "", f"cold: {duration(builds[0])}"])
    waits = [row for row in rows if row["benchmark"] == "wait"]
    loads = [f"{row['cpu_seconds'] / row['seconds']:.1%}" for row in waits]
    late = duration(abs(waits[0]["seconds"] - waits[1]["seconds"]))
    lines.append(["Host CPU in a 100 ms wait", *loads, f"the waits end {late} apart"])
    print(table(["Work", "Ferry", "Raw OpenCL", "Comparison"], lines))


def sweep(rows: list[Row], name: str) -> None:
    def cell(way: str, size: int) -> str:
        row = find(rows, benchmark=name, way=way, bytes=size)
        if row is None:
            return ""
        return duration(row["seconds"]) if size < MIB else f"{size / row['seconds'] / 1e9:.1f}"

    ways = list(dict.fromkeys(row["way"] for row in rows if row["benchmark"] == name))
    cases = {row["bytes"]: row["case"] for row in rows if row["benchmark"] == name}
    lines = [[cases[size], *(cell(way, size) for way in ways)] for size in SHOWN]
    print(table([name.capitalize(), *(f"`{way}`" for way in ways)], lines))


def main() -> None:
    if len(sys.argv) not in (2, 3):
        raise SystemExit(__doc__)
    ferry = sys.argv[1]
    names = ["transfer", "pitched", "image", "stream", "between", "launch", "build", "wait"]
    command = [ferry, "bench", *names, "--json", "--sizes", ",".join(map(str, SIZES))]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    if len(sys.argv) == 3:
        Path(sys.argv[2]).write_text(json.dumps(report))

    print(f"{report['device']}, driver {report['driver_version']}\n")
    summary(report["results"], first_builds(ferry))
    sweep(report["results"], "upload")
    sweep(report["results"], "download")


if __name__ == "__main__":
    main()
