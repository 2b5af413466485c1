"""`ferry run` and `ferry inspect`, against NumPy."""

import io
import os
import pty
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, ROOT, ferry, ferry_json, sample_folder
from PIL import Image

SAXPY = """
kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
"""


@pytest.fixture(autouse=True)
def _saxpy(_own_folder):
    Path("saxpy.cl").write_text(SAXPY)
    np.save("x.npy", np.float32([1, 2, 3]))
    np.save("y.npy", np.float32([10, 20, 30]))


def saxpy(*extra, **options):
    return ferry("run", "saxpy.cl", "--global", 3, *extra, **options)


def check_blur(image):
    height, width = image.shape
    np.save("in.npy", image)
    ferry(
        *("run", ROOT / "examples" / "blur.cl", "--global", f"{width},{height}"),
        *("--local", "16,16", "--round-up", f"width={width}", f"height={height}", "image=in.npy"),
        *(f"blurred=zeros:{height}x{width}", "tile=local:18x18", "-o", "blurred=out.npy"),
    )
    padded = np.pad(image.astype(np.int32), 1, mode="edge")
    sums = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3))
    result = np.load("out.npy")
    assert result.dtype == np.uint8
    np.testing.assert_array_equal(result, np.rint(sums / 9))


@pytest.mark.parametrize("shape", [(1, 1), (37, 101)])
def test_a_stencil_with_local_memory(shape):
    check_blur(np.random.default_rng(1).integers(0, 256, shape, np.uint8))


def test_a_stencil_on_a_photograph():
    check_blur(np.asarray(Image.open(sample_folder("photo") / "camera.png")))


def test_a_large_array():
    """1 GiB with FERRY_TEST_LARGE. Doubling is exact, so a fused multiply-add changes nothing."""
    count = 2**28 if "FERRY_TEST_LARGE" in os.environ else 2**22 + 4096
    generator = np.random.default_rng(2)
    x, y = (generator.random(count, np.float32) for _ in range(2))
    np.save("x.npy", x)
    np.save("y.npy", y)
    ferry("run", "saxpy.cl", "--global", count, "a=2", "x=x.npy", "y=y.npy", "-o", "y=out.npy")
    assert np.array_equal(np.load("out.npy", mmap_mode="r"), y + 2 * x)
    assert np.array_equal(np.load("y.npy", mmap_mode="r"), y)
    for path in Path().glob("*.npy"):
        path.unlink()


def test_pipes_and_an_output_that_replaces_its_input():
    piped = saxpy("a=2", "x=-", "y=y.npy", "-o", "y=-", "--time", input=Path("x.npy").read_bytes())
    assert np.load(io.BytesIO(piped.stdout)).tolist() == [12, 24, 36]
    assert b"run " in piped.stderr

    Path("y.npy").chmod(0o640)
    Path("link.npy").symlink_to("y.npy")
    arguments = ("--global", 3, "a=-.5f", "x=x.npy", "y=y.npy", "-o", "y=link.npy")
    ferry("run", "-", *arguments, input=SAXPY.encode())
    assert np.load("y.npy").tolist() == [9.5, 19, 28.5]
    assert Path("y.npy").stat().st_mode & 0o777 == 0o640
    assert Path("link.npy").is_symlink()


def test_every_kind_of_value():
    Path("parts").mkdir()
    Path("parts/pair.h").write_text("typedef struct { int a; float b; } pair;")
    Path("k.cl").write_text("""
        #include <pair.h>
        kernel void other(void) {}
        kernel void k(ulong big, int3 v, pair p, global const pair *all, global ulong *out,
                      global uchar4 *pixels, global int *scratch) {
            out[0] = big; out[1] = v.z + *scratch; out[2] = p.a + all[1].b + N;
            out[3] = get_global_id(0); pixels[1] = (uchar4)(1, 2, 3, 4);
        }""")
    pairs = np.array([(100, 0), (0, 20)], "i4, f4").view("V8")
    np.save("one.npy", pairs[:1])
    np.save("all.npy", pairs)
    ferry(
        *("run", "k.cl", "--kernel", "k", "--global", 1, "--offset", 9, "-Iparts", "-DN=3"),
        *(f"big={2**64 - 1}", "v=1,-2,0x10", "p=one.npy", "all=all.npy", "out=zeros:4"),
        *("pixels=zeros:2", "scratch=zeros:1", "-o", "out=out.npy", "-o", "pixels=pixels.npy"),
    )
    assert np.load("out.npy").tolist() == [2**64 - 1, 16, 123, 9]
    assert np.load("pixels.npy").tolist() == [[0, 0, 0, 0], [1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("a=2 x=x.npy", 2, "`global float *y` has no value"),
        ("a=2 a=3 x=x.npy y=y.npy", 2, "twice"),
        ("a=2 b=2 x=x.npy y=y.npy", 2, "no parameter `b` in saxpy(float a"),
        ("a=2,5 x=x.npy y=y.npy", 2, "`float a` takes a number"),
        ("a=1e999 x=x.npy y=y.npy", 2, "`float a` takes a number"),
        ("a=1e39 x=x.npy y=y.npy", 1, "overflows f32"),
        ("a=2 x=3 y=y.npy", 2, "takes a file or zeros:SHAPE"),
        ("a=2 x=x.npy y=zeros:3y", 2, "zeros:SHAPE"),
        ("a=2 x=x.npy y=zeros:9999999999x9999999999", 1, "overflows"),
        ("a=2 x=absent.npy y=y.npy", 1, "absent.npy: No such file"),
        ("a=2 x=wide.npy y=y.npy", 1, "(global const float *x): it points to f32"),
        ("a=2 x=- y=-", 2, "only one"),
        ("a=2 x.npy", 2, "is not NAME=VALUE"),
        ("a=2 x=x.npy y=y.npy -o x=x2.npy", 2, "cannot write `global const float *x`"),
        ("a=2 x=x.npy y=y.npy --local 2", 1, "nearest that fits is 3"),
        ("a=2 x=x.npy y=y.npy --local 1,x", 2, "X[,Y[,Z]]"),
        ("a=2 x=x.npy y=y.npy --kernel axpy", 1, "the program has: saxpy"),
        ("a=2 x=x.npy y=y.npy --fast", 2, "no option --fast"),
    ],
)
def test_mistakes_are_named_and_leave_the_output_alone(arguments, status, message):
    np.save("wide.npy", np.zeros(3))
    Path("out.npy").write_text("precious")
    before = sorted(Path().iterdir())
    saxpy(*arguments.split(), "-o", "y=out.npy", status=status, says=[message])
    assert Path("out.npy").read_text() == "precious"
    assert sorted(Path().iterdir()) == before


