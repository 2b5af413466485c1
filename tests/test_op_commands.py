"""The commands of the ops, against NumPy and hashlib."""

import hashlib
import io
from pathlib import Path

import numpy as np
import pytest
from conftest import ferry

RANDOM = np.random.default_rng(4)
X = RANDOM.standard_normal((5, 7)).astype(np.float32)
K = RANDOM.integers(-9, 9, (3, 4, 5), dtype=np.int32)


@pytest.fixture(autouse=True)
def _inputs(_own_folder):
    np.save("x.npy", X)
    np.save("k.npy", K)


def saved(*arguments, **options):
    ferry(*arguments, "-o", "out.npy", **options)
    return np.load("out.npy")


def printed(*arguments, **options):
    return ferry(*arguments, **options).stdout.decode().removesuffix("\n")


def file_of(array, name="in.npy"):
    np.save(name, array)
    return name


def expect(found, wanted):
    np.testing.assert_array_equal(found, wanted, strict=True)


def test_map_takes_files_in_any_order_and_broadcasts():
    np.save("x.npy", np.asfortranarray(X))
    np.save("y.npy", X[0].astype(">f4"))
    ferry("map", "z = a*x + y", "a=2", "x=x.npy", "y=y.npy", "-o", "z=z.npy")
    expect(np.load("z.npy"), 2 * X + X[0])


def test_map_saves_each_named_result_in_its_own_type():
    text = "t = 1; t = k + n; /* t = 0; */ big = t == 2; t * 0.5"
    last = saved("map", text, "k=k.npy", "n=0", "-o", "t=t.npy", "-o", "big=big.npy")
    expect(np.load("t.npy"), K)
    expect(np.load("big.npy"), np.uint8(K == 2))
    expect(last, K * 0.5)


def test_map_takes_a_shape_a_type_and_a_leading_minus():
    found = saved("map", "-i * a", "a=-1.5", "--shape", "2x3", "--type", "int16")
    expect(found, np.int16(np.arange(6).reshape(2, 3) * 1.5))


@pytest.mark.parametrize("words", [["(float)(t - 1.7e9)"], ["t - 1.7e9", "--type", "f32"]])
def test_map_keeps_an_integers_digits_until_the_end(words):
    times = file_of(1_700_000_000 + np.arange(5))
    expect(saved("map", *words, f"t={times}"), np.arange(5, dtype=np.float32))


def test_a_bool_mask_is_negated_with_an_exclamation_mark():
    mask = "m=" + file_of(X > 0)
    expect(saved("select", "!m", "x.npy", mask), X[X <= 0])
    ferry("select", "~m", "x.npy", mask, "-o", "out.npy", status=1, says=["`m` is bool", "`!`"])
    expect(saved("map", "~m", "m=k.npy"), ~K)


def test_histogram_says_when_its_bins_have_no_width():
    ferry("histogram", file_of([1e20]), "-o", "out.npy", status=1, says=["no width", "--range"])


def test_map_goes_through_pipes():
    done = ferry("map", "x", "x=-", "-o", "-", input=Path("x.npy").read_bytes())
    expect(np.load(io.BytesIO(done.stdout)), X)


def test_reduce_prints_what_numpy_does():
    assert printed("reduce", "sum", "k.npy") == str(K.sum())
    assert printed("reduce", "dot", "k.npy", "k.npy") == str((K * K).sum())
    assert printed("reduce", "min", "x.npy") == str(X.min())
    assert printed("reduce", "argmax", "x.npy") == str(X.argmax())
    assert printed("reduce", "argmin", "k.npy") == str(K.argmin())
    assert printed("reduce", "sum", file_of(np.int32([]))) == "0"
    assert printed("reduce", "sum", file_of(np.complex64([1, 0.5 - 2j]))) == "1.5-2j"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.float32(0.1), "0.1"),
        (np.float32(1200), "1200"),
        (np.float32(1e-7), "1e-07"),
        (np.float32("nan"), "nan"),
        (np.float32("-inf"), "-inf"),
        (np.float16(0.1), "0.1"),
        (np.float64(0.1) + 0.2, "0.30000000000000004"),
        (np.uint64(2**64 - 1), "18446744073709551615"),
    ],
)
def test_numbers_have_the_fewest_digits(value, text):
    assert printed("reduce", "max", file_of(np.array([value]))) == text


