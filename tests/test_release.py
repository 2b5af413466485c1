"""bench/release.py, from stand-ins whose times are known to the written pages."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT
from test_compare import DEVICE, TIMES, compare, own, peer_gives, product, stand_in

GIB = 2**30
BLOCKS = ["machine", "ops", "algebra", "images", "moving"]
README = "".join(f"<!-- begin {name} -->\nold\n<!-- end {name} -->\n" for name in BLOCKS)

# Each switch multiplies the times of `bench`. A name in "dies" ends it with no results.
FERRY = """
if sys.argv[1] == "devices":
    print(json.dumps({"devices": [{"selected": True, **GIVEN["device"]}]}))
elif sys.argv[1] == "inspect":
    kept = Path(os.environ["FERRY_CACHE_DIR"], "kept")
    print("ferry: build ", 4 if kept.exists() else 140, "ms", file=sys.stderr)
    kept.touch()
elif sys.argv[1] == "video" or {*sys.argv, *os.environ} & set(GIVEN["dies"]):
    sys.exit("no luck")
else:
    times = 1.5 if "FERRY_TRACE" in os.environ else 20 if "FERRY_CHECK" in os.environ else 1
    rows = [r for r in GIVEN["rows"] if r["benchmark"] in sys.argv]
    print(json.dumps({"results": [{**r, "seconds": r["seconds"] * times} for r in rows]}))
