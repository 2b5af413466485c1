"""bench/compare.py, on stand-ins whose times are known, and once on the real programs."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import COMMAND, ROOT

DEVICE = "Stand-in <GPU>"
TIMES = "\N{MULTIPLICATION SIGN}"
PLACES = ["device", "host"]
PAGE = "before\n<!-- begin gpu ops -->\nold\n<!-- end gpu ops -->\nafter\n"

FERRY = """
if sys.argv[1] == "devices":
    print(json.dumps({"devices": [{"selected": False}, {"selected": True, **GIVEN["device"]}]}))
elif any("histogram" in word for word in sys.argv):
    sys.exit("no bins")
else:
    rows = [r for r in GIVEN["rows"] if {r["case"], r["case"].split("_")[0]} & set(sys.argv)]
    rows = [r for r in rows if "own_size" not in r]
    rows += [r for r in GIVEN["rows"] if f"{r['case']}={r.get('own_size')}" in sys.argv]
    print(json.dumps({"results": [row for row in rows if row["seconds"]]}))
    print(*sys.argv[1:], file=open("runs", "a"))
    failed = [f"ferry: {row['case']}, device: wrong" for row in rows if not row["seconds"]]
    sys.exit("\\n".join(failed) or 0)
"""

# A time of "die" ends the process between cases. "crash" and "hang" strike within one. Other text
# is an error.
PEER = """
icd = Path(os.environ.get("OCL_ICD_VENDORS", ""), "nvidia.icd")
for word in sys.argv[3:]:
    name, lengths = word.split("=")
    shape = [int(length) for length in lengths.split("x")]
    for time in GIVEN["times"].get(name, []):
        if time == "die":
            print("lost the device", file=sys.stderr)
            sys.exit(2)
        record = {
            "peer": GIVEN["peer"], "device": GIVEN["device"], "way": "a way",
            "case": name.split(":")[-1], "place": "host" if ":" in name else "device",
            "elements": shape[0], "shape": shape,
            "icd": icd.exists() and icd.read_text(),
        }
        print(json.dumps(record), flush=True)
        if time == "crash":
            os.abort()
        if time == "hang":
            signal.pause()
        print(json.dumps({**record, "error" if isinstance(time, str) else "seconds": time}))
