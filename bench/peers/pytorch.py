"""PyTorch's covariance on a CUDA device, with tf32 off. It speaks as common/peer.hpp describes."""

import argparse
import importlib
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

CASE = "cov_f32"
WARMING_SECONDS, USUAL_SECONDS = 0.02, 0.1
FEWEST_RUNS, MOST_RUNS = 3, 101


def median_seconds(run: Callable[[], None]) -> float:
    end = time.perf_counter() + WARMING_SECONDS
    while time.perf_counter() < end:
        run()
    times: list[float] = []
    while len(times) < (MOST_RUNS if sum(times) < USUAL_SECONDS else FEWEST_RUNS):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(torch: Any, shape: list[int], from_host: bool) -> float:
    on_device = torch.rand(shape, device="cuda")
    table = on_device.cpu() if from_host else on_device
    result = torch.empty(shape[1], shape[1], device=table.device)

    error = (torch.cov(on_device.T) - torch.cov(on_device.double().T)).abs().max().item()
    if not error <= (shape[0] + 8) * 2**-24 / 12:
        raise RuntimeError("the result is wrong")

    def run() -> None:
        covariance = torch.cov(table.cuda().T)
        if from_host:
            result.copy_(covariance)
        torch.cuda.synchronize()

    return median_seconds(run)


def open_device(wanted: str | None) -> Any:
    torch = importlib.import_module("torch")
    torch.set_float32_matmul_precision("highest")
    for index in range(torch.cuda.device_count()):
        if wanted in (None, torch.cuda.get_device_name(index)):
            torch.cuda.set_device(index)
            return torch
    raise RuntimeError(f'no CUDA device is named "{wanted}"')


def report(torch: Any, request: str) -> bool:
    from_host = request.startswith("host:")
    shape = [int(length) for length in request.partition("=")[2].split("x")]
    record: dict[str, object] = {
        "peer": "PyTorch",
        "case": CASE,
        "place": "host" if from_host else "device",
        "way": "torch.cov",
        "device": torch.cuda.get_device_name(),
        "shape": shape,
    }
    try:
        record["seconds"] = measure(torch, shape, from_host)
    except RuntimeError as error:
        record["error"] = str(error).partition("\n")[0]
    print(json.dumps(record), flush=True)
    return "seconds" in record


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device")
    parser.add_argument("requests", nargs="*", default=[f"{CASE}=4096x4096"])
    arguments = parser.parse_args()
    try:
        torch = open_device(arguments.device)
    except (ImportError, RuntimeError) as error:
        print(error, file=sys.stderr)
        return 2
    requests = [word for word in arguments.requests if f"{CASE}=" in word]
    return 1 if sum(not report(torch, request) for request in requests) else 0


if __name__ == "__main__":
    sys.exit(main())