def test_an_integer_is_never_rounded_on_its_way():
    Path("k.cl").write_text("kernel void k(long n) {}")
    ferry("run", "k.cl", "--global", 1, "n=9007199254740993.0", status=2, says=["long n"])
    ferry("run", "k.cl", "--global", 1, "n=2.5", status=1, says=["not a whole number"])


def test_a_float_is_rounded_once():
    above_a_tie = "a=1.00000005960464477539062500001"
    saxpy(above_a_tie, "x=x.npy", "y=zeros:3", "-o", "y=out.npy")
    assert np.load("out.npy")[0] == np.nextafter(np.float32(1), np.float32(2))


def test_standard_output_by_its_path_is_appended_to():
    Path("log").write_text("kept")
    command = [COMMAND, "run", "saxpy.cl", "--global=3", "a=2", "x=x.npy", "y=y.npy"]
    with Path("log").open("ab") as log:
        subprocess.run([*command, "-o", "y=/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_bytes().startswith(b"kept\x93NUMPY")


def test_outputs_that_cannot_be_written():
    values = ("a=2", "x=x.npy", "y=zeros:30000000")
    saxpy(*values, "-o", "y=absent/out.npy", status=1, says=["absent/out.npy: No such"])
    saxpy(*values, "-o", "y=out.gif", status=2, says=["not .gif"])
    saxpy(*values, "-o", "y=/dev/full", status=1, says=["No space left"])

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**25, 2**25))

    before = sorted(Path().iterdir())
    saxpy(*values, "-o", "y=y.npy", status=1, says=["y.npy: File too"], preexec_fn=limit_files)
    assert np.load("y.npy").tolist() == [10, 20, 30]
    assert sorted(Path().iterdir()) == before


def test_a_terminal_gets_a_progress_bar_while_work_lasts():
    master, terminal = pty.openpty()
    command = [COMMAND, "run", "saxpy.cl", "--global", "3", "a=2", "x=-", "y=y.npy"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"] read" not in shown:
            shown += os.read(master, 4096)
        process.communicate(Path("x.npy").read_bytes())
    os.close(master)
    assert b"#" in shown
    assert process.returncode == 0


def test_inspect():
    Path("k.cl").write_text(
        "typedef T real;\n"
        "__attribute__((reqd_work_group_size(8, 1, 1)))\n"
        "kernel void b(global const real *x, local int2 *t) {}\n"
        "kernel void a(read_only image2d_t image, sampler_t s) {}"
    )
    assert ferry("inspect", "k.cl", "-DT=double").stdout.decode().splitlines() == [
        "a(read_only image2d_t image, sampler_t s)",
        "b(global const real *x, local int2 *t) reqd_work_group_size(8, 1, 1)",
    ]
    a, b = ferry_json("inspect", "k.cl", "-D", "T=double")["kernels"]
    assert [each["kind"] for each in a["parameters"]] == ["image", "sampler"]
    assert [(each["type"], each["lanes"], each["const"]) for each in b["parameters"]] == [
        ("f64", 1, True),
        ("i32", 2, False),
    ]
    ferry("inspect", "k.cl", status=1, says=["k.cl:1:"])
    Path("k.cl").write_text(SAXPY, encoding="utf-16")
    ferry("inspect", "k.cl", status=1, says=["UTF-16"])


def test_usage():
    assert b"inspect" in ferry("--help").stdout
    assert b"--global" in ferry("run", "--help").stdout
    ferry(status=2, says=["usage"])
    ferry("sail", status=2, says=['no command "sail"'])
    ferry("run", "saxpy.cl", status=2, says=["--global"])
    ferry("devices", "--device", status=2, says=["needs a value"])
