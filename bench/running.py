"""Runs the benchmark's programs on one device, within one allowance of time."""

import contextlib
import functools
import json
import math
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from comparison.results import Record, Results

ROOT = Path(__file__).resolve().parent.parent
IN_BUNDLE = (ROOT / "ferry").is_file()
FERRY = ROOT / ("ferry" if IN_BUNDLE else "build/release/bin/ferry")
PROGRAMS = ROOT / ("peers" if IN_BUNDLE else "build/peers")

SOME_CASES_FAILED = 1  # a program's exit status when it still reached its last case
STOPPED = 124

Done = subprocess.CompletedProcess[str]
Changes = dict[str, str] | None  # to the environment


def complaint(done: Done) -> str:
    if done.returncode < 0:
        return f"ended by signal {-done.returncode}"
    return "; ".join(done.stderr.strip().splitlines()[-3:]) or f"exit status {done.returncode}"


def host() -> str:
    name = platform.machine()
    with contextlib.suppress(OSError, IndexError):
        name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return f"{len(os.sched_getaffinity(0))} cores of {name}"


@dataclass
class Runner:
    ferry: Path
    device: str | None = None
    deadline: float = math.inf  # on time.monotonic()

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def watch(self, child: subprocess.Popen[bytes], output: Path, patience: float) -> str:
        """Waits for the child, and says why if it had to be stopped."""
        size, heard = 0, time.monotonic()
        while self.seconds_left() > 0 and time.monotonic() - heard < patience:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0.5)
                return ""
            if output.stat().st_size > size:
                size, heard = output.stat().st_size, time.monotonic()
        child.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(5)
        return f"silent for {patience:g} s" if self.seconds_left() > 0 else "out of time"

    def run(self, command: list[str], changes: Changes = None, patience: float = math.inf) -> Done:
        """Stops the program at the deadline, or once it prints nothing for `patience` seconds."""
        if self.seconds_left() <= 0:
            return Done(command, STOPPED, "", "out of time")
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            output, errors = Path(folder, "output"), Path(folder, "errors")
            with output.open("w") as out, errors.open("w") as err:
                env = {**os.environ, **(changes or {})}
                child = subprocess.Popen(command, env=env, stdout=out, stderr=err)
            why = self.watch(child, output, patience)
            printed, messages = (each.read_text(errors="replace") for each in (output, errors))
        words = command[command[0] == sys.executable :]
        title = " ".join(
            [Path(words[0]).name, *words[1:3]][: 3 if words[0] == str(self.ferry) else 1]
        )
        print(f"  {title}: {time.monotonic() - start:.1f} s {why}".rstrip(), file=sys.stderr)
        return Done(command, STOPPED if why else child.returncode, printed, why or messages)

    def command(self, *words: str) -> list[str]:
        return [str(self.ferry), *words, *(["--device", self.device] if self.device else [])]

    @functools.cached_property
    def chosen(self) -> Record:
        done = self.run(self.command("devices", "--json"))
        devices: list[Record] = [] if done.returncode else json.loads(done.stdout)["devices"]
        for device in devices:
            if device["selected"]:
                return device
        raise SystemExit(f"Ferry found no device: {complaint(done)}")

    @property
    def kind(self) -> str:
        return "cpu" if self.chosen["kind"] == "cpu" else "gpu"

    def begin(self, part: str) -> Results:
        name, driver = self.chosen["name"], self.chosen["driver_version"]
        return Results(name, self.kind, driver, part, host=host())

    def bench(
        self,
        words: list[str],
        notes: list[str],
        changes: Changes = None,
        patience: float = math.inf,
    ) -> list[Record] | Done:
        """The records of `ferry bench`, with a note for each case that failed; or how it died."""
        done = self.run(self.command("bench", *words, "--json"), changes, patience)
        if done.returncode not in (0, SOME_CASES_FAILED) or not done.stdout:
            return done
        if done.returncode:
            messages = re.findall(r"^ferry: (.*)", done.stderr, re.MULTILINE) or [complaint(done)]
            notes += [f"Ferry reported: {message}" for message in messages]
        rows: list[Record] = json.loads(done.stdout)["results"]
        return rows
