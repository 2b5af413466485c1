"""Follows one page from top to bottom, in a folder of its own, as its reader would."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from conftest import COMMAND, ROOT, environment

from docs import plan
from docs.pages import BLOCKS, COMMENT_OR_STRING

HERE = Path(__file__).parent
STRICT = "cc -std=c11 -Wall -Wextra -Werror"
FERRY = "$(pkg-config --cflags --libs ferry)"


class UnavailableError(Exception):
    """This machine lacks something that an example needs."""


class OptionalError(UnavailableError):
    """And no script promises to install it."""


def context_of(page):
    return HERE / f"{page.stem.lower()}.c.in"


def blocks_in_context(page):
    context = context_of(page)
    return set(re.findall(r'"(\w+\.md#[^"]+)"', context.read_text())) if context.exists() else set()


def output_of(block):
    """The `text` block that follows a program, unless another block comes between."""
    following = BLOCKS[BLOCKS.index(block) + 1 :][:1]
    shown = [each for each in following if (each.page, each.language) == (block.page, "text")]
    return shown[0] if shown and block.kind == "program" else None


def listed(command, patterns):
    return next((patterns[each] for each in patterns if re.match(each, command)), None)


def program_of(command):
    return re.match(r"(?:\w+=\S* )*(\S+)", command)[1]


def is_run(command):
    return not listed(command, plan.NOT_RUN) and re.fullmatch(plan.RUN, program_of(command))


def agrees(printed, shown, figures_vary=False):
    if figures_vary:
        printed, shown = (
            " ".join(re.sub(r"\d+(\.\d+)? ?([nµum]?s\b|[kKMGT]?i?B\b)?", "0", each).split())
            for each in (printed, shown)
        )
    pattern = ".*".join(map(re.escape, shown.strip().split("…")))
    return bool(re.fullmatch(pattern, printed.strip(), re.DOTALL))


def checking_header(headers):
    """Makes each function that returns a status a macro that passes it to example_checked()."""
    code = COMMENT_OR_STRING.sub("", "".join(path.read_text() for path in headers))
    return "".join(
        f"#define {name}(...) example_checked({name}(__VA_ARGS__), __FILE__, __LINE__)\n"
        for name in re.findall(r"^ferry_status (ferry_\w+)\(", code, re.MULTILINE)
    )


class Reader:
    def __init__(self, page, folder, prefix):
        self.page = page
        self.folder = folder
        self.blocks = [block for block in BLOCKS if block.page == page]
        self.latest_program = None
        self.made = set()
        self.failed = False
        self.printed = ""
        self.env = environment(
            {
                "PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}",
                "PKG_CONFIG_PATH": next(prefix.rglob("ferry.pc")).parent,
                # To hand Ferry's cache a binary, PoCL would compile every kernel once more.
                "FERRY_CACHE_LIMIT": 0,
            }
        )
        (folder / "examples").symlink_to(ROOT / "examples")
        headers = sorted(prefix.glob("include/ferry/*.h"))
        (folder / "statuses.h").write_text(checking_header(headers))

    def shell(self, command, status=0):
        """Gives the command's output and messages, in the order that a terminal would."""
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=250,
            check=False,
        )
        printed = done.stdout.decode(errors="replace")
        assert done.returncode in (status, 0), f"{command}: status {done.returncode}\n{printed}"
        self.failed |= done.returncode != 0
        self.printed += printed
        return printed

    def compare(self, block, printed, shown):
        assert agrees(
            printed, shown, block.name in plan.FIGURES_VARY
        ), f"{block.name} shows\n{shown}\nbut this was printed:\n{printed}"

    def build_kernel(self, block):
        name = block.file or re.search(r"kernel void (\w+)", block.text)[1] + ".cl"
        (self.folder / name).write_text(block.text)
        if block.name not in blocks_in_context(self.page):
            self.shell(f"ferry inspect {name}")

    def run_program(self, block):
        """It must compile as it stands. One that the page runs itself is left to the page."""
        self.latest_program = block
        (self.folder / "program.c").write_text(block.source)
        self.shell(f"{STRICT} program.c -o program {FERRY} -lm")
        later = self.blocks[self.blocks.index(block) + 1 :]
        if not output_of(block) and later and "cc " in later[0].text and later[0].commands:
            return
        if block.name not in plan.FAILS:
            self.shell(f"{STRICT} -I. -include '{HERE}/checked.h' program.c -o program {FERRY} -lm")
        printed = self.shell("./program", plan.FAILS.get(block.name, 0))
        if shown := output_of(block):
            self.compare(shown, printed, shown.text)

    def make_inputs(self, block, command):
        for name in re.findall(r"[\w-]+\.\w+", re.sub(r"(-o|>) \S+", "", command)):
            path = self.folder / name
            make = plan.INPUTS.get(f"{block.name} {name}", plan.INPUTS.get(name))
            if make and (name in self.made or not path.exists()):
                make(path)
                self.made.add(name)
            elif name.endswith(".c") and not path.exists() and self.latest_program:
                path.write_text(self.latest_program.text)

    def run_commands(self, block):
        if absent := [
            each for each in plan.OPTIONAL if each in block.text and not Path(each).exists()
        ]:
            raise OptionalError(f"no {absent[0]}")
        missing = set()
        exports = ""
        for line, shown in block.commands:
            command, _, comment = re.sub(r"\s+# ", "\0", line).partition("\0")
            if not is_run(command):
                continue
            program = program_of(command)
            if program == "export":
                exports += f"{command}; "
                continue
            if "/" not in program and not shutil.which(program, path=self.env["PATH"]):
                missing.add(program)
                continue
            self.make_inputs(block, command)
            options = listed(command, plan.SHORTENED) or ""
            printed = self.shell(f"{exports}{command} {options}", plan.FAILS.get(block.name, 0))
            if comment and re.match(plan.PRINTS_ITS_COMMENT, command):
                shown = comment
            if shown is not None:
                self.compare(block, printed, shown)
            for name in re.findall(r"(?: -o|>) (?:\w+=)?(\w[\w.]*)(?!\S)", command):
                assert (
                    self.failed or (self.folder / name).stat().st_size
                ), f"{command} left {name} empty"
        if missing:
            raise UnavailableError(f"no {', '.join(sorted(missing))}")

    def run_context(self):
        """A block is a file of its name, with a line directive, and NAME.txt without."""
        context = context_of(self.page)
        for block in self.blocks:
            (self.folder / block.name).write_text(block.source)
            (self.folder / f"{block.name}.txt").write_text(block.text)
        needs = re.search(r"Needs <(\S+)> and (-l.*)\.", context.read_text())
        if needs and self.shell(f"cc -E -include {needs[1]} - >/dev/null 2>&1 || echo absent"):
            raise UnavailableError(f"no {needs[1]}")
        libraries = f"{FERRY} -lm {needs[2] if needs else ''}"
        self.shell(f"{STRICT} -I. -I'{HERE}' -x c '{context}' -o fragments {libraries}")
        self.shell("./fragments")

    def find_excerpts(self, source):
        lines = [line.strip() for line in self.printed.splitlines()]
        for block in self.blocks:
            if plan.EXCERPTS.get(block.name) != source:
                continue
            for shown in filter(None, block.text.splitlines()):
                found = any(agrees(line, shown, block.name in plan.FIGURES_VARY) for line in lines)
                assert found, f"{block.name} shows\n{shown}\nbut this was printed:\n{self.printed}"

    def follow(self, block):
        self.failed = False
        if block.file:
            (self.folder / block.file).write_text(block.text)
        if block.kind == "kernel":
            self.build_kernel(block)
        elif block.kind == "program":
            self.run_program(block)
        else:
            self.run_commands(block)
        assert self.failed == (block.name in plan.FAILS), f"{block.name} was to fail"

    def read(self):
        """Gives the exception, or None, for each block that is run, and for the page's context."""
        outcomes = {}
        steps = [(each.name, self.follow, [each]) for each in self.blocks]
        if context_of(self.page).exists():
            steps.append((context_of(self.page).name, self.run_context, []))
        for name, step, arguments in steps:
            if name in plan.QUOTED:
                continue
            self.printed = ""
            try:
                step(*arguments)
                self.find_excerpts(name)
                outcomes[name] = None
            except Exception as error:
                outcomes[name] = error
        return outcomes
