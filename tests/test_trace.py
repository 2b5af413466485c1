"""FERRY_TRACE, FERRY_LOG, and the summary that --time prints."""

import collections
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT, environment, ferry, ferry_json, steered

SAXPY = """kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}"""
COUNT = 1 << 21
RUN = ["run", "saxpy.cl", "a=2", "x=x.npy", "y=x.npy", "-o", "y=y.npy"]


@pytest.fixture(autouse=True)
def _inputs(_own_folder):
    Path("saxpy.cl").write_text(SAXPY)
    np.save("x.npy", np.arange(COUNT, dtype="f4"))


def with_own_memory(**others):
    """The default device if that is a GPU, and otherwise one in disguise."""
    chosen = next(each for each in ferry_json("devices")["devices"] if each["selected"])
    return steered("kind=gpu", **others) if chosen["kind"] == "cpu" else others


def program(name, *arguments, env):
    done = subprocess.run(
        [BUILD / "bin" / name, *arguments], env=environment(env), capture_output=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def read_trace(path="trace.json"):
    """The slices, with times in whole nanoseconds. Each lies on a named line, and they nest."""
    events = json.loads(Path(path).read_bytes().decode("utf-8"))
    names = {
        (each["pid"], each.get("tid")): each["args"]["name"]
        for each in events
        if each["name"] == "thread_name"
    }
    groups = {each["pid"] for each in events if each["name"] == "process_name"}
    slices = [each for each in events if each["ph"] == "X"]
    for each in slices:
        assert each["pid"] in groups
        each["line"] = names[each["pid"], each["tid"]]
        each["start"] = round(each["ts"] * 1000)
        each["end"] = each["start"] + round(each["dur"] * 1000)

    open_ends = collections.defaultdict(list)
    for each in sorted(slices, key=lambda each: (each["start"], -each["end"])):
        ends = open_ends[each["line"]]
        while ends and ends[-1] <= each["start"]:
            ends.pop()
        assert not ends or (each["end"] <= ends[-1] and each["pid"] == 1), each
        ends.append(each["end"])
    return slices


def among(slices, **wanted):
    chosen = [each for each in slices if wanted.items() <= each.items()]
    return sorted(chosen, key=lambda each: each["start"])


def bytes_of(slices):
    return sum(each["args"]["bytes"] for each in slices)


@pytest.mark.skipif(not (BUILD / "bin" / "example_timeline").exists(), reason="no examples")
def test_a_stream_is_on_one_clock_with_every_byte():
    size = 8 << 20
    env = with_own_memory(FERRY_TRACE="trace.json", FERRY_THREADS=2)
    done = program("example_timeline", "8", env=env)
    assert done.stdout.startswith(b"0.6000 on ")

    slices = read_trace()
    call = among(slices, name="ferry_stream")[-1]
    during = [each for each in slices if each["start"] >= call["start"]]
    uploads = among(during, cat="upload", name="seeds")
    kernels = among(during, cat="kernel", name="settle")
    downloads = among(during, cat="download", name="results")
    assert bytes_of(uploads) == bytes_of(downloads) == size
    assert bytes_of(kernels) == bytes_of(among(during, cat="staging")) == 2 * size
    assert sum(each["args"]["items"] for each in kernels) == size // 4
    assert len({each["line"] for each in uploads + kernels + downloads}) == 3
    assert len(uploads) == len(kernels) == len(downloads) > 1

    # The device's clock is placed by the calls that queue work, so to within their length.
    slack = max(each["end"] - each["start"] for each in during if "(staged)" in each["name"])
    for up, kernel, down in zip(uploads, kernels, downloads, strict=True):
        assert call["start"] <= up["start"]
        assert up["end"] <= kernel["start"] + slack
        assert kernel["end"] <= down["start"] + slack
        assert down["end"] <= call["end"] + slack
        assert up["args"]["route"] == "staged"
        rate = up["args"]["bytes"] / (up["end"] - up["start"])
        assert up["args"]["GB/s"] == pytest.approx(rate, abs=0.0011)

    # The example's summary counts the same commands.
    row = re.search(rb"(\d+) +16 MiB +([\d.]+) .* settle", done.stderr)
    assert int(row[1]) == len(kernels)
    assert float(row[2]) == pytest.approx(sum(each["dur"] for each in kernels) / 1000, abs=0.001)

    drawing = [sys.executable, "-B", ROOT / "bench" / "timeline.py", "trace.json", "trace.svg"]
    shares = subprocess.run(drawing, capture_output=True, text=True, check=True).stdout
    busy = sum(each["dur"] for each in kernels) / call["dur"]
    assert int(re.search(r"(\d+)% kernel\n", shares)[1]) == pytest.approx(100 * busy, abs=0.51)
    assert "upload queue" in Path("trace.svg").read_text()


def test_names_are_escaped_and_threads_keep_their_lines():
    done = program("test_summary", env={"FERRY_TRACE": Path("trace.json").resolve()})
    slices = read_trace()
    names = {each["name"] for each in slices}
    lost = "\N{REPLACEMENT CHARACTER}"
    for name in ['"quoted\\"', "line\nbreak\x1b[2J", "café", f"bad{2 * lost}", f"{5 * lost}%s%n"]:
        assert f"copy {name} (host)" in names
    assert b"line\\u000abreak\\u001b[2J" in done.stderr
    assert len({each["line"] for each in among(slices, cat="upload", name="shared name")}) == 4
    assert len({each["line"] for each in among(slices, name="ferry_run")}) == 5


def test_a_queue_keeps_its_order_on_an_unsteady_clock():
    np.save("x.npy", np.zeros(5000, dtype="f4"))
    ferry(*RUN, "--stream", "--chunk", 13, env=steered("clock=jitter", FERRY_TRACE="trace.json"))
    kernels = [each for each in read_trace() if each["cat"] == "kernel"]
    assert kernels == among(kernels)
    assert [each["args"]["items"] for each in kernels] == [13] * 384 + [8]


def test_time_prints_the_summary():
    done = ferry(*RUN, "--global", COUNT, "--time", env=with_own_memory(FERRY_THREADS=2))
    rows = [line.split() for line in done.stderr.decode().splitlines() if "saxpy" in line]
    assert sorted(row[:3] + row[5:] for row in rows[1:]) == [
        ["1", "8", "MiB", "download", "staged", "saxpy/y"],
        ["1", "8", "MiB", "upload", "staged", "saxpy/x"],
        ["1", "8", "MiB", "upload", "staged", "saxpy/y"],
    ]
    count, _, _, milliseconds, rate, items, name = rows[0]
    assert (count, name) == ("1", "saxpy")
    for shown, amount in [(rate, 8 * COUNT), (items, COUNT)]:
        low, high = (amount / (float(milliseconds) + slip) / 1e6 for slip in (0.0005, -0.0005))
        assert low - 0.001 <= float(shown) <= high + 0.001
    np.testing.assert_array_equal(np.load("y.npy"), 3 * np.arange(COUNT, dtype="f4"))


def test_nothing_is_recorded_unasked():
    done = ferry(*RUN, "--global", COUNT, env={"FERRY_LOG": "-"})
    assert b"clGetEventProfilingInfo" not in done.stderr
    assert set(re.findall(rb"clCreateCommandQueue\(.*flags=(\w+)", done.stderr)) == {b"0x0"}
    assert not ferry(*RUN, "--global", COUNT, env={"FERRY_TRACE": "", "FERRY_LOG": ""}).stderr
    assert sorted(os.listdir()) == ["saxpy.cl", "x.npy", "y.npy"]


def test_the_log_has_calls_arguments_and_results():
    ferry(*RUN, "--global", COUNT, "--local", 32, env={"FERRY_LOG": "calls.log"})
    log = Path("calls.log").read_text()
    assert all(re.match(r"\d+\.\d{6} \[\d+\] (\.\.\. )?cl\w+", line) for line in log.splitlines())
    assert "clGetPlatformIDs(" in log.splitlines()[0]

    kernel = re.findall(r'clCreateKernel\(program=\w+, name="saxpy"\) = (0x\w+)', log)[-1]
    two = np.float32(2).tobytes().hex()
    assert f"clSetKernelArg(kernel={kernel}, index=0, size=4, value=<{two}>) = CL_SUCCESS" in log
    assert f"kernel={kernel}, ndim=1, offset=NULL, global=[{COUNT}], local=[32]," in log
    for kind in ["Context", "CommandQueue", "Kernel"]:
        made = re.findall(rf"clCreate{kind}\(.*\) = (0x\w+)", log)
        assert sorted(made) == sorted(re.findall(rf"clRelease{kind}\(\w+=(0x\w+)\)", log))


def test_the_log_names_the_failed_call():
    env = steered("fail=clEnqueueNDRangeKernel 1 -5", FERRY_LOG="-")
    done = ferry(*RUN, "--global", COUNT, env=env, status=1)
    assert re.search(rb"clEnqueueNDRangeKernel\(.*\) = CL_OUT_OF_RESOURCES \(-5\)\n", done.stderr)


@pytest.mark.parametrize("variable", ["FERRY_TRACE", "FERRY_LOG"])
def test_a_file_that_cannot_be_written_is_named(variable):
    ferry("devices", env={variable: "no/such"}, status=1, says=[variable, "no/such", "No such"])

    done = ferry(*RUN, "--global", COUNT, env={variable: "/dev/full"})
    assert done.stderr.decode().splitlines() == [
        f"ferry: the file of {variable} ends early: No space left on device"
    ]
    assert np.load("y.npy")[-1] == 3 * (COUNT - 1)


def test_each_process_can_have_its_own_file():
    for _ in range(2):
        ferry("devices", env={"FERRY_TRACE": "trace-%p.json"})
    paths = list(Path().glob("trace-[0-9]*.json"))
    assert len(paths) == 2
    assert all(read_trace(path) for path in paths)


def peak_memory(launches):
    """In KiB, of a stream with one launch for each row."""
    np.save("x.npy", np.zeros(launches, dtype="f4"))
    reusing = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    env = environment({"FERRY_TRACE": "trace.json", "ASAN_OPTIONS": reusing})
    command = [BUILD / "bin" / "ferry", *RUN, "--stream", "--chunk", "1"]
    with subprocess.Popen(command, env=env) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_maxrss


def test_memory_does_not_grow_with_the_trace():
    peak_memory(100)
    short, long = peak_memory(3000), peak_memory(30000)
    assert len(among(read_trace(), cat="kernel")) == 30000

    # A record of each launch would take over 100 bytes, and the driver's event more again.
    assert (long - short) * 1024 < 27000 * 100
