"""`ferry run --stream`, against NumPy."""

import io
import os
import pty
import re
import resource
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, environment, ferry, steered

KERNELS = """
/* Each neighbour has its own weight, so that a shifted or missing row shows. */
kernel void stencil(global const uint *x, global uint *y, int reach, int before, int length,
                    int after) {
    int i = get_global_id(0);
    if (i >= length) return;
    uint sum = 0;
    for (int d = max(-reach, -before - i); d <= min(reach, length + after - 1 - i); d++)
        sum += (d + reach + 1) * x[before + i + d];
    y[i] = sum;
}

kernel void rows(global const uint *x, global uint *y, int width, int before, int length,
                 int after) {
    int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= length) return;
    global const uint *here = x + (before + row) * width + column;
    y[row * width + column] = (before + row > 0 ? here[-width] : 0) + 2 * *here +
                              (row + 1 < length + after ? 3 * here[width] : 0);
}

kernel void sparse(global const uint *x, global uint *y, int before, int after) {
    uint value = x[before + get_global_id(0)];
    if (value % 3 == 0) y[get_global_id(0)] += value;
}

kernel void add(global const uint *x, global uint *y) {
    y[get_global_id(0)] += x[get_global_id(0)];
}

kernel void look_up(global const uint *x, constant uint *table, global uint *y) {
    y[get_global_id(0)] = table[x[get_global_id(0)] % 16];
}

kernel void locate(global const uint *x, global const uint *table, global ulong *y) {
    y[get_global_id(0)] = (ulong)table;
}

kernel void count(global const uint *x, global uint *bins) {
    atomic_inc(bins + x[get_global_id(0)] % 16);
}

kernel void facts(global int4 *y, short position, int length, int before, int after) {
    y[get_global_id(0)] = (int4)(position, length, before, after);
}

kernel void split(global uint *x, global uint *scratch, global uint *y, global uint *z) {
    size_t i = get_global_id(0);
    scratch[i] += x[i]++;
    y[i] += scratch[i];
    z[i] = ~scratch[i];
}

kernel void sum_lanes(global const uint4 *x, global uint *y) {
    uint4 lanes = x[get_global_id(0)];
    y[get_global_id(0)] = lanes.x + lanes.y + lanes.z + lanes.w;
}
"""
FACTS = "before=halo:before length=chunk:length after=halo:after"
STENCIL = f"stencil y=zeros:-1 reach=2 --halo 2 {FACTS}"
TWO_DEVICES = "--device 0 --device 1"


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 2**32, shape, np.uint32)


X = noise(1000)


@pytest.fixture(autouse=True)
def _files(_own_folder):
    Path("k.cl").write_text(KERNELS)
    np.save("x.npy", X)


@pytest.fixture(params=["default device", "disguised GPU"])
def env(request):
    return steered("kind=gpu") if request.param == "disguised GPU" else None


def words(line):
    """The arguments for a line that starts with a kernel's name."""
    return ["run", "k.cl", "--stream", "--kernel", *line.split()]


def stream(line, **options):
    return ferry(*words(line), **options)


def start(line, **options):
    return subprocess.Popen([COMMAND, *words(line)], bufsize=0, **options)


