"""ferry doctor: each fault is set up for real, and must be named with its cure."""

import json
import os
import re
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, ferry, ferry_json, steered
from doctor_mocks import DRIVER, FAULTY, MACHINE, library

POCL = "libpocl.so.2"
TEST_DRIVER = BUILD / "lib" / "libtest_driver.so"


class Report:
    def __init__(self, *arguments, status=0, env=None):
        done = ferry("doctor", "--json", *arguments, status=status, env=env)
        self.document = json.loads(done.stdout.decode())
        self.findings = self.document["findings"]
        assert self.document["passed"] == (status == 0) == (not self.having("failed"))
        assert all(each["cure"] for each in self.having("failed") + self.having("warning"))

    def having(self, status):
        return [each for each in self.findings if each["status"] == status]

    def on(self, topic):
        return {each["subject"]: each for each in self.findings if each["topic"] == topic}

    def statuses(self, topic):
        return {subject: each["status"] for subject, each in self.on(topic).items()}

    def expect(self, topic, subject, status, detail="", cure=""):
        finding = self.on(topic)[str(subject)]
        assert finding["status"] == status, finding
        assert str(detail) in finding["detail"], finding
        assert str(cure) in finding["cure"], finding


@pytest.fixture(scope="session")
def mocks(tmp_path_factory):
    return tmp_path_factory.mktemp("mocks")


@pytest.fixture
def bare(mocks):
    """A machine with a loader, and with no GPU and no driver but what the test adds."""
    for folder in ("vendors", "root/dev/dri", "root/sys/bus/pci/devices"):
        Path(folder).mkdir(parents=True)
    return {
        "LD_PRELOAD": library(mocks / "machine.so", MACHINE),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        "MOCK_ROOT": Path("root").resolve(),
        "FERRY_OPENCL_LIBRARY": "libOpenCL.so.1",
        "OCL_ICD_VENDORS": f"{Path.cwd()}/vendors/",
        "OCL_ICD_FILENAMES": None,
        "FERRY_DEVICE": None,
        "FERRY_CACHE_LIMIT": None,
    }


def register(name, contents):
    path = Path.cwd() / "vendors" / f"{name}.icd"
    path.write_bytes(contents if isinstance(contents, bytes) else f"{contents}\n".encode())
    return path


def driver(mocks, flaw):
    return library(mocks / f"{flaw}.so", DRIVER, f"-DFLAW={flaw}")


def setup_of(env, *arguments, status=1, **changes):
    return Report("--no-checks", *arguments, status=status, env={**env, **changes})


def searching(*folders):
    return ":".join([*map(str, folders), os.environ.get("LD_LIBRARY_PATH", "/nowhere")])


def listed_ops():
    """From the benchmark's sources, which a bundle lacks."""
    text = "".join(path.read_text() for path in ROOT.glob("cli/bench/ops/*.c"))
    return set(re.findall(r'const suite \w+ = \{"(\w+)"', text))


FAMILIES = listed_ops() | {"map", "reduce", "scan", "sort", "histogram", "transpose", "random"}
FAMILIES |= {"digest", "gemm", "gemv", "trsm", "cov", "fft", "haar", "wht", "video", "filter"}


def test_every_family_passes_and_fails_when_kernels_do_nothing(mocks):
    env = {"FERRY_CACHE_LIMIT": 0}
    report = Report(env=env)
    checks = report.on("checks")
    assert set(report.statuses("checks").values()) == {"ok"}
    assert {"transfer", "kernel", "stream"} < set(checks)
    assert {each["detail"].split(",")[0] for each in checks.values()} >= FAMILIES
    assert report.document["devices"] == ferry_json("devices")["devices"]
    assert report.document["ferry_version"] in ferry("--version").stdout.decode()
    assert set(report.document) == {"ferry_version", "passed", "findings", "devices"}
    assert set(checks["kernel"]) == {"topic", "subject", "status", "detail", "cure"}

    beneath = [f'-DBENEATH="{TEST_DRIVER}"', TEST_DRIVER, f"-Wl,-rpath,{TEST_DRIVER.parent}"]
    faulty = library(mocks / "on_all.so", FAULTY, *beneath)
    report = Report(status=1, env={**env, "FERRY_OPENCL_LIBRARY": faulty, "MOCK_FAULT": "idle"})
    for name in set(checks) - {"transfer", "fill_f32"}:
        report.expect("checks", name, "failed")
    report.expect("checks", "gemv_f32", "failed", "the result is wrong", "ferry doctor gemv_f32")


