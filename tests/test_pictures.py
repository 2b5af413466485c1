"""Reading and writing pictures, against Pillow, PyPNG and the formats' own definitions."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import png
import pytest
from conftest import check_refused, ferry, read, same, sample_folder
from PIL import Image, ImageOps


def noise(shape, most=255, seed=0):
    dtype = np.uint8 if most < 256 else np.uint16
    return np.random.default_rng(seed).integers(0, most + 1, shape).astype(dtype)


def stretched(samples, most):
    """To the whole range of u8 or u16, with halves rounded up."""
    dtype = np.uint8 if most < 256 else np.uint16
    return np.floor(samples.astype(float) * np.iinfo(dtype).max / most + 0.5).astype(dtype)


def squeezed(samples):
    return samples[..., 0] if samples.shape[2] == 1 else samples


def encoded(samples, kind, mode=None, **options):
    file = io.BytesIO()
    image = Image.fromarray(samples)
    (image.convert(mode) if mode else image).save(file, kind, **options)
    return file.getvalue()


def by_pillow(contents, mode=None):
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(contents)))
    return np.asarray(image.convert(mode) if mode else image)


def by_pypng(contents):
    width, height, rows, about = png.Reader(bytes=contents).read()
    samples = np.array([list(row) for row in rows]).reshape(height, width, about["planes"])
    if about["planes"] == 1 and not about["greyscale"]:
        return np.array(about["palette"], np.uint8)[samples[..., 0]]
    most = 2 ** about["bitdepth"] - 1
    if "transparent" in about:
        samples = np.dstack([samples, (samples != about["transparent"]).any(axis=2) * most])
    return squeezed(stretched(samples, most))


def written(samples, name, *options):
    np.save("in.npy", samples)
    ferry("convert", "in.npy", "-o", name, *options)
    return Path(name).read_bytes()


def png_of(samples, depth, **options):
    height, width, planes = samples.shape
    if "palette" not in options:
        options.update(greyscale=planes < 3, alpha=planes % 2 == 0)
    file = io.BytesIO()
    writer = png.Writer(width, height, bitdepth=depth, **options)
    writer.write(file, samples.reshape(height, -1).tolist())
    return file.getvalue()


@pytest.mark.parametrize("interlace", [False, True])
@pytest.mark.parametrize(
    ("planes", "depth"), [(1, 1), (1, 2), (1, 4), *((p, d) for p in (1, 2, 3, 4) for d in (8, 16))]
)
def test_png_depths(planes, depth, interlace):
    samples = noise((9, 11, planes), 2**depth - 1)
    expected = squeezed(stretched(samples, 2**depth - 1))
    same(read(png_of(samples, depth, interlace=interlace, gamma=0.7)), expected)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("depth", [1, 4, 8])
def test_png_palettes(depth, channels):
    palette, indices = noise((2**depth, channels)), noise((5, 7, 1), 2**depth - 1, 1)
    contents = png_of(indices, depth, palette=[tuple(colour) for colour in palette.tolist()])
    same(read(contents), palette[indices[..., 0]])


def test_a_transparent_colour_becomes_alpha():
    contents = png_of(np.array([[[1, 2, 3], [1, 2, 4]]]), 16, transparent=(1, 2, 3))
    same(read(contents), np.array([[[1, 2, 3, 0], [1, 2, 4, 65535]]], np.uint16))


def test_an_animation_gets_a_warning():
    samples = noise((4, 4, 3))
    contents = encoded(samples, "PNG", save_all=True, append_images=[Image.fromarray(~samples)])
    same(read(contents, says=["animated"]), samples)


def test_public_png_samples():
    paths = [*sample_folder("png").glob("*.png"), sample_folder("photo") / "coffee.png"]
    assert len(paths) > 1
    for path in paths:
        same(read(path.read_bytes()), by_pypng(path.read_bytes()))


def smooth(height, width):
    y, x = np.mgrid[:height, :width]
    return np.dstack([3 * x + y, 200 - 2 * y, 40 + x + 2 * y]).astype(np.uint8)


@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("orientation", range(10))
def test_jpeg_is_turned_upright(orientation, mode):
    exif = Image.Exif()
    exif.endian = "<>"[mode == "L"]
    exif.update({0x10F: "maker", 0x112: orientation})
    options = {"progressive": orientation % 2, "subsampling": orientation % 3, "exif": exif}
    contents = encoded(smooth(19, 37), "JPEG", mode, **options)
    result, expected = read(contents), by_pillow(contents)
    assert result.shape[:2] == ((37, 19) if 5 <= orientation <= 8 else (19, 37))
    # Two decoders' transforms may differ by 1, which the colour matrix nearly triples.
    np.testing.assert_allclose(result.astype(int), expected, rtol=0, atol=3)


def bmp_of(
    rows, width, bits, *, header=40, compression=0, masks=(), palette=b"", down=False, gap=0
):
    """The rows are bytes, from the top."""
    pixels = b"".join(row + bytes(-len(row) % 4) for row in (rows if down else rows[::-1]))
    height = -len(rows) if down else len(rows)
    if header == 12:
        info = struct.pack("<IHHHH", 12, width, height, 1, bits)
    else:
        info = struct.pack("<IiiHHI20x", header, width, height, 1, bits, compression)
        info = (info + struct.pack(f"<{len(masks)}I", *masks)).ljust(header, b"\0")
    start = 14 + len(info) + len(palette) + gap
    front = struct.pack("<2sI4xI", b"BM", start + len(pixels), start)
    return front + info + palette + bytes(gap) + pixels


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_bmp_from_pillow(mode):
    image = Image.fromarray(noise((5, 13, 4))).convert(mode)
    file = io.BytesIO()
    image.save(file, "BMP")
    same(read(file.getvalue()), np.asarray(image.convert({"1": "L", "P": "RGB"}.get(mode, mode))))


@pytest.mark.parametrize(("bits", "header"), [(1, 12), (2, 40), (4, 64), (8, 12), (8, 124)])
def test_bmp_palettes(bits, header):
    palette, indices = noise((2**bits, 3 if header == 12 else 4)), noise((3, 7), 2**bits - 1, 1)
    rows = [np.packbits(np.unpackbits(row[:, None], 1)[:, -bits:]).tobytes() for row in indices]
    contents = bmp_of(rows, 7, bits, header=header, palette=palette.tobytes(), down=header > 40)
    same(read(contents), palette[indices][..., 2::-1])


@pytest.mark.parametrize(
    ("bits", "header", "compression", "masks"),
    [
        (16, 40, 0, (0x7C00, 0x3E0, 0x1F)),
        (16, 40, 3, (0xF800, 0x7E0, 0x1F)),
        (16, 56, 3, (0xF00, 0xF0, 0xF, 0xF000)),
        (32, 40, 0, (0xFF0000, 0xFF00, 0xFF)),
        (32, 40, 6, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
        (32, 124, 3, (0x3FF00000, 0xFFC00, 0x3FF)),
    ],
)
def test_bmp_masks(bits, header, compression, masks):
    pixels = np.random.default_rng(0).integers(0, 2**bits, (3, 5)) & sum(masks)
    rows = [row.astype(f"<u{bits // 8}").tobytes() for row in pixels]
    contents = bmp_of(rows, 5, bits, header=header, compression=compression, masks=masks, gap=6)
    channels = [stretched((pixels & m) // (m & -m), m // (m & -m)) for m in masks]
    same(read(contents), np.dstack(channels))


def test_public_bmp_samples():
    paths = [path for path in sample_folder("bmp").glob("*.bmp") if "rle" not in path.name]
    assert paths
    for path in paths:
        result, expected = read(path.read_bytes()), by_pillow(path.read_bytes(), "RGB")
        result = np.dstack([result] * 3) if result.ndim == 2 else result
        # Pillow rounds down where it widens 5 or 6 bits.
        assert result.shape == expected.shape
        assert set(np.unique(result - expected)) <= ({0, 1} if "565" in path.name else {0})
    check_refused((sample_folder("bmp") / "pal8rle.bmp").read_bytes(), "run-length")


@pytest.mark.parametrize("most", [1, 15, 255, 256, 1023, 65535])
@pytest.mark.parametrize(("kind", "channels"), [(2, 1), (3, 3), (5, 1), (6, 3), (7, 2), (7, 4)])
def test_pnm(kind, channels, most):
    samples = noise((3, 5, channels), most)
    header = f"P{kind} # a comment\n5\t3\n# another\n{most}\n"
    if kind == 7:
        header = f"P7\nWIDTH 5\nHEIGHT 3\n# note\nDEPTH {channels}\nMAXVAL {most}\nENDHDR\n"
    body = samples.astype(">u2" if most > 255 else "u1").tobytes()
    if kind < 4:
        body = " ".join(map(str, samples.flat)).encode()
    same(read(header.encode() + body), squeezed(stretched(samples, most)))


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (b"P1\n3 2\n1 0 1\n001", [[0, 255, 0], [255, 255, 0]]),
        (b"P4 9 2\n\x80\x80\x7f\x00", [[0, *[255] * 7, 0], [255, *[0] * 7, 255]]),
        (b"P5 3 1 255\n\n #", [[10, 32, 35]]),
        (b"P5\r\n2 1\r\n255\r\n\1\2", [[1, 2]]),
        (b"P5\r2 1\r255\r\n\2", [[10, 2]]),
    ],
)
def test_pnm_corners(contents, expected):
    same(read(contents), np.array(expected, np.uint8))


def test_a_second_pnm_picture_gets_a_warning():
    same(read(b"P5 1 1 255\nAP5 1 1 255\nB", says=["first picture"]), np.array([[65]], np.uint8))


@pytest.mark.parametrize("most", [255, 65535])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_writing_loses_nothing(channels, most):
    samples = squeezed(noise((6, 7, channels), most))
    same(by_pypng(written(samples, "out.png")), samples)

    stored = samples.astype(samples.dtype.newbyteorder(">")).tobytes()
    kind = ["GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"][channels - 1]
    header = f"P7\nWIDTH 7\nHEIGHT 6\nDEPTH {channels}\nMAXVAL {most}\nTUPLTYPE {kind}\nENDHDR\n"
    assert written(samples, "out.pam") == header.encode() + stored
    if channels % 2:
        header = f"P{5 + channels // 2}\n7 6\n{most}\n"
        assert written(samples, "out.pnm") == header.encode() + stored
    if most == 255:
        same(
            by_pillow(written(samples, "OUT.BMP")),
            samples[..., [0, 0, 0, 1]] if channels == 2 else samples,
        )


def test_writing_grey():
    samples = noise((6, 11))
    same(by_pillow(written(samples[..., None], "out.pgm")), samples)
    same(by_pillow(written(samples, "out.ppm")), np.dstack([samples] * 3))
    same(by_pillow(written((samples > 99) * 255.0, "out.pbm")), samples > 99)


@pytest.mark.parametrize("channels", [slice(None), 0])
def test_writing_jpeg(channels):
    samples = smooth(19, 37)[..., channels]
    best, usual = written(samples, "a.jpg", "--quality", 100), written(samples, "b.jpeg")
    assert len(usual) < len(best)
    # With nothing quantised, each of four steps rounds, and the colour matrix nearly doubles that.
    np.testing.assert_allclose(by_pillow(best).astype(int), samples, rtol=0, atol=4)


@pytest.mark.parametrize(
    ("shape", "value", "name", "message"),
    [
        ((2, 2, 4), np.uint8(1), "out.jpg", "--drop-alpha"),
        ((2, 2, 2), np.uint8(1), "out.pgm", "--drop-alpha"),
        ((2, 2, 4), np.uint16(1), "out.pnm", "--drop-alpha"),
        ((2, 2), np.uint16(1), "out.jpg", "--depth 8"),
        ((2, 2, 3), np.uint16(1), "out.bmp", "--depth 8"),
        ((2, 2, 3), np.uint8(1), "out.pgm", "has colour"),
        ((2, 2), np.uint8(1), "out.pbm", "a grey of 1"),
        ((2, 2), np.float32(0.5), "out.png", "f32 and has 0.5 at [0, 0]"),
        ((2, 2), np.int32(256), "out.png", "256"),
        ((2, 2), np.int8(-1), "out.png", "-1"),
        ((2, 2, 5), np.uint8(1), "out.png", "1 to 4 channels"),
        ((4,), np.uint8(1), "out.png", "1 axis"),
        ((0, 3), np.uint8(1), "out.png", "no pixels"),
        ((1, 65501), np.uint8(1), "out.jpg", "65500"),
        ((2, 2), np.void(b"ab"), "out.png", "records"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(shape, value, name, message):
    np.save("in.npy", np.full(shape, value))
    Path(name).write_text("before")
    ferry("convert", "in.npy", "-o", name, status=1, says=[name, message])
    assert Path(name).read_text() == "before"


def png_claiming(width, height):
    contents = encoded(noise((2, 2)), "PNG")
    chunk = b"IHDR" + struct.pack(">II", width, height) + contents[24:29]
    return contents[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + contents[33:]


def replaced(contents, at, part):
    return contents[:at] + part + contents[at + len(part) :]


PNG = png_of(noise((8, 8, 3)), 8, transparent=(1, 2, 3))
JPEG = encoded(noise((32, 32, 3)), "JPEG")
BMP = encoded(noise((8, 8, 3)), "BMP")
FRAME = JPEG.index(b"\xff\xc0")
SCANS = encoded(noise((8, 8)), "JPEG", progressive=True)
FIRST_SCAN = SCANS[SCANS.index(b"\xff\xda") : SCANS.index(b"\xff\xc4", SCANS.index(b"\xff\xda"))]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (PNG[:-20], "truncated"),
        (replaced(PNG, PNG.index(b"IDAT") + 30, b"\0\0"), "damaged PNG"),
        (replaced(PNG, PNG.index(b"tRNS") + 5, b"\7"), "CRC"),
        (png_claiming(30000, 30000), "claims 30000 x 30000 pixels"),
        (png_claiming(40000, 40000), "limit is 2^30 pixels"),
        (png_claiming(2, 3), "damaged PNG"),
        (JPEG[:-100], "truncated"),
        (JPEG[:-100] + b"\xff\xd9", "premature end"),
        (replaced(JPEG, FRAME + 5, struct.pack(">HH", 30000, 30000)), "claims 30000 x 30000"),
        (replaced(JPEG, FRAME + 4, b"\x0c"), "precision 12"),
        (replaced(JPEG, FRAME + 1, b"\xc9"), "arithmetic coding"),
        (SCANS.replace(FIRST_SCAN, replaced(FIRST_SCAN, 9, b"\0") * 600), "over 500 scans"),
        (encoded(noise((8, 8, 3)), "JPEG", "CMYK"), "CMYK"),
        (BMP[:-1], "truncated"),
        (BMP[:30], "truncated"),
        (replaced(BMP, 18, struct.pack("<ii", 30000, -30000)), "claims 30000 x 30000"),
        (replaced(BMP, 18, struct.pack("<ii", 2**31 - 1, -(2**31))), "limit"),
        (replaced(BMP, 18, struct.pack("<i", -8)), "negative"),
        (replaced(BMP, 28, b"\x40"), "64 bits"),
        (bmp_of([b"\1"], 1, 8, compression=1), "run-length"),
        (bmp_of([b"\1"], 1, 8, compression=5), "compressed"),
        (bmp_of([b"\2"], 1, 8, palette=bytes(8)), "past its palette"),
        (bmp_of([b"\0\0"], 1, 16, compression=3, masks=(5, 2, 8)), "gaps"),
        (b"P6 30000 30000 255\n", "claims 30000 x 30000"),
        (b"P5 99999999999999999999 1 255\n", "limit"),
        (b"P5 0 1 255\n", "no pixels"),
        (b"P5 1 1 70000\nab", "1 to 65535"),
        (b"P5 1 1", "header is truncated"),
        (b"P2 2 1 9\n1 10", "sample of 10"),
        (b"P2 2 1 9\n1 x", "other than a number"),
        (b"P2 2 1 9\n1   ", "truncated"),
        (b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 5\nMAXVAL 9\nENDHDR\n12345", "5 channels"),
        (b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 4\nMAXVAL 99\nTUPLTYPE CMYK\nENDHDR\n1234", "CMYK"),
        (encoded(noise((2, 2)), "GIF"), "a GIF"),
        (encoded(noise((2, 2)), "TIFF"), "a TIFF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_pictures_are_refused_by_name(contents, message):
    check_refused(contents, message)
