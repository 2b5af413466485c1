"""The cases, the peers and the speed targets."""

from dataclasses import dataclass

FERRY, COPY = "Ferry", "copy"

# As `ferry bench` names them.
OPS_FAMILIES = {
    "map": ["map_saxpy_f32"],
    "fill": ["fill_f32"],
    "reduce": [
        "sum_f32",
        "sum_u32",
        "sum_rows_f32",
        "sum_columns_f32",
        "max_f32",
        "argmax_f32",
        "dot_f32",
    ],
    "count": ["count_u32"],
    "select": ["select_f32"],
    "scan": ["scan_u32", "scan_f32"],
    "sort": ["sort_u32", "sort_f32", "sort_u64", "sort_pairs_u32"],
    "histogram": [
        "histogram_u8",
        "histogram_u8_equal",
        "histogram_u16",
        "histogram_u16_equal",
        "histogram_range_f32",
    ],
    "transpose": ["transpose_f32", "transpose_u8"],
    "random": ["random_u32", "uniform_f32", "normal_f32", "mt19937_u32"],
    "digest": ["md5", "sha1", "sha256", "sha512"],
}
AWKWARD_GEMMS = ["gemm_small_f32", "gemm_odd_f32", "gemm_skinny_f32"]
ALGEBRA_FAMILIES = {
    "gemm": [
        *(f"gemm_{kind}" for kind in ("f32", "f64", "f16", "tf32", "c64", "c128")),
        *AWKWARD_GEMMS,
        "gemm_batch_f32",
        "gemm_transposed_f32",
    ],
    "gemv": ["gemv_f32", "gemv_transposed_f32"],
    "trsm": ["trsm_f32"],
    "cov": ["cov_f32"],
    "fft": [
        "fft_1k_c64",
        "fft_1m_c64",
        "fft_2d_c64",
        "fft_1009_c64",
        "fft_1k_c128",
        "fft_real_1k_f32",
    ],
    "haar": ["haar_f32", "haar_inverse_f32", "haar_rows_f32"],
    "wht": ["wht_4k_f32", "wht_16m_f32"],
}
IMAGE_FAMILIES = {
    "filter": [
        "box_9_rgba8",
        "box_51_rgba8",
        "box_255_rgba8",
        "box_51_f32",
        "gaussian_2_rgba8",
        "gaussian_2_f32",
        "convolve_3_rgba8",
        "convolve_5_f32",
        "convolve_15_f32",
        "sobel_u8",
        "sobel_f32",
        "noise_rgba8",
    ],
    "video": ["video_u8", "video_10_bit"],
}

# Square products are also timed at these sides.
SWEEP = "sweep"
SWEPT = ["gemm_f32", "gemm_f64", "gemm_f16"]
SIDES = {
    "gpu": [128, 256, 512, 768, 1000, 1536, 2048, 3000, 4096, 6000, 8192],
    "cpu": [64, 128, 200, 256, 384, 512, 768, 1000, 1536],
}
SIZE_PER_ELEMENT = 64  # `ferry bench` makes a square of side n from a size of 64 n^2

# A peer's run from host to host takes a second or so, which limits it to these by default.
FROM_HOST = [
    "map_saxpy_f32",
    "sum_f32",
    "scan_u32",
    "sort_u32",
    "histogram_u8",
    "transpose_f32",
    "random_u32",
    "sha256",
    *SWEPT,
    "trsm_f32",
    "box_9_rgba8",
    "convolve_5_f32",
]


@dataclass(frozen=True)
class Peer:
    name: str
    program: str  # peer_PROGRAM, or else a script in bench/peers
    runs_on: str  # "cuda", "opencl" or "host"
    families: list[str]
    only_beside_cpu: bool = False


PEERS = [
    Peer("CUB", "cub", "cuda", list(OPS_FAMILIES)),
    Peer("cuRAND", "curand", "cuda", ["random"]),
    Peer("cuBLAS", "cublas", "cuda", ["gemm", "gemv", "trsm"]),
    Peer("cuFFT", "cufft", "cuda", ["fft"]),
    Peer("PyTorch", "pytorch", "cuda", ["cov"]),
    Peer("CuPy", "cupy_ndimage", "cuda", ["filter"]),
    Peer("Boost.Compute", "boost", "opencl", list(OPS_FAMILIES)),
    Peer("CLBlast", "clblast", "opencl", ["map", "reduce", "transpose", "gemm", "gemv", "trsm"]),
    Peer("VkFFT", "vkfft", "opencl", ["fft"]),
    Peer("OpenCV", "opencv", "opencl", ["filter"]),
    Peer("OpenBLAS", "openblas", "host", ["gemm", "gemv", "trsm"], only_beside_cpu=True),
    Peer("OpenSSL", "openssl", "host", ["digest"]),
]


