"""PyTorch's covariance on a CUDA device, with tf32 off."""

import importlib
import sys

from scripted import Request, median_seconds, serve

CASE = "cov_f32"


class PyTorch:
    name = "PyTorch"

    def __init__(self, wanted: str | None) -> None:
        self.torch = torch = importlib.import_module("torch")
        self.version = str(torch.__version__)
        torch.set_float32_matmul_precision("highest")
        for index in range(torch.cuda.device_count()):
            self.device: str = torch.cuda.get_device_name(index)
            if wanted in (None, self.device):
                torch.cuda.set_device(index)
                return
        raise RuntimeError(f'no CUDA device is named "{wanted}"')

    def ways(self, case: str) -> list[str]:
        return ["torch.cov"] if case == CASE else []

    def measure(self, request: Request, way: str) -> float:
        torch, shape = self.torch, request.shape
        on_device = torch.rand(shape, device="cuda")
        table = on_device.cpu() if request.from_host else on_device
        result = torch.empty(shape[1], shape[1], device=table.device)

        error = (torch.cov(on_device.T) - torch.cov(on_device.double().T)).abs().max().item()
        if not error <= (shape[0] + 8) * 2**-24 / 12:
            raise RuntimeError("the result is wrong")

        def run() -> None:
            covariance = torch.cov(table.cuda().T)
            if request.from_host:
                result.copy_(covariance)
            torch.cuda.synchronize()

        return median_seconds(run)


if __name__ == "__main__":
    sys.exit(serve(__doc__, PyTorch, f"{CASE}=4096x4096"))
