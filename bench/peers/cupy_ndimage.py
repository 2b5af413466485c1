"""CuPy's ndimage on a CUDA device, with the edge pixel repeated."""

import importlib
import sys
from collections.abc import Callable
from typing import Any

from filtering import Filter, check, image_of
from scripted import Request, median_seconds, serve

WAYS = {
    "box": ["uniform_filter"],
    "gaussian": ["gaussian_filter"],
    "convolve": ["correlate"],
    "sobel": ["sobel twice, hypot"],
}


class CuPy:
    name = "CuPy"

    def __init__(self, wanted: str | None) -> None:
        self.cupy = cupy = importlib.import_module("cupy")
        self.version = str(cupy.__version__)
        self.ndimage = importlib.import_module("cupyx.scipy.ndimage")
        for index in range(cupy.cuda.runtime.getDeviceCount()):
            self.device: str = cupy.cuda.runtime.getDeviceProperties(index)["name"].decode()
            if wanted in (None, self.device):
                cupy.cuda.Device(index).use()
                return
        raise RuntimeError(f'no CUDA device is named "{wanted}"')

    def ways(self, case: str) -> list[str]:
        return WAYS.get(case.partition("_")[0], [])

    def prepare(self, work: Filter, out: Any) -> Callable[[Any], object]:
        cupy, ndimage, options = self.cupy, self.ndimage, {"output": out, "mode": "nearest"}
        if work.kind == "box":
            sides = (work.side, work.side, 1)[: out.ndim]
            return lambda image: ndimage.uniform_filter(image, sides, **options)
        if work.kind == "gaussian":
            sigmas = (work.size, work.size, 0)[: out.ndim]
            return lambda image: ndimage.gaussian_filter(image, sigmas, **options)
        if work.kind == "convolve":
            mask = cupy.asarray(work.mask()).reshape((work.side, work.side, 1)[: out.ndim])
            return lambda image: ndimage.correlate(image, mask, **options)

        dx, dy = (cupy.empty(out.shape, "float32") for _ in range(2))

        def sobel(image: Any) -> None:
            ndimage.sobel(image, 1, dx, "nearest")
            ndimage.sobel(image, 0, dy, "nearest")
            cupy.hypot(dx, dy, out if work.is_real else dx)
            if not work.is_real:
                cupy.minimum(dx, 255, out, casting="unsafe")

        return sobel

    def measure(self, request: Request, way: str) -> float:
        cupy, work = self.cupy, Filter.of(request.case)
        image = image_of(request.shape, work.is_real)
        on_device = cupy.asarray(image)
        out = cupy.zeros_like(on_device)
        call = self.prepare(work, out)

        call(on_device)
        result = cupy.asnumpy(out)
        check(work, image, result)

        def run() -> None:
            if request.from_host:
                on_device.set(image)
            call(on_device)
            if request.from_host:
                out.get(out=result)
            cupy.cuda.Device().synchronize()

        return median_seconds(run)


if __name__ == "__main__":
    sys.exit(serve(__doc__, CuPy, "sobel_f32=8192x8192", "convolve_5_f32=8192x8192"))
