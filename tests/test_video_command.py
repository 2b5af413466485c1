"""`ferry video`, against NumPy and against clips that ffmpeg made."""

import csv
import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, COMMAND, environment, ferry, ferry_json, sample_folder, steered

CLIPS = BUILD / "data" / "clips"
FIGURES = ["black", "unchanged", "brightness", "difference", "blockiness"]
MONO = "W8 H2 F10:1 Cmono"


def figures_of(luma, black_level, tolerance):
    luma = luma.astype(np.int64)
    count, height, width = luma.shape
    change = np.abs(np.diff(luma, axis=0))
    down, across = np.abs(np.diff(luma, axis=1)), np.abs(np.diff(luma, axis=2))
    rows, columns = np.arange(1, height) % 8 == 0, np.arange(1, width) % 8 == 0

    def mean_step(rows, columns):
        steps = np.hstack(
            [each.reshape(count, -1) for each in (down[:, rows], across[..., columns])]
        )
        return steps.sum(1) / steps.shape[1]

    with np.errstate(divide="ignore", invalid="ignore"):
        blockiness = mean_step(rows, columns) / mean_step(~rows, ~columns)
    return np.column_stack(
        [
            (luma <= black_level).mean((1, 2)),
            [np.nan, *(change <= tolerance).mean((1, 2))],
            luma.mean((1, 2)),
            [np.nan, *change.mean((1, 2))],
            blockiness,
        ]
    )


def check_table(text, luma, black_level=37, tolerance=2):
    header, *rows = csv.reader(text.decode().splitlines())
    table = np.array([[float(cell or "nan") for cell in row] for row in rows])
    assert header == ["frame", "time", *FIGURES]
    np.testing.assert_array_equal(table[:, 0], np.arange(len(luma)))
    np.testing.assert_array_equal(table[:, 2:], figures_of(luma, black_level, tolerance))
    return table


def clip(header, luma, other_bytes=0, marker=b"FRAME\n"):
    frames = (marker + frame.tobytes() + b"\x80" * other_bytes for frame in luma)
    return f"YUV4MPEG2 {header}\n".encode() + b"".join(frames)


def noise(*shape, depth=8):
    return np.random.default_rng(shape).integers(0, 2**depth, shape, "u1" if depth == 8 else "<u2")


def flat(levels):
    return np.repeat(np.array(levels, np.uint8), 16).reshape(-1, 2, 8)


def intervals_in(report):
    return [(each["kind"], each["first_frame"], each["last_frame"]) for each in report["intervals"]]


@pytest.mark.parametrize(
    ("pixels", "depth", "black_level", "tolerance"),
    [
        ("yuv420p", 8, 37, 2),
        ("yuvj420p", 8, 25, 2),
        ("yuv411p", 8, 37, 2),
        ("yuv422p", 8, 37, 2),
        ("yuva444p", 8, 37, 2),
        ("gray", 8, 25, 2),
        ("gray10le", 10, 102, 10),
        ("gray16le", 16, 6553, 655),
        ("yuv420p9le", 9, 75, 4),
        ("yuv420p10le", 10, 151, 8),
        ("yuv422p12le", 12, 606, 35),
        ("yuv444p14le", 14, 2425, 140),
        ("yuv420p16le", 16, 9702, 560),
    ],
)
def test_each_format_that_ffmpeg_writes(pixels, depth, black_level, tolerance):
    planes = np.fromfile(CLIPS / f"{pixels}.raw", "u1" if depth == 8 else "<u2").reshape(3, -1)
    luma = planes[:, : 19 * 35].reshape(3, 19, 35)
    table = check_table(
        ferry("video", CLIPS / f"{pixels}.y4m").stdout, luma, black_level, tolerance
    )
    np.testing.assert_array_equal(table[:, 1], np.arange(3) * 1001 / 30000)


@pytest.mark.parametrize(
    ("words", "depth", "other_bytes"),
    [("", 8, 60), ("C420mpeg2 It", 8, 60), ("C420paldv", 8, 60), ("XYSCSS=422P10", 10, 216)],
)
def test_other_headers_and_frame_parameters(words, depth, other_bytes):
    luma = noise(4, 9, 11, depth=depth)
    data = clip(f"H9  W11 F1:1 Xnote {words}", luma, other_bytes, b"FRAME Itii Xa=b\n")
    check_table(
        ferry("video", "-", input=data).stdout, luma, *((37, 2) if depth == 8 else (151, 8))
    )


