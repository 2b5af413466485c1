"""The manual: its examples compile and run, its links lead somewhere, and its names are real.

docs/plan.py says how each kind of block is run, and has the exceptions.
"""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BUILD, ROOT, ferry

from docs import plan
from docs.pages import BLOCKS, COMMENT_OR_STRING, PAGES, anchors, links
from docs.reader import (
    OptionalError,
    Reader,
    UnavailableError,
    agrees,
    blocks_in_context,
    context_of,
    is_run,
    listed,
    output_of,
)

IN_BUNDLE = bool(os.environ.get("FERRY_TEST_BUNDLE"))
needs_sources = pytest.mark.skipif(IN_BUNDLE, reason="a bundle has no sources")

MANUAL = "\n".join(page.read_text() for page in PAGES)
EXAMPLES = {
    **{
        block.name: block.page
        for block in BLOCKS
        if block.name not in plan.QUOTED
        if block.kind in ("program", "kernel")
        or any(is_run(command) for command, _ in block.commands)
    },
    **{context_of(page).name: page for page in PAGES if context_of(page).exists()},
}


def contents(*patterns):
    return "\n".join(path.read_text() for each in patterns for path in sorted(ROOT.glob(each)))


def none_of(found, complaint):
    if found:
        pytest.fail("\n    ".join([f"{complaint}:", *sorted(map(str, found))]), pytrace=False)


@pytest.fixture(scope="module")
def readings(request, tmp_path_factory):
    """Starts on every page that a chosen test needs. A GPU takes a second to open in each process,
    so the pages are read side by side."""
    prefix = BUILD / "installed"
    if not prefix.exists():
        prefix = tmp_path_factory.mktemp("prefix")
        subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    chosen = [each for each in request.session.items if each.originalname == "test_example"]
    pages = dict.fromkeys(EXAMPLES[each.callspec.params["name"]] for each in chosen)
    with ThreadPoolExecutor(max(1, len(os.sched_getaffinity(0)) // 2)) as pool:
        yield {
            page: pool.submit(Reader(page, tmp_path_factory.mktemp(page.stem), prefix).read)
            for page in pages
        }


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(readings, name):
    error = readings[EXAMPLES[name]].result()[name]
    if isinstance(error, UnavailableError if IN_BUNDLE else OptionalError):
        pytest.skip(f"{name}: {error}")
    if error:
        pytest.fail(f"{name}: {error}", pytrace=False)


def test_every_block_is_run_or_excused():
    covered = {*plan.QUOTED, *(name for page in PAGES for name in blocks_in_context(page))}
    covered |= {name for name, source in plan.EXCERPTS.items() if source in EXAMPLES}
    for block in BLOCKS:
        if block.kind in ("program", "kernel", "script", "session"):
            covered.add(block.name)
        if shown := output_of(block):
            covered.add(shown.name)
        if block.kind == "header" and f'#include "{block.file}"' in block.page.read_text():
            covered.add(block.name)
    loose = [f"{each.name} (line {each.line})" for each in BLOCKS if each.name not in covered]
    none_of(loose, "include these in tests/docs/PAGE.c.in, or list them in tests/docs/plan.py")

    strange = [
        f"{block.name}: {command}"
        for block in BLOCKS
        if block.name not in plan.QUOTED
        for command, _ in block.commands
        if not is_run(command) and not listed(command, plan.NOT_RUN)
    ]
    none_of(strange, "tests/docs/plan.py has these in neither RUN nor NOT_RUN")

    for page in PAGES:
        fences = re.findall(r"^[ >]*(?:```|~~~)", page.read_text(), re.MULTILINE)
        assert len(fences) == 2 * sum(block.page == page for block in BLOCKS), page.name


def test_the_plan_names_only_what_the_manual_has():
    names = {*plan.QUOTED, *plan.FAILS, *plan.FIGURES_VARY, *plan.EXCERPTS}
    names |= {name.split()[0] for name in plan.INPUTS if " " in name}
    none_of(names - {block.name for block in BLOCKS}, "tests/docs/plan.py names no such block")
    contexts = set(context_of(PAGES[0]).parent.glob("*.c.in"))
    none_of(contexts - {context_of(page) for page in PAGES}, "there is no page for")


@pytest.mark.parametrize(
    ("printed", "shown", "figures_vary", "agreed"),
    [
        ("12 24 36\n", "12 24 36", False, True),
        ("12 24 36\n", "12 24 37", False, False),
        ("12 24 36\nmore\n", "12 24 36", False, False),
        ("a\nb\nc\n", "a\n…\n", False, True),
        ("run   950 µs\n", "run 1.25 ms", True, True),
        ("run 1.25 ms\n", "copy 1.25 ms", True, False),
    ],
)
def test_comparing_output(printed, shown, figures_vary, agreed):
    assert agrees(printed, shown, figures_vary) == agreed


@needs_sources
def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for link in links(page):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target).values()):
                broken.append(f"{page.name}: {link}")
    none_of(broken, "these links lead nowhere")


