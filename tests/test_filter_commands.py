"""ferry blur, sobel, convolve and noise, against scipy.ndimage in float64."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, ROOT, ferry, ferry_json, same, sample_folder, steered
from PIL import Image
from scipy import ndimage

CONSTANT = 7

# Each mix of type, channels and mask costs a compile, so a reduced run keeps to fewer.
REDUCED = os.environ.get("FERRY_TEST_EFFORT") == "reduced"

# Ferry's name, then SciPy's and NumPy's.
EDGES = {
    "repeat": ("nearest", "edge"),
    "mirror": ("mirror", "reflect"),
    "reflect": ("reflect", "symmetric"),
    "wrap": ("wrap", "wrap"),
    "constant": ("constant", "constant"),
}
LAPLACE = np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]])


@pytest.fixture
def random():
    return np.random.default_rng(12)


def reference(operation, image, edge="repeat", reach=None):
    """With `reach`, NumPy makes the edges: some SciPys reflect wrongly far outside an image."""
    mode, padding = EDGES[edge]
    if image.ndim == 3:
        planes = [reference(operation, plane, edge, reach) for plane in np.moveaxis(image, 2, 0)]
        return np.stack(planes, axis=2)
    if not reach:
        return operation(image.astype(float), mode=mode, cval=CONSTANT)
    value = {"constant_values": CONSTANT} if edge == "constant" else {}
    padded = np.pad(image.astype(float), reach, padding, **value)
    return operation(padded, mode="constant", cval=np.nan)[reach:-reach, reach:-reach]


def box(width, height):
    """Sums of integers are exact, so a tie stays one. uniform_filter's running means are not."""

    def mean(plane, **edge):
        rows = ndimage.correlate1d(plane, np.ones(width), 1, **edge)
        edge["cval"] *= width
        return ndimage.correlate1d(rows, np.ones(height), 0, **edge) / (width * height)

    return mean


def gaussian(across, down):
    return lambda plane, **edge: ndimage.gaussian_filter(plane, (down, across), **edge)


def convolution(mask, operation=ndimage.convolve):
    return lambda plane, **edge: operation(plane, np.float64(mask), **edge)


def gradient(axis):
    mask = np.outer([1, 2, 1], [-1, 0, 1])
    return convolution(mask if axis else mask.T, ndimage.correlate)


def magnitude(plane, **edge):
    return np.hypot(gradient(0)(plane, **edge), gradient(1)(plane, **edge))


def filtered(image, *words, **options):
    np.save("in.npy", image)
    ferry(*words, "in.npy", "-o", "out.npy", **options)
    return np.load("out.npy")


def picture(path):
    with Image.open(path) as opened:
        return np.asarray(opened)


