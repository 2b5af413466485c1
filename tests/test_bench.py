"""`ferry bench` runs, checks its results, and reports every way. No speed is asserted."""

import pytest
from conftest import ferry, ferry_json, steered

WAYS = {"ferry", "plain", "pinned", "ferry_pinned", "map", "use_host_ptr", "alloc_host_ptr"}
MOVES = ["transfer", "pitched", "image", "stream", "between", "launch", "build", "wait"]
OPS = {
    "map": "map_saxpy_f32",
    "fill": "fill_f32",
    "reduce": "sum_f32 sum_u32 sum_rows_f32 sum_columns_f32 max_f32 argmax_f32 dot_f32",
    "count": "count_u32",
    "select": "select_f32",
    "scan": "scan_u32 scan_f32",
    "sort": "sort_u32 sort_f32 sort_u64 sort_pairs_u32",
    "histogram": "histogram_u8 histogram_u8_equal histogram_u16 histogram_u16_equal "
    "histogram_range_f32",
    "transpose": "transpose_f32 transpose_u8",
    "random": "random_u32 uniform_f32 normal_f32 mt19937_u32",
    "digest": "md5 sha1 sha256 sha512",
    "gemm": "gemm_f32 gemm_f64 gemm_f16 gemm_tf32 gemm_c64 gemm_c128 gemm_small_f32 gemm_odd_f32 "
    "gemm_skinny_f32 gemm_batch_f32 gemm_transposed_f32",
    "gemv": "gemv_f32 gemv_transposed_f32",
    "trsm": "trsm_f32",
    "cov": "cov_f32",
    "fft": "fft_1k_c64 fft_1m_c64 fft_2d_c64 fft_1009_c64 fft_1k_c128 fft_real_1k_f32",
    "haar": "haar_f32 haar_inverse_f32 haar_rows_f32",
    "wht": "wht_4k_f32 wht_16m_f32",
    "video": "video_u8 video_10_bit",
    "filter": "box_9_rgba8 box_51_rgba8 box_255_rgba8 box_51_f32 gaussian_2_rgba8 gaussian_2_f32 "
    "convolve_3_rgba8 convolve_5_f32 convolve_15_f32 sobel_u8 sobel_f32 noise_rgba8",
}


def ways(report, benchmark, case):
    return {
        row["way"]
        for row in report["results"]
        if (row["benchmark"], row["case"]) == (benchmark, case) and row["seconds"] > 0
    }


def test_every_benchmark_reports():
    report = ferry_json("bench", *MOVES, "--sizes", "5,4M")
    assert ways(report, "upload", "5 B") == WAYS | {"copy_host_ptr"}
    assert ways(report, "download", "4 MiB") == WAYS
    for benchmark in ("pitched", "image"):
        assert ways(report, benchmark, "262x4000") == {"ferry", "plain", "pinned", "ferry_pinned"}
    assert ways(report, "stream", "4 MiB") == {"ferry", "plain", "ferry_pinned", "both_ways"}
    for benchmark, case in [
        ("between", "4 MiB"),
        ("launch", "queued"),
        ("build", "warm"),
        ("wait", "100 ms"),
    ]:
        assert ways(report, benchmark, case) == {"ferry", "plain"}


def test_persistent_memory_is_used_where_offered():
    env = steered("0.kind=gpu;0.extensions=cl_amd_device_memory_flags", FERRY_DEVICE=0)
    assert b"persistent" in ferry("bench", "upload", "--sizes", "1K", env=env).stdout


def test_mistakes():
    ferry("bench", "sideways", status=2, says=["sideways"])
    ferry("bench", "--sizes", "big", status=2, says=["big"])
    ferry("bench", "sum_f32", "--size", "5", status=2, says=["--size", "64K"])
    ferry("bench", "gemm_f32=big", status=2, says=["gemm_f32", "big", "64K"])
    ferry("bench", "gemm=1M", status=2, says=["gemm=1M"])
    ferry("bench", "sum_f32", "--place", "moon", status=2, says=["moon"])
    ferry("bench", "sum_f32", "--sizes", "1M", status=2, says=["ops take --size"])
    ferry("bench", "upload", "--size", "1M", status=2, says=["transfers take --sizes"])
    ferry("bench", "upload", "--place", "host", status=2, says=["only for ops"])


def test_json_keeps_the_cases_that_ran_when_one_fails():
    env = steered("0.kind=gpu", FERRY_DEVICE=0, FERRY_MEMORY_LIMIT="10M")
    words = ["map", "fill", "--size", "4M", "--place", "device"]
    report = ferry_json("bench", *words, env=env, status=1, says=["map_saxpy_f32, device"])
    assert [row["case"] for row in report["results"]] == ["copy", "fill_f32"]


def test_every_op_reports_in_both_places():
    size = 2**18
    rows = ferry_json("bench", "ops", "--size", size, env={"FERRY_CACHE_LIMIT": 0})["results"]
    cases = {"copy"} | {case for names in OPS.values() for case in names.split()}
    assert sorted((row["case"], row["place"]) for row in rows) == sorted(
        (case, place) for case in cases for place in ("device", "host")
    )
    ceiling = rows[0]["bytes"] / rows[0]["seconds"]
    for row in rows:
        assert row["case"] in OPS.get(row["benchmark"], "copy").split()
        assert row["share_of_copy"] == pytest.approx(row["bytes"] / row["seconds"] / ceiling)
        assert row["runs"] >= 3
        assert row["spread"] >= 0

    work = {row["case"]: (row["elements"], row["bytes"]) for row in rows}
    assert work["copy"] == work["sort_u32"] == (size // 4, 2 * size)
    assert work["map_saxpy_f32"] == (size // 4, 3 * size)
    assert work["select_f32"] == (size // 4, size + size // 2 + 8)
    assert work["sort_u64"] == (size // 8, 2 * size)
    assert work["histogram_u8"] == (size, size + 256 * 8)
    assert work["sha256"] == (size // 64, size // 64 * (32 + 4 + 32) + 4)

    sums = {row["case"]: (row["shape"], row["operations"]) for row in rows if "operations" in row}
    assert sums["gemm_f32"] == ([64, 64, 64], 2 * 64**3)
    assert sums["gemm_c64"] == ([64, 64, 64], 8 * 64**3)
    assert sums["gemm_odd_f32"] == ([65, 65, 65], 2 * 65**3)
    assert sums["gemv_f32"] == ([256, 256], 2 * 256**2)


def test_a_case_at_sizes_of_its_own():
    rows = ferry_json("bench", "fill_f32=128K", "fill_f32=64K", "--size", "256K")["results"]
    assert [(row["elements"], row["place"], row.get("own_size")) for row in rows] == [
        (2**16, "device", None),
        (2**15, "device", 2**17),
        (2**14, "device", 2**16),
    ]


def test_one_case_in_one_place():
    lines = ferry("bench", "fill_f32", "--size", "64K", "--place", "host").stdout.splitlines()
    assert [line.split()[:3] for line in lines[3:]] == [
        [b"copy", b"device", b"16384"],
        [b"fill_f32", b"host", b"16384"],
    ]


def test_the_usual_size_fits_the_memory():
    env = steered("0.kind=gpu", FERRY_DEVICE=0, FERRY_MEMORY_LIMIT="16M")
    rows = ferry_json("bench", "copy", "fill", env=env)["results"]
    assert [row["elements"] for row in rows] == [2**18] * 4
    ferry("bench", "fill", "--size", "32M", env=env, status=1, says=["copy", "FERRY_MEMORY_LIMIT"])
