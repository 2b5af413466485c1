"""ferry convert, and pictures and tables in the other commands."""

import gzip
import io
import os
import resource
from pathlib import Path

import numpy as np
import pytest
from conftest import check_refused, ferry, read, same
from PIL import Image

PICTURE = np.random.default_rng(0).integers(0, 256, (200, 150, 4), np.uint8)


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_it_needs_no_driver_and_works_in_pipes():
    nothing = {"FERRY_OPENCL_LIBRARY": "absent.so"}
    done = ferry("convert", "-", "-o", "-", "--format", "png", input=saved(PICTURE), env=nothing)
    same(np.asarray(Image.open(io.BytesIO(done.stdout))), PICTURE)
    assert ferry("convert", "-", "-o", "-", input=done.stdout).stdout[128:] == PICTURE.tobytes()


def test_content_decides_the_input_and_the_extension_the_output():
    Image.fromarray(PICTURE).save("misnamed.csv", "PNG")
    ferry("convert", "misnamed.csv", "-o", "out.npy", "--format", "png")
    same(np.load("out.npy"), PICTURE)
    np.save("in.npy", np.asfortranarray([[1, 2], [3, 4]], ">i2"))
    ferry("convert", "in.npy", "-o", "out.txt", "--format", "tsv")
    assert Path("out.txt").read_text() == "1\t2\n3\t4\n"


def test_depth_and_alpha_go_when_asked():
    every = np.arange(65536, dtype=np.uint16).reshape(256, 256)
    same(read(saved(every.T), "--depth", 8), np.rint(every.T / 257).astype(np.uint8))
    same(read(saved(PICTURE), "--depth", 16, "--drop-alpha"), PICTURE[..., :3] * np.uint16(257))
    same(read(saved(PICTURE[..., :2]), "--drop-alpha"), PICTURE[..., 0])


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_integers_fit_exactly_or_are_clipped(dtype):
    least, most, name = np.iinfo(dtype).min, np.iinfo(dtype).max, np.dtype(dtype).name
    values = np.array([-np.inf, -1e30, -1.5, 0.5, 1.5, 2.5, 99.75, 1e30, np.inf])
    expected = [least, least, max(least, -2), 0, 2, 2, 100, most, most]
    same(read(saved(values), "--type", name, "--clip"), np.array(expected, dtype))
    for end, wide in ((least, "i8"), (most, "u8")):
        same(read(saved(np.array([end], wide)), "--type", name), np.array([end], dtype))
    read(saved([0, float(most + 1)]), "--type", name, status=1, says=["at [1]", "--clip"])


def test_reals_round_and_do_not_overflow():
    values = np.random.default_rng(0).normal(size=999) * 10.0 ** np.linspace(-9, 4, 999)
    for dtype in ("float16", "float32", "complex64"):
        same(read(saved(values), "--type", dtype), values.astype(dtype))
    same(read(b"-1e6\ninf\n", "--type", "f16", "--clip"), np.array([-65504, np.inf], "f2"))
    read(saved([1e39]), "--type", "f32", status=1, says=["1e+39 at [0]"])


@pytest.mark.parametrize(
    ("array", "options", "status", "message"),
    [
        ([[1, 2.5]], "--type u8", 1, "2.5 at [0, 1]"),
        ([np.nan], "--type u8 --clip", 1, "nan at [0]"),
        ([1 + 2j], "--type f64 --clip", 1, "1+2j"),
        (np.zeros(2, "V4"), "--type f32", 1, "records"),
        ([[0.5]], "--depth 8", 1, "use --type"),
        ([1], "--drop-alpha", 1, "for a picture"),
        ([1], "--depth 12", 2, "8 or 16"),
        ([1], "--depth 8 --type u8", 2, "or --depth"),
        ([1], "--clip", 2, "needs --type"),
        ([1], "--quality 0", 2, "1 to 100"),
        ([1], "--format gif", 2, "--format takes"),
        ([1], "--delimiter x", 2, "--delimiter takes"),
        ([1], "--decimal ;", 2, "point or comma"),
        ([1], "--skip-rows -1", 2, "number of rows"),
    ],
)
def test_mistakes_leave_a_file_that_is_input_and_output(array, options, status, message):
    np.save("x.npy", array)
    ferry("convert", "x.npy", "-o", "x.npy", *options.split(), status=status, says=[message])
    assert Path("x.npy").read_bytes() == saved(array)


