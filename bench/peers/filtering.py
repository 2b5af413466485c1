"""The filters' cases for the peers: their data, and checks in NumPy."""

import functools
import importlib
from dataclasses import dataclass
from typing import Any

Array = Any
PATCH = 48
REACHED_DEVIATIONS = 4


def numpy() -> Any:
    """Imported late, so that its absence is reported as a peer's is."""
    return importlib.import_module("numpy")


@dataclass(frozen=True)
class Filter:
    kind: str  # box, gaussian, convolve, sobel or noise
    size: int  # the side, or the deviation
    is_real: bool

    @staticmethod
    def of(case: str) -> "Filter":
        kind, *size, pixel = case.split("_")
        return Filter(kind, int(size[0]) if size else 3, pixel == "f32")

    @property
    def side(self) -> int:
        return 2 * REACHED_DEVIATIONS * self.size + 1 if self.kind == "gaussian" else self.size

    def mask(self) -> Array:
        """For correlation; Sobel's is that of dx. The others take means, as CuPy's bytes wrap."""
        np = numpy()
        if self.kind == "sobel":
            return np.outer([1.0, 2, 1], [-1, 0, 1])
        if self.kind == "convolve":
            weights = np.random.default_rng(2).uniform(1, 3, (self.side, self.side))
            return np.float32(weights / weights.sum())
        line = np.ones(self.side)
        if self.kind == "gaussian":
            line = np.exp(-0.5 * ((np.arange(self.side) - self.side // 2) / self.size) ** 2)
        return np.outer(line, line) / line.sum() ** 2


@functools.lru_cache(maxsize=3)
def image_of(shape: tuple[int, ...], is_real: bool) -> Array:
    np = numpy()
    random = np.random.default_rng(1)
    return random.random(shape, np.float32) if is_real else random.integers(0, 256, shape, np.uint8)


def exact_patch(work: Filter, image: Array, top: int, left: int) -> Array:
    np = numpy()
    reach = work.side // 2
    rows, columns = (
        np.clip(np.arange(start - reach, min(start + PATCH, length) + reach), 0, length - 1)
        for start, length in zip((top, left), image.shape, strict=False)
    )
    around = image[np.ix_(rows, columns)].astype(np.float64)
    windows = np.lib.stride_tricks.sliding_window_view(around, (work.side, work.side), (0, 1))

    def correlate(mask: Array) -> Array:
        return np.einsum("...ji,ji->...", windows, mask.astype(np.float64))

    exact = correlate(work.mask())
    return np.hypot(exact, correlate(work.mask().T)) if work.kind == "sobel" else exact


def check(work: Filter, image: Array, result: Array) -> None:
    """At two opposite corners and the centre. Peers may round bytes after each pass."""
    np = numpy()
    height, width = image.shape[:2]
    for top, left in [(0, 0), (height // 2, width // 2), (height - PATCH, width - PATCH)]:
        exact = exact_patch(work, image, top, left)
        found = result[top : top + PATCH, left : left + PATCH]
        error = np.abs(found - (exact if work.is_real else np.clip(exact, 0, 255))).max()
        if result.dtype != image.dtype or not error <= (1e-4 if work.is_real else 2):
            raise RuntimeError(f"the result is wrong, by {error:.3g}")
