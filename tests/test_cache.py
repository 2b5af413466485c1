"""The cache, across processes."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, ferry, ferry_json, steered


@pytest.fixture(autouse=True)
def _kernel(_own_folder, monkeypatch):
    Path("k.cl").write_text("kernel void k(global int *x) { *x = 42; }")
    monkeypatch.setenv("FERRY_CACHE_DIR", str(Path("cache").resolve()))
    monkeypatch.setenv("POCL_CACHE_DIR", str(Path("pocl").resolve()))


def hit(env=None):
    return ferry_json("inspect", "k.cl", env=env)["from_binary"]


def test_a_driver_update_or_another_device_misses():
    assert [hit(steered("driver=1")), hit(steered("driver=1"))] == [False, True]
    assert not hit(steered("driver=2"))
    assert not hit(steered("driver=2;name=Another"))


def test_a_cached_probe_does_not_vouch_for_local_memory_that_is_refused_now():
    nvidia = (
        "kind=gpu;vendor=0x10de;sm_major=9;sm_minor=0;local_memory=49152;extras=none;"
        "extensions=cl_nv_compiler_options cl_nv_device_attribute_query"
    )
    values = np.arange(200_003).astype(np.uint16)
    np.save("bytes.npy", values.astype(np.uint8))
    np.save("words.npy", values)

    ferry("histogram", "bytes.npy", "-o", "out.npy", env=steered(nvidia))
    assert any(b"fill_room" in entry.read_bytes() for entry in Path("cache/programs").iterdir())
    ferry("histogram", "words.npy", "-o", "out.npy", env=steered(f"{nvidia};local_limit=49152"))
    np.testing.assert_array_equal(np.load("out.npy"), np.bincount(values))


def test_eight_processes_race_on_a_cold_cache():
    command = [COMMAND, "run", "k.cl", "--global", "1", "x=zeros:1", "-o", "x=-"]
    racers = [
        subprocess.Popen(
            command, stdout=subprocess.PIPE, env={**os.environ, "POCL_CACHE_DIR": f"pocl{i}"}
        )
        for i in range(8)
    ]
    for racer in racers:
        assert racer.communicate()[0].endswith((42).to_bytes(4, "little"))
        assert racer.returncode == 0
    assert len(list(Path("cache/programs").iterdir())) == 1
    assert hit()


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"FERRY_CACHE_DIR": None, "XDG_CACHE_HOME": None, "HOME": None}, "HOME is set"),
        ({"FERRY_CACHE_DIR": "k.cl/below"}, "Not a directory"),
        ({"FERRY_CACHE_DIR": "/proc/absent"}, "/proc/absent"),
    ],
)
def test_no_usable_folder_is_not_fatal(env, cause):
    assert [hit(env), hit(env)] == [False, False]
    ferry("cache", env=env, status=1, says=[cause])


def test_the_folder_follows_xdg():
    here = Path.cwd()
    env = {"FERRY_CACHE_DIR": None, "XDG_CACHE_HOME": here / "xdg", "HOME": here}
    assert ferry_json("cache", env=env)["folder"] == f"{here}/xdg/ferry"
    env["XDG_CACHE_HOME"] = None
    assert ferry_json("cache", env=env)["folder"] == f"{here}/.cache/ferry"


def test_clearing_removes_only_entries():
    assert not hit()
    (entry,) = Path("cache/programs").iterdir()
    Path("cache/programs/notes.bin").write_text("mine")
    Path(f"{entry}.tmp123").write_text("half")
    usage = ferry_json("cache")
    assert (usage["entries"], usage["bytes"]) == (1, entry.stat().st_size)
    assert b"0 programs" in ferry("cache", "--clear").stdout
    assert [path.name for path in Path("cache/programs").iterdir()] == ["notes.bin"]


def test_a_limit_of_zero_turns_it_off():
    assert not hit({"FERRY_CACHE_LIMIT": 0})
    assert not Path("cache").exists()
