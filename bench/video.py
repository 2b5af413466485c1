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
from collections.abc import Iterator
from pathlib import Path

from comparison.results import Record, Results
from comparison.tables import TIMES, machine, remarks
from formatting import table
from running import Done, Runner, complaint

WIDTH, HEIGHT, FRAMES, RUNS = 1920, 1080, 500, 3
RUN_SECONDS = 120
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


def timed(runner: Runner, command: list[str]) -> tuple[float, Done]:
    """Runner.run would see the end late, as it polls."""
    most = max(0, min(RUN_SECONDS, runner.seconds_left()))
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, timeout=most, check=False)
    if done.returncode:
        raise RuntimeError(complaint(done))
    return time.perf_counter() - start, done


def reported(pattern: str, text: str) -> str:
    found = re.findall(pattern, text)
    if not found:
        raise RuntimeError(f"nothing matches {pattern} in its messages")
    return str(found[-1])


def record(program: str, frames: int, times: list[float]) -> Record:
    return {"program": program, "frames": frames, "seconds": statistics.median(times)}


def time_ferry(runner: Runner, clip: Path, means: list[float]) -> list[Record]:
    command = runner.command("video", str(clip), "--json", "--time")
    _, warm_up = timed(runner, command)
    if [frame["brightness"] for frame in json.loads(warm_up.stdout)["frames"]] != means:
        raise RuntimeError("the brightness is wrong")
    runs = [timed(runner, command) for _ in range(RUNS)]
    stages = [float(reported(r"ferry: run +([\d.]+) ms", done.stderr)) / 1e3 for _, done in runs]
    return [
        record("`ferry video`", len(means), [seconds for seconds, _ in runs]),
        record("`ferry video`, once the device is open", len(means), stages),
    ]


def time_ffmpeg(runner: Runner, ffmpeg: str, clip: Path, frames: int) -> Record:
    command = [ffmpeg, "-nostdin", "-i", str(clip), "-vf", "signalstats", "-f", "null", "-"]
    runs = [timed(runner, command) for _ in range(RUNS)]
    messages = runs[0][1].stderr
    if int(reported(r"frame= *(\d+)", messages)) != frames:
        raise RuntimeError("it did not read every frame")
    version = reported(r"ffmpeg version n?([\d.]+|\S+)", messages)
    row = record(f"ffmpeg {version}, `signalstats`", frames, [seconds for seconds, _ in runs])
    return row | {"configuration": reported(r"configuration: ?(.*)", messages)}


def measure(runner: Runner, ffmpeg: str | None, frames: int) -> Iterator[Results]:
    """Yields the results so far after each program."""
    results = runner.begin("video")
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "clip.y4m"
        try:
            results.ferry += time_ferry(runner, clip, write_clip(clip, frames))
            yield results
            if ffmpeg:
                results.peers.append(time_ffmpeg(runner, ffmpeg, clip, frames))
            else:
                results.notes.append("ffmpeg was not found, and is left out")
        except (OSError, RuntimeError, subprocess.TimeoutExpired) as error:
            results.notes.append(f"{'ffmpeg' if results.ferry else 'Ferry'} failed: {error}")
    yield results


def markdown(results: Results) -> str:
    rows = results.ferry + results.peers
    lines = [
        [row["program"], f"{row['seconds']:.2f}", f"{row['frames'] / row['seconds']:.0f}"]
        for row in rows
    ]
    clip = f"{rows[0]['frames']} frames of {WIDTH}{TIMES}{HEIGHT}, 4:2:0 at 8 bits"
    parts = [
        f"{machine(results)} The clip is {clip}, in the page cache.\n",
        table(["Program", "Seconds", "Frames a second"], lines),
        *(
            f"This ffmpeg has only what the run needs: `./configure {row['configuration']}`.\n"
            for row in results.peers
            if "--disable-everything" in row["configuration"]
        ),
        remarks(results),
    ]
    return "\n".join(filter(None, parts))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `ferry video` beside ffmpeg's signalstats.")
    parser.add_argument("ferry", type=Path)
    parser.add_argument("ffmpeg", nargs="?", default=shutil.which("ffmpeg"))
    parser.add_argument("--frames", type=int, default=FRAMES, help="of 3 MB each")
    given = parser.parse_args()
    if given.frames < 1:
        parser.error("--frames must be at least 1")

    try:
        *_, results = measure(Runner(given.ferry.absolute()), given.ffmpeg, given.frames)
    except OSError as error:
        raise SystemExit(str(error)) from error
    if not results.ferry:
        raise SystemExit("\n".join(results.notes))
    print(markdown(results), end="")


if __name__ == "__main__":
    main()
