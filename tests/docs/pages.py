"""Reads the manual: its pages, their headings and links, and their fenced blocks."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\])*"', re.DOTALL)


@dataclass(frozen=True)
class Block:
    """Its name is PAGE#ANCHOR, and for later blocks under that heading PAGE#ANCHOR.2 and so on."""

    name: str
    page: Path
    line: int
    language: str
    text: str

    @property
    def kind(self):
        code = COMMENT_OR_STRING.sub("", self.text)
        if self.language == "console" or self.text.startswith("$ "):
            return "session"
        if self.language in ("sh", "bash"):
            return "script"
        if self.language not in ("c", "cl", "opencl"):
            return "text"
        if self.language != "c" or re.search(r"\b(__)?kernel void\b", code):
            return "kernel"
        if re.search(r"\bint main\(", code):
            return "program"
        return "header" if self.file.endswith(".h") else "fragment"

    @property
    def file(self):
        """The name that a first line such as /* first.c */ gives it, or nothing."""
        named = re.match(r"/\* ([\w-]+\.(?:c|h|cl)) \*/\n", self.text)
        return named[1] if named else ""

    @property
    def source(self):
        """Its text, such that a compiler's messages point into the page."""
        return f'#line {self.line} "{self.page.name}"\n{self.text}'

    @property
    def commands(self):
        """Each command of a script or session, with what it is shown to print, or None."""
        text = self.text.replace("\\\n", "")
        if self.kind == "session":
            return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)
        lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
        return [(line, None) for line in lines] if self.kind == "script" else []


def prose(page):
    """The page with its fenced blocks blanked, so that positions stay."""
    return FENCED.sub(lambda block: re.sub(r".", " ", block[0]), page.read_text())


def anchors(page):
    """Each heading's position, and the anchor that GitHub gives it."""
    seen = Counter()
    found = {}
    for heading in HEADING.finditer(prose(page)):
        title = re.sub(r"\]\([^)]*\)", "", heading[1])
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        found[heading.start()] = f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1
    return found


def links(page):
    """The targets of its relative links and pictures."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if not re.match(r"\w+:", target)]


def blocks(page):
    text = page.read_text()
    headings = anchors(page)
    seen = Counter()
    for fenced in FENCED.finditer(text):
        anchor = headings[max(at for at in headings if at < fenced.start())]
        seen[anchor] += 1
        name = f"{page.name}#{anchor}" + (f".{seen[anchor]}" if seen[anchor] > 1 else "")
        line = text.count("\n", 0, fenced.start(2)) + 1
        yield Block(name, page, line, fenced[1], textwrap.dedent(fenced[2]))


BLOCKS = [block for page in PAGES for block in blocks(page)]
