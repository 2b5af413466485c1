"""Saves the clips that ffmpeg makes for test_video_command.py: ffmpeg_clips.py FFMPEG FOLDER.

The build runs this, so that a bundle needs no ffmpeg.
"""

import subprocess
import sys
from pathlib import Path

FFMPEG, FOLDER = sys.argv[1], Path(sys.argv[2])
FORMATS = "yuv420p yuvj420p yuv411p yuv422p yuva444p gray gray10le gray16le".split()
FORMATS += "yuv420p9le yuv420p10le yuv422p12le yuv444p14le yuv420p16le".split()

# 120 frames at 25 a second. 25 to 49 are black, 60 to 62 too, and 75 is repeated up to 104.
PLANTED = (
    "testsrc2=s=96x64:r=25:d=4.8,scroll=h=0.02,split[a][b];"
    "[a][b]freezeframes=first=75:last=104:replace=75,"
    "drawbox=c=black:t=fill:enable='between(n,25,49)+between(n,60,62)'"
)


def ffmpeg(*arguments):
    subprocess.run([FFMPEG, "-v", "error", "-nostdin", "-y", *arguments], cwd=FOLDER, check=True)


def as_y4m(pixels, name):
    return ["-pix_fmt", pixels, "-strict", "-1", f"{name}.y4m"]


FOLDER.mkdir(parents=True, exist_ok=True)

# Each format, beside the same frames as bare planes.
outputs = []
for pixels in FORMATS:
    outputs += [*as_y4m(pixels, pixels), "-pix_fmt", pixels, "-f", "rawvideo", f"{pixels}.raw"]
ffmpeg("-f", "lavfi", "-i", "testsrc=s=35x19:r=30000/1001:d=0.1", *outputs)

ffmpeg("-filter_complex", PLANTED, "-c:v", "mpeg4", "-q:v", "2", "-g", "1", "planted.mkv")
ffmpeg("-i", "planted.mkv", *as_y4m("yuv420p", "planted_8"), *as_y4m("gray10le", "planted_10"))
