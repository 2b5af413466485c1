"""The public structs that start with their size can grow on every ABI."""

import re
import subprocess

import pytest
from conftest import BUILD, ROOT

INSTALLED = BUILD / "installed" / "include"
HEADERS = INSTALLED if INSTALLED.exists() else ROOT / "include"


def last_fields():
    for header in sorted(HEADERS.glob("ferry/*.h")):
        text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
        for name, body in re.findall(
            r"struct (\w+) \{\s*(uint\d+_t struct_size;.*?)\}", text, re.S
        ):
            yield name, re.findall(r"(\w+)(?:\[\w+\])?;", body)[-1]


# The second has 4-byte pointers and 8-byte alignment, as ARM and Windows do in 32 bits.
@pytest.mark.parametrize("target", [[], ["-m32", "-malign-double"]], ids=["native", "32-bit"])
def test_no_struct_ends_in_padding(target):
    """A new field would land there, where an older program leaves bytes that it never set."""

    def compile_text(text):
        words = ["cc", *target, "-std=c11", "-ffreestanding", "-fsyntax-only", f"-I{HEADERS}"]
        return subprocess.run(
            [*words, "-xc", "-"], input=text, capture_output=True, text=True, check=False
        )

    if target and compile_text("#include <stdint.h>").returncode:
        pytest.skip("the compiler lacks this target")
    structs = dict(last_fields())
    assert {"ferry_alloc_options", "ferry_source", "ferry_cache_usage"} <= structs.keys()
    checks = [
        f"_Static_assert(offsetof({name}, {last}) + sizeof((({name} *)0)->{last})"
        f' == sizeof({name}), "{name} ends in padding");'
        for name, last in structs.items()
    ]
    done = compile_text("\n".join(["#include <ferry/ferry.h>", *checks]))
    assert done.returncode == 0, done.stderr
