"""The example programs, each against NumPy."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, environment, ferry_json, steered
from PIL import Image

TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}


def unavailable(name, reason):
    """A bundle takes its machine as it is. Anywhere else, the scripts install what is needed."""
    give_up = pytest.skip if os.environ.get("FERRY_TEST_BUNDLE") else pytest.fail
    give_up(f"example_{name} cannot run: {reason}")


def example(name):
    program = BUILD / "bin" / f"example_{name}"
    assert program.exists(), f"{program.name} was not built; scripts/test installs what it needs"
    libraries = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    if missing := re.findall(r"(\S+) => not found", libraries):
        unavailable(name, f"no {', '.join(missing)}")
    return program


def run(*command, status=0, says="", env=None, **options):
    """Gives the command's output, having checked its messages and, unless that is None, status."""
    done = subprocess.run(
        list(map(str, command)),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        env=environment(env),
        timeout=200,
        check=False,
    )
    assert status in (None, done.returncode), done.stderr.decode()
    assert says in done.stderr.decode()
    return done


@pytest.mark.parametrize("count", [0, 1, 6, 1000, 12_000_017])
def test_stream_smooths_a_pipe(count):
    samples = np.random.default_rng(count).integers(-(2**15), 2**15, count, dtype=np.int16)
    running = np.concatenate([[0], np.cumsum(samples, dtype=np.int64)])
    first = np.maximum(np.arange(count) - 4, 0)
    end = np.minimum(np.arange(count) + 5, count)
    means = np.trunc((running[end] - running[first]) / (end - first))

    # The longest input and its output do not fit under the limit, so they take several chunks.
    done = run(example("stream"), input=samples.tobytes(), env={"FERRY_MEMORY_LIMIT": "32M"})
    assert np.array_equal(np.frombuffer(done.stdout, np.int16), means)


def test_ops_count_points_in_rings():
    ferry = BUILD / "bin" / "ferry"
    run(ferry, "random", "uniform", "--shape", f"2x{2**20}", "--seed", 2024, "-o", "points.npy")
    radii = np.hypot(*np.load("points.npy").astype(np.float64))
    rings = np.histogram(radii, 4, (0, 1))[0]

    pi, *found = map(float, re.findall(r"\d[\d.e-]*", run(example("ops")).stdout.decode()))
    # Rounding in f32 can move only a point this near to an edge.
    doubtful = np.sum(np.abs(radii * 4 - np.rint(radii * 4)) < 2e-6)
    assert np.abs(found[:4] - rings).max() <= doubtful
    assert found[4:] == pytest.approx(np.sort(radii)[:2], rel=1e-5)
    assert pi == pytest.approx(np.pi, abs=5 * 1.65 / 2**10)


def test_solve_finds_the_known_solution():
    unknowns, error = re.fullmatch(
        r"(\d+) unknowns, largest error (\S+)\n", run(example("solve")).stdout.decode()
    ).groups()
    row, column = np.indices((256, 256))
    a = np.tril(1 / (1 + np.abs(row - column)))
    # The product and the solve each leave a residual of at most (n + 8) roundings of |a| @ |x|.
    bound = 2 * (256 + 8) * 2.0**-24 * (np.abs(np.linalg.inv(a)) @ a).sum(axis=1).max()
    assert int(unknowns) == 25600
    assert 0 < float(error) <= bound


def test_stream_reports_failures():
    assert run(example("stream"), input=bytes(7), status=1).stderr
    with open("/dev/full", "wb") as full:
        run(example("stream"), input=bytes(8), stdout=full, status=1, says="standard output")
    with open("write-only", "wb") as unreadable:
        run(example("stream"), stdin=unreadable, status=1, says="standard input")


@pytest.mark.parametrize("default_is", ["unused", "producer", "consumer"])
def test_two_devices(default_is):
    i = np.arange(2**20, dtype=np.uint32)
    totals = np.zeros_like(i)
    for number in range(8):
        totals = 31 * totals + (i + number) * (i ^ np.uint32(2654435761))
    bits = np.unpackbits(totals.view(np.uint8)).reshape(-1, 32).sum(axis=1)
    handed, streamed = (((i + 1).astype(np.uint64) * each).sum() for each in (totals, bits))

    devices = ferry_json("devices", env=TWO_DEVICES)["devices"]
    default = next(each["index"] for each in devices if each["selected"])
    other = 0 if default else 1
    selectors = {"unused": [], "producer": [default, other], "consumer": [other, default]}
    done = run(example("two_devices"), *selectors[default_is], env=TWO_DEVICES)
    assert done.stdout.decode() == f"handed over: {handed}\nstreamed: {streamed}\n"


