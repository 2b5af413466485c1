"""Compares Ferry's binary interface with its record, or writes the record.

The interface is a list of facts, one a line: `KIND NAME: WHAT`. libabigail reads most of them from
a probe that is compiled from the public headers alone, so that opaque types stay opaque and no
debug build of the library is needed. The library itself gives its name and its symbols.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

Facts = dict[str, str]
ROOT = Path(__file__).resolve().parent.parent
HEADING = (
    "# Ferry's binary interface on 64-bit Linux, in bytes. `scripts/abi --record` writes it.\n"
)

# Ferry allocates these and hands out pointers. Like those that state their size, they may grow.
HANDED_OUT = {
    "ferry_chunk",
    "ferry_device",
    "ferry_parameter",
    "ferry_program_info",
    "ferry_signature",
}

# Programs have these macros' arithmetic compiled in.
ENCODINGS = ["FERRY_AXIS(-8)", "FERRY_AXIS(0)", "FERRY_AXIS(7)", "FERRY_OPAQUE(12)"]


def run(*command: str | Path, given: str | None = None) -> str:
    done = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed")
    return done.stdout


def dump(library: Path) -> Element:
    return fromstring(run("abidw", "--no-show-locs", library))


class Types:
    """The types of one of libabigail's dumps."""

    def __init__(self, corpus: Element) -> None:
        self.by_id = {node.get("id"): node for node in corpus.iter() if node.get("id")}

    def of(self, node: Element) -> Element:
        return self.by_id[node.get("type-id")]

    def resolve(self, node: Element) -> Element:
        while node.tag in ("typedef-decl", "qualified-type-def"):
            node = self.of(node)
        return node

    def size(self, node: Element) -> int:
        node = self.resolve(node)
        if node.tag == "enum-decl":
            node = self.of(node[0])
        return int(node.get("size-in-bits", 0)) // 8

    def spell(self, node: Element) -> str:
        if node.tag == "pointer-type-def":
            return self.spell(self.of(node)) + "*"
        if node.tag == "qualified-type-def":
            return self.spell(self.of(node)) + (" const" if node.get("const") else "")
        if node.tag == "array-type-def":
            lengths = "".join(f"[{each.get('length')}]" for each in node.findall("subrange"))
            return self.spell(self.of(node)) + lengths
        if node.tag == "function-type":
            *parameters, result = (
                "..." if each.get("is-variadic") else self.spell(self.of(each)) for each in node
            )
            return f"{result} ({', '.join(parameters)})"
        if node.get("is-anonymous") and node.tag != "enum-decl":
            members = "; ".join(f"{name}: {what}" for name, what in self.members(node))
            return f"{'union' if node.tag == 'union-decl' else 'struct'} {{{members}}}"
        return node.attrib["name"]

    def members(self, node: Element) -> Iterator[tuple[str, str]]:
        for member in node.findall("data-member"):
            start = int(member.get("layout-offset-in-bits", 0)) // 8
            kind = self.of(member[0])
            where = f"at {start} to {start + self.size(kind)}"
            yield member[0].attrib["name"], f"{where}, {self.spell(kind)}"

    def describe(self, name: str, typedef: Element) -> Facts:
        node = self.resolve(typedef)
        if node.tag == "enum-decl":
            return {f"enum {name}": f"size {self.size(node)}"}
        if node.tag not in ("class-decl", "union-decl"):
            return {f"type {name}": self.spell(self.of(typedef))}
        if node.get("is-declaration-only"):
            return {f"type {name}": "opaque"}
        fields = {f"field {name}.{field}": what for field, what in self.members(node)}
        return {f"struct {name}": f"size {self.size(node)}", **fields}


def read_library(library: Path) -> Facts:
    corpus = dump(library)
    symbols = {
        f"symbol {each.get('name')}": each.get("version", "no version")
        for each in corpus.iter("elf-symbol")
    }
    return {"library soname": corpus.attrib["soname"], **symbols}


