"""The installed man page and completions, in the programs that use them."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, environment, ferry, needs_the_checkout


def need(program):
    if "FERRY_TEST_BUNDLE" in os.environ and not shutil.which(program):
        pytest.skip(f"this machine has no {program}")


@pytest.fixture(scope="module")
def helps():
    names = re.findall(r"^  (\w+) ", ferry("--help").stdout.decode(), re.MULTILINE)
    assert len(names) > 25
    return {name: ferry(name, "--help").stdout.decode() for name in names}


def options_in(text):
    return set(re.findall(r"^  (--?[a-zA-Z][\w-]*)", text, re.MULTILINE))


@pytest.fixture(scope="module")
def page(prefix):
    need("groff")
    done = subprocess.run(
        ["man", "--warnings=w", "-l", prefix / "share/man/man1/ferry.1"],
        env=environment({"MANWIDTH": 80, "LC_ALL": "C.UTF-8", "MAN_KEEP_FORMATTING": None}),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert done.stderr == ""
    return done.stdout


def section(page, heading):
    return re.search(rf"^ *{heading}\n(.*?)^ {{0,3}}\w", page, re.MULTILINE | re.DOTALL)[1]


def test_the_man_page_has_every_line_of_help(page, helps):
    assert ferry("--version").stdout.decode().split()[1] in page
    for name, text in helps.items():
        own = section(page, f"ferry {name}")
        found = " ".join((own + section(page, "OPTIONS")).split())
        for line in text.replace("usage:", "").replace("`", "").splitlines():
            assert " ".join(line.split()) in found
        assert all(option in own for option in options_in(text) - {"--device", "--time"})


@needs_the_checkout
def test_the_man_page_has_every_variable(page):
    sources = (path for top in ("src", "cli") for path in (ROOT / top).rglob("*.[ch]"))
    pattern = r'(?:getenv\(|environment\w*\(|variable = )"(FERRY_\w+)"'
    read = set(re.findall(pattern, "".join(path.read_text() for path in sources)))
    assert "FERRY_DEVICE" in read
    assert read <= set(section(page, "ENVIRONMENT").split())


def press_tab(shell, setup, lines):
    """Types each line at a terminal, with a tab for its |, and gives the arguments that result."""
    typed = [setup, 'ferry() { echo "<""got>$*<""/got>"; }']
    typed += ["ferry " + line.replace("|", "\t") for line in lines]
    near, far = pty.openpty()
    with subprocess.Popen(
        shell,
        stdin=far,
        stdout=far,
        stderr=far,
        start_new_session=True,
        env=environment({"HOME": Path.cwd(), "TERM": "dumb", "INPUTRC": os.devnull}),
    ) as process:
        try:
            os.write(near, "\n".join([*typed, ""]).encode())
            shown = b""
            while shown.count(b"</got>") < len(lines):
                assert select.select([near], [], [], 60)[0], shown
                shown += os.read(near, 4096)
        finally:
            process.kill()
            os.close(near)
            os.close(far)
    return re.findall("<got>(.*?)</got>", shown.decode())


def complete_in_bash(share, lines):
    setup = f"source '{share}/bash-completion/completions/ferry'"
    return press_tab(["bash", "--norc", "-i"], setup, lines)


def complete_in_zsh(share, lines):
    setup = f"fpath+='{share}/zsh/site-functions'; autoload compinit; compinit -u -D"
    return press_tab(["zsh", "-f", "-i"], setup, lines)


def complete_in_fish(share, lines):
    """fish lists what it would offer, so this does the typing."""
    script = "source $argv[1]; for line in $argv[2..]; complete -C $line; echo ==; end"
    asked = ["ferry " + line.rstrip("|") for line in lines]
    command = ["fish", "--no-config", "-c", script, share / "fish/vendor_completions.d/ferry.fish"]
    shown = subprocess.check_output(
        [*command, *asked], text=True, env=environment({"HOME": Path.cwd()})
    )
    results = []
    for line, offers in zip(lines, shown.split("==\n")[:-1], strict=True):
        *before, last = line.rstrip("|").split(" ")
        words = [each.split("\t")[0] for each in offers.splitlines()]
        results.append(" ".join([*before, words[0] if len(words) == 1 else last]))
    return results


COMPLETIONS = {
    "transp|": "transpose",
    "--vers|": "--version",
    "--device g|": "--device gpu",
    "--device gpu --time histo|": "--device gpu --time histogram",
    "sort --desc|": "sort --descending",
    "scan --desc|": "scan --desc",
    "sort key|": "sort keys.npy",
    "sort keys.npy -o key|": "sort keys.npy -o keys.npy",
    "random unif|": "random uniform",
    "random --seed 1 nor|": "random --seed 1 normal",
    "random --seed key|": "random --seed key",
    "reduce sum key|": "reduce sum keys.npy",
    "reduce sum argmi|": "reduce sum argmi",
    "tune sort histo|": "tune sort histogram",
    "blur --edge mi|": "blur --edge mirror",
    "blur --edge=mi|": "blur --edge=mirror",
    "convert --format ts|": "convert --format tsv",
    "run saxpy.cl x=key|": "run saxpy.cl x=keys.npy",
    "run saxpy.cl x=zeros:4 -o x=key|": "run saxpy.cl x=zeros:4 -o x=keys.npy",
    "run saxpy.cl x=zeros:4 --kern|": "run saxpy.cl x=zeros:4 --kernel",
    "inspect -I sa|": "inspect -I samples",
}


@pytest.mark.parametrize(
    ("shell", "complete"),
    [("bash", complete_in_bash), ("zsh", complete_in_zsh), ("fish", complete_in_fish)],
)
def test_completion(prefix, shell, complete):
    need(shell)
    Path("keys.npy").touch()
    Path("saxpy.cl").touch()
    Path("samples").mkdir()
    results = [each.rstrip("/=") for each in complete(prefix / "share", list(COMPLETIONS))]
    assert dict(zip(COMPLETIONS, results, strict=True)) == COMPLETIONS


def test_bash_offers_just_the_options_of_each_command(prefix, helps):
    script = """source "$0"; for name; do
        COMP_WORDS=(ferry "$name" -) COMP_CWORD=2; _ferry ferry -; echo "${COMPREPLY[@]}"; done"""
    completion = prefix / "share/bash-completion/completions/ferry"
    lines = subprocess.check_output(["bash", "-c", script, completion, *helps], text=True)
    for text, line in zip(helps.values(), lines.splitlines(), strict=True):
        assert set(line.split()) == options_in(text) | {"--help"}
