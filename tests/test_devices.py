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
