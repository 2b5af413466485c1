"""OpenCV's filters on an OpenCL device, through UMat, with the edge pixel repeated."""

import importlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

from filtering import Filter, check, image_of
from scripted import Request, median_seconds, serve

LONGEST_LAUNCH_SECONDS = 0.005
WAYS = {
    "box": ["blur"],
    "gaussian": ["GaussianBlur", "sepFilter2D"],
    "convolve": ["filter2D"],
    "sobel": ["Sobel twice, magnitude"],
}


class OpenCV:
    name = "OpenCV"

    def __init__(self, wanted: str | None) -> None:
        if wanted:
            os.environ["OPENCV_OPENCL_DEVICE"] = f":ALL:{wanted}"
        self.cv2 = cv2 = importlib.import_module("cv2")
        self.version = str(cv2.__version__)
        if not cv2.ocl.useOpenCL():
            raise RuntimeError(f'OpenCV finds no OpenCL device named "{wanted or ""}"')
        self.device: str = cv2.ocl.Device.getDefault().name().strip()

    def ways(self, case: str) -> list[str]:
        return WAYS.get(case.partition("_")[0], [])

    def prepare(
        self, work: Filter, way: str, shape: tuple[int, ...], out: Any
    ) -> Callable[[Any], object]:
        cv2, edge, sides = self.cv2, {"borderType": self.cv2.BORDER_REPLICATE}, (work.side,) * 2
        if way == "blur":
            return lambda image: cv2.blur(image, sides, dst=out, **edge)
        if way == "GaussianBlur":
            return lambda image: cv2.GaussianBlur(image, sides, work.size, dst=out, **edge)
        if way == "sepFilter2D":
            line = work.mask().sum(0).astype("float32")
            return lambda image: cv2.sepFilter2D(image, -1, line, line, dst=out, **edge)
        if way == "filter2D":
            mask = work.mask()
            return lambda image: cv2.filter2D(image, -1, mask, dst=out, **edge)

        dx, dy = (cv2.UMat(*shape, cv2.CV_32F) for _ in range(2))
        length = out if work.is_real else cv2.UMat(*shape, cv2.CV_32F)

        def sobel(image: Any) -> None:
            cv2.Sobel(image, cv2.CV_32F, 1, 0, dst=dx, **edge)
            cv2.Sobel(image, cv2.CV_32F, 0, 1, dst=dy, **edge)
            cv2.magnitude(dx, dy, length)
            if not work.is_real:
                cv2.convertScaleAbs(length, out)

        return sobel

    def holds_caller(self, call: Callable[[Any], object], image: Any) -> bool:
        """Where its kernels do not apply, OpenCV silently works on the host. That shows in a long
        call which leaves nothing to wait for."""
        start = time.perf_counter()
        call(image)
        returned = time.perf_counter() - start
        self.cv2.ocl.finish()
        return returned > max(LONGEST_LAUNCH_SECONDS, 0.9 * (time.perf_counter() - start))

    def measure(self, request: Request, way: str) -> float:
        cv2, work = self.cv2, Filter.of(request.case)
        image = image_of(request.shape, work.is_real)
        try:
            on_device, out = cv2.UMat(image), cv2.UMat(image)
            call = self.prepare(work, way, request.shape, out)
            call(on_device)
            check(work, image, out.get())
            if all(self.holds_caller(call, on_device) for _ in range(3)):
                raise RuntimeError("it falls back to the host")

            def run() -> None:
                call(cv2.UMat(image) if request.from_host else on_device)
                if request.from_host:
                    out.get()
                cv2.ocl.finish()

            return median_seconds(run)
        except cv2.error as error:
            raise RuntimeError(error) from error


if __name__ == "__main__":
    sys.exit(serve(__doc__, OpenCV, "box_9_rgba8=8192x8192x4", "convolve_5_f32=8192x8192"))