def read_headers(folder: Path) -> Facts:
    compiler = ("cc", "-std=c11", f"-I{folder}", "-xc", "-")
    source = "".join(f"#include <ferry/{path.name}>\n" for path in sorted(folder.glob("ferry/*.h")))
    facts: Facts = {}

    # A name that ends in an underscore is not public, nor is an include guard, which is empty.
    constants = list(ENCODINGS)
    macros = run(*compiler, "-E", "-dM", given=source)
    public = r"^#define ((?:FERRY|ferry)_\w*[^\W_])(\(.*?\))? (.+)"
    for name, parameters, body in sorted(re.findall(public, macros, re.MULTILINE)):
        facts[f"macro {name}"] = re.sub(r"\w+", "_", parameters) or "no parameters"
        is_number = not parameters and not re.search(r"\b[A-Za-z_]|\"", body)
        if is_number and not name.startswith("FERRY_VERSION_"):
            constants.append(name)

    # What the preprocessor leaves in capitals is an enumerator.
    text = run(*compiler, "-E", "-P", given=source)
    constants += sorted(set(re.findall(r"\bFERRY_\w*[^\W_]\b", text)))
    names = sorted(set(re.findall(r"\bferry_\w*[^\W_]\b", text)))
    values = ", ".join(f"value_{index} = {each}" for index, each in enumerate(constants))
    source += f"enum values {{{values}}} values;\n"
    source += "".join(f"__typeof__({name}) *probe_{name};\n" for name in names)
    with tempfile.TemporaryDirectory() as scratch:
        run(*compiler, "-g", "-shared", "-fPIC", "-o", f"{scratch}/probe.so", given=source)
        corpus = dump(Path(scratch, "probe.so"))

    types = Types(corpus)
    variables = {each.get("name"): types.of(each) for each in corpus.findall("*/var-decl")}
    for name, each in zip(constants, variables["values"].findall("enumerator"), strict=True):
        facts[f"value {name}"] = each.attrib["value"]
    for name in names:
        node = types.of(variables[f"probe_{name}"])
        is_function = node.tag == "function-type"
        facts |= (
            {f"function {name}": types.spell(node)} if is_function else types.describe(name, node)
        )
    return facts


def numbers(fact: str) -> list[int]:
    """A struct's size, or a field's start and end."""
    return [int(each) for each in re.findall(r"\d+", fact.split(",")[0])]


def may_grow(struct: str, recorded: Facts) -> bool:
    return struct in HANDED_OUT or f"field {struct}.struct_size" in recorded


def is_reserved(key: str) -> bool:
    return key.startswith("field ") and ".reserved" in key


def has_room_for(struct: str, field: str, recorded: Facts) -> bool:
    """Older programs leave anything in a struct's padding, and zeros in what is reserved."""
    start, end = numbers(field)
    if may_grow(struct, recorded) and start >= numbers(recorded[f"struct {struct}"])[0]:
        return True
    spare = (
        numbers(what)
        for key, what in recorded.items()
        if key.startswith(f"field {struct}.") and is_reserved(key)
    )
    return any(first <= start and end <= last for first, last in spare)


def breaks(recorded: Facts, present: Facts) -> Iterator[str]:
    for key, was in recorded.items():
        kind, name = key.split(" ", 1)
        now = present.get(key)
        if now == was or is_reserved(key):
            continue
        if now is None:
            yield f"{key} is gone"
        elif not (kind == "struct" and may_grow(name, recorded) and numbers(now) > numbers(was)):
            yield f"{key} was `{was}`, and is `{now}`"

    for key in sorted(present.keys() - recorded.keys()):
        struct = key.removeprefix("field ").split(".")[0]
        if f"struct {struct}" in recorded and not has_room_for(struct, present[key], recorded):
            yield f"{key} is new, but lies neither in reserved bytes nor where the struct may grow"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--record", action="store_true", help="write the record")
    parser.add_argument("--include", type=Path, default=ROOT / "include", help="holds ferry/*.h")
    parser.add_argument("--file", type=Path, default=ROOT / "src" / "abi.txt", help="the record")
    asked = parser.parse_args()

    present = read_library(asked.library) | read_headers(asked.include)
    if asked.record:
        asked.file.write_text(HEADING + "".join(f"{k}: {v}\n" for k, v in present.items()))
        print(f"Recorded {len(present)} facts in {asked.file.name}.")
        return 0

    recorded: Facts = dict(re.findall(r"^(\w.*?): (.*)", asked.file.read_text(), re.MULTILINE))
    if not recorded:
        sys.exit(f"{asked.file} records nothing")
    if found := list(breaks(recorded, present)):
        sys.exit("\n  ".join([f"This breaks programs that rely on {asked.file.name}:", *found]))
    added = len(present.keys() - recorded.keys())
    print(f"The {len(recorded)} recorded facts of the ABI hold, and {added} are new.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