def packed(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def check(path, expected):
    result = np.load(path)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(result, expected)


def stencil(x, reach):
    """Along the first axis, with zeros outside."""
    padded = np.pad(x, [(reach, reach)] + [(0, 0)] * (x.ndim - 1))
    return sum(np.uint32(d + 1) * padded[d : d + len(x)] for d in range(2 * reach + 1))


def folder():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("chunk", [1, 7, 997, 1000, 5000])
@pytest.mark.parametrize("reach", [0, 1, 11])
def test_a_stencil(chunk, reach, env):
    options = f"reach={reach} --halo {reach} --chunk {chunk}"
    stream(f"stencil x=x.npy y=zeros:-1 {FACTS} {options} -o y=y.npy", env=env)
    check("y.npy", stencil(X, reach))


def test_a_halo_longer_than_the_data():
    stream(f"{STENCIL} x=x.npy --halo 99999999999 --chunk 300 -o y=y.npy")
    check("y.npy", stencil(X, 2))


@pytest.mark.parametrize("options", ["", "--local 48", "--local 7 --round-up", "--round-up"])
def test_chunks_of_the_default_length_through_pipes(options, env):
    x = noise(48 * 40001)
    done = stream(f"{STENCIL} x=- -o y=- {options}", input=packed(x), env=env)
    check(io.BytesIO(done.stdout), stencil(x, 2))


@pytest.mark.parametrize(
    "options", ["--chunk 1", "--chunk 13", "--global 37,1", "--local 8,4 --round-up --chunk 10"]
)
def test_rows(options, env):
    x = noise(101, 37)
    np.save("x.npy", x)
    stream(f"rows x=x.npy y=zeros:-1x37 width=37 --halo 1 {FACTS} {options} -o y=y.npy", env=env)
    check("y.npy", stencil(x, 1))


@pytest.mark.parametrize("shape", [(50, 12), (12, 12), (50, 3, 2, 2)])
def test_the_last_size_of_a_range_grows_with_the_chunk(shape):
    x = noise(*shape)
    np.save("x.npy", x)
    stream("add x=x.npy y=x.npy --global 12 --chunk 7 -o y=y.npy")
    check("y.npy", 2 * x)


def test_rows_of_vectors():
    x = noise(100, 4)
    np.save("x.npy", x)
    stream("sum_lanes x=x.npy y=zeros:100 --chunk 7 -o y=y.npy")
    check("y.npy", x.sum(axis=1, dtype=np.uint32))


@pytest.mark.parametrize(("shape", "zeros"), [((0,), "-1"), ((0, 5), "-1x5"), ((5, 0), "-1x0")])
def test_an_empty_input(shape, zeros, env):
    x = np.zeros(shape, np.uint32)
    done = stream(f"add x=- y=zeros:{zeros} -o y=-", input=packed(x), env=env)
    check(io.BytesIO(done.stdout), x)


@pytest.mark.parametrize("halo", [0, 2])
def test_unwritten_elements_are_zeros(halo, env):
    halos = f"before=halo:before after=halo:after --halo {halo}"
    stream(f"sparse x=x.npy y=zeros:-1 {halos} --chunk 31 -o y=y.npy", env=env)
    check("y.npy", np.where(X % 3 == 0, X, 0))


def test_the_facts_of_each_chunk_in_a_stream_without_inputs():
    stream(f"facts y=zeros:10 position=chunk:position {FACTS} --halo 3 --chunk 4 -o y=y.npy")
    check("y.npy", np.int32([[0, 4, 0, 3]] * 4 + [[4, 4, 3, 2]] * 4 + [[8, 2, 3, 0]] * 2))


def test_a_file_is_read_and_written_and_changes_only_when_replaced(env):
    y = X[::-1]
    np.save("y.npy", y)
    stream("split x=x.npy scratch=zeros:-1 y=y.npy z=y.npy --chunk 97 -o y=a -o z=b", env=env)
    check("a", X + y)
    check("b", ~X)
    check("x.npy", X)
    check("y.npy", y)

    stream("add x=x.npy y=- --chunk 97 -o y=x.npy", input=packed(y), env=env)
    check("x.npy", X + y)


def test_a_whole_table(env):
    table = noise(16)
    line = "look_up x=x.npy table=whole:- y=zeros:-1 --chunk 97 -o y=y.npy"
    stream(line, input=packed(table), env=env)
    check("y.npy", table[X % 16])


def test_a_whole_accumulator(env):
    counts = np.bincount(X % 16).astype(np.uint32)
    stream("count x=x.npy bins=whole:zeros:16 --chunk 97 -o bins=once.npy", env=env)
    stream("count x=x.npy bins=whole:once.npy --chunk 97 -o bins=twice.npy", env=env)
    check("once.npy", counts)
    check("twice.npy", 2 * counts)


@pytest.mark.parametrize("settings", ["", "kind=gpu"])
def test_two_devices(settings):
    x, table = noise(100_003), noise(16)
    np.save("x.npy", x)
    np.save("table.npy", table)
    common = f"x=x.npy --chunk 1009 {TWO_DEVICES} -o y=y.npy"
    stream(f"{STENCIL} {common}", env=steered(settings))
    check("y.npy", stencil(x, 2))
    stream(f"look_up table=whole:table.npy y=zeros:-1 {common}", env=steered(settings))
    check("y.npy", table[x % 16])

    # Each device has its own copy of a table, so the addresses tell who ran a chunk.
    stream(f"locate table=whole:table.npy y=zeros:-1 {common}", env=steered(settings))
    assert len(np.unique(np.load("y.npy"))) == 2


@pytest.mark.parametrize(
    ("dtype", "order", "piped"),
    [(">u4", "C", True), (">i2", "C", False), ("?", "C", True), ("<u4", "F", False),
     (">i8", "F", False)],
)  # fmt: skip
def test_layouts(dtype, order, piped, env):
    name = {"u4": "uint", "i2": "short", "i8": "long", "?": "uchar"}[dtype.lstrip("<>")]
    Path("k.cl").write_text(f"kernel void k(global {name} *x) {{ x[get_global_id(0)] += 1; }}")
    x = (noise(50, 3, 5) % (2 if dtype == "?" else 30000)).astype(dtype, order=order)
    np.save("x.npy", x)
    line = f"k x={'-' if piped else 'x.npy'} --global 15 --chunk 7 -o x=y.npy"
    stream(line, input=packed(x), env=env)
    check("y.npy", x + np.uint8(1))


def test_fortran_order_needs_a_file():
    x = np.asfortranarray(noise(50, 3))
    line = "add x=- y=zeros:-1x3 --global 3 --chunk 7 -o y=y.npy"
    stream(line, input=packed(x), status=1, says=["standard input is a pipe in Fortran order"])
    np.save("x.npy", x)
    with Path("x.npy").open("rb") as file:
        stream(line, stdin=file)
    check("y.npy", x)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("add x=x.npy y=x.npy --offset 1", 2, "--offset does not go with --stream"),
        ("add x=x.npy y=x.npy --global 1000", 1, "--global is for one row"),
        ("add x=x.npy y=x.npy --global 1024 --local 64", 1, "end it in 1, not 1024"),
        ("add x=wide.npy y=wide.npy --global 8,5", 1, "end it in 1, not 5"),
        ("add x=wide.npy y=zeros:-1x8", 1, "give --global for one row: 8 for an item"),
        ("split x=wide.npy scratch=zeros:-1 y=zeros:-1 z=zeros:-1", 2, "`y` and `x` differ"),
        ("add x=x.npy y=x.npy --chunk 0", 2, "--chunk takes a number of rows, 1 or more"),
        ("add x=x.npy y=x.npy --halo -1", 2, "--halo takes a number of rows, 0 or more"),
        ("add x=x.npy y=x.npy --local 16", 1, "range 1000, which only --round-up pads"),
        ("add x=x.npy y=x.npy --local 8 --chunk 9", 1, "in a chunk of 9 rows"),
        ("add x=x.npy y=x.npy --local 8,1", 1, "1 dimensions, and its local size 2"),
        ("add x=x.npy y=x.npy --local 16 --round-up", 1, "must take chunk:length"),
        ("add x=x.npy y=zeros:-1 --halo 1", 1, "must take halo:before"),
        (
            "sparse x=x.npy y=x.npy before=0 after=0 --halo 1",
            1,
            "another argument, given as zeros:",
        ),
        ("add x=x.npy y=zeros:999", 1, "x=x.npy has 1000 rows, and y=zeros:999 has 999"),
        ("add x=zeros:-1 y=zeros:-1", 2, "nothing gives the stream its length"),
        ("add x=whole:x.npy y=whole:x.npy", 2, "stream a file without whole:"),
        ("add x=x.npy y=zeros:-2", 2, "takes zeros:SHAPE"),
        ("add x=x.npy y=whole:zeros:-1", 2, "takes zeros:SHAPE"),
        ("add x=x.npy y=zeros:-1x9999999999x9999999999", 1, "overflows"),
        ("add x=x.npy y=zeros:-1x2x2x2", 1, "do not make a range of up to three dimensions"),
        ("add x=scalar.npy y=zeros:-1", 1, "no axis to stream along; give it as x=whole:scalar"),
        ("add x=empty_floats.npy y=zeros:-1", 1, "(global const uint *x): it points to u32"),
        ("add x=absent.npy y=zeros:-1", 1, "absent.npy: No such file"),
        ("add x=k.cl y=zeros:-1", 1, "k.cl, row 8, column 1"),
        ("add x=short.npy y=zeros:-1", 1, "promises 4000 bytes of data, and it has 3999"),
        ("add x=- y=whole:-", 2, "only one"),
        ("add x=3 y=zeros:-1", 2, "takes a file or zeros:SHAPE"),
        ("add x=chunk:length y=x.npy", 2, "`global const uint *x` takes more than one number"),
        ("sparse x=x.npy y=x.npy after=0 before=halo:left", 2, "halo:before or halo:after"),
        ("sparse x=x.npy y=x.npy after=0 before=whole:1", 2, "`int before` takes no whole:"),
        ("sum_lanes x=x.npy y=zeros:-1", 1, "points to 16 bytes, and a row has 4"),
        (f"facts y=zeros:40000 position=chunk:position {FACTS} --chunk 9", 1, "(short position)"),
        (f"add x=x.npy y=whole:x.npy {TWO_DEVICES}", 2, "several devices cannot share"),
        ("split x=x.npy scratch=x.npy y=x.npy z=x.npy -o x=- -o z=/dev/stdout", 2, "two outputs"),
    ],
)
def test_mistakes_are_named_and_leave_the_output_alone(line, status, message):
    np.save("wide.npy", noise(5, 8))
    np.save("scalar.npy", np.uint32(1))
    np.save("empty_floats.npy", np.float32([]))
    Path("short.npy").write_bytes(packed(X)[:-1])
    Path("y.npy").write_text("precious")
    before = folder()
    env = steered("") if TWO_DEVICES in line else None
    assert not stream(f"{line} -o y=y.npy", status=status, says=[message], env=env).stdout
    assert folder() == before


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("x=x.npy y=x.npy before=0 --halo 0", "--halo needs --stream"),
        ("x=x.npy y=x.npy before=0 --chunk 5", "--chunk needs --stream"),
        ("x=x.npy y=zeros:-1 before=0", "y=zeros:-1 needs --stream"),
        ("x=whole:x.npy y=x.npy before=0", "x=whole:x.npy needs --stream"),
        ("x=x.npy y=x.npy before=halo:before", "before=halo:before needs --stream"),
        ("x=x.npy y=x.npy before=chunk:length", "before=chunk:length needs --stream"),
        (f"x=x.npy y=x.npy before=0 {TWO_DEVICES}", "give --device once"),
    ],
)
def test_what_needs_a_stream(extra, message):
    line = f"run k.cl --kernel=sparse --global=1 after=0 {extra}"
    ferry(*line.split(), status=2, says=[message])