def test_two_devices_names_a_missing_one():
    run(example("two_devices"), 0, "absent", status=1, says='no device matches "absent"')


# Open MPI 4 and 5 on one machine: as root, with more ranks than cores, over shared memory.
LOCAL_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": 1,
}


def heat(ranks, *arguments, env=TWO_DEVICES, **options):
    program = example("heat_mpi")
    if not shutil.which("mpirun"):
        unavailable("heat_mpi", "no mpirun")
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks]
    env = {**LOCAL_MPI, **env}
    return run(*launcher, program, *arguments, env=env, stdin=subprocess.DEVNULL, **options)


@pytest.mark.parametrize(("rows", "columns", "steps"), [(67, 45, 101), (3, 3000, 4)])
def test_heat_is_the_same_on_any_number_of_ranks(rows, columns, steps):
    y, x = np.indices((rows, columns))
    plate = np.where((x // 8 + y // 8) % 2, 100.0, 20.0)
    for _ in range(steps):
        edged = np.pad(plate, 1)
        around = edged[:-2, 1:-1] + edged[2:, 1:-1] + edged[1:-1, :-2] + edged[1:-1, 2:]
        plate += (around - 4 * plate) / 8

    for ranks in (1, 2, 3):
        heat(ranks, rows, columns, steps, f"{ranks}.f32")
        assert Path(f"{ranks}.f32").read_bytes() == Path("1.f32").read_bytes()

    # A step only adds positive terms, with exact weights, so its four roundings cost at most
    # 4 * 2^-24 of the result. Later steps average those relative errors, and never enlarge them.
    result = np.fromfile("1.f32", np.float32).reshape(rows, columns)
    np.testing.assert_allclose(result, plate, rtol=(1 + 2.0**-24) ** (4 * steps) - 1)


def test_heat_gives_each_rank_its_own_gpu():
    gpus = steered("available=0;0.available=1;1.available=1;kind=gpu", SLURM_LOCALID=0)
    said = heat(3, 20, 30, 9, "three.f32", env=gpus).stdout.decode()
    places = re.findall(r"rank (\d): (\d) rows on device (\d)", said)
    assert sorted(places) == [("0", "7", "0"), ("1", "7", "1"), ("2", "6", "0")]
    heat(1, 20, 30, 9, "one.f32", env=gpus)
    assert Path("three.f32").read_bytes() == Path("one.f32").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1, 5, 5, "out"), "more ranks than rows"),
        ((5, "5x", 5, "out"), "from 1 to 40000"),
        ((5, 5, 5, "absent/out"), "cannot be opened"),
    ],
)
def test_heat_stops_every_rank_on_a_failure(arguments, message):
    heat(2, *arguments, status=1, says=message)


def draw(env=None):
    """Runs the OpenGL example, checks every pixel, and gives its path and its messages."""
    done = run(example("opengl"), "frame.ppm", env=env, status=None)
    messages = done.stderr.decode()
    if "no EGL device" in messages:
        unavailable("opengl", "no EGL device offers OpenGL 3.3")
    assert done.returncode == 0, messages

    y, x = np.indices((200, 320))
    picture = (np.dstack([x ^ y, y, (x * x + y * y) // 64]) % 256)[::-1]
    frame = np.asarray(Image.open("frame.ppm"))
    assert np.array_equal(frame, picture.repeat(2, axis=0).repeat(2, axis=1))
    return done.stdout.decode().split(":")[0], messages


def claims_sharing(**others):
    return steered("0.extensions=cl_khr_gl_sharing", FERRY_DEVICE=0, **others)


MOCK_SHARING = BUILD / "lib" / "libgl_sharing.so"


def test_opengl_on_the_default_device():
    device = next(each for each in ferry_json("devices")["devices"] if each["selected"])
    path, _ = draw()
    assert path == "copied" or "cl_khr_gl_sharing" in device["extensions"]


def test_opengl_copies_without_the_extension():
    env = steered("0.extensions=cl_khr_fp64", FERRY_DEVICE=0, LD_PRELOAD=MOCK_SHARING)
    assert draw(env)[0] == "copied"


def test_opengl_shares_with_the_extension():
    assert draw(claims_sharing(LD_PRELOAD=MOCK_SHARING))[0] == "shared"


@pytest.mark.parametrize(
    "call",
    [
        "clCreateContext",
        "clCreateFromGLBuffer",
        "clEnqueueAcquireGLObjects",
        "clEnqueueReleaseGLObjects",
    ],
)
def test_opengl_copies_when_sharing_fails(call):
    path, messages = draw(claims_sharing(LD_PRELOAD=MOCK_SHARING, TEST_SHARING_FAILS=call))
    assert path == "copied"
    assert f"{call} failed" in messages
