"""A page whose figures stand between the lines <!-- begin NAME --> and <!-- end NAME -->."""

import re
from pathlib import Path


class Page:
    """Nothing reaches the disk before `save`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_text(encoding="utf-8")
        self.pictures: dict[str, str] = {}
        self.unwritten: list[str] = re.findall(r"^<!-- begin (.*) -->$", self.text, re.MULTILINE)

    def split(self, name: str) -> tuple[str, str, str]:
        """The text up to a section, the section, and the rest."""
        begin, end = (f"<!-- {edge} {name} -->\n" for edge in ("begin", "end"))
        before, _, rest = self.text.partition(begin)
        section, found, after = rest.partition(end)
        if not found:
            raise SystemExit(f"{self.path} lacks the lines {begin.strip()} and {end.strip()}")
        return before + begin, section, end + after

    def replace(self, name: str, section: str) -> None:
        before, _, after = self.split(name)
        self.text = f"{before}\n{section}\n{after}"
        self.unwritten = [each for each in self.unwritten if each != name]

    def save(self) -> None:
        for name, picture in self.pictures.items():
            self.path.with_name(name).write_text(picture, encoding="utf-8")
        self.path.write_text(self.text, encoding="utf-8")
