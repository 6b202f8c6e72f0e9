"""What holds for the command line as a whole, and the doctor."""

import os
import subprocess

import pytest

from tests.support.master import free_port
from tests.support.sessions import coplay, simulated, study_file
from tests.support.xvfb import private_desktop

HEAVY = {"torch", "numba", "distributed", "pandas", "scipy", "matplotlib", "rospy"}


@pytest.fixture
def no_master():
    return os.environ | {"ROS_MASTER_URI": f"http://127.0.0.1:{free_port()}"}


@pytest.mark.parametrize(
    ("words", "unneeded"),
    [
        ("--help", HEAVY | {"numpy", "pydantic"}),
        ("status .", HEAVY | {"numpy"}),
        ("plan thesis", HEAVY),
        ("enrol thesis --consent v1 --identity 1 --out people", HEAVY),
        ("export . --out tables", HEAVY),
        ("replay P1 --game 1 --out game.gif", HEAVY),
        ("report . --out report", {"torch", "numba", "distributed"}),
        ("simulate short.yaml --out one", HEAVY - {"numba", "scipy"}),
    ],
)
def test_a_command_loads_only_what_it_needs(tmp_path, words, unneeded):
    simulated(tmp_path)
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    lines = coplay(*words.split(), cwd=tmp_path, env=env).splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines if line.startswith("import time")}
    assert "coplay.cli" in loaded
    assert not loaded & unneeded


@pytest.mark.parametrize("command", ["arm", "watch", "calibrate --out x.yaml"])
def test_an_operators_command_says_what_is_missing(command, no_master):
    assert "Nothing is running" in coplay(*command.split(), env=no_master, fails=True)
    without_ros = no_master | {"PYTHONPATH": ""}
    assert "needs ROS" in coplay(*command.split(), env=without_ros, fails=True)


def test_the_doctor_passes_a_ready_machine_once_each_key_has_arrived(tmp_path, no_master):
    study = study_file(tmp_path, transfer=[{"kind": "policy-reuse"}], protocol={"break_s": 600})
    command = ["coplay", "doctor", study, "--keys", "--out", tmp_path]
    with private_desktop() as desktop:
        options = {"env": no_master | desktop.env, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **options) as doctor:
            while doctor.poll() is None:
                desktop.xdotool("key", "i", "k", "comma", "Up", "Down", "Left", "Right")
            printed = doctor.stdout.read()
    assert doctor.returncode == 0, printed
    assert "Every key arrived" in printed
    assert "skip Pose" in printed


@pytest.mark.parametrize(
    ("settings", "failure"),
    [
        ({"transfer": [{"kind": "policy-reuse", "expert": "gone.npz"}]}, "`coplay expert`"),
        ({"updates": {"offline": 10**8}, "protocol": {"break_s": 1}}, "Allow more time"),
        ({}, "no audio device"),
    ],
)
def test_the_doctor_says_how_to_mend_a_failure(tmp_path, no_master, settings, failure):
    env = no_master | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "none-such"}
    study = study_file(tmp_path, **settings)
    assert failure in coplay("doctor", study, "--out", tmp_path, env=env, fails=True)
