"""What the peers in Python share. They speak as common/peer.hpp describes."""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

WARMING_SECONDS, USUAL_SECONDS = 0.02, 0.1
FEWEST_RUNS, MOST_RUNS = 3, 101
SOME_CASES_FAILED, NO_DEVICE = 1, 2


@dataclass
class Request:
    case: str
    shape: tuple[int, ...]
    from_host: bool


class Library(Protocol):
    """One that is open on a device. Its failures are RuntimeErrors."""

    name: str
    version: str
    device: str

    def ways(self, case: str) -> list[str]: ...

    def measure(self, request: Request, way: str) -> float: ...


def median_seconds(run: Callable[[], object]) -> float:
    end = time.perf_counter() + WARMING_SECONDS
    while time.perf_counter() < end:
        run()
    times: list[float] = []
    while len(times) < (MOST_RUNS if sum(times) < USUAL_SECONDS else FEWEST_RUNS):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def request_of(word: str) -> Request:
    case, _, lengths = word.removeprefix("host:").partition("=")
    return Request(case, tuple(map(int, lengths.split("x"))), word.startswith("host:"))


def report(library: Library, request: Request, way: str) -> bool:
    record: dict[str, object] = {
        "peer": library.name,
        "version": library.version,
        "case": request.case,
        "place": "host" if request.from_host else "device",
        "way": way,
        "device": library.device,
        "shape": request.shape,
    }
    print(json.dumps(record), flush=True)
    try:
        record["seconds"] = library.measure(request, way)
    except (MemoryError, RuntimeError) as error:
        record["error"] = str(error).partition("\n")[0]
    print(json.dumps(record), flush=True)
    return "seconds" in record


def serve(description: str, open_library: Callable[[str | None], Library], *usual: str) -> int:
    """`usual` are the requests if none is given. Returns the exit status."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device")
    parser.add_argument("requests", nargs="*", type=request_of)
    arguments = parser.parse_args()
    try:
        library = open_library(arguments.device)
    except (ImportError, RuntimeError) as error:
        print(error, file=sys.stderr)
        return NO_DEVICE
    requests = arguments.requests or map(request_of, usual)
    passed = [report(library, each, way) for each in requests for way in library.ways(each.case)]
    return 0 if all(passed) else SOME_CASES_FAILED
