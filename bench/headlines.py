"""The README's tables, and the overview that opens docs/performance.md."""

from collections.abc import Callable
from dataclasses import dataclass

import moving
from comparison.catalog import FERRY, PARTS
from comparison.results import Results
from comparison.tables import digits, extent_cell, lost, races, verdicts
from formatting import table
from targets import Bar, Verdict


@dataclass
class Headline:
    heading: str
    peers: dict[str, str]  # each one's column
    rows: list[tuple[str, str, str]]  # the title, the case and the place


HEADLINES = {
    "ops": Headline(
        "Op",
        {"CUB": "CUB", "Boost.Compute": "Boost.Compute"},
        [
            ("Sum of f32", "sum_f32", "device"),
            ("Scan of u32", "scan_u32", "device"),
            ("Sort of u32", "sort_u32", "device"),
            ("Histogram of bytes", "histogram_u8", "device"),
            ("Sort of u32, from and to `malloc`", "sort_u32", "host"),
        ],
    ),
    "algebra": Headline(
        "Matrices",
        {"cuBLAS": "cuBLAS", "CLBlast": "CLBlast"},
        [
            ("Product in f32", "gemm_f32", "device"),
            ("Product in f64", "gemm_f64", "device"),
            ("Product in f16", "gemm_f16", "device"),
            ("Triangular solve in f32", "trsm_f32", "device"),
            ("Product in f32, from and to `malloc`", "gemm_f32", "host"),
        ],
    ),
    "images": Headline(
        "Images",
        {"OpenCV": "OpenCV's OpenCL", "CuPy": "CuPy"},
        [
            ("Box blur of side 9, RGBA8", "box_9_rgba8", "device"),
            ("Box blur of side 51, RGBA8", "box_51_rgba8", "device"),
            ("Convolution of side 5, f32", "convolve_5_f32", "device"),
            ("Sobel's magnitude, f32", "sobel_f32", "device"),
            ("Box blur of side 9, from and to `malloc`", "box_9_rgba8", "host"),
        ],
    ),
}
TITLES = {
    "transfers": "Moving data",
    "launches": "Launching and building",
    "ops": "Ops on a {}",
    "algebra": "Linear algebra and transforms on a {}",
    "images": "Images on a {}",
}
VERDICTS: dict[str, Callable[[Results], list[Verdict]]] = {
    "transfers": moving.transfer_verdicts,
    "launches": moving.launch_verdicts,
    **dict.fromkeys(PARTS, verdicts),
}


def ops_headline(results: Results) -> str:
    headline, lines = HEADLINES[results.part], []
    for title, case, place in headline.rows:
        for own in (own for own in results.own(place) if own["case"] == case):
            times = {FERRY: own["seconds"], **results.times(own)}
            cells = [
                f"{digits(times[name] * 1e3)} ms" if name in times else ""
                for name in (FERRY, *headline.peers)
            ]
            lines.append([title, extent_cell(results, own), *cells])
    return table([headline.heading, "Size", FERRY, *headline.peers.values()], lines)


def moving_headline(transfers: Results, launches: Results) -> str:
    lines = [
        *(moving.rate_line(transfers, name, "ferry") for name in ("upload", "download", "stream")),
        moving.time_line(launches, "Queue a launch (Ferry checks it)", "launch", "queued"),
        moving.wait_line(launches),
    ]
    return table(["Work", FERRY, "Raw OpenCL"], [line[:3] for line in lines])


def tally(bars: list[Bar | None]) -> str:
    met = [bar.met for bar in bars if bar]
    unknown = f"; {met.count(None)} not measured" if None in met else ""
    return f"{met.count(True)} of {len(met)}{unknown}" if met else ""


def missed_floors(results: Results) -> list[str]:
    judged = VERDICTS[results.part](results) if results.part in VERDICTS else []
    missed = [each for each in judged if each.floor and each.floor.met is False]
    works = [each.work for each in missed]
    return [
        f"{each.work} against {each.against}" if works.count(each.work) > 1 else each.work
        for each in missed
    ]


def section_link(kind: str, part: str) -> str:
    title = TITLES[part].format(kind.upper())
    return f"[{title}](#{title.lower().replace(' ', '-')})"


def overview_cells(results: Results) -> list[str]:
    judged = VERDICTS[results.part](results)
    rows = results.own("device") if results.part in PARTS else []
    missed = ", ".join(missed_floors(results))
    return [
        f"{len(lost(results, rows))} of {len(races(results, rows))}" if rows else "",
        tally([each.floor for each in judged]) + (missed and f"; **missed**: {missed}"),
        tally([each.goal for each in judged]),
    ]


def overview(sections: dict[tuple[str, str], Results | None], old: str) -> str:
    """Sections are by kind of device and part. One with no results keeps its line of `old`."""
    cells = ([cell.strip() for cell in line.split("|")[1:-1]] for line in old.splitlines())
    kept = {line[0]: line for line in cells if line}
    lines = []
    for (kind, part), results in sections.items():
        if part not in TITLES:
            continue
        link = section_link(kind, part)
        if results:
            lines.append([link, *overview_cells(results)])
        elif link in kept:
            lines.append(kept[link])
    return table(
        ["Section", "Cases lost to a peer, on the device", "Floors met", "Goals met"], lines
    )