def test_reduce_along_axes():
    expect(saved("reduce", "sum", "k.npy", "--axis", "0", "--axis", "-1"), K.sum((0, 2)))
    column = file_of(K[0, :, :1])
    expect(saved("reduce", "dot", column, "k.npy", "--axis", "1"), (K[0, :, :1] * K).sum(1))


def test_count():
    assert printed("count", "-3", "k.npy") == str((K == -3).sum())
    expect(saved("count", "0", "k.npy", "--axis", "-1"), (K == 0).sum(-1))
    reals = file_of(np.float32([0.1, np.nan, -np.inf, np.nan, 0.1, 0.1]))
    assert [printed("count", value, reals) for value in ("-inf", "nan", "0.1")] == ["1", "2", "3"]


def test_select():
    expect(saved("select", "x > limit", "x.npy", "limit=0.25"), X[X > 0.25])
    expect(saved("select", "x > limit", "x.npy", "limit=99.0"), np.float32([]))


def test_scan():
    expect(saved("scan", "k.npy"), K.cumsum())
    found = saved("scan", "k.npy", "--exclusive", "--axis", "-2", "--type", "i32")
    expect(found, K.cumsum(1, np.int32) - K)


def test_sort():
    expect(saved("sort", "x.npy"), np.sort(X))
    expect(saved("sort", "k.npy", "--indices"), np.argsort(K, kind="stable"))

    values = RANDOM.random(K.shape)
    found = saved("sort", "k.npy", "--descending", "--values", file_of(values), "-o", "keys.npy")
    order = np.argsort(-K, kind="stable")
    expect(np.load("keys.npy"), np.take_along_axis(K, order, -1))
    expect(found, np.take_along_axis(values, order, -1))


def test_transpose():
    expect(saved("transpose", "x.npy"), X.T)
    expect(saved("transpose", "k.npy", "--axes", "-1,0,1"), K.transpose(2, 0, 1))


def test_histogram_has_a_bin_for_each_small_integer():
    expect(saved("histogram", file_of(np.uint8(K))), np.bincount(np.uint8(K).flat, minlength=256))
    edges = saved("histogram", file_of(np.int16(K)), "-o", "counts.npy")
    expect(np.load("counts.npy"), np.bincount((K + 32768).flat, minlength=65536))
    expect(edges, np.arange(-32768.0, 32769))


@pytest.mark.parametrize(
    ("data", "words", "options"),
    [
        (K, [], {}),
        (K, ["--bins", "7", "--range", "-2.5,6"], {"bins": 7, "range": (-2.5, 6)}),
        (np.int32([4, 4]), [], {}),
        (np.int32([]), ["--bins", "3"], {"bins": 3}),
    ],
)
def test_histogram_over_a_range(data, words, options):
    edges = saved("histogram", file_of(data), *words, "-o", "counts.npy")
    wanted = np.histogram(data, **options)
    expect(np.load("counts.npy"), wanted[0])
    expect(edges, wanted[1])


def test_random():
    twister = saved("random", "bits", "--shape", "2x400", "--seed", "7", "--generator", "mt19937")
    expect(twister, np.random.RandomState(7).randint(0, 2**32, (2, 400), np.uint32))

    # Random123's known answer for a counter and key of zeros.
    philox = saved("random", "bits", "--shape", "4", "--seed", "0")
    expect(philox, np.uint32([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]))

    uniform = saved("random", "uniform", "--shape", "10000", "--seed", "1")
    normal = saved("random", "normal", "--shape", "10000", "--seed", "1", "--type", "f64")
    assert (uniform.dtype, normal.dtype) == (np.float32, np.float64)
    assert 0 <= uniform.min() < 0.01 < 0.99 < uniform.max() < 1
    assert normal.std() == pytest.approx(1, abs=0.05)


def digests(kind, lines):
    return "".join(hashlib.new(kind, line).hexdigest() + "\n" for line in lines).encode()


@pytest.mark.parametrize("kind", ["md5", "sha1", "sha256", "sha512"])
def test_digest(kind):
    Path("lines").write_bytes(b"abc\n\n\0\xff\r\na\rb\nlast\r")
    lines = [b"abc", b"", b"\0\xff", b"a\rb", b"last\r"]
    assert ferry("digest", kind, "--lines", "lines").stdout == digests(kind, lines)


