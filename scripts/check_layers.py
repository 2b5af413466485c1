"""Checks that each part of the tree includes only what it may, and calls only what it may."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["base", "driver", "device", "memory", "program", "transfer", "run", "ops"]
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^">]+)', re.MULTILINE)
SYSTEM_HEADER = re.compile(r"sys/|(unistd|dlfcn|pthread|sched|fcntl|dirent|semaphore|signal)\.h")
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"', re.DOTALL)


def forbidden_include(path: Path, name: str, quoted: bool) -> str | None:
    top, folder = path.parts[:2]
    if top == "include":
        opted_in = path.name == "opencl.h" and name == "CL/cl.h"
        allowed = (name.startswith(("ferry/", "std")) or opted_in) and not quoted
        return None if allowed else "a public header includes only public and standard ones"
    if top == "cli":
        if name == "internal.h":
            inner = folder in ("bench", "doctor", "tune")
            return None if inner else "only bench, doctor and tune may"
        own = any((base / name).exists() for base in (ROOT / "cli", ROOT / path.parent))
        inside = name.startswith("CL/") or ".." in name or (quoted and not own)
        return "the command uses the public headers" if inside else None
    if folder == "internal.h":
        return None
    if quoted:
        allowed = name.split("/")[0] in LAYERS[: LAYERS.index(folder) + 1]
        return None if allowed else f"{folder} includes only itself and the layers before it"
    if name.startswith("CL/") and folder != "driver":
        return "OpenCL's headers come through driver/"
    return "system calls live in base/" if SYSTEM_HEADER.match(name) and folder != "base" else None


def problems(path: Path) -> Iterator[str]:
    text = (ROOT / path).read_text()
    for opening, name in INCLUDE.findall(text):
        if reason := forbidden_include(path, name, opening == '"'):
            yield f"{path}: includes {name}, but {reason}"
    for call in re.findall(r"\bcl[A-Z]\w+(?=\s*\()", COMMENT_OR_STRING.sub("", text)):
        yield f"{path}: calls {call} without going through the table"


def main() -> int:
    paths = [path for top in ("include", "src", "cli") for path in (ROOT / top).rglob("*.[ch]")]
    found = [problem for path in sorted(paths) for problem in problems(path.relative_to(ROOT))]
    print(*found, sep="\n", end="\n" if found else "", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
