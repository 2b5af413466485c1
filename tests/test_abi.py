"""The ABI check, on a small library with planted changes."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, needs_the_checkout

pytestmark = needs_the_checkout

FILES = {
    "ferry/ferry.h": """
#include <stdint.h>
#define FERRY_MAX_DIMS 8
#define FERRY_AXIS(axis) (1u << ((axis) + 8))
#define FERRY_OPAQUE(size) ((size) * 256u)
#define FERRY_IN(pointer, count) FERRY_WRAP_(pointer)
enum { FERRY_LINEAR = 1 };
typedef enum ferry_status { FERRY_OK, FERRY_BAD } ferry_status;
typedef struct ferry_queue ferry_queue;
typedef struct ferry_array { void *data; int64_t reserved[2]; } ferry_array;
typedef struct ferry_options { uint32_t struct_size; uint8_t fast; uint32_t axis; } ferry_options;
typedef struct ferry_device { int64_t memory; } ferry_device;
typedef int (*ferry_callback)(int64_t done);
ferry_status ferry_sort(ferry_queue *queue, ferry_array keys, const ferry_options *options);
""",
    "library.c": "void ferry_sort(void) {}",
    "exports.map": "FERRY_0.1 { global: ferry_*; local: *; };",
    "soname": "libferry.so.0",
}


def check(folder, changes, *arguments):
    assert all(sum(text.count(old) for text in FILES.values()) == 1 for old in changes)
    (folder / "ferry").mkdir()
    for name, text in FILES.items():
        for old, new in changes.items():
            text = text.replace(old, new)
        (folder / name).write_text(text)
    link = "cc -shared -fPIC library.c -Wl,--version-script=exports.map,-soname,$(cat soname)"
    subprocess.run(link, shell=True, cwd=folder, check=True)
    command = [sys.executable, ROOT / "scripts/check_abi.py", "a.out", "--include", ".", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    done = check(folder, {}, "--record", "--file", "abi.txt")
    assert done.returncode == 0, done.stderr
    assert str(folder) not in (folder / "abi.txt").read_text()
    return folder / "abi.txt"


def test_additions_pass(record):
    additions = {
        "FERRY_BAD }": "FERRY_BAD, FERRY_WORSE }",
        "enum { FERRY_LINEAR": "void ferry_new(void);\n#define FERRY_NEW 1\nenum { FERRY_LINEAR",
        "(void) {}": "(void) {} void ferry_new(void) {}",
        "uint32_t axis;": "uint32_t axis; uint32_t later;",
        "int64_t memory;": "int64_t memory; int64_t cores;",
        "int64_t reserved[2];": "int64_t loan; int64_t reserved[1];",
        "FERRY_WRAP_": "FERRY_PRIVATE_",
        "ferry_array keys": "ferry_array renamed",
    }
    done = check(Path.cwd(), additions, "--file", record)
    assert done.returncode == 0, done.stderr
    assert "8 are new" in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("void ferry_sort(void)", "void ferry_order(void)", "symbol ferry_sort is gone"),
        ("FERRY_0.1", "FERRY_0.2", "symbol ferry_sort was `FERRY_0.1`"),
        ("so.0", "so.1", "library soname was"),
        ("ferry_array keys", "ferry_array *keys", "function ferry_sort was"),
        ("int64_t done", "int32_t done", "type ferry_callback was"),
        ("FERRY_OK, ", "FERRY_OK, FERRY_ODD, ", "value FERRY_BAD was `1`, and is `2`"),
        ("FERRY_LINEAR = 1", "FERRY_LINEAR = 2", "value FERRY_LINEAR was"),
        ("DIMS 8", "DIMS 9", "value FERRY_MAX_DIMS was"),
        ("256u", "512u", "value FERRY_OPAQUE(12) was"),
        ("FERRY_IN(", "FERRY_INPUT(", "macro FERRY_IN is gone"),
        ("pointer, count", "pointer", "macro FERRY_IN was"),
        ("reserved[2]", "reserved[3]", "struct ferry_array was `size 24`"),
        ("uint32_t axis", "float axis", "field ferry_options.axis was"),
        ("uint8_t fast", "uint32_t early; uint8_t fast", "field ferry_options.fast was"),
        ("uint8_t fast", "uint8_t fast, in_padding", "field ferry_options.in_padding is new"),
    ],
)
def test_breaks_fail(record, old, new, said):
    done = check(Path.cwd(), {old: new}, "--file", record)
    assert done.returncode == 1
    assert said in done.stderr
