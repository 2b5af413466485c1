"""Draws a test picture, runs the filters' commands on it, and saves the results side by side.

python3 scripts/filter_sheet.py build/release/bin/ferry docs/filters.png
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

WIDTH, HEIGHT, GAP, COLUMNS, CHANNELS = 240, 160, 6, 3, 4
MASK = "-2,-1,0\n-1,1,1\n0,1,2\n"
COMMANDS = [
    "convert",
    "blur --size 9",
    "blur --sigma 2",
    "sobel",
    "convolve --mask emboss.csv",
    "noise --amount 25",
]


def colour_at(x: int, y: int) -> tuple[int, int, int]:
    """A sky with stars and a sun, bars that grow finer, and a chequered floor."""
    if y >= 120:
        return (235, 225, 200) if (x // 20 + y // 20) % 2 else (60, 50, 70)
    if (x - 176) ** 2 + (y - 52) ** 2 < 32**2:
        return (250, 190, 40)
    if 16 <= x < 128 and y >= 64:
        return (210, 60, 50) if (x + 8) ** 2 // 1100 % 2 else (250, 245, 240)
    if x % 37 in (20, 21, 22) and (y + x // 37 * 11) % 29 < 3 and y < 56:
        return (255, 255, 255)
    return (20 + y // 2, 50 + y, 120 + y)


def as_pam(width: int, height: int, samples: bytes) -> bytes:
    sizes = f"WIDTH {width}\nHEIGHT {height}\nDEPTH {CHANNELS}\nMAXVAL 255"
    return f"P7\n{sizes}\nTUPLTYPE RGB_ALPHA\nENDHDR\n".encode() + samples


def sheet_of(tiles: list[bytes]) -> bytes:
    """The gaps are transparent."""
    line, width = WIDTH * CHANNELS, COLUMNS * (WIDTH + GAP) - GAP
    strips = [
        b"".join(
            bytes(GAP * CHANNELS).join(tile[y * line : (y + 1) * line] for tile in strip)
            for y in range(HEIGHT)
        )
        for strip in (tiles[first : first + COLUMNS] for first in range(0, len(tiles), COLUMNS))
    ]
    samples = bytes(GAP * width * CHANNELS).join(strips)
    return as_pam(width, len(strips) * (HEIGHT + GAP) - GAP, samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ferry", type=Path, help="the command")
    parser.add_argument("sheet", type=Path, help="the picture to save")
    arguments = parser.parse_args()
    ferry = arguments.ferry.absolute()
    pixels = (bytes((*colour_at(x, y), 255)) for y in range(HEIGHT) for x in range(WIDTH))
    picture = as_pam(WIDTH, HEIGHT, b"".join(pixels))

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "emboss.csv").write_text(MASK)
        results = [
            subprocess.check_output(
                [ferry, *command.split(), "-", "--format", "pam", "-o", "-"],
                input=picture,
                cwd=folder,
            )
            for command in COMMANDS
        ]
    tiles = [result.partition(b"ENDHDR\n")[2] for result in results]
    subprocess.check_output([ferry, "convert", "-", "-o", arguments.sheet], input=sheet_of(tiles))


if __name__ == "__main__":
    main()
