"""Processes that are killed, run out of disk, exit with objects alive, or unload the library."""

import itertools
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, COMMAND, environment, ferry, ferry_json, steered

GUEST = BUILD / "bin" / "guest"
VALUES = np.arange(64 * 96, dtype=np.int32).reshape(64, 96)
# The disk is failed in many short processes, which start sooner without a GPU's driver.
POCL = {"FERRY_OPENCL_LIBRARY": "libpocl.so.2", "FERRY_DEVICE": None}
BEFORE = b"before"
KERNEL = """kernel void k(global const int *x, global int *y, global int *z) {
    y[get_global_id(0)] = x[get_global_id(0)] + 1;
    z[get_global_id(0)] = x[get_global_id(0)] * 2;
}"""


@pytest.fixture(autouse=True)
def _disk(_own_folder):
    Path("disk").mkdir(mode=0o700)


def run(command, env=None):
    return subprocess.run(
        list(map(str, command)), capture_output=True, env=environment(env), timeout=90, check=False
    )


def on_disk(name):
    return Path("disk", name).resolve()


def each_step(how, command, outputs, env=None):
    """Strikes at each step that the command takes on the disk, and yields what it left.

    Every run starts with nothing there but old outputs. The last one is not struck.
    """
    for step in itertools.count(1):
        shutil.rmtree("disk")
        Path("disk").mkdir(mode=0o700)
        for name in outputs:
            on_disk(name).write_bytes(BEFORE)
        failing = {
            "LD_PRELOAD": BUILD / "lib" / "libtest_disk.so",
            "TEST_DISK": f"{how} {step} {on_disk('')}",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            **POCL,
        }
        done = run(command, {**failing, **(env or {})})
        if b"disk: struck" not in done.stderr:
            break
        assert (done.returncode == -signal.SIGKILL) == (how == "kill"), done.stderr
        yield done
    assert done.returncode == 0, done.stderr
    assert step > 4
    print(f"\nfailure points: {step - 1} ({how}, {Path(command[0]).name} {command[1]})")


def check_outputs(how, command, outputs):
    """Each output is the old file or the whole new one, whatever the step."""
    seen = {name: set() for name in outputs}
    for done in each_step(how, command, outputs):
        for name in outputs:
            seen[name].add(on_disk(name).read_bytes())
        strays = [path for path in Path("disk").iterdir() if path.name not in outputs]
        if how == "full":
            assert done.returncode == 1
            assert b"cannot write" in done.stderr
            assert b"No space left on device" in done.stderr
            assert not strays
        else:
            assert len(strays) <= len(outputs)
    for name in outputs:
        assert seen[name] <= {BEFORE, on_disk(name).read_bytes()}


@pytest.mark.parametrize("how", ["kill", "full"])
@pytest.mark.parametrize("name", ["out.npy", "out.csv", "out.png", "out.jpg"])
def test_a_converted_file_is_whole_or_absent(how, name):
    np.save("in.npy", np.random.default_rng(1).integers(0, 256, (96, 96), dtype=np.uint8))
    check_outputs(how, [COMMAND, "convert", "in.npy", "-o", on_disk(name)], [name])
    ferry("convert", "in.npy", "-o", name)
    assert on_disk(name).read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize("how", ["kill", "full"])
def test_streamed_outputs_are_whole_or_absent(how):
    Path("k.cl").write_text(KERNEL)
    np.save("x.npy", VALUES.ravel())
    command = [COMMAND, "run", "k.cl", "--stream", "--chunk", VALUES.size // 2, "x=x.npy"]
    for name in "yz":
        command += [f"{name}=zeros:-1", "-o", f"{name}={on_disk(name + '.npy')}"]
    check_outputs(how, command, ["y.npy", "z.npy"])
    np.testing.assert_array_equal(np.load(on_disk("y.npy")), VALUES.ravel() + 1)
    np.testing.assert_array_equal(np.load(on_disk("z.npy")), VALUES.ravel() * 2)


@pytest.mark.parametrize("how", ["kill", "full"])
def test_a_saved_program_is_whole_or_absent(how):
    saved = on_disk("add.ferry")
    for done in each_step(how, [GUEST, "save", saved], [saved.name]):
        assert saved.read_bytes() == BEFORE
        if how == "full":
            assert done.returncode == 1
            assert b"No space left on device" in done.stderr
            assert list(Path("disk").iterdir()) == [Path("disk", saved.name)]
    assert run([GUEST, "load", saved], POCL).stdout == b"42\n"


@pytest.mark.parametrize("how", ["kill", "full"])
def test_the_cache_recovers(how):
    Path("k.cl").write_text("kernel void k(global int *x) { *x = 42; }")
    env = {"FERRY_CACHE_DIR": on_disk("cache"), "FERRY_CACHE_LIMIT": None, **POCL}
    command = [COMMAND, "run", "k.cl", "--global", 1, "x=zeros:1", "-o", "x=-", "--format", "csv"]

    for done in each_step(how, command, [], env):
        assert not list(Path("disk").rglob("*.bin"))
        if how == "full":
            assert (done.returncode, done.stdout) == (0, b"42\n")
            assert not [path for path in Path("disk").rglob("*") if path.is_file()]
            continue

        # The next writer removes what a dead one left, once that is an hour old.
        for path in Path("disk").rglob("*.tmp*"):
            os.utime(path, (0, 0))
        assert run(command, env).stdout == b"42\n"
        assert [path.suffix for path in on_disk("cache/programs").iterdir()] == [".bin"]
    assert ferry_json("inspect", "k.cl", env=env)["from_binary"]


@pytest.mark.parametrize("discrete", [False, True])
@pytest.mark.parametrize("mode", ["idle", "busy", "waiting", "streaming", "handler"])
def test_a_program_may_exit_with_objects_alive(mode, discrete):
    env = steered("kind=gpu", FERRY_DEVICE="Portable") if discrete else {}
    done = run([GUEST, mode], {**env, "FERRY_THREADS": 3})
    assert (done.returncode, done.stderr) == (7, b"")


@pytest.mark.parametrize("library", ["ferry", "ferry_static"])
def test_a_plugin_may_be_loaded_and_unloaded(library):
    plugin = BUILD / "lib" / f"libplugin_{library}.so"
    # Each static copy lists the devices anew, and that list lasts as long as the process.
    leaks = os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0" * (library == "ferry_static")
    done = run(
        [BUILD / "bin" / "plugin_host", plugin, 8], {"FERRY_THREADS": 3, "ASAN_OPTIONS": leaks}
    )
    assert done.returncode == 0, done.stderr

    results, still_loaded, threads = np.loadtxt(done.stdout.splitlines(), dtype=int).T
    assert results.tolist() == list(range(2, 10))
    assert not still_loaded.any()
    assert threads[4:].min() <= threads[:4].max()