@pytest.mark.parametrize(
    ("text", "lines"), [(b"", []), (b"\n", [b""]), (b"a\r\nb\n", [b"a\r", b"b"])]
)
def test_digest_of_standard_input(text, lines):
    done = ferry("digest", "md5", "--keep-cr", "--lines", "-", input=text)
    assert done.stdout == digests("md5", lines)


def test_digest_of_more_and_longer_lines_than_a_batch_has():
    lines = [b"%d" % i for i in range(300_000)] + [b"x" * (17 << 20), b"end"]
    done = ferry("digest", "md5", "--lines", "-", input=b"\r\n".join(lines))
    assert done.stdout.split() == digests("md5", lines).split()


def test_digest_tells_of_a_byte_order_mark():
    ferry("digest", "md5", "--lines", "-", input="a".encode("utf-8-sig"), says=["order mark"])


def test_a_damaged_tuning_file_is_reported_and_passed_over():
    Path("tuning").write_text("nonsense\n")
    env = {"FERRY_TUNING_FILE": "tuning"}
    expect(saved("transpose", "x.npy", "--time", env=env, says=["warning", "write"]), X.T)


@pytest.mark.parametrize(
    ("status", "line", "message"),
    [
        (1, "map x+b x=x.npy -o out.npy", "x+b\n      ^ column 3"),
        (1, "map x+b x=x.npy -o out.npy", "ferry: unknown name `b`"),
        (1, "select 0<x<1 x.npy -o out.npy", "chained"),
        (1, "map x+k x=x.npy k=k.npy -o out.npy", "cannot be broadcast"),
        (1, "map x x=none.npy -o out.npy", "cannot read none.npy"),
        (1, "map y=x x=x.npy -o out.npy -o y=none/y.npy", "cannot write none/y.npy"),
        (2, "map z=x x=x.npy -o x=out.npy", "assigns nothing to `x`"),
        (2, "map x x=x.npy -o out.npy -o ./out.npy", "two outputs"),
        (2, "map x + 1 -o out.npy", "in quotes"),
        (2, "map a a=1,5 -o out.npy", "no number"),
        (2, "map i -o out.npy", "--shape"),
        (2, "map x x=x.npy --type real -o out.npy", "--type takes"),
        (2, "map x x=x.npy", "with -o"),
        (2, "reduce mean x.npy", "sum, dot, min, max, argmin or argmax"),
        (2, "reduce dot x.npy", "two files"),
        (2, "reduce sum x.npy --axis 0", "with -o"),
        (2, "reduce sum x.npy --axis 1 --axis -1 -o out.npy", "twice"),
        (1, "reduce sum x.npy --axis 2 -o out.npy", "no axis 2"),
        (2, "count k.npy 3", "not a number"),
        (1, "count 2.5 k.npy", "whole number"),
        (1, "select x%2 x.npy -o out.npy", "fmod"),
        (2, "scan x.npy k.npy -o out.npy", "one too many"),
        (2, "scan x.npy -o out.xlsx", "not .xlsx"),
        (2, "sort x.npy --values x.npy -o out.npy", "two outputs"),
        (1, "sort x.npy --values k.npy -o out.npy -o values.npy", "values"),
        (1, "transpose k.npy --axes 1,0 -o out.npy", "3 axes"),
        (2, "histogram x.npy --bins 0 -o out.npy", "--bins"),
        (2, "histogram x.npy --range 2,1 -o out.npy", "lower end first"),
        (1, "histogram x.npy --range -1e308,1e308 -o out.npy -o edges.npy", "too wide"),
        (2, "random bits --shape 4 --seed -1 -o out.npy", "--seed"),
        (1, "random normal --shape 4 --seed 1 --type u8 -o out.npy", "u8"),
        (2, "digest md5 x.npy", "--lines"),
        (1, "digest md5 --lines .", "cannot read ."),
    ],
)
def test_mistakes_are_named_and_leave_the_output_alone(status, line, message):
    Path("out.npy").write_text("before")
    assert not ferry(*line.split(), status=status, says=[message]).stdout
    assert Path("out.npy").read_text() == "before"
    assert {path.name for path in Path().iterdir()} == {"x.npy", "k.npy", "out.npy"}
