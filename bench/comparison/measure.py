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

from .catalog import FAMILY_OF, FROM_HOST, PARTS, PEERS, SIDES, SIZE_PER_ELEMENT, SWEPT, Peer
from .results import Record, Results

SCRIPTS = Path(__file__).resolve().parent.parent / "peers"
PEER_SECONDS = 300
SOME_CASES_FAILED = 1  # a program's exit status when it still reached its last case
TOO_LATE = 124


@dataclass
class Plan:
    ferry: Path
    programs: Path
    libraries: Path  # a bundle's own
    device: str | None
    size: str | None
    part: str
    whole: bool  # every case of the part
    cases: list[str]  # those that were named
    sweep: bool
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
        done = subprocess.CompletedProcess(command, TOO_LATE, output, f"stopped after {seconds} s")
    program = Path(command[command[0] == sys.executable])
    print(f"{program.name}: {time.monotonic() - start:.1f} s", file=sys.stderr)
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


def ferry_names(plan: Plan, kind: str) -> list[str]:
    """The sweep goes from large to small, so that its memory and data are made once."""
    names = list(PARTS[plan.part].families) if plan.whole else plan.cases
    sizes = [SIZE_PER_ELEMENT * side**2 for side in reversed(SIDES[kind]) if plan.sweep]
    return names + [f"{case}={size}" for case in SWEPT for size in sizes]


def key_of(results: Results, row: Record) -> str:
    """A record's work, as a peer's argument."""
    shape = "x".join(map(str, results.extent(row)))
    return f"{'host:' if row['place'] == 'host' else ''}{row['case']}={shape}"


def requests(plan: Plan, peer: Peer, results: Results) -> list[str]:
    wanted = results.sweep()[::-1] + results.own("device")
    if peer.runs_on != "host":
        wanted += [own for own in results.own("host") if own["case"] in (plan.cases or FROM_HOST)]
    offered = [own for own in wanted if FAMILY_OF.get(own["case"]) in peer.families]
    return list(dict.fromkeys(key_of(results, own) for own in offered))


def command_of(plan: Plan, peer: Peer) -> list[str]:
    """Empty if it is not built."""
    program, script = plan.programs / f"peer_{peer.program}", SCRIPTS / f"{peer.program}.py"
    if program.is_file():
        return [str(program)]
    return [sys.executable, str(script)] if script.is_file() else []


def measure_peer(plan: Plan, peer: Peer, env: dict[str, str], results: Results) -> None:
    """A peer that dies starts again after the last case that it reported. If a signal ended it
    before it reported any, the first is passed over, but not twice in a row."""
    left = requests(plan, peer, results)
    command = [*command_of(plan, peer), "--device", results.device]
    spared = False

    while left:
        done = run([*command, *left], env, PEER_SECONDS)
        rows = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"')]
        strays = {row["device"] for row in rows} - {results.device}
        if strays and peer.runs_on != "host":
            results.notes.append(f"{peer.name} is left out: it ran on {strays.pop()}")
            return
        results.peers += rows
        if not done.returncode or (done.returncode == SOME_CASES_FAILED and rows):
            return
        results.notes.append(f"{peer.name} stopped: {complaint(done)}")
        if rows:
            left, spared = left[left.index(key_of(results, rows[-1])) + 1 :], False
        elif spared or done.returncode > 0:
            return
        else:
            left, spared = left[1:], True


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
    results = Results(device["name"], kind, device["driver_version"], plan.part)

    measure_ferry(plan, ferry_names(plan, kind), results)
    yield results

    with tempfile.TemporaryDirectory() as folder:
        env = environment(plan, nvidia, Path(folder))
        for peer in PEERS:
            if not any(family in PARTS[plan.part].families for family in peer.families):
                continue
            if peer.only_beside_cpu and kind != "cpu":
                continue
            if peer.runs_on == "cuda" and not nvidia:
                results.notes.append(f"{peer.name} is absent: it needs an NVIDIA GPU")
            elif peer.program not in plan.peers:
                results.notes.append(f"{peer.name} is absent: it was not asked for")
            elif not command_of(plan, peer):
                results.notes.append(f"{peer.name} is absent: it is not built")
            else:
                measure_peer(plan, peer, env, results)
            yield results