def test_the_public_sample():
    path = sample_folder("y4m") / "webp_logo_animated.y4m"
    frames = np.frombuffer(path.read_bytes().split(b"\n", 1)[1], np.uint8).reshape(19, -1)
    check_table(ferry("video", path).stdout, frames[:, 6 : 6 + 6400].reshape(19, 80, 80))


@pytest.mark.parametrize("shape", [(2500, 3, 9), (3, 301, 403)])
def test_files_and_pipes_agree_past_the_ring_and_the_buffer(shape):
    luma = noise(*shape)
    data = clip(f"W{shape[2]} H{shape[1]} F25:1 C444", luma, 2 * luma[0].size)
    Path("in.y4m").write_bytes(data)
    text = ferry("video", "in.y4m", "--black-level", "50%", "--tolerance", "25%").stdout
    check_table(text, luma, 125, 54)
    assert ferry("video", "-", "--black-level=125", "--tolerance=54", input=data).stdout == text


def test_json_has_the_clip_and_no_number_that_json_lacks():
    luma = np.stack([np.zeros((1, 16)), [np.arange(16) // 8 * 200], noise(1, 16)]).astype(np.uint8)
    data = clip("W16 H1 F5:2 Cmono XCOLORRANGE=FULL", luma)
    done = ferry("video", "-", "--json", "--time", input=data, says=["device", "run"])
    report = json.loads(done.stdout, parse_constant=pytest.fail)
    wanted = figures_of(luma, 25, 2)
    assert np.isnan(wanted[0, 4])
    assert wanted[1, 4] == np.inf
    wanted = np.where(np.isnan(wanted), None, wanted)
    wanted[1, 4] = "Infinity"
    assert report.pop("frames") == [
        {
            "frame": i,
            "time": i * 2 / 5,
            **dict(zip(FIGURES, row, strict=True)),
        }
        for i, row in enumerate(wanted)
    ]
    assert report == json.loads(
        '{"width": 16, "height": 1, "depth": 8, "range": "full", "rate": 2.5, "black_level": 25,'
        '"tolerance": 2, "intervals": [], "frame_count": 3, "complete": true}'
    )
    check_table(ferry("video", "-", input=data).stdout, luma, 25, 2)


@pytest.mark.parametrize("name", ["planted_8.y4m", "planted_10.y4m"])
def test_intervals_that_ffmpeg_planted(name):
    found = intervals_in(ferry_json("video", CLIPS / name))
    assert found == [("black", 25, 49), ("frozen", 25, 49), ("frozen", 75, 104)]
    done = ferry(
        "video", CLIPS / name, "--intervals", "--black-seconds=.12", "--frozen-seconds=1.1"
    )
    assert done.stdout.decode().splitlines() == [
        "kind,first_frame,last_frame,start,end,duration",
        "black,25,49,1,2,1",
        "black,60,62,2.4,2.52,0.12",
        "frozen,75,104,3,4.2,1.2",
    ]


def test_a_table_has_its_intervals_on_standard_error():
    luma = flat([37, 16] * 3 + [38] * 5)
    done = ferry("video", "-", input=clip(MONO, luma))
    check_table(done.stdout, luma)
    assert done.stderr.decode().splitlines() == [
        "ferry: black from 0.000 to 0.600 s, frames 0 to 5",
        "ferry: frozen from 0.600 to 1.100 s, frames 6 to 10",
    ]


def test_a_slow_fade_is_not_frozen_but_faint_noise_is():
    luma = flat([100] * 20)
    for frame in range(20):
        luma[frame].flat[: frame if frame < 10 else frame % 2] += 2
    assert figures_of(luma, 0, 0)[1:10, 3].max() == 0.125
    data = clip(MONO, luma)
    assert intervals_in(ferry_json("video", "-", input=data)) == [("frozen", 10, 19)]
    report = ferry_json("video", "-", "--frozen-difference", "1%", "--intervals", input=data)
    assert intervals_in(report) == [("frozen", 0, 19)]
    assert "frames" not in report


def test_the_share_of_a_black_frame_is_inclusive():
    luma = flat([0, 0, 0])
    luma[:2, 0, :4] = luma[1, 1, 0] = 200
    words = ("--black-share", 0.75, "--black-seconds", 0)
    report = ferry_json("video", "-", *words, input=clip(MONO, luma))
    assert intervals_in(report) == [("black", 0, 0), ("black", 2, 2)]


def test_more_intervals_than_memory_holds():
    report = ferry_json("video", "-", "--black-seconds", 0, input=clip(MONO, flat([0, 99] * 2100)))
    assert intervals_in(report) == [("black", i, i) for i in range(0, 4200, 2)]


def test_a_clip_may_have_no_frames_and_no_rate():
    data = clip("W8 H2 F0:0", [])
    report = ferry_json("video", "-", input=data, says=["warning", "25 frames a second"])
    assert (report["frames"], report["rate"], report["complete"]) == ([], 25, True)


@pytest.mark.parametrize(
    ("kept", "added", "message"),
    [
        (3, b"", "cut short in frame 6"),
        (5000, b"", "cut short in frame 6"),
        (-1, b"", "cut short in frame 6"),
        (0, b"FRAMES\n", "no FRAME where frame 6"),
        (0, b"YUV4MPEG2 W1 H1\n", "second header where frame 6"),
        (0, b"FRAME " + b"x" * 5000, "more than 4096 bytes on frame 6"),
    ],
    ids=["marker", "luma", "chroma", "damage", "joined", "long"],
)
def test_a_fault_keeps_what_came_before(kept, added, message):
    luma = np.full((7, 200, 300), 16, np.uint8)
    whole = clip("W300 H200 F10:1 C444", luma, 120000)
    data = whole[:-180006] + whole[-180006:][:kept] + added
    Path("cut.y4m").write_bytes(data)
    done = ferry(
        "video", "cut.y4m", status=1, says=["cut.y4m", message, "black from 0.000 to 0.600"]
    )
    check_table(done.stdout, luma[:6])
    report = ferry_json("video", "-", input=data, status=1, says=["standard input", message])
    assert (len(report["frames"]), report["complete"]) == (6, False)
    assert intervals_in(report) == [("black", 0, 5), ("frozen", 0, 5)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"\0\0\0 ftypisom", "yuv4mpegpipe"),
        (b"YUV4MPEG2 W8 H", "cut short in its header"),
        (b"YUV4MPEG2 " + b"X" * 5000, "more than 4096 bytes"),
        (b"YUV4MPEG2 W8 H8\r\n", "CR LF"),
        (clip("H8", []), "no width"),
        (clip("W8 H0", []), '"H0"'),
        (clip("W-8 H8", []), '"W-8"'),
        (clip("W18446744073709551624 H8", []), "from 1 to 65536"),
        (clip("W16385 H16384", []), "2^28 pixels"),
        (clip("W16384 H16384", []) + b"FRAME\nabc", "does not hold one of 16384 x 16384"),
        (clip("W8 H8 W9", []), 'both "W8" and "W9"'),
        (clip("W8 H8 F29.97", []), "F30000:1001"),
        (clip("W8 H8 C420p17", []), '"420p17"'),
        (clip("W8 H8 C\x1b[2J", []), '"?[2J"'),
        (clip("W8 H8 XCOLORRANGE=WIDE", []), '"WIDE"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_header_is_refused_before_the_device_opens(data, message):
    Path("bad.y4m").write_bytes(data)
    done = ferry("video", "bad.y4m", "--device", "none such", status=1, says=["bad.y4m", message])
    assert not done.stdout


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("video", 2, "one Y4M file"),
        ("video in.y4m in.y4m", 2, "one Y4M file"),
        ("video in.y4m --black-level 0.1", 2, "a share of the range, as 10%"),
        ("video in.y4m --black-level 256", 2, "go up to 255"),
        ("video in.y4m --frozen-difference inf", 2, "go up to 255"),
        ("video in.y4m --tolerance 101%", 2, "--tolerance"),
        ("video in.y4m --black-share 98", 2, "from 0 to 1"),
        ("video in.y4m --black-seconds 1%", 2, "seconds"),
        ("video in.y4m --tolerance nan", 2, "--tolerance"),
        ("video in.y4m --frozen-seconds 2s", 2, "seconds"),
        ("video in.y4m --tolerance 0 --tolerance 1", 2, "--tolerance once"),
        ("video missing.y4m", 1, "No such file"),
        ("video .", 1, "Is a directory"),
        ("convert in.y4m -o out.npy", 1, "`ferry video`"),
    ],
)
def test_mistakes_are_named(line, status, message):
    Path("in.y4m").write_bytes(clip(MONO, flat([1])))
    ferry(*line.split(), status=status, says=[message])


def test_samples_past_the_depth_are_a_fault():
    luma = np.repeat(np.array([1023, 64 << 6, 64], "<u2"), 16).reshape(3, 16)
    data = clip("W8 H2 F10:1 Cmono10", luma)
    report = ferry_json("video", "-", input=data, status=1, says=["over 10 bits in frame 1"])
    assert (report["frame_count"], report["complete"]) == (1, False)


def test_a_full_disk_is_told_once():
    with open("/dev/full", "wb") as full:
        command = [COMMAND, "video", CLIPS / "planted_8.y4m", "--json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr.count(b"No space left")) == (1, 1)


def start(*arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    return subprocess.Popen([COMMAND, "video", "-", *arguments], **pipes, **options)


def test_rows_that_were_not_written_are_not_claimed():
    """Python ignores SIGPIPE, and here the command inherits that."""
    with start(stderr=subprocess.PIPE, restore_signals=False) as process:
        process.stdin.write(clip(MONO, []))
        process.stdout.readline()
        process.stdout.close()
        process.stdin.write(b"FRAME\n" + bytes(16) + b"damage\n")
        messages = process.stderr.read()
    assert process.returncode == 1
    assert b"Broken pipe" in messages
    assert b"are reported" not in messages


def test_a_live_pipe_gets_each_row_before_the_next_frame():
    with start() as process:
        process.stdin.write(clip(MONO, []))
        for frame in range(-1, 3):
            assert select.select([process.stdout], [], [], 200)[0]
            assert process.stdout.readline().startswith(b"frame," if frame < 0 else b"%d," % frame)
            process.stdin.write(b"FRAME\n" + bytes(16))
        assert process.communicate()[0].startswith(b"3,")
    assert process.returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_report(number):
    def heed():
        signal.signal(number, signal.SIG_DFL)

    with start("--json", stderr=subprocess.PIPE, preexec_fn=heed) as process:
        process.stdin.write(clip(MONO, flat([16] * 6)))
        text = b""
        while b'"frame": 5' not in text:
            text += process.stdout.read(4096) or pytest.fail("the command ended")
        process.send_signal(number)
        assert process.wait(200) == -number
        report = json.loads(text + process.stdout.read())
        assert b"interrupted before frame 6" in process.stderr.read()
    assert (report["frame_count"], report["complete"]) == (6, False)
    assert intervals_in(report) == [("black", 0, 5), ("frozen", 0, 5)]


def test_a_failing_device_ends_the_report_without_waiting_for_the_pipe():
    env = environment(steered("fail=clEnqueueNDRangeKernel 0 -5"))
    with start("--json", env=env) as process:
        process.stdin.write(clip(MONO, flat([1])))
        assert process.wait(200) == 1
        assert json.load(process.stdout)["complete"] is False


MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=open("rows.csv", "w"))
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_memory(count):
    """For so many frames of 1 MiB, in a file with holes. ASan would keep freed memory resident."""
    with open("long.y4m", "wb") as file:
        file.write(clip("W1024 H1024 F25:1 Cmono", []))
        for _ in range(count):
            file.write(b"FRAME\n")
            file.seek(2**20, os.SEEK_CUR)
        file.truncate()
    env = environment(
        {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"}
    )
    peak = subprocess.check_output(
        [sys.executable, "-c", MEASURE, COMMAND, "video", "long.y4m"], env=env
    )
    assert len(Path("rows.csv").read_text().splitlines()) == count + 1
    return int(peak) * 1024


def test_memory_does_not_grow_with_the_length():
    peak_memory(40)  # builds the kernels
    assert peak_memory(400) - peak_memory(80) < 64 * 2**20
