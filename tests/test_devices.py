"""Finding drivers and choosing devices."""

import os
from pathlib import Path

import pytest
from conftest import BUILD, ferry, ferry_json, steered


def names(env):
    return [each["name"] for each in ferry_json("devices", env=env)["devices"]]


def chosen(env, *arguments):
    devices = ferry_json("devices", *arguments, env=env)["devices"]
    return next(each["index"] for each in devices if each["selected"])


def test_devices_are_listed_with_their_capabilities():
    device = ferry_json("devices", env=steered("0.name=First;0.units=7"))["devices"][0]
    assert (device["name"], device["kind"], device["compute_units"]) == ("First", "cpu", 7)
    assert "cl_khr_byte_addressable_store" in device["extensions"]
    assert b"0  First (cpu)" in ferry("devices", env=steered("0.name=First")).stdout


@pytest.mark.parametrize(
    ("settings", "index"),
    [
        ("0.kind=gpu;0.units=100000", 0),
        ("kind=gpu;0.units=100000;1.units=200000", 1),
        ("0.kind=integrated;0.units=200000;1.kind=gpu;1.units=100000", 1),
        ("0.units=900000;1.kind=gpu;1.units=100000", 1),
    ],
)
def test_the_default_is_the_strongest_gpu(settings, index):
    assert chosen(steered(settings)) == index


@pytest.mark.parametrize(
    ("selector", "index"),
    [
        ("0", 0),
        ("1", 1),
        ("CPU", 0),
        ("gpu", 1),
        ("alp", 0),
        ("4090", 1),
        ("3b:00.0", 0),
        ("0000:3B:00.0", 0),
        ("00000000:3b:00", 0),
        ("c:0.0", 1),
    ],
)
def test_selectors(selector, index):
    env = steered(
        "0.name=Alpha;0.pci_bus=0x3b;1.name=Beta 4090;1.kind=gpu;1.units=100000;1.pci_bus=12;"
        "extensions=cl_khr_pci_bus_info",
        FERRY_DEVICE=1 - index,
    )
    assert chosen(env, "--device", selector) == index
    assert chosen({**env, "FERRY_DEVICE": selector}) == index


@pytest.mark.parametrize("selector", ["17", "accelerator", "Gamma", "ff:1f.7"])
def test_a_missing_device_lists_those_present(selector):
    env = steered("0.name=Alpha;1.name=Beta")
    ferry(
        "--device", selector, "devices", env=env, status=1, says=[selector, "0: Alpha", "1: Beta"]
    )
    ferry("devices", env={**env, "FERRY_DEVICE": selector}, status=1, says=["FERRY_DEVICE="])


# In order of precedence.
LAUNCHERS = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MVP_COMM_WORLD_LOCAL_RANK",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "SLURM_LOCALID",
]


def node(settings="", **variables):
    """Four PoCL devices and no others, with only these of the launchers' variables."""
    env = steered(
        f"available=0;0.available=1;1.available=1;2.available=1;3.available=1;{settings}",
        POCL_DEVICES="pthread pthread pthread pthread",
    )
    return {**env, **dict.fromkeys(LAUNCHERS), **variables}


MIXED = "0.kind=integrated;0.name=Red;1.kind=gpu;1.name=Green;2.name=Red;3.kind=gpu;3.name=Green"


@pytest.mark.parametrize(
    ("settings", "selector", "indexes"),
    [
        ("2.units=100000", "rank", [0, 1, 2, 3, 0]),
        (f"{MIXED};3.units=100000", "rank", [1, 3, 1]),
        ("1.kind=integrated;2.kind=integrated", "Rank", [1, 2, 1]),
        (MIXED, "rank:", [1, 3]),
        (MIXED, "rank:gpu", [1, 3, 1]),
        (MIXED, "RANK:red", [0, 0]),
        ("1.kind=gpu", "rank:cpu", [0, 2, 3, 0]),
        ("kind=gpu;0.name=Green;2.name=Green", "rank:green", [0, 2, 0]),
        ("extensions=cl_khr_pci_bus_info;pci_bus=1;2.pci_bus=0x3b", "rank:3b:00.0", [2, 2]),
        ("2.name=Ranker", "ranker", [2, 2]),
    ],
)
def test_rank_deals_out_the_strongest_class(settings, selector, indexes):
    for place, index in enumerate(indexes):
        env = node(settings, SLURM_LOCALID=place)
        assert chosen(env, "--device", selector) == index
        assert chosen({**env, "FERRY_DEVICE": selector}) == index


