"""One run's raw records, as they are saved, and the figures that follow from them."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .catalog import COPY, PARTS, PEERS

Record = dict[str, Any]


@dataclass
class Results:
    device: str
    kind: str  # "gpu" or "cpu": which targets apply
    driver_version: str
    part: str = "ops"
    ferry: list[Record] = field(default_factory=list)
    peers: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what did not run, and why
    host: str = ""

    def save(self, path: Path) -> None:
        """A run that is killed leaves the earlier file whole."""
        unfinished = path.with_name(f"{path.name}.part")
        unfinished.write_text(json.dumps(asdict(self), indent=1) + "\n")
        unfinished.replace(path)

    @staticmethod
    def load(path: Path) -> "Results":
        try:
            return Results(**json.loads(path.read_text()))
        except (ValueError, TypeError) as error:
            raise SystemExit(f"{path} does not hold saved results: {error}") from error

    def own(self, place: str) -> list[Record]:
        rows = [row for row in self.ferry if row["case"] != COPY and "own_size" not in row]
        return [row for row in rows if row["place"] == place]

    def sweep(self) -> list[Record]:
        rows = [row for row in self.ferry if "own_size" in row]
        return sorted(rows, key=lambda row: row["own_size"])

    def extent(self, row: Record) -> list[int]:
        lengths: list[int] = row["shape"] if PARTS[self.part].by_shape else [row["elements"]]
        return lengths

    @property
    def rate_unit(self) -> str:
        return "TFLOP/s" if self.kind == "gpu" else "GFLOP/s"

    def rate(self, own: Record, seconds: float) -> float:
        return float(own["operations"]) / seconds / (1e12 if self.kind == "gpu" else 1e9)

    def attempts(self, own: Record, peer: str) -> list[Record]:
        """A peer's records of the same work. One that runs on the host serves for both places."""
        anywhere = any(each.name == peer and each.runs_on == "host" for each in PEERS)
        return [
            row
            for row in self.peers
            if (row["peer"], row["case"], self.extent(row)) == (peer, own["case"], self.extent(own))
            and (anywhere or row["place"] == own["place"])
        ]

    def times(self, own: Record) -> dict[str, float]:
        """The time of each peer's fastest way that gave a right result."""
        times = {
            peer.name: [row["seconds"] for row in self.attempts(own, peer.name) if "seconds" in row]
            for peer in PEERS
        }
        return {peer: min(seconds) for peer, seconds in times.items() if seconds}

    def speed(self, own: Record, against: str) -> float | None:
        if against == COPY:
            return own.get("share_of_copy")
        time = self.times(own).get(against)
        return None if time is None else time / own["seconds"]

    def best_peer(self, own: Record) -> str | None:
        times = self.times(own)
        return min(times, key=lambda peer: times[peer]) if times else None
