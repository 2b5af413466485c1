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

    def replace(self, name: str, section: str) -> None:
        begin, end = (f"<!-- {edge} {name} -->\n" for edge in ("begin", "end"))
        before, _, rest = self.text.partition(begin)
        _, found, after = rest.partition(end)
        if not found:
            raise SystemExit(f"{self.path} lacks the lines {begin.strip()} and {end.strip()}")
        self.text = f"{before}{begin}\n{section}\n{end}{after}"
        self.unwritten = [each for each in self.unwritten if each != name]

    def save(self) -> None:
        for name, picture in self.pictures.items():
            self.path.with_name(name).write_text(picture, encoding="utf-8")
        self.path.write_text(self.text, encoding="utf-8")
