"""Writes a folder of small, valid files for each fuzz target: seeds.py FOLDER."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image

DATA = Path(__file__).resolve().parent.parent / "data"


def npy_files():
    for dtype, order, version in (("<f4", "C", 1), (">c16", "F", 2), ("?", "C", 3), ("V3", "F", 1)):
        file = io.BytesIO()
        np.lib.format.write_array(file, np.ones((2, 3), dtype, order), (version, 0))
        yield file.getvalue()


def pictures():
    colours = Image.fromarray(np.random.default_rng(1).integers(0, 256, (3, 5, 4), np.uint8))
    turned = Image.Exif()
    turned[0x112] = 6
    for kind, modes, options in (
        ("PNG", "1 P LA RGB", {}),
        ("BMP", "1 P RGB RGBA", {}),
        ("PPM", "1 L RGB", {}),
        ("JPEG", "L RGB", {"exif": turned, "optimize": True}),
        ("JPEG", "RGB", {"progressive": True}),
    ):
        for mode in modes.split():
            file = io.BytesIO()
            colours.convert(mode).save(file, kind, **options)
            yield file.getvalue()
    yield b"P1 3 1 101"
    yield b"P3 # note\n1 2 1000\n1 2 3 4 5 1000\n"
    yield b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 300\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\1\1\0\2"


def tables():
    for text, encoding in (
        ("1,2.5,-3e2\n4,nan,inf\n", "ascii"),
        ('Title;;\r\n\r\na;"b;""c""";d\r\n1.234,5;"2";\u22123\r\n', "utf-8-sig"),
        ("x\ty\n1\u00a0000\t(1+2j)\n", "utf-16"),
        ("# a b\n 1  2\n3 4\n", "utf-16-be"),
        ("sep=|\n|a\n18446744073709551615|1'000\n", "ascii"),
    ):
        # The target takes options from some sizes.
        while len(text.encode(encoding)) % 16 > 12:
            text += "\n"
        yield text.encode(encoding)


def videos():
    for header, size in (
        ("W3 H3 F30000:1001 Ip A1:1 C420mpeg2 XCOLORRANGE=LIMITED", 17),
        ("W3 H1 F25:1 C422p10", 14),
        ("W3 H2 C420p16", 18),
        ("H2 W2 F0:0 Cmono12 XCOLORRANGE=FULL", 8),
        ("W5 H1 XYSCSS=411", 9),
        ("W1 H1 C444alpha", 4),
        ("W300 H300 C444", 270000),
    ):
        frames = b"FRAME\n" + bytes(size) + b"FRAME Itp? Xnote\n" + b"\1" * size
        yield f"YUV4MPEG2 {header}\n".encode() + frames


TARGETS = {
    "npy": npy_files(),
    "picture": pictures(),
    "table": tables(),
    "program": [(DATA / "format-1.ferry").read_bytes()],
    "tuning": [(DATA / "tuning-1.txt").read_bytes()],
    "y4m": videos(),
}

for target, files in TARGETS.items():
    folder = Path(sys.argv[1]) / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, contents in enumerate(files):
        (folder / str(number)).write_bytes(contents)