@pytest.mark.parametrize("mode", ["--global=1", "--stream"])
@pytest.mark.parametrize("parameter", ["read_only image2d_t p", "sampler_t p"])
def test_images_and_samplers_are_refused(mode, parameter):
    Path("k.cl").write_text(f"kernel void k(int n, {parameter}) {{}}")
    ferry("run", "k.cl", mode, status=1, says=["cannot pass images or samplers", parameter])


@pytest.mark.parametrize(
    ("kept", "message"),
    [
        (0, "standard input is empty"),
        (9, "standard input is truncated within its header"),
        (60, "standard input is truncated within its header"),
        (128 + 2000, "promises 4000 bytes of data, and it has 2000"),
        (128 + 3999, "promises 4000 bytes of data, and it has 3999"),
    ],
)
def test_a_truncated_pipe_leaves_the_output_alone(kept, message):
    before = folder()
    line = "add x=- y=zeros:-1 --chunk 10 -o y=x.npy"
    done = stream(line, input=packed(X)[:kept], status=1, says=[message])
    assert done.stderr.count(b"ferry: ") == 1
    assert folder() == before


def test_a_failed_write_leaves_every_output_alone():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**25, 2**25))

    before = folder()
    line = "split x=zeros:-1 scratch=zeros:-1 y=zeros:-1 z=zeros:9999999 -o y=x.npy -o z=z.npy"
    stream(line, status=1, says=["x.npy: File too large"], preexec_fn=limit_files)
    assert folder() == before


