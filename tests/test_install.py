"""An installed Ferry, used from outside the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT, needs_the_checkout

STRICT = "-Wall -Wextra -Werror"
FIRST = (ROOT / "examples" / "first.c").read_text()


def shell(command, succeeds=True):
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout if succeeds else done.stderr


@pytest.fixture(scope="module", autouse=True)
def _found_by_pkg_config(prefix):
    os.environ["PKG_CONFIG_PATH"] = str(next(prefix.rglob("ferry.pc")).parent)


def test_the_first_program():
    Path("first.c").write_text(FIRST)
    shell(f"cc -std=c11 {STRICT} first.c $(pkg-config --cflags --libs ferry)")
    assert shell("./a.out") == "12 24 36\n"
    assert "CL/" not in shell("cc -M first.c $(pkg-config --cflags ferry)")
    assert FIRST in (ROOT / "README.md").read_text()


def write_project(heading, example, target):
    """A CMake project around the lines that the manual has under this heading."""
    manual = (ROOT / "docs" / "install.md").read_text()
    lines = re.search(f"### {heading}\n\n```cmake\n(.*?)```", manual, re.DOTALL)[1]
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(User C)\n"
        f'add_executable(app "{ROOT}/examples/{example}")\n'
        + lines.replace("Ferry::ferry)", f"Ferry::{target})")
    )


@pytest.mark.parametrize("target", ["ferry", "ferry_static"])
def test_the_cmake_package(prefix, target):
    write_project("find_package", "resident.c", target)
    shell(f"cmake -B out -DCMAKE_PREFIX_PATH='{prefix}' && cmake --build out")
    assert shell("out/app").startswith("8 after 100 steps")


def test_cpp_calls_the_plain_functions():
    Path("user.cpp").write_text("""
        #include <ferry/ferry.h>
        int main() {
            int x[2] = {1, 2};
            ferry_queue *q;
            ferry_kernel *k;
            ferry_array a = ferry_wrap(x, FERRY_I32, FERRY_SHAPE(2), nullptr, FERRY_READ_WRITE);
            ferry_arg arguments[] = {ferry_arg_array(&a), ferry_arg_int(5), FERRY_LOCAL(1)};
            const char *source = "kernel void k(global int *x, int n, local int *t) { x[1] *= n; }";
            return ferry_open(nullptr, &q) || ferry_compile(q, source, "k", nullptr, &k) ||
                   ferry_launch(q, k, FERRY_RANGE(1), arguments, 3) || x[1] != 10;
        }""")
    shell(f"c++ -std=c++11 -pedantic {STRICT} user.cpp $(pkg-config --cflags --libs ferry)")
    shell("./a.out")


def test_a_program_may_exit_with_objects_and_helper_threads_alive():
    Path("abrupt.c").write_text("""
        #include <ferry/ferry.h>
        static float x[4 << 20];
        int main(void) {
            ferry_queue *q;
            ferry_array d;
            ferry_event *e;
            return ferry_open(NULL, &q) ||
                   ferry_alloc(q, FERRY_F32, FERRY_SHAPE(4 << 20), NULL, &d) ||
                   ferry_event_record(q, &e) || ferry_copy(q, d, FERRY_HOST(x, 4 << 20));
        }""")
    shell("cc abrupt.c $(pkg-config --cflags --libs ferry) && FERRY_THREADS=4 ./a.out")


def test_each_header_stands_alone(prefix):
    headers = list((prefix / "include" / "ferry").iterdir())
    assert len(headers) > 5
    for header in headers:
        Path("one.c").write_text(f"#include <ferry/{header.name}>\nint unit;\n")
        for language in ("-std=c11", "-x c++"):
            shell(f"cc {language} -pedantic {STRICT} -fsyntax-only -I'{prefix}/include' one.c")


@pytest.mark.parametrize(
    ("argument", "compiles"),
    [
        ("FERRY_IN(fixed, 1), FERRY_HOST(fixed, 1), FERRY_OUT(x, 1), FERRY_VALUE(p)", True),
        ("FERRY_OUT(fixed, 1)", False),
        ("FERRY_INOUT(fixed, 1)", False),
        ("FERRY_VALUE(grid), FERRY_VALUE(grid[0]), FERRY_HOST(&grid[0][0], 2, 2)", True),
        ("FERRY_VALUE(x)", False),
        ("FERRY_HOST(grid, 2, 2)", False),
        ("x", False),
        ("p", False),
    ],
)
def test_mistakes_that_do_not_compile(argument, compiles):
    Path("call.c").write_text(
        "#include <ferry/ferry.h>\nstruct pair { int a, b; };\nfloat grid[2][2];\n"
        "int f(const float *fixed, float *x, struct pair p) {\n"
        f"    return ferry_run(NULL, NULL, FERRY_RANGE(1), {argument});\n}}\n"
    )
    flags = f"-pedantic {STRICT} -Wno-unused-parameter" if compiles else ""
    said = shell(f"cc -std=c11 {flags} -c call.c $(pkg-config --cflags ferry)", compiles)
    assert compiles or re.search("_Generic|generic association|static.assert", said)


def test_the_library_exports_its_api_and_needs_no_opencl(prefix):
    library = next(prefix.rglob("libferry.so"))
    exported = set(re.findall(r" [A-Z] (\w+)@@FERRY_0\.1", shell(f"nm -D '{library}'")))
    everything = set(re.findall(r" [B-T] (\w+)", shell(f"nm -D --defined-only '{library}'")))
    headers = "".join(path.read_text() for path in (prefix / "include" / "ferry").iterdir())
    declared = set(
        re.findall(r"^(?!static|typedef)\w[\w *]*?\b(ferry_\w+)\(", headers, re.MULTILINE)
    )
    assert exported == everything == declared

    dynamic = shell(f"readelf -d '{library}'")
    assert "NODELETE" in dynamic
    assert "OpenCL" not in dynamic


@needs_the_checkout
def test_fetch_content_from_a_git_url(tmp_path):
    """The repository is made from the working tree, so that changes count before a commit."""
    for name in ("cmake", "include", "src"):
        shutil.copytree(ROOT / name, f"origin/{name}")
    shutil.copy(ROOT / "CMakeLists.txt", "origin")
    git = "GIT_CONFIG_GLOBAL=/dev/null git -C origin -c user.name=test -c user.email="
    shell(f"{git} init -q && {git} add . && {git} commit -q -m Ferry && {git} tag tried")

    for target in ("ferry", "ferry_static"):
        write_project("FetchContent", "first.c", target)
        shell(f"cmake -B out -G Ninja -DURL={tmp_path.as_uri()}/origin -DCOMMIT=tried")
        shell("cmake --build out")
        assert shell("out/app") == "12 24 36\n"
        assert ("libferry" in shell("ldd out/app")) == (target == "ferry")

    # Ferry leaves its user's build type and packaging alone.
    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("out/CMakeCache.txt").read_text()
    assert not list(Path("out").rglob("CPack*"))


def pack(generator, pattern):
    shell(f"umask 077 && cpack --config '{BUILD}/CPackConfig.cmake' -G {generator} -B \"$PWD\"")
    shutil.rmtree("_CPack_Packages")
    return next(Path().glob(pattern))


@needs_the_checkout
def test_the_tarball_works_wherever_it_is_put(monkeypatch, tmp_path):
    shell(f"tar -xf {pack('TGZ', 'ferry-*.tar.gz')} && mv ferry-*/ moved")
    assert shell("moved/bin/ferry --version").startswith("ferry ")

    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(tmp_path.rglob("ferry.pc")).parent))
    test_the_first_program()
    assert f"{tmp_path}/moved/" in shell("ldd a.out")
    test_the_cmake_package(tmp_path / "moved", "ferry")
    assert f"{tmp_path}/moved/" in shell("ldd out/app")


@needs_the_checkout
@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="this system has no Debian packages")
def test_the_debian_package():
    package = pack("DEB", "ferry_*.deb")
    shell(f"dpkg-deb --raw-extract {package} root")
    depends = shell(f"dpkg-deb --field {package} Depends")
    assert all(name in depends for name in ("libc6", "libcjson", "libcsv", "libjpeg", "libpng"))
    assert "opencl" not in depends
    assert "opencl-icd" in shell(f"dpkg-deb --field {package} Recommends")
    assert "ldconfig" in Path("root/DEBIAN/triggers").read_text()
    assert Path("root/DEBIAN/shlibs").read_text().startswith("libferry 0 ferry (>= ")

    for line in shell(f"dpkg-deb --contents {package}").splitlines():
        assert re.match(r"([-d]rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root .* \./usr/", line)
    usr = Path("root/usr")
    assert "rpath" not in next(usr.rglob("ferry.pc")).read_text()
    for binary in (usr / "bin/ferry", next(usr.rglob("libferry.so"))):
        assert not re.search("RPATH|RUNPATH|symtab", shell(f"readelf -d -S {binary}"))

    notices = (usr / "share/doc/ferry/copyright").read_text()
    assert (ROOT / "LICENSE").read_text() in notices
    assert notices.count("\nCopyright (") == 3
    assert ".TH FERRY 1" in shell(f"zcat {usr}/share/man/man1/ferry.1.gz")
    assert (usr / "share/zsh/vendor-completions/_ferry").exists()