@pytest.mark.parametrize("position", range(len(LAUNCHERS)), ids=LAUNCHERS)
def test_rank_takes_the_first_launcher_that_is_set(position):
    variables = dict.fromkeys(LAUNCHERS[:position], "") | dict.fromkeys(LAUNCHERS[position:], 1)
    variables[LAUNCHERS[position]] = 14
    assert chosen(node(**variables), "--device", "rank") == 2


def test_rank_without_a_launcher_is_the_first_place():
    assert chosen(node("2.units=100000"), "--device", "rank") == 0


@pytest.mark.parametrize("value", ["-1", "two", "1x", " 1", "1.0", "9" * 20])
def test_a_malformed_place_is_named(value):
    env = node(MPI_LOCALRANKID=value, SLURM_LOCALID=1)
    ferry("--device", "rank", "devices", env=env, status=1, says=[f'MPI_LOCALRANKID is "{value}"'])
    assert chosen(env, "--device", "3") == 3


@pytest.mark.parametrize("selector", ["rank:gpu", "rank:rank"])
def test_rank_without_a_match_lists_the_devices(selector):
    env = node("0.name=Alpha")
    ferry("--device", selector, "devices", env=env, status=1, says=[f'"{selector}"', "0: Alpha"])


def test_broken_and_empty_platforms_are_skipped():
    assert names(steered("platforms=bad")) == names(steered(""))


@pytest.mark.parametrize("flaw", ["available=0", "version=OpenCL 1.1"])
def test_unusable_devices_are_skipped(flaw):
    assert names(steered(f"0.{flaw};1.name=Sound"))[0] == "Sound"
    ferry("devices", env=steered(flaw), status=1, says=["skipped"])


def test_no_driver_says_where_it_looked_and_what_to_install():
    advice = "pocl-opencl-icd"
    ferry("devices", env=steered("platforms=none"), status=1, says=["no platform", advice])
    for library, why in [("/absent/libOpenCL.so", "No such file"), ("libm.so.6", "lacks cl")]:
        env = {"FERRY_OPENCL_LIBRARY": library}
        ferry("devices", env=env, status=1, says=[library, why, "FERRY_OPENCL_LIBRARY", advice])


def test_a_vendors_driver_works_without_a_loader():
    env = {"FERRY_OPENCL_LIBRARY": "libpocl.so.2", "FERRY_DEVICE": None}
    Path("k.cl").write_text("kernel void k(global int *x) { *x = 42; }")
    done = ferry("run", "k.cl", "--global", 1, "x=zeros:1", "-o", "x=-", env=env)
    assert done.stdout.endswith((42).to_bytes(4, "little"))


def test_an_unregistered_driver_is_found_and_listed_once():
    Path("vendors").mkdir()
    env = {
        "OCL_ICD_VENDORS": Path("vendors").resolve(),
        "OCL_ICD_FILENAMES": None,
        "FERRY_DEVICE": None,
        "LD_LIBRARY_PATH": f"{BUILD}/lib/unregistered:{os.environ.get('LD_LIBRARY_PATH', '')}",
    }
    alone = names(env)
    assert len(alone) == 1
    Path("k.cl").write_text("kernel void k(global int *x) { *x = 1; }")
    ferry("run", "k.cl", "--global", 1, "x=zeros:1", env=env)

    Path("vendors/pocl.icd").write_text("libpocl.so.2\n")
    assert names(env) == alone


@pytest.mark.parametrize(("code", "name"), [(-6, "CL_OUT_OF_HOST_MEMORY"), (-4321, "(-4321)")])
def test_driver_errors_have_names(code, name):
    env = steered(f"fail=clCreateContext 0 {code}")
    ferry("bench", "launch", env=env, status=1, says=["clCreateContext", name])


def test_a_bad_memory_limit_is_named():
    env = {"FERRY_MEMORY_LIMIT": "lots"}
    ferry("bench", "launch", env=env, status=1, says=["FERRY_MEMORY_LIMIT", "lots", "256M"])
