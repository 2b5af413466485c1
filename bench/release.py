"""Measures every published figure, and writes the pages from what it saved.

    python3 bench/release.py measure --save results
    python3 bench/release.py write results

`measure` saves PART-gpu.json or PART-cpu.json after each program that it runs, and goes on past one
that fails or hangs. `write` fills docs/performance.md, its charts and the README's tables. It lists
what the results lack, and fails if any section has kept its old figures.
"""

import argparse
import math
import shutil
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path

import compare
import headlines
import moving
import report
import video
from comparison.catalog import PARTS
from comparison.measure import Plan, measure
from comparison.results import Results
from comparison.tables import machine, remarks
from page import Page
from running import FERRY, PROGRAMS, ROOT, Runner

SECTIONS = {"transfers": moving.transfers, "launches": moving.launches, "video": video.markdown}
PUBLISHED = {"gpu": ["transfers", "launches", *PARTS, "video"], "cpu": list(PARTS)}
REHEARSAL_BYTES, REHEARSAL_FRAMES = 2**20, 4


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    verbs = parser.add_subparsers(dest="verb", required=True)
    parts = ", ".join(PUBLISHED["gpu"])

    add = verbs.add_parser("measure").add_argument
    add("parts", nargs="*", metavar="PART", help=f"{parts}; by default all that the page shows")
    add("--save", type=Path, required=True, metavar="FOLDER", help="where the results go")
    add("--device", help="as for ferry")
    add("--seconds", type=float, default=math.inf, help="stop by then, with what is done saved")
    add("--rehearse", action="store_true", help="use tiny sizes, to try the programs")
    add("--ferry", type=Path, default=FERRY, metavar="FILE", help="the command")
    add("--programs", type=Path, default=PROGRAMS, metavar="FOLDER", help="where the peers are")

    add = verbs.add_parser("write").add_argument
    add("folders", type=Path, nargs="+", metavar="FOLDER", help="for each part, the last counts")
    add("--root", type=Path, default=ROOT, metavar="FOLDER", help="where README.md and docs/ are")

    arguments = parser.parse_args()
    for part in getattr(arguments, "parts", []):
        if part not in PUBLISHED["gpu"]:
            parser.error(f'there is no part "{part}"; the parts are {parts}')
    return arguments


def steps(part: str, runner: Runner, programs: Path, tiny: bool) -> Iterator[Results]:
    if part == "transfers":
        return report.measure_transfers(runner, REHEARSAL_BYTES if tiny else report.SIZES[-1])
    if part == "launches":
        return report.measure_launches(runner)
    if part == "video":
        ffmpeg = shutil.which("ffmpeg", path=programs) or shutil.which("ffmpeg")
        return video.measure(runner, ffmpeg, REHEARSAL_FRAMES if tiny else video.FRAMES)
    size = str(REHEARSAL_BYTES) if tiny else None
    return measure(Plan(runner, programs, part, size, sweep=part == "algebra" and not tiny))


def measure_part(part: str, runner: Runner, arguments: argparse.Namespace) -> bool:
    """False if Ferry gave no figure."""
    start, results = time.monotonic(), None
    print(f"{part}:", file=sys.stderr)
    try:
        for results in steps(part, runner, arguments.programs.absolute(), arguments.rehearse):
            if results.ferry:
                results.save(arguments.save / f"{part}-{runner.kind}.json")
    except Exception as error:  # the other parts must still run
        traceback.print_exc()
        if results and results.ferry:
            results.notes.append(f"The run broke off: {error}")
            results.save(arguments.save / f"{part}-{runner.kind}.json")
    records = len(results.ferry + results.peers) if results else 0
    print(f"{part} took {time.monotonic() - start:.0f} s, and has {records} records", flush=True)
    print(remarks(results) if results else "", end="", flush=True)
    return bool(results and results.ferry)


def measure_parts(arguments: argparse.Namespace) -> None:
    deadline = time.monotonic() + arguments.seconds
    runner = Runner(arguments.ferry.absolute(), arguments.device, deadline)
    arguments.save.mkdir(parents=True, exist_ok=True)
    print(runner.chosen["name"], flush=True)
    parts = arguments.parts or PUBLISHED[runner.kind]
    if failed := [part for part in parts if not measure_part(part, runner, arguments)]:
        raise SystemExit(f"No results for: {', '.join(failed)}")


def load(folders: list[Path]) -> dict[tuple[str, str], Results]:
    """By kind of device and part, in the page's order."""
    found = {
        (kind, part): Results.load(path)
        for kind, parts in PUBLISHED.items()
        for part in parts
        for folder in folders
        if (path := folder / f"{part}-{kind}.json").exists()
    }
    for folder in folders:
        if not any(folder.glob("*-?pu.json")):
            raise SystemExit(f"{folder} holds no saved results")
    return found


def fill_readme(readme: Page, gpu: dict[str, Results]) -> None:
    if gpu:
        readme.replace("machine", f"{machine(next(iter(gpu.values())))}\n")
    for part in gpu.keys() & headlines.HEADLINES.keys():
        readme.replace(part, headlines.ops_headline(gpu[part]))
    if "transfers" in gpu and "launches" in gpu:
        readme.replace("moving", headlines.moving_headline(gpu["transfers"], gpu["launches"]))


def write_pages(arguments: argparse.Namespace) -> None:
    found = load(arguments.folders)
    page, readme = Page(arguments.root / "docs/performance.md"), Page(arguments.root / "README.md")

    for (kind, part), results in found.items():
        if part in PARTS:
            compare.fill(page, results)
        else:
            page.replace(f"{kind} {part}", SECTIONS[part](results))
        print(f"{kind} {part}: {machine(results)}\n{remarks(results)}", end="")
        for work in headlines.missed_floors(results):
            print(f"- Below its floor: {work}")
    sections = {(kind, part): None for kind, parts in PUBLISHED.items() for part in parts}
    _, old_overview, _ = page.split("overview")
    page.replace("overview", headlines.overview({**sections, **found}, old_overview))
    fill_readme(readme, {part: each for (kind, part), each in found.items() if kind == "gpu"})

    page.save()
    readme.save()
    if old := [f"{each.path.name}: {name}" for each in (page, readme) for name in each.unwritten]:
        raise SystemExit("\n  ".join(["These have no results, and keep their old figures:", *old]))


def main() -> None:
    arguments = parse_arguments()
    try:
        (measure_parts if arguments.verb == "measure" else write_pages)(arguments)
    except OSError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
