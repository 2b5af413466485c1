"""The cases, the peers and the speed targets."""

from dataclasses import dataclass

# As `ferry bench` names them.
FAMILIES = {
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
CASES = [case for cases in FAMILIES.values() for case in cases]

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
]


@dataclass(frozen=True)
class Peer:
    name: str
    program: str
    runs_on: str  # "cuda", "opencl" or "host"


PEERS = [
    Peer("CUB", "cub", "cuda"),
    Peer("cuRAND", "curand", "cuda"),
    Peer("Boost.Compute", "boost", "opencl"),
    Peer("CLBlast", "clblast", "opencl"),
    Peer("OpenSSL", "openssl", "host"),
]
COPY = "copy"


@dataclass(frozen=True)
class Target:
    """Ferry's speed over that of a peer or of COPY. With no case, it is for all that a peer has."""

    case: str | None
    against: str
    floor: float
    goal: float | None = None


TARGETS = {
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
        *(Target(case, "Boost.Compute", 5) for case in FAMILIES["sort"]),
    ],
}
