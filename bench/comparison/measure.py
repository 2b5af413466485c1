"""Runs Ferry's benchmarks, then each peer at the same sizes on the same device."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from running import ROOT, SOME_CASES_FAILED, Runner, complaint

from .catalog import FAMILY_OF, FROM_HOST, PARTS, PEERS, SIDES, SIZE_PER_ELEMENT, SWEPT, Peer
from .results import Record, Results

SCRIPTS = ROOT / "bench" / "peers"
LIBRARIES = ROOT / "dependencies"  # a bundle's own
PATIENCE_SECONDS = 90


@dataclass
class Plan:
    runner: Runner
    programs: Path
    part: str
    size: str | None
    sweep: bool
    whole: bool = True  # every case of the part
    cases: list[str] = field(default_factory=list)  # those that were named
    peers: list[str] = field(default_factory=lambda: [peer.program for peer in PEERS])
    patience: float = PATIENCE_SECONDS  # for a peer's start, and for each of its cases


def measure_ferry(plan: Plan, names: list[str], results: Results) -> None:
    """One process runs them all. If it dies, each gets its own, so that the rest still count."""
    rows = plan.runner.bench([*names, *(["--size", plan.size] if plan.size else [])], results.notes)
    if isinstance(rows, list):
        results.ferry += rows
    elif len(names) == 1 or plan.runner.seconds_left() <= 0:
        results.notes.append(f"Ferry's {', '.join(names)} failed: {complaint(rows)}")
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


def is_finished(row: Record) -> bool:
    return "seconds" in row or "error" in row


def measure_peer(plan: Plan, peer: Peer, changes: dict[str, str], results: Results) -> None:
    """A peer that dies or hangs fails the case that it began last, and starts again after it."""
    left = requests(plan, peer, results)
    command = [*command_of(plan, peer), "--device", results.device]

    while left:
        done = plan.runner.run([*command, *left], changes, plan.patience)
        lines = [line for line in done.stdout.splitlines() if line[:2] + line[-1:] == '{"}']
        rows = [json.loads(line) for line in lines]
        strays = {row["device"] for row in rows} - {results.device}
        if strays and peer.runs_on != "host":
            results.notes.append(f"{peer.name} is left out: it ran on {strays.pop()}")
            return
        results.peers += filter(is_finished, rows)
        if rows and not is_finished(rows[-1]) and plan.runner.seconds_left() > 0:
            results.peers.append(rows[-1] | {"error": complaint(done)})
        elif not done.returncode or (done.returncode == SOME_CASES_FAILED and rows):
            return
        else:
            results.notes.append(f"{peer.name} stopped: {complaint(done)}")
        left = left[left.index(key_of(results, rows[-1])) + 1 :] if rows else []


def environment(nvidia: bool, folder: Path) -> dict[str, str]:
    changes = {}
    if LIBRARIES.is_dir():
        paths = [str(LIBRARIES), os.environ.get("LD_LIBRARY_PATH")]
        changes["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, paths))
    # Containers often lack this file. Ferry finds the driver without it, but the peers do not.
    if nvidia:
        (folder / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        changes["OCL_ICD_VENDORS"] = f"{folder}/"
    return changes


def measure(plan: Plan) -> Iterator[Results]:
    """Yields the results so far after each program."""
    nvidia, kind = "NVIDIA" in plan.runner.chosen["platform"], plan.runner.kind
    results = plan.runner.begin(plan.part)

    measure_ferry(plan, ferry_names(plan, kind), results)
    yield results

    with tempfile.TemporaryDirectory() as folder:
        changes = environment(nvidia, Path(folder))
        for peer in PEERS:
            if not any(family in PARTS[plan.part].families for family in peer.families):
                continue
            if peer.only_beside_cpu if kind == "gpu" else peer.runs_on == "cuda":
                continue
            if peer.runs_on == "cuda" and not nvidia:
                results.notes.append(f"{peer.name} is absent: it needs an NVIDIA GPU")
            elif peer.program not in plan.peers:
                results.notes.append(f"{peer.name} is absent: it was not asked for")
            elif not command_of(plan, peer):
                results.notes.append(f"{peer.name} is absent: it is not built")
            else:
                measure_peer(plan, peer, changes, results)
            yield results