"""


def race(name, case, size, **ways):
    row = {"benchmark": name, "case": case, "bytes": size}
    return [{**row, "way": way, "seconds": seconds} for way, seconds in ways.items()]


def rates(name, case, size=GIB, **ways):
    return race(name, case, size, **{way: size / rate / 1e9 for way, rate in ways.items()})


ROWS = [
    *race("upload", "4 B", 4, ferry=12.9e-6, plain=10e-6),
    *rates("upload", "1 GiB", ferry=45, plain=5, pinned=50),
    *rates("upload", "4 GiB", 4 * GIB, ferry=49, plain=4),
    *race("download", "4 B", 4, ferry=13.1e-6, plain=10e-6),
    *rates("download", "1 GiB", ferry=39.9, plain=10, pinned=50),
    *rates("pitched", "4096x4000", 65536000, ferry=35, plain=5, pinned=50, ferry_pinned=50),
    *rates("stream", "1 GiB", ferry=30, plain=3, both_ways=40, ferry_pinned=39),
    *race("launch", "queued", 0, ferry=6.6e-6, plain=6.25e-6),
    *race("launch", "waited", 0, ferry=9e-6, plain=10e-6),
    *race("build", "warm", 0, ferry=1e-4, plain=2e-3),
    {**race("wait", "100 ms", 0, ferry=0.102)[0], "cpu_seconds": 0.00408},
    {**race("wait", "100 ms", 0, plain=0.1)[0], "cpu_seconds": 0.1},
    {**own("sort_u32", 4e-3), "benchmark": "sort"},
    {**own("sort_u32", 40e-3, "host"), "benchmark": "sort"},
    {**own("scan_u32", 1e-3), "benchmark": "scan"},
    {**product("gemm_f32", 4096, 2e-3), "benchmark": "gemm"},
    {**own("sobel_f32", 1e-4), "benchmark": "filter", "shape": [8192, 8192]},
]


@pytest.fixture(autouse=True)
def _pages():
    Path("docs").mkdir()
    shutil.copy(ROOT / "docs" / "performance.md", "docs")
    Path("README.md").write_text(README)


def release(*arguments, **options):
    return compare(*arguments, script="release.py", **options)


def measure(*arguments, dies=(), **options):
    device = {"name": DEVICE, "kind": "gpu", "platform": "NVIDIA CUDA", "driver_version": "1"}
    stand_in("ferry", FERRY, device=device, rows=ROWS, dies=dies)
    places = ["--ferry", "ferry", "--programs", ".", "--save", "saved"]
    return release("measure", *arguments, *places, **options)


def write(status=1):
    """Its messages, the page and the README."""
    said = release("write", "saved", "--root", ".", status=status)
    pages = (Path(name).read_text() for name in ("docs/performance.md", "README.md"))
    return said, *(text.replace(TIMES, "x") for text in pages)


def test_transfers_and_launches():
    assert "launches took" in measure("transfers", "launches")
    _, page, readme = write()

    for line in [
        "| Upload 1 GiB from `malloc` | 45.0 GB/s | 5.0 GB/s | 9.00x; 90% of pinned (50.0 GB/s) |",
        "| Upload 1 GiB from `malloc` | pinned | 90% | 80%: met | 95%: **missed** |",
        "| Download 1 GiB to `malloc` | pinned | 79% | 80%: **missed** | 95%: **missed** |",
        "12.9 µs against 10.0 µs at worst (4 B); slower at 1 of 3 sizes | +10% + 2 µs: met |",
        "13.1 µs against 10.0 µs at worst (4 B); slower at 1 of 2 sizes | +10% + 2 µs: **missed**",
        "| Upload 4096x4000 f32 to pitched | raw call | 7.00x | 4.00x: met |  |",
        "through a kernel and back | both ways | 97% | 80%: met | 95%: met |",
        "| 4 GiB | 49.0 | 4.0 |  |",
        "| Launch, queued | raw calls | +5.6% time | +10% time: met | +0% time: **missed** |",
        "| Launch and wait | raw calls | -10% time | +10% time: met | +0% time: met |",
        "| Launch, queued, with `FERRY_TRACE` | 9.9 µs |  | +50% time",
        "| Launch and wait, with `FERRY_CHECK=1` | 180.0 µs |  | 20.0x the time",
        "| Build, cold, first in a process | 140.0 ms |",
        "| Build, warm, first in a process |  | 4.0 ms | 5.0 ms: met | 1.0 ms: **missed** |",
        "| Host CPU during a 100 ms wait | 4% | 100% | the waits end 2.0 ms apart |",
        "|  | 5 of 7; **missed**: Download 1 GiB to `malloc`, Download, any size | 2 of 7 |",
        "| [Launching and building](#launching-and-building) |  | 5 of 5 | 2 of 5 |",
    ]:
        assert line in page
    assert "| Upload 1 GiB from `malloc` | 45.0 GB/s | 5.0 GB/s |\n" in readme
    assert "| Queue a launch (Ferry checks it) | 6.6 µs | 6.2 µs |\n" in readme


def test_every_section_is_written_or_named():
    peer_gives("CUB", {"sort_u32": [6e-3], "host:sort_u32": [0.2], "scan_u32": [0.9e-3]})
    for peer in ("PyTorch", "OpenCV", "cupy_ndimage"):
        peer_gives(peer, {})
    assert "No results for: video" in measure("--rehearse", status=1)
    said, page, readme = write()

    old = ["gpu video", "cpu ops", "cpu algebra", "cpu images"]
    assert said.splitlines()[1:] == [f"  performance.md: {name}" for name in old]
    assert "\nold\n" not in readme
    assert "| Sort of u32 | 2^10 | 4.00 ms | 6.00 ms |  |" in readme
    assert "| Sort of u32, from and to `malloc` | 2^10 | 40.0 ms | 200 ms |  |" in readme
    assert "| [Ops on a GPU](#ops-on-a-gpu) | 1 of 2 | 2 of 13; 11 not measured |" in page

    for part in ("ops", "algebra", "images"):
        saved = json.loads(Path(f"saved/{part}-gpu.json").read_text())
        Path(f"saved/{part}-cpu.json").write_text(json.dumps({**saved, "kind": "cpu"}))
    clip = {"program": "`ferry video`", "frames": 500, "seconds": 0.5}
    Path("saved/video-gpu.json").write_text(json.dumps({**saved, "part": "video", "ferry": [clip]}))
    _, page, _ = write(status=0)

    assert "| `ferry video` | 0.50 | 1000 |" in page
    assert "H200" not in page
    assert len(list(Path("docs").glob("*.svg"))) == 6
    assert write(status=0)[1] == page


def test_a_section_with_no_results_keeps_its_line_of_the_overview():
    def overview(page):
        return page.partition("<!-- end overview -->")[0].splitlines()

    before = overview(Path("docs/performance.md").read_text().replace(TIMES, "x"))
    measure("launches")
    after = overview(write()[1])

    new = "| [Launching and building](#launching-and-building) |  | 5 of 5 | 2 of 5 |"
    assert after == [new if "[Launching and building]" in line else line for line in before]


def test_a_program_that_dies_loses_only_its_own_figures():
    said = measure("transfers", "launches", dies=["download", "FERRY_TRACE"])
    _, page, _ = write()

    for text in (said, page):
        assert "Ferry's download failed: no luck" in text
        assert "Ferry's launch with FERRY_TRACE failed: no luck" in text
    assert "| Download to `malloc` | pinned | not measured | 80% | 95% |" in page
    assert "| 30.0 GB/s | 3.0 GB/s |" in page
    assert "| Launch, queued, with `FERRY_CHECK=1` | 132.0 µs |" in page


def test_what_is_done_by_the_deadline_is_kept():
    peer_gives("CUB", {"scan_u32": ["hang"], "sort_u32": [2e-3]})
    said = measure("ops", "launches", "--seconds", "8", status=1)
    _, page, _ = write()

    assert "No results for: launches" in said
    assert "| `sort_u32` | CUB | 0.50x |" in page
    assert "CUB stopped: out of time" in page


def test_mistakes():
    page = Path("docs/performance.md").read_text()
    assert 'no part "sideways"' in measure("sideways", status=2)
    assert "holds no saved results" in write()[0]

    measure("launches")
    Path("README.md").write_text("no marks")
    assert "lacks the lines <!-- begin machine -->" in write()[0]
    assert Path("docs/performance.md").read_text() == page


def test_the_real_command_gives_the_video_its_figures():
    release("measure", "video", "--rehearse", "--ferry", COMMAND, "--save", "saved")
    saved = json.loads(next(Path("saved").iterdir()).read_text())
    whole, once_open = (row["seconds"] for row in saved["ferry"])

    assert 0 < once_open < whole
    assert saved["peers"] or saved["notes"] == ["ffmpeg was not found, and is left out"]
