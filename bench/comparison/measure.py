"""Runs Ferry's benchmarks, then each peer at the same sizes on the same device."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .catalog import FAMILIES, FROM_HOST, PEERS, Peer
from .results import Record, Results

PEER_SECONDS = 300
SOME_CASES_FAILED = 1  # a program's exit status when it still reached its last case


@dataclass
class Plan:
    ferry: Path
    programs: Path
    libraries: Path  # a bundle's own
    device: str | None
    size: str | None
    cases: list[str]  # empty for all
    peers: list[str]


def run(
    command: list[str], env: dict[str, str] | None = None, seconds: float | None = None
) -> subprocess.CompletedProcess[str]:
    start = time.monotonic()
    try:
        done = subprocess.run(
            command, env=env, capture_output=True, text=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired as late:
        output = (late.stdout or b"").decode()
        done = subprocess.CompletedProcess(command, -1, output, f"stopped after {seconds} s")
    print(f"{Path(command[0]).name}: {time.monotonic() - start:.1f} s", file=sys.stderr)
    return done


def complaint(done: subprocess.CompletedProcess[str]) -> str:
    return "; ".join(done.stderr.strip().splitlines()[-3:]) or f"exit status {done.returncode}"


def run_ferry(plan: Plan, *words: str) -> subprocess.CompletedProcess[str]:
    device = ["--device", plan.device] if plan.device else []
    return run([str(plan.ferry), *words, *device, "--json"])


def chosen_device(plan: Plan) -> Record:
    done = run_ferry(plan, "devices")
    devices: list[Record] = [] if done.returncode else json.loads(done.stdout)["devices"]
    for device in devices:
        if device["selected"]:
            return device
    raise SystemExit(f"Ferry found no device: {complaint(done)}")


def measure_ferry(plan: Plan, names: list[str], results: Results) -> None:
    """One process runs them all. If it dies, each gets its own, so that the rest still count."""
    done = run_ferry(plan, "bench", *names, *(["--size", plan.size] if plan.size else []))
    if done.returncode in (0, SOME_CASES_FAILED) and done.stdout:
        results.ferry += json.loads(done.stdout)["results"]
        if done.returncode:
            messages = re.findall(r"^ferry: (.*)", done.stderr, re.MULTILINE) or [complaint(done)]
            results.notes += [f"Ferry reported: {message}" for message in messages]
    elif len(names) == 1:
        results.notes.append(f"Ferry's {names[0]} failed: {complaint(done)}")
    else:
        for name in names:
            measure_ferry(plan, [name], results)


def requests(plan: Plan, peer: Peer, results: Results) -> dict[tuple[str, str], str]:
    """The peer's arguments, by case and place."""
    wanted = results.own("device")
    if peer.runs_on != "host":
        wanted += [own for own in results.own("host") if own["case"] in (plan.cases or FROM_HOST)]

    def argument(own: Record) -> str:
        return f"{'host:' if own['place'] == 'host' else ''}{own['case']}={own['elements']}"

    return {(own["case"], own["place"]): argument(own) for own in wanted}


def measure_peer(plan: Plan, peer: Peer, env: dict[str, str], results: Results) -> None:
    """A peer that dies starts again after the last case that it reported."""
    left = requests(plan, peer, results)
    command = [str(plan.programs / f"peer_{peer.program}"), "--device", results.device]

    while left:
        done = run([*command, *left.values()], env, PEER_SECONDS)
        rows = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"')]
        strays = {row["device"] for row in rows} - {results.device}
        if strays and peer.runs_on != "host":
            results.notes.append(f"{peer.name} is left out: it ran on {strays.pop()}")
            return
        results.peers += rows
        if done.returncode in (0, SOME_CASES_FAILED):
            return
        results.notes.append(f"{peer.name} stopped: {complaint(done)}")
        if not rows:
            return
        reached = list(left).index((rows[-1]["case"], rows[-1]["place"]))
        left = dict(list(left.items())[reached + 1 :])


def environment(plan: Plan, nvidia: bool, folder: Path) -> dict[str, str]:
    env = dict(os.environ)
    if plan.libraries.is_dir():
        paths = [str(plan.libraries), env.get("LD_LIBRARY_PATH")]
        env["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, paths))
    # Containers often lack this file. Ferry finds the driver without it, but the peers do not.
    if nvidia:
        (folder / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        env["OCL_ICD_VENDORS"] = f"{folder}/"
    return env


def measure(plan: Plan) -> Iterator[Results]:
    """Yields the results so far after each program."""
    device = chosen_device(plan)
    nvidia = "NVIDIA" in device["platform"]
    kind = "cpu" if device["kind"] == "cpu" else "gpu"
    results = Results(device["name"], kind, device["driver_version"])

    measure_ferry(plan, plan.cases or list(FAMILIES), results)
    yield results

    with tempfile.TemporaryDirectory() as folder:
        env = environment(plan, nvidia, Path(folder))
        for peer in PEERS:
            if peer.runs_on == "cuda" and not nvidia:
                results.notes.append(f"{peer.name} is absent: it needs an NVIDIA GPU")
            elif peer.program not in plan.peers:
                results.notes.append(f"{peer.name} is absent: it was not asked for")
            elif not (plan.programs / f"peer_{peer.program}").is_file():
                results.notes.append(f"{peer.name} is absent: it is not built")
            else:
                measure_peer(plan, peer, env, results)
            yield results