@pytest.fixture
def fault(mocks, bare):
    """Gives the environment in which PoCL has a fault."""
    register("pocl", POCL)
    stub = library(mocks / "stub.so", "", "-Wl,-soname,libOpenCL.so.1")
    faulty = library(mocks / "on_loader.so", FAULTY, '-DBENEATH="libOpenCL.so.1"', stub)
    env = {**bare, "FERRY_OPENCL_LIBRARY": faulty, "FERRY_CACHE_LIMIT": 0}
    return lambda name: {**env, "MOCK_FAULT": name}


def test_one_wrong_element_is_named(fault):
    report = Report("transfer", "kernel", "stream", status=1, env=fault("miscompile"))
    report.expect("checks", "transfer", "ok")
    report.expect("checks", "kernel", "failed", "wrong in one launch: element 99 of")
    report.expect("checks", "stream", "failed", "wrong in a stream: element 99 of")

    report = Report("transfer", status=1, env=fault("short"))
    detail = report.on("checks")["transfer"]["detail"]
    at, count = re.search(r"on the device: element (\d+) of (\d+)", detail).groups()
    assert int(at) == int(count) - 1


@pytest.mark.parametrize(
    ("name", "seconds", "detail"),
    [
        ("crash", 60, "crashed (Aborted), having printed:\nthe compiler fell over"),
        ("exit", 60, "ended the process, with status 0"),
        ("hang", 5, "gave no answer in 5 s"),
    ],
)
def test_a_check_that_dies_does_not_hide_the_next(fault, name, seconds, detail):
    report = Report("kernel", "fill", "transfer", "--timeout", seconds, status=1, env=fault(name))
    assert report.statuses("checks") == {"transfer": "ok", "kernel": "failed", "fill_f32": "ok"}
    report.expect("checks", "kernel", "failed", detail)


def test_a_device_that_does_not_open_is_one_failure():
    report = Report(status=1, env=steered("fail=clCreateContext 0 -5"))
    assert report.statuses("checks") == {"open": "failed", "checks": "note"}
    report.expect("checks", "open", "failed", "CL_OUT_OF_RESOURCES")


def test_the_chosen_device_is_the_one_checked():
    env = steered("0.name=Whole;1.name=Single;f64=none")
    report = Report("gemm_f64", "--device", "single", env=env)
    report.expect("devices", "device 1", "ok", "Single (cpu), selected")
    report.expect("checks", "gemm_f64", "note", "no f64")


def test_a_missing_device_fails(bare):
    register("pocl", POCL)
    setup_of(bare, "--device", "Gamma").expect("devices", "--device", "failed", "Gamma")
    setup_of(bare, FERRY_DEVICE="gpu").expect("devices", "FERRY_DEVICE", "failed", "no device")


def test_it_is_useful_with_no_driver(bare):
    report = Report(status=1, env=bare)
    report.expect("loader", "libOpenCL.so.1", "ok", "/libOpenCL.so.1")
    report.expect("drivers", bare["OCL_ICD_VENDORS"], "warning", "no .icd", "OCL_ICD_VENDORS")
    report.expect("devices", "device", "failed", "lists no platform", "pocl-opencl-icd")
    report.expect("system", "operating system", "ok", os.uname().release)
    report.expect("cache", os.environ["FERRY_CACHE_DIR"], "ok", "of at most 256 MiB")
    report.expect("checks", "checks", "note", "not run")

    text = ferry("doctor", status=1, env=bare).stdout.decode()
    assert "\nDevices\n  FAILED   device: there is none" in text
    assert "  Cure: " in text
    assert text.endswith("\n1 failure and 1 warning.\n")


