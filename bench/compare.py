"""Times Ferry's ops beside their peers on one device, and prints the tables in Markdown.

scripts/peers builds the peers. A run covers one of three parts: `algebra` is linear algebra and the
transforms, with a sweep of GEMM over sizes; `images` is the filters and frame statistics; and
`ops`, the default, is all the rest. To measure on one machine and write on another:

    python3 bench/compare.py algebra --device gpu --save gpu.json
    python3 bench/compare.py --load gpu.json --write docs/performance.md

--write replaces what is between the lines <!-- begin gpu PART --> and <!-- end gpu PART -->, and
puts the charts PART-gpu.svg and gemm-gpu.svg beside the page. For a CPU device, these have "cpu" in
place of "gpu".
"""

import argparse
from pathlib import Path

from comparison.catalog import FAMILIES, FAMILY_OF, PARTS, PEERS, SWEEP
from comparison.chart import chart
from comparison.measure import Plan, measure
from comparison.results import Results
from comparison.sweep import sweep_chart
from comparison.tables import markdown

ROOT = Path(__file__).resolve().parent.parent
IN_BUNDLE = (ROOT / "ferry").is_file()
FERRY = ROOT / ("ferry" if IN_BUNDLE else "build/release/bin/ferry")
PROGRAMS = ROOT / ("peers" if IN_BUNDLE else "build/peers")


def part_of(name: str) -> str | None:
    family = "gemm" if name == SWEEP else FAMILY_OF.get(name, name)
    return next(
        (key for key, part in PARTS.items() if key == name or family in part.families), None
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    peers = [peer.program for peer in PEERS]
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a part, a family, a case as sort_u32, or sweep")
    add("--device", help="as for ferry")
    add("--size", help="as for ferry bench; the sweep then runs only if it is named")
    add("--peer", action="append", choices=peers, help="run this peer; all by default")
    add("--ferry", type=Path, default=FERRY, metavar="FILE", help="the command")
    add("--programs", type=Path, default=PROGRAMS, metavar="FOLDER", help="where the peers are")
    add("--save", type=Path, metavar="FILE", help="keep the raw results as JSON")
    add("--load", type=Path, metavar="FILE", help="use saved results, and measure nothing")
    add("--write", type=Path, metavar="PAGE", help="put the tables and the chart in this page")

    arguments = parser.parse_args()
    for name in arguments.names:
        if not part_of(name):
            parser.error(f'there is no part, family or case "{name}"')
        if part_of(name) != part_of(arguments.names[0]):
            parser.error(f"{arguments.names[0]} and {name} are in different parts; run them apart")
    measuring = [arguments.names, arguments.device, arguments.size, arguments.peer, arguments.save]
    if arguments.load and any(measuring):
        parser.error("--load measures nothing, so it goes only with --write")
    arguments.peer = arguments.peer or peers
    return arguments


def measured(arguments: argparse.Namespace) -> Results:
    named = {case for name in arguments.names for case in FAMILIES.get(name, [name])}
    part = part_of(arguments.names[0]) if arguments.names else None
    whole = not part or part in named
    plan = Plan(
        ferry=arguments.ferry.absolute(),
        programs=arguments.programs.absolute(),
        libraries=ROOT / "dependencies",
        device=arguments.device,
        size=arguments.size,
        part=part or "ops",
        whole=whole,
        cases=[case for case in FAMILY_OF if case in named and not whole],
        sweep=SWEEP in named or (whole and part == part_of(SWEEP) and not arguments.size),
        peers=arguments.peer,
    )
    for results in measure(plan):
        if arguments.save:
            results.save(arguments.save)
    if not results.ferry:
        raise SystemExit("\n".join(results.notes))
    return results


def write(results: Results, page: Path) -> None:
    begin, end = (f"<!-- {edge} {results.kind} {results.part} -->\n" for edge in ("begin", "end"))
    before, _, rest = page.read_text(encoding="utf-8").partition(begin)
    _, found, after = rest.partition(end)
    if not found:
        raise SystemExit(f"{page} lacks the lines {begin.strip()} and {end.strip()}")

    picture = page.with_name(f"{results.part}-{results.kind}.svg")
    picture.write_text(chart(results), encoding="utf-8")
    sweep = page.with_name(f"gemm-{results.kind}.svg")
    if results.sweep():
        sweep.write_text(sweep_chart(results), encoding="utf-8")
    section = markdown(results, picture.name, sweep.name)
    page.write_text(f"{before}{begin}\n{section}\n{end}{after}", encoding="utf-8")


def main() -> None:
    arguments = parse_arguments()
    try:
        results = Results.load(arguments.load) if arguments.load else measured(arguments)
        print(markdown(results), end="")
        if arguments.write:
            write(results, arguments.write)
    except OSError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
