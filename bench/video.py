"""Times `ferry video` beside ffmpeg's signalstats on one clip, and prints a Markdown table.

Usage: python3 bench/video.py PATH/TO/ferry [PATH/TO/ffmpeg] [--frames N]

The clip is 1920 x 1080, 4:2:0 at 8 bits, in a temporary folder, and is read from the page cache.
Each time is the median of a few whole runs, so Ferry's includes opening the device.
"""

import argparse
import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from formatting import table

WIDTH, HEIGHT, RUNS = 1920, 1080, 3
PIXELS = WIDTH * HEIGHT


def write_clip(path: Path, frames: int) -> list[float]:
    """Noise that slides by a pixel in each frame. Gives each frame's mean luma."""
    size = PIXELS * 3 // 2
    noise = random.Random(1).randbytes(size + frames)
    total = sum(noise[:PIXELS])
    means = []
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip A1:1 C420jpeg\n".encode())
        for frame in range(frames):
            file.write(b"FRAME\n" + noise[frame : frame + size])
            means.append(total / PIXELS)
            total += noise[frame + PIXELS] - noise[frame]
    return means


def timed(command: list[str]) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stderr}")
    return time.perf_counter() - start, done


def reported(pattern: str, text: str) -> str:
    found = re.findall(pattern, text)
    if not found:
        raise SystemExit(f"nothing matches {pattern} in:\n{text}")
    return str(found[-1])


def time_ferry(ferry: str, clip: Path, means: list[float]) -> tuple[str, dict[str, float]]:
    command = [ferry, "video", str(clip), "--json", "--time"]
    _, warm_up = timed(command)
    if [frame["brightness"] for frame in json.loads(warm_up.stdout)["frames"]] != means:
        raise SystemExit("ferry's brightness is wrong")
    runs = [timed(command) for _ in range(RUNS)]
    stages = [float(reported(r"run +([\d.]+) ms", done.stderr)) / 1e3 for _, done in runs]
    return reported(r"device +(.*)", warm_up.stderr), {
        "`ferry video`": statistics.median(seconds for seconds, _ in runs),
        "`ferry video`, once the device is open": statistics.median(stages),
    }


def time_ffmpeg(ffmpeg: str, clip: Path, frames: int) -> dict[str, float]:
    command = [ffmpeg, "-nostdin", "-i", str(clip), "-vf", "signalstats", "-f", "null", "-"]
    runs = [timed(command) for _ in range(RUNS)]
    messages = runs[0][1].stderr
    if int(reported(r"frame= *(\d+)", messages)) != frames:
        raise SystemExit("ffmpeg did not read every frame")
    version = reported(r"ffmpeg version n?([\d.]+|\S+)", messages)
    return {f"ffmpeg {version}, `signalstats`": statistics.median(seconds for seconds, _ in runs)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `ferry video` beside ffmpeg's signalstats.")
    parser.add_argument("ferry")
    parser.add_argument("ffmpeg", nargs="?", default=shutil.which("ffmpeg"))
    parser.add_argument("--frames", type=int, default=500, help="of 3 MB each")
    given = parser.parse_args()
    if given.frames < 1:
        parser.error("--frames must be at least 1")

    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "clip.y4m"
        device, times = time_ferry(given.ferry, clip, write_clip(clip, given.frames))
        if given.ffmpeg:
            times |= time_ffmpeg(given.ffmpeg, clip, given.frames)

    print(f"{device}. {given.frames} frames of {WIDTH} x {HEIGHT}, 4:2:0 at 8 bits.\n")
    rows = [[name, f"{each:.2f}", f"{given.frames / each:.0f}"] for name, each in times.items()]
    print(table(["Program", "Seconds", "Frames a second"], rows), end="")
    if not given.ffmpeg:
        print("\nffmpeg was not found, and is left out.")


if __name__ == "__main__":
    main()
