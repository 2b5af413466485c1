"""`ferry bench` runs, checks its results, and reports every way. No speed is asserted."""

from conftest import ferry, ferry_json, steered

WAYS = {"ferry", "plain", "pinned", "ferry_pinned", "map", "use_host_ptr", "alloc_host_ptr"}
MOVES = ["transfer", "pitched", "image", "stream", "between", "launch", "build", "wait"]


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