def test_each_loader_that_was_tried_is_named(bare):
    Path("lib").mkdir()
    library(Path("lib/libOpenCL.so"), "")
    for name in ("libOpenCL.so.1", "libnvidia-opencl.so.1"):
        Path("lib", name).write_text("text")
    register("pocl", POCL)
    report = setup_of(bare, FERRY_OPENCL_LIBRARY=None, LD_LIBRARY_PATH=searching("lib"))
    report.expect("loader", "libOpenCL.so.1", "warning", "not a shared library", "reinstall")
    report.expect("loader", "libOpenCL.so", "warning", "lacks clGetPlatformIDs", "ocl-icd")
    report.expect("drivers", "libnvidia-opencl.so.1", "warning", "not a shared library")
    (lost,) = (each for each in report.on("devices").values() if each["status"] == "warning")
    assert f"FERRY_OPENCL_LIBRARY={POCL}" in lost["cure"]
    assert "ocl-icd" in lost["cure"]


def test_the_one_library_may_be_missing_or_a_driver(bare):
    report = setup_of(bare, FERRY_OPENCL_LIBRARY="/absent/cl.so")
    report.expect("loader", "/absent/cl.so", "failed", "there is no", "FERRY_OPENCL_LIBRARY")
    report = setup_of(bare, status=0, FERRY_OPENCL_LIBRARY=POCL)
    report.expect("loader", POCL, "ok", "without a loader")
    assert report.statuses("drivers") == {"FERRY_OPENCL_LIBRARY": "ok"}


def altered(path, offset, value):
    """A library with one byte of its ELF header changed."""
    contents = bytearray(library(path, "").read_bytes())
    contents[offset] = value
    path.write_bytes(contents)
    return path.resolve()


def test_each_broken_registration_has_its_reason(mocks, bare):
    here = Path.cwd()
    needed = library(here / "needed.so", "", "-Wl,-soname,libgone.so.7")
    unlinked = library(here / "unlinked.so", "extern int gone; int f(void) { return gone; }")
    cases = {
        "empty": (b"", "empty", "one line"),
        "crlf": (POCL.encode() + b"\r\n", "CRLF", "plain newline"),
        "blank": (POCL + " ", "blanks", "plain newline"),
        "marked": ("\ufeff" + POCL, "byte order mark", "plain newline"),
        "missing": ("libabsent.so", "there is no libabsent.so", "remove this file"),
        "moved": (here / "absent.so", f"there is no {here}/absent.so", "install it"),
        "needy": (library(here / "needy.so", "", needed), "needs libgone.so.7", "libgone.so.7"),
        "unlinked": (unlinked, "undefined symbol: gone", "release of the system"),
        "narrow": (altered(here / "narrow.so", 4, 1), "another kind of processor", "architecture"),
        "foreign": (
            altered(here / "sparc.so", 18, 43),
            "another kind of processor",
            "architecture",
        ),
        "other": ("libm.so.6", "not an OpenCL driver", "OpenCL library"),
        "no_platform": (driver(mocks, "NO_PLATFORM"), "lists no platform", "Hardware"),
        "no_device": (driver(mocks, "NO_DEVICE"), "Mock: lists no device", "Permissions"),
        "old": (driver(mocks, "OLD"), "older than OpenCL 1.2", "update the driver"),
    }
    paths = {name: register(name, case[0]) for name, case in cases.items()}
    sound = register("pocl", POCL)
    (here / "vendors/dangling.icd").symlink_to("nothing")
    (here / "vendors/folder.icd").mkdir()
    (here / "vendors/unrelated.txt").write_text("libabsent.so\n")

    report = setup_of(bare, status=0)
    for name, (_, detail, cure) in cases.items():
        report.expect("drivers", paths[name], "warning", detail, cure)
    report.expect("drivers", here / "vendors/dangling.icd", "warning", "cannot be read")
    report.expect("drivers", here / "vendors/folder.icd", "warning", "not a regular file")
    report.expect("drivers", sound, "ok", "Portable Computing Language")
    assert len(report.on("drivers")) == len(cases) + 3


