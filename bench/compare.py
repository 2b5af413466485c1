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
from comparison.measure import PATIENCE_SECONDS, Plan, measure
from comparison.results import Results
from comparison.sweep import sweep_chart
from comparison.tables import markdown
from page import Page
from running import FERRY, PROGRAMS, Runner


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
    add("--patience", type=float, default=PATIENCE_SECONDS, help="seconds for a peer's case")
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
        runner=Runner(arguments.ferry.absolute(), arguments.device),
        programs=arguments.programs.absolute(),
        size=arguments.size,
        part=part or "ops",
        whole=whole,
        cases=[case for case in FAMILY_OF if case in named and not whole],
        sweep=SWEEP in named or (whole and part == part_of(SWEEP) and not arguments.size),
        peers=arguments.peer,
        patience=arguments.patience,
    )
    for results in measure(plan):
        if arguments.save:
            results.save(arguments.save)
    if not results.ferry:
        raise SystemExit("\n".join(results.notes))
    return results


def fill(page: Page, results: Results) -> None:
    picture, sweep = f"{results.part}-{results.kind}.svg", f"gemm-{results.kind}.svg"
    page.replace(f"{results.kind} {results.part}", markdown(results, picture, sweep))
    page.pictures[picture] = chart(results)
    if results.sweep():
        page.pictures[sweep] = sweep_chart(results)


def main() -> None:
    arguments = parse_arguments()
    try:
        results = Results.load(arguments.load) if arguments.load else measured(arguments)
        print(markdown(results), end="")
        if arguments.write:
            page = Page(arguments.write)
            fill(page, results)
            page.save()
    except OSError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    main()
