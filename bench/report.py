"""Measures transfers, launches and builds beside raw OpenCL, and prints the tables in Markdown.

Usage: python3 bench/report.py PATH/TO/ferry
"""

import os
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import moving
from comparison.results import Results
from moving import GIB, KIB, MIB
from running import ROOT, Changes, Runner, complaint

# Every power of two, and the sizes just past which Ferry changes its route.
SIZES = sorted({2**power for power in range(2, 33)} | {512 * KIB + 4, MIB - 4, 32 * MIB + 4})
KERNEL = ROOT / "examples" / "blur.cl"
WARM_PROCESSES = 5
LAUNCH_SECONDS = 90


def measure_transfers(runner: Runner, largest: int = 4 * GIB) -> Iterator[Results]:
    """Yields the results so far after each program."""
    results = runner.begin("transfers")
    sizes = ",".join(str(size) for size in SIZES if size <= largest)
    for names in (["upload"], ["download"], ["pitched", "image", "stream", "between"]):
        rows = runner.bench([*names, "--sizes", sizes], results.notes)
        if isinstance(rows, list):
            results.ferry += rows
        else:
            results.notes.append(f"Ferry's {', '.join(names)} failed: {complaint(rows)}")
        yield results


def add_first_builds(runner: Runner, results: Results) -> None:
    """A new process's first build: once with an empty cache, then several times from it."""
    command = runner.command("inspect", str(KERNEL), f"-DVARIANT={os.urandom(4).hex()}", "--time")
    times = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(1 + WARM_PROCESSES):
            done = runner.run(command, {"FERRY_CACHE_DIR": cache}, LAUNCH_SECONDS)
            found = re.findall(r"build +([\d.]+) ms", done.stderr)
            if done.returncode or not found:
                results.notes.append(f"A process's first build failed: {complaint(done)}")
                return
            times.append(float(found[0]) / 1e3)
    for case, seconds in [("first cold", times[0]), ("first warm", statistics.median(times[1:]))]:
        results.ferry.append(
            {"benchmark": "build", "case": case, "way": "ferry", "seconds": seconds}
        )


def measure_launches(runner: Runner) -> Iterator[Results]:
    """Yields the results so far after each program."""
    results = runner.begin("launches")

    def add(names: list[str], changes: Changes = None) -> None:
        rows = runner.bench(names, results.notes, changes, LAUNCH_SECONDS)
        suffix = "".join(f" with {variable}" for variable in changes or {})
        if isinstance(rows, list):
            results.ferry += [row | {"case": row["case"] + suffix} for row in rows]
        else:
            results.notes.append(f"Ferry's {', '.join(names)}{suffix} failed: {complaint(rows)}")

    add(["launch", "build", "wait"])
    yield results
    add_first_builds(runner, results)
    yield results
    with tempfile.TemporaryDirectory() as folder:
        add(["launch"], {"FERRY_TRACE": str(Path(folder, "trace.json"))})
    yield results
    add(["launch"], {"FERRY_CHECK": "1"})
    yield results


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    runner = Runner(Path(sys.argv[1]).absolute())
    try:
        print(moving.transfers(list(measure_transfers(runner))[-1]))
        print(moving.launches(list(measure_launches(runner))[-1]), end="")
    except OSError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