@pytest.mark.parametrize(
    ("flaw", "seconds", "detail"),
    [("CRASH", 60, "crashed (Aborted)"), ("EXIT", 60, "status 0"), ("HANG", 2, "no answer in 2 s")],
)
def test_a_driver_that_dies_does_not_take_the_doctor_with_it(mocks, bare, flaw, seconds, detail):
    broken = register("broken", driver(mocks, flaw))
    if flaw != "HANG":
        register("pocl", POCL)
    report = setup_of(bare, "--timeout", seconds)
    report.expect("drivers", broken, "warning", detail)
    report.expect("drivers", broken, "warning", "the mock's last words")
    way_out = "" if flaw == "HANG" else f"FERRY_OPENCL_LIBRARY={POCL}"
    report.expect("devices", "device", "failed", detail, way_out)
    assert report.on("tuning")


def test_drivers_are_looked_for_where_the_variables_say(bare):
    path = register("one", "libone.so")
    moved = {"OCL_ICD_VENDORS": None, "OPENCL_VENDOR_PATH": path.parent}
    for changes, subject, detail in [
        (moved, path, "libone.so"),
        ({**moved, "OCL_ICD_VENDORS": "one.icd"}, path, "libone.so"),
        ({"OCL_ICD_VENDORS": path}, path, "libone.so"),
        ({"OCL_ICD_VENDORS": "libtwo.so"}, "OCL_ICD_VENDORS", "libtwo.so"),
        ({"OCL_ICD_FILENAMES": "libtwo.so::libthree.so"}, "OCL_ICD_FILENAMES", "libthree.so"),
    ]:
        # Loaders differ in which of these they read, so Ferry is kept from them.
        report = setup_of(bare, FERRY_OPENCL_LIBRARY="libm.so.6", **changes)
        report.expect("drivers", subject, "warning", detail)


def test_an_unregistered_driver_is_only_a_note(bare):
    name = "libnvidia-opencl.so.1"
    changes = {
        "FERRY_OPENCL_LIBRARY": None,
        "LD_LIBRARY_PATH": searching(BUILD / "lib/unregistered"),
    }
    report = setup_of(bare, status=0, **changes)
    report.expect("drivers", name, "note", "not registered", f"echo {name} > /etc/OpenCL/vendors/")

    path = register("nvidia", name)
    assert setup_of(bare, status=0, **changes).statuses("drivers") == {str(path): "ok"}


def test_pocl_without_its_cache_folder(bare):
    path = register("pocl", POCL)
    Path("file").touch()
    report = setup_of(bare, POCL_CACHE_DIR="file/pocl")
    report.expect("drivers", path, "warning", "file/pocl: Not a directory", "POCL_CACHE_DIR")


def plug_in(bus, vendor, module, kind=0x030200):
    address = f"0000:{bus:02x}:00.0"
    slot = Path("root/sys/bus/pci/devices", address)
    slot.mkdir()
    for name, number in {"class": kind, "vendor": vendor, "device": 0x2335}.items():
        (slot / name).write_text(f"{number:#x}\n")
    if module:
        (slot / "driver").symlink_to(f"../../drivers/{module}")
    return address


