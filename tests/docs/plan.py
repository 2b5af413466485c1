"""What the manual's examples need, and which of them are not run. Blocks are named as in pages.py.

These need no entry:

    a whole C program   is compiled strictly and run, and no call may fail. A `text` block right
                        after it is what it prints.
    an OpenCL kernel    is built, and saved for the rest of its page as KERNEL.cl.
    a shell block       has its commands run, in the page's folder. After a "$ " prompt, the lines
                        that follow are what it prints. There, … stands for any text.

A first line such as /* first.c */ saves a block under that name. A fragment of C is included, by
its block's name, in PAGE.c.in.
"""

import shutil

import numpy as np
from conftest import BUILD
from PIL import Image

# Programs and commands that fail, to show a message: the block, and the exit status.
FAILS = {
    "tutorial.md#finding-a-mistake": 1,
    "tutorial.md#finding-a-mistake.3": 1,
    "diagnosis.md#writes-outside-an-array": 1,
}

# Blocks of output whose numbers and spacing differ from run to run, so only their words count.
FIGURES_VARY = set()

# Blocks whose lines are some of those that another block, or a PAGE.c.in, prints.
EXCERPTS = {
    "diagnosis.md#objects-never-released": "diagnosis.c.in",
    "diagnosis.md#oclgrind.2": "diagnosis.md#oclgrind",
}

# Blocks that are not run, and why.
QUOTED = {
    "diagnosis.md#ferry-doctor": "its exit status depends on the machine; see test_doctor.py",
    "diagnosis.md#the-summary.2": "figures from a GPU; test_summary.c checks the tables",
    "diagnosis.md#the-call-log.2": "two lines of a log, with one run's addresses",
    "command.md#the-command": "a synopsis",
    "install.md#building": "builds the project, as the scripts do",
    "install.md#find_package": "test_install.py builds it",
    "install.md#fetchcontent": "test_install.py builds it",
    "video.md#the-command": "a synopsis",
    "video.md#the-command.2": "shortened JSON, whose fields test_video_command.py checks",
}

# The programs that a command may start with. Any other command must be listed below.
RUN = r"ferry|cc|c\+\+|\./[\w.]+|export|ffmpeg|cat|head|grep"

# Commands that are not run, as a pattern for their start, and why.
NOT_RUN = {
    r"sudo ": "needs root",
    r"scripts/|\.ci/run": "builds the project, and CI runs it",
    r"(\w+=\S+ )*bundle/run-tests": "runs this test",
    r"python3 (bundle/)?bench/": "a full benchmark; test_bench.py and test_compare.py run them",
    r"ferry tune(?! --dry-run)": "a minute for each family; test_tune.py runs it",
    r"mpirun ": "test_examples.py runs the MPI example and the rank selector",
}

# Files that scripts/test does not install. A block that names a missing one is skipped.
OPTIONAL = ["/usr/lib/oclgrind/liboclgrind-rt.so"]

# Commands that would take minutes, as a pattern for their start, and the options that cut that.
SHORTENED = {
    r"ferry tune --dry-run": "map --size 64K",
}

# Commands whose comment is what they print.
PRINTS_ITS_COMMENT = r"cc .*&& \./a\.out"


def numbers(*shape, dtype=np.float32):
    values = np.random.default_rng(shape).random(shape) * (255 if dtype == np.uint8 else 1)
    return values.astype(dtype)


def array(*shape, **options):
    return lambda path: np.save(path, numbers(*shape, **options))


def picture(*channels):
    return lambda path: Image.fromarray(numbers(48, 64, *channels, dtype=np.uint8)).save(path)


def table(rows, columns):
    return lambda path: np.savetxt(path, numbers(rows, columns), delimiter=",")


def text(contents):
    return lambda path: path.write_text(contents)


# How to make a file that a command names, unless its page has made it. A name after a block's is
# for that block alone.
INPUTS = {
    "x.npy": array(1_000_000),
    "y.npy": array(1_000_000),
    "in.npy": array(1000),
    "command.md#run in.npy": array(512, 512, dtype=np.uint8),
    "diagnosis.md#oclgrind x.npy": array(64),
    "a.npy": array(32, 32),
    "b.npy": array(32, 32),
    "photo.jpg": picture(3),
    "photo.png": picture(3),
    "deep.png": picture(4),
    "scan.png": picture(),
    "scan.pgm": picture(),
    "measurements.csv": table(20, 4),
    "results.csv": table(20, 4),
    "weights.csv": table(3, 3),
    "film.mp4": lambda path: shutil.copy(BUILD / "data" / "clips" / "planted.mkv", path),
    "saxpy.cl": text(
        "kernel void saxpy(float a, global const float *x, global float *y) {"
        "    y[get_global_id(0)] += a * x[get_global_id(0)];"
        "}"
    ),
    "twice.cl": text(
        "kernel void twice(global const float *x, global float *y) {"
        "    y[get_global_id(0)] = 2 * x[get_global_id(0)];"
        "}"
    ),
    "shift.cl": text(
        "kernel void shift(global const float *x, global float *y) {\n"
        "    size_t i = get_global_id(0);\n"
        "    y[i / 2] = x[i + 1];\n"
        "}\n"
    ),
}