@pytest.mark.parametrize("name", ["out.png", "out.jpg", "out.bmp", "out.pgm", "out.csv"])
def test_a_failed_write_leaves_the_old_file(name):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    Path(name).write_text("before")
    arguments = {"input": saved(PICTURE[..., 0]), "preexec_fn": limit_files}
    done = ferry("convert", "-", "-o", name, status=1, **arguments)
    assert done.stderr.decode() == f"ferry: cannot write {name}: File too large\n"
    assert (os.listdir(), Path(name).read_text()) == ([name], "before")


def test_other_files_are_named():
    check_refused(gzip.compress(b"1,2"), "gzip")
    check_refused(b"PK\3\4", ".xlsx")
    with Path("huge.csv").open("wb") as file:
        file.write(b"1,2\n" * 2000)
        file.truncate(2**32 + 1)
    ferry("convert", "huge.csv", "-o", "out.npy", status=1, says=["over 4 GiB"])


def test_ops_take_pictures():
    Image.fromarray(PICTURE).save("in.png")
    ferry("map", "255 - x", "x=in.png", "-o", "in.png")
    same(np.asarray(Image.open("in.png")), 255 - PICTURE)

    Path("kept.npy").write_text("before")
    outputs = ("-o", "kept.npy", "-o", "out.csv")
    ferry("map", "255 - x", "x=in.png", *outputs, status=1, says=["out.csv", "3 axes"])
    assert Path("kept.npy").read_text() == "before"


def test_ops_take_tables():
    Path("t.csv").write_text("=a;b\n1;2,5\n3;6,5\n")
    Path("column.csv").write_text("x\n10\n100\n")
    ferry("cov", "t.csv", "-o", "cov.csv")
    assert Path("cov.csv").read_text() == "'=a,b\n2,4\n4,8\n"
    ferry("gemv", "t.csv", "column.csv", "-o", "out.npy")
    same(np.load("out.npy"), np.array([260.0, 680]))
    ferry("gemm", "t.csv", "column.csv", "-o", "out.npy")
    same(np.load("out.npy"), np.array([[260.0], [680]]))


def test_records_are_not_taken_for_numbers():
    np.save("records.npy", np.zeros((2, 2), "V3"))
    ferry("cov", "records.npy", "-o", "out.npy", status=1, says=["records, not numbers"])


@pytest.mark.parametrize("way", [("--global", 5), ("--stream", "--chunk", 2)])
def test_a_kernel_takes_a_table_in_its_own_type(way):
    Path("k.cl").write_text("kernel void twice(global short *x) { x[get_global_id(0)] *= 2; }")
    line = ("run", "k.cl", *way, "-o", "x=out.csv")
    ferry(*line, "x=-", input=b"n\n1\n2\n3\n4\n-5.0\n")
    assert Path("out.csv").read_text() == "2\n4\n6\n8\n-10\n"
    ferry(
        *line, "x=-", input=b"1\n2.5\n", status=1, says=['row 2, column 1: "2.5" does not fit i16']
    )
    assert Path("out.csv").read_text() == "2\n4\n6\n8\n-10\n"


def test_a_picture_streams():
    Path("k.cl").write_text(
        "kernel void invert(global const uchar4 *x, global uchar4 *y) {"
        "    y[get_global_id(0)] = ~x[get_global_id(0)];"
        "}"
    )
    Image.fromarray(PICTURE).save("in.png")
    line = ("run", "k.cl", "--stream", "--chunk", 7, "--global", 150, "x=in.png", "y=zeros:-1x150")
    ferry(*line, "-o", "y=out.png")
    same(np.asarray(Image.open("out.png")), ~PICTURE)
    ferry(*line, "-o", "y=out.jpg", status=1, says=["has alpha"])


def test_a_dark_picture_keeps_its_depth_through_an_op():
    dark = np.array([[0, 200]], np.uint16)
    np.save("dark.npy", dark)
    ferry("map", "x * 1", "x=dark.npy", "-o", "out.png", status=1, says=["--type u16"])
    ferry("map", "x * 1", "x=dark.npy", "--type", "u16", "-o", "out.png")
    same(read(Path("out.png").read_bytes()), dark)