def test_gpus_without_a_driver_are_found_on_the_bus(bare):
    cases = {
        plug_in(1, 0x10DE, None): ("warning", "10de:2335 has no kernel driver", "nvidia-driver"),
        plug_in(2, 0x10DE, "nouveau"): ("warning", "nouveau", "nvidia-driver"),
        plug_in(3, 0x10DE, "nvidia"): ("warning", "no OpenCL device", "nvidia-opencl-icd"),
        plug_in(4, 0x10DE, "vfio-pci"): ("note", "virtual machine"),
        plug_in(5, 0x1002, "amdgpu", 0x120000): ("warning", "AMD", "ROCm"),
        plug_in(6, 0x8086, "i915", 0x030000): ("warning", "Intel", "intel-opencl-icd"),
    }
    plug_in(7, 0x8086, "e1000", 0x020000)
    plug_in(8, 0x1A03, "ast", 0x030000)
    hidden = searching(BUILD / "lib/unregistered")
    report = setup_of(bare, status=0, FERRY_OPENCL_LIBRARY=None, LD_LIBRARY_PATH=hidden)
    assert set(report.on("hardware")) == set(cases)
    for address, expected in cases.items():
        report.expect("hardware", address, *expected)


def test_a_gpu_is_matched_with_its_device(bare):
    register("pocl", POCL)
    address = plug_in(0x3B, 0x10DE, "nvidia")
    settings = "0.kind=gpu;0.name=Green;0.pci_bus=0x3b;extensions=cl_khr_pci_bus_info"
    env = {**bare, **steered(settings), "LD_LIBRARY_PATH": searching(BUILD / "lib/unregistered")}
    setup_of(env, status=0).expect("hardware", address, "ok", "used as Green")


def test_device_files_that_do_not_open(bare):
    modes = {"nvidia0": 0o666, "nvidiactl": 0o600, "dri/renderD128": 0o660, "kfd": 0o666}
    for name, mode in {**modes, "dri/card0": 0o600}.items():
        Path("root/dev", name).touch()
        Path("root/dev", name).chmod(mode)
    group = os.getgid() or 54321
    os.chown("root/dev/dri/renderD128", -1, group)

    report = setup_of(bare)
    report.expect("permissions", "/dev/nvidia0", "ok")
    report.expect("permissions", "/dev/kfd", "ok")
    report.expect("permissions", "/dev/nvidiactl", "warning", "Permission denied", "udev")
    report.expect("permissions", "/dev/dri/renderD128", "warning", "Permission denied", "join")
    report.expect("permissions", "/dev/nvidia-uvm", "warning", "missing", "nvidia-modprobe")
    assert len(report.on("permissions")) == 5


def test_a_cache_that_cannot_be_used(bare):
    Path("file").touch()
    Path("shared/programs").mkdir(parents=True)
    Path("shared/programs").chmod(0o777)
    Path("full/programs").mkdir(0o700, parents=True)
    Path("full/programs", "a" * 32 + ".bin").write_bytes(bytes(1000))
    homeless = dict.fromkeys(["FERRY_CACHE_DIR", "XDG_CACHE_HOME", "HOME"])

    for changes, *expected in [
        (homeless, "cache", "warning", "HOME", "FERRY_CACHE_DIR"),
        ({"FERRY_CACHE_DIR": "file/cache"}, "cache", "warning", "Not a directory"),
        ({"FERRY_CACHE_DIR": "shared"}, "cache", "warning", "another user"),
        ({"FERRY_CACHE_DIR": "disk", "MOCK_FULL": "disk/"}, "disk", "warning", "No space", "room"),
        ({"FERRY_CACHE_DIR": "full", "FERRY_CACHE_LIMIT": "1K"}, "full", "note", "1000 B", "raise"),
        ({"FERRY_CACHE_LIMIT": 0}, "cache", "note", "off"),
    ]:
        setup_of(bare, **changes).expect("cache", *expected)
    assert len(list(Path("full/programs").iterdir())) == 1