"""


def stand_in(name, source, **given):
    imports = "import json, os, signal, sys\nfrom pathlib import Path"
    Path(name).write_text(f"#!{sys.executable}\n{imports}\nGIVEN = {given!r}\n{source}")
    Path(name).chmod(0o755)


def own(case, seconds, place="device", share=0.5):
    return {
        "case": case,
        "place": place,
        "elements": 1024,
        "bytes": 4096,
        "seconds": seconds,
        "share_of_copy": share,
    }


def product(case, side, seconds, place="device", **more):
    return {**own(case, seconds, place), "shape": [side] * 3, "operations": 2 * side**3, **more}


def ferry_gives(*rows, kind="gpu", platform="NVIDIA CUDA"):
    device = {"name": DEVICE, "kind": kind, "platform": platform, "driver_version": "1"}
    stand_in("ferry", FERRY, device=device, rows=rows)


def peer_gives(peer, times, device=DEVICE):
    stand_in(f"peer_{peer.lower().split('.')[0]}", PEER, peer=peer, times=times, device=device)


def compare(*arguments, status=0, script="compare.py"):
    command = [sys.executable, "-B", ROOT / "bench" / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return (done.stderr if status else done.stdout).replace(TIMES, "x")


def measure(*arguments, **options):
    return compare("--ferry", "ferry", "--programs", ".", *arguments, **options)


def test_wins_losses_and_targets():
    ferry_gives(own("scan_u32", 1e-3), own("sort_u32", 10e-3), own("fill_f32", 1e-3, share=0.9699))
    peer_gives("CUB", {"scan_u32": [3e-3, 1.2e-3], "sort_u32": [9.999e-3]})
    peer_gives("Boost.Compute", {"sort_u32": [0.5]})
    text = measure()

    assert "| `scan_u32` | 2^10 | 1.00 | 50% | 1.20 (1.20x) |  |" in text
    assert "| `sort_u32` | 2^10 | 10.0 | 50% | **10.00 (0.99x)** | 500 (50.0x) |" in text
    assert "slower in 1 of the 2 cases that a peer ran: `sort_u32` (0.99x CUB)." in text
    assert "| `scan_u32` | CUB | 1.20x | 0.80x: met | 1.15x: met |" in text
    assert "| `sort_u32` | CUB | 0.99x | 0.60x: met | 1.10x: **missed** |" in text
    assert "| `fill_f32` | copy | 96% | 90%: met | 97%: **missed** |" in text
    assert "| `sha256` | OpenSSL | not measured | 20.0x | 50.0x |" in text
    assert "cuRAND is absent: it is not built" in text
    assert "Ferry's histogram failed: no bins" in text


def test_the_cases_that_ran_are_kept_when_others_fail():
    ferry_gives(own("scan_u32", 1e-3), own("scan_f32", None), own("sort_u32", None))
    text = measure("scan", "sort")

    assert "| `scan_u32` | 2^10 | 1.00 | 50% |" in text
    assert "Ferry reported: scan_f32, device: wrong" in text
    assert "Ferry reported: sort_u32, device: wrong" in text
    assert len(Path("runs").read_text().splitlines()) == 1


def test_host_to_host():
    ferry_gives(
        own("sort_u32", 1e-3),
        own("sort_u32", 0.1, "host"),
        own("sha256", 1e-3),
        own("sha256", 4e-3, "host"),
        own("fill_f32", 1e-3),
        own("fill_f32", 7e-3, "host"),
    )
    peer_gives("CUB", {"sort_u32": [1e-3], "host:sort_u32": [0.3]})
    peer_gives("OpenSSL", {"sha256": [2e-3]}, device="4 host cores")
    text = measure("sort_u32", "sha256", "fill_f32")

    assert "| `sort_u32` | 2^10 | 100 | 300 (3.00x) |  |" in text
    assert "| `sha256` | 2^10 | 4.00 |  | **2.00 (0.50x)** |" in text
    assert "| `fill_f32` | 2^10 | 1.00 | 50% |  |  | 7.00 |" in text
    assert "| `fill_f32` | 2^10 | 7.00" not in text
    assert "OpenSSL runs on 4 host cores." in text


def test_a_cpu_has_its_own_targets():
    ferry_gives(own("sort_u32", 1e-3), own("scan_u32", 1e-3), kind="cpu", platform="PoCL")
    peer_gives("CUB", {"sort_u32": [1e-3]})
    peer_gives("Boost.Compute", {"sort_u32": [6e-3], "scan_u32": [0.9e-3]})
    text = measure("sort", "scan")

    assert "| Boost.Compute | 0.90x at worst (`scan_u32`) | 1.00x: **missed** |  |" in text
    assert "| `sort_u32` | Boost.Compute | 6.00x | 5.00x: met |  |" in text
    assert "CUB" not in text


def test_cuda_needs_an_nvidia_gpu():
    ferry_gives(own("sort_u32", 1e-3), platform="Another maker's")
    peer_gives("CUB", {"sort_u32": [1e-3]})

    assert "CUB is absent: it needs an NVIDIA GPU" in measure("sort")


def test_a_peer_on_another_device_is_left_out():
    ferry_gives(own("sort_u32", 1e-3))
    peer_gives("Boost.Compute", {"sort_u32": [1.0]}, device="a CPU")
    text = measure("sort_u32")

    assert "Boost.Compute is left out: it ran on a CPU" in text
    assert "No peer ran these cases." in text


def test_a_peer_that_dies_goes_on_with_the_next_case():
    ferry_gives(own("scan_u32", 1e-3), own("sort_u32", 1e-3))
    peer_gives("CUB", {"scan_u32": ["illegal address", "die"], "sort_u32": [2e-3]})
    text = measure("scan", "sort")

    assert "| `scan_u32` | 2^10 | 1.00 | 50% | failed |" in text
    assert "| `sort_u32` | 2^10 | 1.00 | 50% | 2.00 (2.00x) |" in text
    assert "CUB failed `scan_u32` (a way): illegal address" in text
    assert "CUB stopped: lost the device" in text


@pytest.mark.parametrize(("fate", "says"), [("crash", "ended by signal 6"), ("hang", "silent for")])
def test_a_case_that_crashes_or_hangs_a_peer_is_named_and_passed_over(fate, says):
    ferry_gives(own("scan_u32", 1e-3), own("scan_f32", 1e-3), own("sort_u32", 1e-3))
    peer_gives("CUB", {"scan_u32": [2e-3], "scan_f32": [fate], "sort_u32": [3e-3]})
    text = measure("scan", "sort", "--peer", "cub", "--patience", "5")

    assert "| `scan_u32` | 2^10 | 1.00 | 50% | 2.00 (2.00x) |" in text
    assert "| `sort_u32` | 2^10 | 1.00 | 50% | 3.00 (3.00x) |" in text
    assert f"CUB failed `scan_f32` (a way): {says}" in text


def test_algebra_has_its_own_section_and_sweep():
    ferry_gives(
        own("sort_u32", 1e-3),
        product("gemm_f32", 4096, 2e-3),
        product("gemm_f32", 4096, 10e-3, "host"),
        *(product("gemm_f32", side, 1e-3, own_size=64 * side**2) for side in (1000, 2048)),
    )
    peer_gives("cuBLAS", {"gemm_f32": [1e-3]})
    peer_gives("CLBlast", {"gemm_f32": [4e-3], "host:gemm_f32": [50e-3]})
    Path("page.md").write_text(PAGE + PAGE.replace(" ops ", " algebra "))
    text = measure("algebra", "--peer", "cublas", "--peer", "clblast", "--write", "page.md")

    row = "| `gemm_f32` | 4096x4096x4096 |"
    assert f"{row} 2.00 | 68.7 | 50% | **1.00 (0.50x)** | 4.00 (2.00x) |" in text
    assert f"{row} 10.0 | 13.7 | 50.0 (5.00x) |" in text
    assert "| `gemm_f32` | CLBlast | 2.00x | 1.50x: met |  |" in text
    assert "| `gemm_f32` | cuBLAS | 0.50x |  | 1.00x: **missed** |" in text
    assert "| 1000 | 2.00 | 2.00 | 0.500 |\n| 2048 | 17.2 | 17.2 | 4.29 |" in text
    assert not any(word in text for word in ("sort_u32", "CUB", "OpenBLAS"))
    page = Path("page.md").read_text()
    assert page.startswith(PAGE)
    assert "(algebra-gpu.svg)" in page
    assert "(gemm-gpu.svg)" in page
    assert len(ElementTree.parse("gemm-gpu.svg").findall("{*}polyline")) == 3


def test_images_have_their_own_section():
    shape = {"shape": [8192, 8192, 4]}
    ferry_gives(
        own("box_9_rgba8", 0.2e-3, share=0.65) | shape,
        own("video_u8", 1e-3, share=0.95) | {"shape": [64, 2160, 3840]},
    )
    peer_gives("OpenCV", {"box_9_rgba8": [0.8e-3]})
    Path("page.md").write_text(PAGE + PAGE.replace(" ops ", " images "))
    text = measure("box_9_rgba8", "video", "--peer", "opencv", "--save", "saved.json")
    compare("--load", "saved.json", "--write", "page.md")

    assert "| `box_9_rgba8` | 8192x8192x4 | 0.200 | 65% | 0.800 (4.00x) |" in text
    assert "| `box_9_rgba8` | OpenCV | 4.00x | 2.00x: met |  |" in text
    assert "| `box_9_rgba8` | copy | 65% |  | 70%: **missed** |" in text
    assert "| `video_u8` | copy | 95% | 60%: met | 90%: met |" in text
    assert Path("page.md").read_text().startswith(PAGE)
    assert "(images-gpu.svg)" in Path("page.md").read_text()


def test_saved_results_are_written_into_a_page():
    ferry_gives(own("sort_u32", 1e-3), own("fill_f32", 1e-3))
    peer_gives("Boost.Compute", {"sort_u32": [2e-3]})
    text = measure("sort", "fill", "--save", "saved.json")
    assert (
        json.loads(Path("saved.json").read_text())["peers"][0]["icd"] == "libnvidia-opencl.so.1\n"
    )

    Path("page.md").write_text(PAGE)
    assert compare("--load", "saved.json", "--write", "page.md") == text
    page = Path("page.md").read_text()
    assert page.startswith("before\n<!-- begin gpu ops -->\n")
    assert page.endswith("<!-- end gpu ops -->\nafter\n")
    assert "\nold\n" not in page
    assert "(ops-gpu.svg)" in page
    words = set(ElementTree.parse("ops-gpu.svg").getroot().itertext())
    assert {f"2.00{TIMES} Boost.Compute", "50% of copy"} <= words

    compare("--load", "saved.json", "--write", "page.md")
    assert Path("page.md").read_text() == page


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["sideways"], 2, "sideways"),
        (["sort", "gemm_f32"], 2, "different parts"),
        (["sort", "--load", "saved.json"], 2, "measures nothing"),
        (["--load", "missing.json"], 1, "missing.json"),
        (["--load", "page.md"], 1, "does not hold saved results"),
        (["histogram"], 1, "no bins"),
        (["sort", "--write", "page.md"], 1, "lacks the lines <!-- begin cpu ops -->"),
    ],
)
def test_mistakes(arguments, status, says):
    ferry_gives(own("sort_u32", 1e-3), kind="cpu")
    Path("page.md").write_text(PAGE)

    assert says in measure(*arguments, status=status)
    assert Path("page.md").read_text() == PAGE


def test_the_real_programs_agree_on_a_case():
    """With whichever peers scripts/peers has built."""
    text = compare("fill_f32", "--size", "64K", "--ferry", COMMAND, "--save", "saved.json")
    saved = json.loads(Path("saved.json").read_text())

    assert "| `fill_f32` | 2^14 |" in text
    assert [row["place"] for row in saved["ferry"] if row["case"] == "fill_f32"] == PLACES
    assert all(row["seconds"] > 0 and row["elements"] == 2**14 for row in saved["peers"])
    assert all(" is absent: " in note for note in saved["notes"])


def test_the_real_programs_agree_on_a_shape():
    peers = ["--peer", "openblas"]
    text = compare("gemv_f32", "--size", "256K", "--ferry", COMMAND, *peers, "--save", "saved.json")
    saved = json.loads(Path("saved.json").read_text())

    assert "| `gemv_f32` | 256x256 |" in text
    assert [row["place"] for row in saved["ferry"] if row["case"] == "gemv_f32"] == PLACES
    assert all(row["seconds"] > 0 and row["shape"] == [256, 256] for row in saved["peers"])