@needs_sources
def test_the_readme_lists_every_page():
    unlisted = {f"docs/{page.name}" for page in PAGES[1:]} - set(links(PAGES[0]))
    none_of(unlisted, "the README has no link to")


@needs_sources
def test_every_function_is_described():
    """By the manual, or by a comment in its header: above its paragraph, or one that names it."""
    headers = contents("include/ferry/*.h")
    described = set(re.findall(r"\w+", MANUAL + " ".join(COMMENT_OR_STRING.findall(headers))))
    functions = set()
    for paragraph in headers.split("\n\n"):
        code = COMMENT_OR_STRING.sub("", paragraph)
        declared = re.findall(r"^(?!static|typedef)\w[\w *]*\b(ferry_\w+)\(", code, re.MULTILINE)
        functions.update(declared)
        described.update(declared if paragraph.startswith("/*") else [])
    assert "ferry_open" in functions
    none_of(functions - described, "nothing describes")


@needs_sources
def test_the_manual_names_nothing_that_is_gone():
    code = contents("include/ferry/*.h", "src/**/*.c", "cli/**/*.c", "tests/**/*.[ch]")
    code += contents("CMakeLists.txt", "*/CMakeLists.txt", "cmake/*.*", "scripts/*.sh")
    code += contents("tests/conftest.py")
    name = r"\b(?:ferry|FERRY|fy)_\w*[^\W_]\b"
    gone = set(re.findall(name, MANUAL)) - set(re.findall(name, code)) - {"ferry_NAME"}
    none_of(gone, "the code has no")


@needs_sources
def test_every_variable_is_in_the_table():
    read = r'(?:getenv|environment\w*)\("(FERRY_\w+)"'
    variables = set(re.findall(read, contents("src/**/*.c", "cli/**/*.c")))
    assert "FERRY_DEVICE" in variables
    table = re.findall(r"^\| `(FERRY_\w+)` \|", contents("docs/devices.md"), re.MULTILINE)
    none_of(variables - set(table), "the table in devices.md lacks")


def test_the_commands_and_the_synopsis_agree():
    commands = re.findall(r"^  ([a-z]+) ", ferry("--help").stdout.decode(), re.MULTILINE)
    synopsis = next(block.text for block in BLOCKS if block.name == "command.md#the-command")
    shown = "|".join(re.findall(r"^ferry (\S+)", synopsis, re.MULTILINE)).split("|")
    assert set(shown) == set(commands)


@needs_sources
def test_the_table_has_every_call_of_opencl_1_2():
    preprocess = ["cc", "-E", "-DCL_TARGET_OPENCL_VERSION=120", "-include", "CL/cl.h", "-"]
    header = subprocess.run(preprocess, input="", capture_output=True, text=True, check=True).stdout
    call = r"\bcl[A-Z]\w+"
    assert set(re.findall(call, contents("docs/opencl.md"))) == set(re.findall(call, header))
