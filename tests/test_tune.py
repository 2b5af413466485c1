"""`ferry tune` and the tuning file, as a user meets them. No speed is asserted."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import COMMAND, environment, ferry, ferry_json

FILE = {"FERRY_TUNING_FILE": "tuning.txt"}
SMALL = ("--size", "64K")


def tune(*arguments, env=FILE, **options):
    return ferry_json("tune", *arguments, *SMALL, env=env, **options)


def present():
    """The map family, with no search."""
    return tune("map", "--seconds", 0, "--dry-run")


def test_a_search_saves_just_what_it_reports():
    kept = "ferry-tuning 1\n# mine\n[device Other]\nlater.knob = 7\n"
    Path("tuning.txt").write_text(kept + "end\n")
    (family,) = tune("map", "--seconds", 2, "--verbose")["families"]

    assert family["tried"] == len(family["candidates"])
    assert family["rejected"] == 0
    for candidate in family["candidates"]:
        assert candidate["values"] != family["start"]
        assert all(value in family["choices"][knob] for knob, value in candidate["values"].items())
        assert candidate["seconds"]["map_saxpy_f32"] > 0
    assert family["saved"] == (family["values"] != family["start"])
    assert Path("tuning.txt").read_text().startswith(kept)
    assert present()["families"][0]["start"] == family["values"]


def test_an_edited_file_takes_effect():
    report = present()
    assert not Path("tuning.txt").exists()
    (family,) = report["families"]
    knob, choices = next(iter(family["choices"].items()))
    value = next(each for each in choices if each != family["start"][knob])

    Path("tuning.txt").write_text(
        f"ferry-tuning 1\n[device {report['device']}]\nmap.{knob} = {value}\nend\n"
    )
    assert present()["families"][0]["start"] == {**family["start"], knob: value}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ferry-tuning 1\n[default]\n", "line 2"),
        ("ferry-tuning 1\n[vendor NVIDIA]\nend\n", "capitals"),
        ("ferry-tuning 2\nend\n", "version 2"),
    ],
)
def test_a_damaged_or_newer_file_is_reported_and_kept(text, cause):
    Path("tuning.txt").write_text(text)
    says = ["tuning.txt", cause, "ignored"]
    ferry("tune", "map", *SMALL, env=FILE, status=1, says=[*says, "left as it is"])
    ferry("tune", "map", *SMALL, "--seconds", 0, "--dry-run", env=FILE, says=says)
    ferry("bench", "map", *SMALL, "--place", "device", env=FILE, says=says)
    assert Path("tuning.txt").read_text() == text


def test_an_interrupt_keeps_the_finished_families():
    command = [COMMAND, "tune", "map", "sort", *SMALL, "--seconds", "0", "--json", "--time"]
    with subprocess.Popen(
        command, env=environment(FILE), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if line.startswith("ferry: map "))
        process.send_signal(signal.SIGINT)
        output, messages = process.communicate(timeout=300)
    if process.returncode == 0:
        pytest.skip("it finished before the interrupt")
    assert process.returncode == 1
    assert "sort: interrupted" in messages
    assert [each["family"] for each in json.loads(output)["families"]] == ["map"]


def test_text_lists_the_choices():
    done = ferry("tune", "map", *SMALL, "--seconds", 0, "--verbose", env=FILE)
    for knob in present()["families"][0]["choices"]:
        assert f"  {knob}: " in done.stdout.decode()
    assert b"nothing changes" in done.stdout


def test_mistakes():
    ferry("tune", "sideways", status=2, says=["sideways", "reduce"])
    ferry("tune", "--seconds", "-1", status=2, says=["--seconds"])
    ferry("tune", "--seconds", "soon", status=2, says=["soon"])
    ferry("tune", "--size", "8G", status=2, says=["8G"])
    nowhere = {"FERRY_TUNING_FILE": None, "XDG_CONFIG_HOME": None, "HOME": None}
    ferry("tune", env=nowhere, status=1, says=["FERRY_TUNING_FILE"])


def test_a_file_that_cannot_be_saved_is_refused_before_the_search():
    Path("plain").touch()
    env = {"FERRY_TUNING_FILE": "plain/tuning.txt"}
    done = ferry("tune", "map", *SMALL, env=env, status=1, says=["cannot write plain/tuning.txt"])
    assert not done.stdout