@dataclass(frozen=True)
class Target:
    """Ferry's speed over that of a peer or of COPY. With no case, it is for all that a peer has."""

    case: str | None
    against: str
    floor: float | None = None
    goal: float | None = None


def split(case: str, floor: tuple[float, str], goal: tuple[float, str]) -> list[Target]:
    """A floor against one peer, and a goal against another."""
    return [Target(case, floor[1], floor=floor[0]), Target(case, goal[1], goal=goal[0])]


OPS_TARGETS = {
    "gpu": [
        Target("map_saxpy_f32", COPY, 0.9, 0.97),
        Target("fill_f32", COPY, 0.9, 0.97),
        Target("sum_f32", "CUB", 0.9, 1),
        Target("sum_u32", "CUB", 0.9, 1),
        Target("count_u32", "CUB", 0.9, 1),
        Target("scan_u32", "CUB", 0.8, 1.15),
        Target("sort_u32", "CUB", 0.6, 1.1),
        Target("histogram_u8", "CUB", 0.8, 1.5),
        Target("histogram_u8_equal", "CUB", 0.8, 1.5),
        Target("transpose_f32", COPY, 0.8, 0.95),
        Target("random_u32", "cuRAND", 0.8, 1.1),
        Target("normal_f32", "cuRAND", 0.8, 1.1),
        Target("sha256", "OpenSSL", 20, 50),
    ],
    "cpu": [
        Target(None, "Boost.Compute", 1),
        Target(None, "CLBlast", 1),
        Target("map_saxpy_f32", COPY, 0.6, 0.9),
        Target("sum_f32", COPY, 0.6, 0.9),
        Target("sum_u32", COPY, 0.6, 0.9),
        Target("count_u32", COPY, 0.6, 0.9),
        *(Target(case, "Boost.Compute", 5) for case in OPS_FAMILIES["sort"]),
    ],
}
ALGEBRA_TARGETS = {
    "gpu": [
        *split("gemm_f32", (1.5, "CLBlast"), (1, "cuBLAS")),
        *split("gemm_f64", (3, "CLBlast"), (1, "cuBLAS")),
        Target("gemm_f16", "cuBLAS", 0.5, 0.9),
        *(each for case in AWKWARD_GEMMS for each in split(case, (1, "CLBlast"), (0.9, "cuBLAS"))),
        *split("gemv_f32", (0.95, "cuBLAS"), (0.97, COPY)),
        *split("gemv_transposed_f32", (0.95, "cuBLAS"), (0.97, COPY)),
        *split("trsm_f32", (4, "CLBlast"), (1, "cuBLAS")),
        Target("cov_f32", "PyTorch", 1, 1.8),
        *split("fft_1k_c64", (0.97, "VkFFT"), (1, "cuFFT")),
        *split("fft_1m_c64", (0.97, "VkFFT"), (1, "cuFFT")),
        Target("haar_f32", COPY, 0.6, 0.9),
        Target("wht_4k_f32", COPY, 0.75, 0.95),
        Target("wht_16m_f32", COPY, 0.28, 0.45),
    ],
    "cpu": [
        Target(None, "CLBlast", 1),
        *split("gemm_f32", (3, "CLBlast"), (0.8, "OpenBLAS")),
        Target("gemm_f64", "OpenBLAS", goal=0.8),
        Target("gemv_f32", COPY, 0.6, 0.9),
        Target("gemv_transposed_f32", COPY, 0.6, 0.9),
    ],
}
IMAGE_TARGETS = {
    "gpu": [
        *split("box_9_rgba8", (2, "OpenCV"), (0.7, COPY)),
        *split("box_51_rgba8", (5, "OpenCV"), (0.5, COPY)),
        Target("sobel_f32", COPY, 0.7, 0.9),
        *split("convolve_5_f32", (2, "OpenCV"), (0.85, COPY)),
        Target("video_u8", COPY, 0.6, 0.9),
    ],
    "cpu": [],
}


@dataclass(frozen=True)
class Part:
    """What one run measures, and one section of the page shows."""

    families: dict[str, list[str]]
    targets: dict[str, list[Target]]  # by the kind of device
    by_shape: bool  # its cases are described by their shapes, and not by their counts of elements


PARTS = {
    "ops": Part(OPS_FAMILIES, OPS_TARGETS, by_shape=False),
    "algebra": Part(ALGEBRA_FAMILIES, ALGEBRA_TARGETS, by_shape=True),
    "images": Part(IMAGE_FAMILIES, IMAGE_TARGETS, by_shape=True),
}
FAMILIES = OPS_FAMILIES | ALGEBRA_FAMILIES | IMAGE_FAMILIES
FAMILY_OF = {case: family for family, cases in FAMILIES.items() for case in cases}