def rounded(exact, dtype):
    return np.clip(np.rint(exact), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def expect(found, exact, dtype, size=255, terms=100):
    """`size` bounds the sum of the terms' absolute values. An integer may be off by a half more."""
    assert (found.dtype, found.shape) == (dtype, exact.shape)
    error = terms * 2.0**-24 * size
    if dtype != np.float32:
        exact, error = np.clip(exact, np.iinfo(dtype).min, np.iinfo(dtype).max), error + 0.5
    assert error <= 1
    np.testing.assert_allclose(found, exact, rtol=0, atol=error)


def edge_words(edge):
    return ["--constant", CONSTANT] if edge == "constant" else ["--edge", edge]


@pytest.mark.parametrize("name", ["camera"] if REDUCED else ["camera", "coffee", "astronaut"])
def test_photographs(name, random):
    path = sample_folder("photo") / f"{name}.png"
    image = picture(path)
    mask = random.uniform(-0.05, 0.13, (5, 5))
    np.savetxt("mask.csv", mask, delimiter=",")

    def result(*words):
        ferry(*words, path, "-o", "out.png")
        return picture("out.png")

    means = reference(lambda plane, **edge: ndimage.uniform_filter(plane, 9, **edge), image)
    same(result("blur", "--size", 9), rounded(means, np.uint8))
    expect(result("blur", "--sigma", 2), reference(gaussian(2, 2), image), np.uint8)
    expect(result("sobel"), reference(magnitude, image), np.uint8, 8 * 255)
    expect(result("convolve", "--mask", "mask.csv"), reference(convolution(mask), image), np.uint8)


@pytest.mark.parametrize("edge", EDGES)
def test_random_shapes_with_each_edge(edge):
    """The first image is smaller than every mask. Few sizes of mask keep the kernels few."""
    random = np.random.default_rng(list(EDGES).index(edge))
    mask = random.uniform(-0.05, 0.13, (5, 5))
    np.save("mask.npy", mask)

    for longest in [3] if REDUCED else [3, 200]:
        image = random.integers(0, 256, random.integers(1, longest, 2), np.uint8)
        words = edge_words(edge)
        exact = reference(box(9, 9), image, edge, 9)
        same(filtered(image, "blur", "--size", 9, *words), rounded(exact, np.uint8))
        for command, operation in [
            (["blur", "--sigma", 2], gaussian(2, 2)),
            (["convolve", "--mask", "mask.npy"], convolution(mask)),
            (["sobel"], magnitude),
        ]:
            exact = reference(operation, image, edge, 9 if min(image.shape) < 9 else None)
            expect(filtered(image, *command, *words), exact, np.uint8, 8 * 255)


def test_sizes_and_deviations_name_the_width_first(random):
    image = random.integers(0, 256, (23, 31), np.uint8)

    same(filtered(image, "blur", "--size", "4x70"), rounded(reference(box(4, 70), image), np.uint8))
    expect(
        filtered(image, "blur", "--sigma", "0x1.5"), reference(gaussian(0, 1.5), image), np.uint8
    )


def test_masks_are_flipped_normalized_and_separable(random):
    image = random.integers(0, 256, (23, 31), np.uint8)
    down, across = random.integers(1, 9, 5), random.integers(1, 9, 5)
    mask = np.outer(down, across)
    np.savetxt("mask.tsv", mask, "%d", "\t")
    np.savetxt("down.csv", down, "%d")
    np.savetxt("across.csv", [across], "%d", ",")

    for flag, operation in [([], ndimage.convolve), (["--correlate"], ndimage.correlate)]:
        exact = reference(convolution(mask / mask.sum(), operation), image)
        for words in (["--mask", "mask.tsv"], ["--across", "across.csv", "--down", "down.csv"]):
            expect(filtered(image, "convolve", "--normalize", *flag, *words), exact, np.uint8)
    exact = reference(convolution(down[:, None] / down.sum()), image)
    for option in ("--mask", "--down"):
        expect(filtered(image, "convolve", "--normalize", option, "down.csv"), exact, np.uint8)


def test_gradients_keep_their_signs(random):
    image = random.integers(0, 256, (9, 14), np.uint8)
    np.save("in.npy", image)
    ferry("sobel", "in.npy", "--gradients", "-o", "dx.npy", "-o", "dy.npy", "-o", "length.png")

    same(np.load("dx.npy"), np.int16(ndimage.sobel(np.float64(image), 1, mode="nearest")))
    same(np.load("dy.npy"), np.int16(ndimage.sobel(np.float64(image), 0, mode="nearest")))
    expect(picture("length.png"), reference(magnitude, image), np.uint8, 8 * 255)


def test_saturation_is_told_of_unless_a_type_is_given(random):
    image = random.integers(0, 256, (9, 14), np.uint8)
    np.save("in.npy", image)
    np.save("laplace.npy", LAPLACE)

    ferry("sobel", "in.npy", "-o", "out.npy", says=["out.npy is u8", "--type f32"])
    ferry("convolve", "--mask", "laplace.npy", "in.npy", "-o", "out.npy", says=["--type f32"])
    assert b"ferry:" not in ferry("sobel", "in.npy", "-o", "out.png").stderr
    assert b"ferry:" not in ferry("sobel", "in.npy", "-o", "out.npy", "--type", "f32").stderr
    expect(np.load("out.npy"), reference(magnitude, image), np.float32, 8 * 255, 4)


def test_sixteen_bits_stay(random):
    image = random.integers(0, 65536, (11, 17), np.uint16)
    np.save("in.npy", image)
    ferry("convert", "in.npy", "-o", "in.png")
    ferry("blur", "--size", 9, "in.png", "-o", "out.png")

    same(np.uint16(picture("out.png")), rounded(reference(box(9, 9), image), np.uint16))
    ferry("blur", "--size", 9, "in.png", "-o", "out.jpg", status=1, says=["16 bits"])


def test_other_types_are_filtered_as_f32(random):
    table = random.uniform(0, 300, (12, 10))
    means = reference(box(9, 9), table)
    np.savetxt("column.csv", table[:, 0])

    expect(filtered(table, "blur", "--size", 9, says=["is f64", "as f32"]), means, np.float32)
    found = filtered(np.asfortranarray(table), "blur", "--size", 9, "--type", "u8")
    expect(found, means, np.uint8)
    image = np.uint8(table / 2)
    found = filtered(image, "blur", "--size", 9, "--type", "f32")
    expect(found, reference(box(9, 9), image), np.float32)
    ferry("blur", "--size", 9, "column.csv", "-o", "out.csv")
    expected = ndimage.uniform_filter1d(table[:, 0], 9, mode="nearest")
    expect(np.loadtxt("out.csv", np.float32), expected, np.float32)


def test_alpha_is_kept_where_a_picture_would_vanish(random):
    image = random.integers(0, 256, (9, 14, 4), np.uint8)
    Image.fromarray(image).save("in.png")
    np.save("in.npy", image)
    np.save("laplace.npy", LAPLACE)
    np.save("sharpen.npy", np.pad([[1]], 1) - LAPLACE)
    sharpen = convolution(np.load("sharpen.npy"))

    for words, operation, keeps in [
        ("sobel in.png -o out.npy", magnitude, True),
        ("sobel in.npy -o out.png", magnitude, True),
        ("sobel in.npy -o out.npy", magnitude, False),
        ("sobel in.png -o out.png --alpha-channel filter", magnitude, False),
        ("convolve --mask laplace.npy in.png -o out.png", convolution(LAPLACE), True),
        ("convolve --mask sharpen.npy in.png -o out.png", sharpen, False),
        ("convolve --mask sharpen.npy in.npy -o out.npy --alpha-channel keep", sharpen, True),
    ]:
        ferry(*words.split())
        exact = reference(operation, image)
        if keeps:
            exact[..., 3] = image[..., 3]
        found = picture("out.png") if "out.png" in words else np.load("out.npy")
        expect(found, exact, np.uint8, 9 * 255)


def test_another_depth_is_told_of_and_keeps_a_picture_opaque(random):
    image = random.integers(0, 256, (9, 14, 4), np.uint8)
    np.save("in.npy", image)
    np.save("grey.npy", image[..., 0])
    np.save("deep.npy", image[..., 0] * np.uint16(257))

    assert b"ferry:" not in ferry(*"sobel in.npy --type u16 -o out.png".split()).stderr
    ferry("convert", "out.png", "-o", "out.npy")
    same(np.load("out.npy")[..., 3], image[..., 3] * np.uint16(257))
    words = "blur --size 9 -o out.png --type".split()
    ferry(*words, "u16", "grey.npy", says=["grey.npy is u8", "--depth 16"])
    ferry(*words, "u8", "deep.npy", says=["deep.npy is u16", "--depth 8"])


def test_noise_follows_its_seed_and_leaves_alpha():
    image = np.full((60, 80, 4), 128, np.uint8)
    first = filtered(image, "noise", "--amount", 10)
    change = np.float64(first[..., :3]) - 128

    same(first[..., 3], image[..., 3])
    assert abs(change.mean()) < 5 * 10 / change.size**0.5
    assert abs(change.std() - 10) < 5 * 10 / (2 * change.size) ** 0.5
    same(filtered(image, "noise", "--amount", 10, "--seed", 0, "--distribution", "normal"), first)
    assert (filtered(image, "noise", "--amount", 10, "--seed", 1) != first).mean() > 0.7
    same(filtered(image, "noise", "--amount", 0), image)

    even = filtered(image, "noise", "--amount", 2.4, "--distribution", "uniform")
    assert set(np.unique(even)) == set(range(126, 131))


def test_several_devices_leave_no_seam(random):
    image = random.integers(0, 256, (700, 500), np.uint8)
    np.save("in.npy", image)
    env = steered("", FERRY_MEMORY_LIMIT="1M")
    second = min(1, len(ferry_json("devices", env=env)["devices"]) - 1)
    words = ["sobel", "--edge", "wrap", "--device", 0, "--device", second, "--time"]
    done = ferry(*words, "in.npy", "-o", "in.npy", env=env)

    assert done.stderr.count(b"ferry: device ") == 2
    expect(np.load("in.npy"), reference(magnitude, image, "wrap"), np.uint8, 8 * 255)


@pytest.mark.skipif("FERRY_TEST_BUNDLE" in os.environ, reason="a bundle has no docs")
def test_the_manual_shows_what_the_commands_give():
    script = ROOT / "scripts" / "filter_sheet.py"
    subprocess.run([sys.executable, "-B", script, COMMAND, "sheet.png"], check=True, timeout=300)

    same(picture("sheet.png"), picture(ROOT / "docs" / "filters.png"))


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        ("blur grey.npy", 2, "--size for a box"),
        ("blur --size 3 --sigma 1 grey.npy", 2, "--size for a box"),
        ("blur --size 0 grey.npy", 2, "from 1 to 65535"),
        ("blur --size 3x65536 grey.npy", 2, "3x65536"),
        ("blur --size 3x3x3 grey.npy", 2, "3x3x3"),
        ("blur --sigma 1x grey.npy", 2, '"1x"'),
        ("blur --sigma nan grey.npy", 2, '"nan"'),
        ("blur --sigma 1,5 grey.npy", 2, "as 1.5"),
        ("blur --sigma 2x0x1 grey.npy", 2, '"2x0x1"'),
        ("blur --sigma 0X2 grey.npy", 2, '"0X2"'),
        ("blur --sigma 8192 grey.npy", 2, "8191"),
        ("blur --size 3 --edge round grey.npy", 2, "repeat, mirror, reflect, wrap or constant"),
        ("blur --size 3 --edge wrap --constant 1 grey.npy", 2, "not for --edge wrap"),
        ("blur --size 3 --constant white grey.npy", 2, '"white"'),
        ("blur --size 3 --constant 256 grey.npy", 1, "256"),
        ("blur --size 3 --type f64 grey.npy", 2, "u8, u16, i16 or f32"),
        ("blur --size 3 --alpha-channel 1 grey.npy", 2, "filter or keep"),
        ("blur --size 3 line.npy", 1, "line.npy is no image"),
        ("blur --size 3 five.npy", 1, "1 to 4 channels"),
        ("blur --size 3 complex.npy", 1, "integers or reals"),
        ("blur --size 3 huge.npy", 1, "1e+300 at [0, 0]"),
        ("sobel --gradients grey.npy", 2, "one for dy"),
        ("sobel -o dx.npy grey.npy", 2, "need --gradients"),
        ("sobel --gradients --type u8 -o dx.npy grey.npy", 2, "i16 or f32"),
        ("convolve grey.npy", 2, "give --mask"),
        ("convolve --mask zero.npy --down line.npy grey.npy", 2, "give --mask"),
        ("convolve --mask line.npy grey.npy", 1, "--across or --down"),
        ("convolve --mask five.npy grey.npy", 1, "rows and columns"),
        ("convolve --mask empty.npy grey.npy", 1, "no weights"),
        ("convolve --mask complex.npy grey.npy", 1, "complex.npy must be"),
        ("convolve --mask missing.csv grey.npy", 1, "missing.csv"),
        ("convolve --mask huge.npy grey.npy", 1, "f32"),
        ("convolve --mask nan.npy grey.npy", 1, "NaN or infinite"),
        ("convolve --across zero.npy grey.npy", 1, "one row or one column"),
        ("convolve --mask zero.npy --normalize grey.npy", 1, "add up to zero"),
        ("noise grey.npy", 2, "--amount"),
        ("noise --amount -1 grey.npy", 2, '"-1"'),
        ("noise --amount 5% grey.npy", 2, '"5%"'),
        ("noise --amount 1 --seed -1 grey.npy", 2, "--seed"),
        ("noise --amount 1 --distribution bits grey.npy", 2, "normal or uniform"),
        ("noise --amount 1 --edge wrap grey.npy", 2, "no option --edge"),
    ],
)
def test_refusals_leave_the_output_alone(words, status, says):
    arrays = {
        "grey": np.ones((3, 3), np.uint8),
        "line": np.ones(3),
        "five": np.ones((2, 2, 5), np.uint8),
        "complex": np.ones((2, 2), complex),
        "huge": np.full((2, 2), 1e300),
        "nan": np.array([[1, np.nan]]),
        "empty": np.ones((0, 3)),
        "zero": LAPLACE,
    }
    for name, array in arrays.items():
        np.save(name, array)
    Path("out.npy").write_text("before")

    ferry(*words.split(), "-o", "out.npy", status=status, says=[says])
    assert Path("out.npy").read_text() == "before"