def test_a_failed_kernel_leaves_the_output_alone():
    before = folder()
    env = steered("kind=gpu;fail=clEnqueueNDRangeKernel 20 -5")
    line = "add x=x.npy y=x.npy --chunk 10 -o y=x.npy"
    stream(line, status=1, says=["the chunk at row 190"], env=env)
    assert folder() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_output_alone(number):
    before = folder()
    with start(
        "split x=- scratch=zeros:-1 y=zeros:-1 z=zeros:-1 --chunk 10 -o y=x.npy -o z=-",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(packed(X)[:2000])
        assert process.stdout.read(1)
        assert len(folder()) == len(before) + 1
        process.send_signal(number)
        assert process.wait() == -number
    assert folder() == before


def test_each_row_is_answered_before_the_next_is_sent():
    data = packed(X[:3])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start("add x=- y=zeros:-1 --chunk 1 -o y=-", **pipes) as process:
        answer = b""
        for end in range(len(data) - 8, len(data) + 1, 4):
            process.stdin.write(data[len(answer) : end])
            while len(answer) < end:
                answer += process.stdout.read(1) or pytest.fail("the output ended")
    check(io.BytesIO(answer), X[:3])


def test_standard_output_that_closes():
    before = folder()
    line = "split x=zeros:9999999 scratch=zeros:-1 y=zeros:-1 z=zeros:-1 -o y=x.npy -o z=-"
    with start(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(1)
        process.stdout.close()
        assert b"cannot write standard output: Broken pipe" in process.stderr.read()
    assert process.returncode == 1

    stream(line, status=1, says=["cannot write standard output"], preexec_fn=lambda: os.close(1))
    assert folder() == before


def test_the_progress_bar_shows_how_much_is_done():
    master, terminal = pty.openpty()
    data = packed(X)
    line = "add x=- y=zeros:-1 --chunk 1 -o y=y.npy"
    with start(line, stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        process.stdin.write(data[:-2000])
        shown = b""
        for _ in range(600):
            shown += os.read(master, 4096)
            if half := re.search(rb"\[#{14,15}\.+\] run", shown):
                break
        process.communicate(data[-2000:])
    os.close(master)
    assert half
    check("y.npy", X)


# A process starts with its parent's peak, so a small one stands between the tests and the command.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""
MIB = 2**20
BLOCK = noise(MIB // 4)


def start_measured(line, **options):
    """ASan would otherwise keep freed memory resident."""
    asan = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0"
    return subprocess.Popen(
        [sys.executable, "-c", MEASURE, COMMAND, *words(line)],
        env=environment({"FERRY_MEMORY_LIMIT": "64M", "ASAN_OPTIONS": asan}),
        stderr=subprocess.PIPE,
        **options,
    )


def peak_of(process):
    messages = process.stderr.read().decode()
    assert process.wait() == 0, messages
    return int(messages.split()[-1]) * 1024


def peak_through_pipes(blocks):
    """The input repeats one block, so the output has only a first, a middle and a last kind."""
    header = {"descr": BLOCK.dtype.str, "fortran_order": False, "shape": (blocks * len(BLOCK),)}
    first, middle, last = map(bytes, stencil(np.tile(BLOCK, 3), 2).reshape(3, -1))

    def feed(pipe):
        with pipe:
            np.lib.format.write_array_header_1_0(pipe, header)
            for _ in range(blocks):
                pipe.write(BLOCK)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with start_measured(f"{STENCIL} x=- -o y=-", **pipes) as process:
        threading.Thread(target=feed, args=[process.stdin], daemon=True).start()
        np.lib.format.read_magic(process.stdout)
        assert np.lib.format.read_array_header_1_0(process.stdout)[0] == header["shape"]
        expected = [first, *[middle] * (blocks - 2), last, b""]
        wrong = [i for i, block in enumerate(expected) if process.stdout.read(MIB) != block]
        assert not wrong
        return peak_of(process)


def test_memory_stays_flat_through_pipes():
    """1 GiB and 10 GiB with FERRY_TEST_LARGE. The first run keeps the compiler out of the rest."""
    blocks = 1024 if "FERRY_TEST_LARGE" in os.environ else 32
    _, short, long = map(peak_through_pipes, [32, blocks, 10 * blocks])
    assert long < short + 32 * MIB


@pytest.mark.parametrize("fortran_order", [False, True])
def test_memory_stays_flat_from_a_file(fortran_order):
    """The file is one hole, which takes no disk."""

    def peak(size):
        shape = (size // 16, 4)
        np.lib.format.open_memmap("x.npy", "w+", np.uint32, shape, fortran_order)
        with start_measured("sum_lanes x=x.npy y=zeros:-1 -o y=/dev/null") as process:
            return peak_of(process)

    _, short, long = map(peak, [32 * MIB, 32 * MIB, 320 * MIB])
    assert long < short + 32 * MIB
