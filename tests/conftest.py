"""What the tests of the command share. FERRY_TEST_BUILD names the folder with bin/ and lib/."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FERRY_TEST_BUILD", ROOT / "build" / "release")).resolve()
COMMAND = BUILD / "bin" / "ferry"

needs_the_checkout = pytest.mark.skipif(
    not (ROOT / "CMakeLists.txt").exists(), reason="a bundle has neither the source nor its build"
)


def environment(changes):
    """The environment with these changes; None removes a variable."""
    merged = {**os.environ, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def ferry(*arguments, status=0, says=(), env=None, **options):
    """Runs the command, and checks its exit status and its messages."""
    done = subprocess.run(
        [COMMAND, *map(str, arguments)],
        capture_output=True,
        env=environment(env),
        timeout=300,
        check=False,
        **options,
    )
    messages = done.stderr.decode()
    assert done.returncode == status, messages
    for part in says:
        assert part in messages
    return done


def ferry_json(*arguments, **options):
    return json.loads(ferry(*arguments, "--json", **options).stdout)


def read(contents, *arguments, name="in", **options):
    """The array that the command finds in a file; None if it is expected to fail."""
    Path(name).write_bytes(contents)
    done = ferry("convert", name, "-o", "read.npy", *arguments, **options)
    return None if done.returncode else np.load("read.npy")


def check_refused(contents, message):
    Path("read.npy").write_text("before")
    read(contents, name="bad", status=1, says=["bad", message])
    assert Path("read.npy").read_text() == "before"


def same(result, expected):
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(result, expected)


def steered(settings, **others):
    """An environment that reaches two PoCL devices, first in the list, through the test driver."""
    return {
        "FERRY_OPENCL_LIBRARY": BUILD / "lib" / "libtest_driver.so",
        "TEST_DRIVER": settings,
        "POCL_DEVICES": "pthread pthread",
        "FERRY_DEVICE": None,
        **others,
    }


def sample_folder(name):
    if "FERRY_TEST_DATA" not in os.environ:
        pytest.skip("FERRY_TEST_DATA is not set")
    return Path(os.environ["FERRY_TEST_DATA"]) / name


@pytest.fixture(scope="session", autouse=True)
def _shared_cache(tmp_path_factory):
    os.environ["FERRY_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["FERRY_TUNING_FILE"] = str(tmp_path_factory.mktemp("tuning") / "tuning")
    chosen = next(each for each in ferry_json("devices")["devices"] if each["selected"])
    print("device:", chosen["name"])


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed Ferry. A bundle comes with one, and has no build to install from."""
    folder = BUILD / "installed"
    if not folder.exists():
        folder = tmp_path_factory.mktemp("prefix")
        subprocess.run(
            ["cmake", "--install", BUILD, "--prefix", folder], check=True, stdout=subprocess.DEVNULL
        )
    return folder