def test_the_tuning_file(bare):
    path = Path("tuning.txt")
    setup_of(bare, FERRY_TUNING_FILE=path).expect("tuning", path, "ok", "no such file")
    path.write_bytes((BUILD / "data/tuning-1.txt").read_bytes())
    setup_of(bare, FERRY_TUNING_FILE=path).expect("tuning", path, "ok", "valid")
    path.write_text("nonsense\n")
    setup_of(bare, FERRY_TUNING_FILE=path).expect("tuning", path, "warning", "line 1", "ferry tune")


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("FERRY_MEMORY_LIMIT", "1.5G", "lots"),
        ("FERRY_THREADS", "256", "257"),
        ("FERRY_CHECK", "1", "yes"),
        ("FERRY_TRACE", "trace.json", "absent/trace.json"),
        ("FERRY_LOG", "-", "vendors"),
    ],
)
def test_values_are_judged_as_the_library_judges_them(bare, name, good, bad):
    register("pocl", POCL)
    Report("transfer", env={**bare, name: good}).expect("environment", name, "ok", good)

    # Only a large copy starts threads.
    env = {**bare, name: bad}
    setup_of(env).expect("environment", name, "failed", bad, "unset")
    ferry("bench", "transfer", "--sizes", "32M", env=env, status=1, says=[name])


def test_a_trace_holds_the_checks(bare):
    register("pocl", POCL)
    Report("transfer", env={**bare, "FERRY_TRACE": "trace-%p.json"})
    (trace,) = Path().glob("trace-*.json")
    assert "ferry_copy" in {event["name"] for event in json.loads(trace.read_text())}


def test_other_variables(bare):
    changes = {"FERRY_DEVCIE": "gpu", "FERRY_CACHE_LIMIT": "big", "CUDA_VISIBLE_DEVICES": ""}
    report = setup_of(bare, **changes, POCL_DEVICES="basic", PASSWORD="not for a bug report")
    report.expect("environment", "FERRY_DEVCIE", "warning", "no such variable", "FERRY_DEVICE")
    report.expect("environment", "FERRY_CACHE_LIMIT", "warning", "not a size")
    report.expect("environment", "CUDA_VISIBLE_DEVICES", "warning", "hides every")
    report.expect("environment", "POCL_DEVICES", "ok", "basic")
    assert "not for a bug report" not in json.dumps(report.document)


def test_every_variable_of_the_library_is_known(bare):
    sources = "".join(path.read_text() for path in ROOT.glob("src/**/*.c"))
    names = set(re.findall(r'(?:environment\w*\(|variable = )"(FERRY_\w+)"', sources))
    if not sources:
        pytest.skip("a bundle has no sources")
    report = setup_of(bare, **dict.fromkeys(names, "1"))
    assert len(names) >= 9
    assert {report.statuses("environment")[name] for name in names} == {"ok"}


def test_any_bytes_in_names(bare):
    # Stray, cut short, a long form, a surrogate, past U+10FFFF; and then three that are right.
    odd = (
        b'\xff\x80 \xc3 \xc0\xaf \xe0\x80\x80 \xed\xa0\x80 \xf4\x90\x80\x80 "\\\x1b[2J'
        + "é€😀".encode()
    )
    shown = odd.decode(errors="replace")
    register(os.fsdecode(b"caf\xe9"), odd)
    setup_of(bare).expect("drivers", Path.cwd() / "vendors/caf\ufffd.icd", "warning", shown)
    text = ferry("doctor", status=1, env=bare).stdout
    assert b"\\x1b[2J" in text
    assert b"\x1b" not in text


def test_wrong_usage():
    ferry("doctor", "nonsense", status=2, says=['no check "nonsense"'])
    ferry("doctor", "gemm", "--no-checks", status=2, says=["--no-checks"])
    for seconds in ("0", "-1", "nan", "soon"):
        ferry("doctor", "--timeout", seconds, status=2, says=["--timeout", seconds])
