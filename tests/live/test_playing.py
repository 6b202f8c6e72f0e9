"""Whole sessions through the launch file, with a real window and real keys."""

import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import rosbag

from coplay.study.store import Store
from tests.support.live import launched, write_study
from tests.support.xvfb import private_desktop

WINDING_BOARD = """
#######
#S....#
#####.#
#.....#
#.#####
#....G#
#######
"""
ANOTHER_WINDOW = "import pygame, time; pygame.display.set_mode((99, 99)); time.sleep(600)"


@pytest.fixture
def desktop():
    with private_desktop() as desktop:
        yield desktop


def play_keys(launch, desktop, *actions):
    launch.wait_for_stage("playing")
    for action in actions:
        desktop.xdotool(*action.split(), "sleep", "0.7")


def stored_steps(launch):
    with Store(launch.session) as store:
        return [store.steps(game_id) for game_id in store.games()]


def runs_of(values):
    return [value for i, value in enumerate(values) if i == 0 or value != values[i - 1]]


def test_demo_stores_the_keys_that_were_pressed(tmp_path, desktop):
    with launched(tmp_path, desktop=desktop, study="demo") as launch:
        desktop.window()

        def counts_down():
            desktop.xdotool("key", "Return")  # Past the instructions.
            return launch.stage() in ("ready", "countdown")

        launch.wait_for(counts_down, "the first game")
        launch.wait_for_stage("countdown")
        desktop.xdotool("key", "comma")
        play_keys(launch, desktop, "key i", "key k", "key Down", "key q")
        launch.coplay("stop")
        launch.wait_for_end()

    (steps,) = stored_steps(launch)
    actions = runs_of([0, *(step.human_action for step in steps)])
    assert actions == [0, 1, 0, -1], "A key in the countdown, or a stray one, does nothing"
    assert steps[0].state[2:] == pytest.approx((0, 0), abs=2e-3)
    pushed = [step for step in steps if step.human_mean == 1][-1]
    assert pushed.next_state[3] > pushed.state[3]


def test_without_real_time_priority_the_motion_node_takes_short_turns(tmp_path):
    study = write_study(tmp_path, protocol={"break_s": 2}, updates={"offline": 50})
    with launched(tmp_path, real_time=False, study=study) as launch:
        launch.wait_for_output("Game 1")
        motion = launch.node("/robot_movement_generation").pid
        assert os.sched_getscheduler(motion) == os.SCHED_OTHER
        if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (6, 15):
            assert re.search(r"se\.slice\s+:\s+500000", Path(f"/proc/{motion}/sched").read_text())
        launch.wait_for_end()
    assert "P1 has finished" in launch.output


def test_a_session_leaves_its_store_and_a_bag_that_commands_no_arm(tmp_path):
    study = write_study(tmp_path, protocol={"break_s": 2}, updates={"offline": 50})
    with launched(tmp_path, study=study) as launch:
        launch.wait_for_output("Game 1")
        listening = {
            connection.laddr.ip
            for process in psutil.Process(launch.process.pid).children(recursive=True)
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        launch.wait_for_end()
        assert "P1 has finished" in launch.output
        assert "The arm has stopped" not in launch.output
        with launched(tmp_path, master=launch.master, study=study) as again:
            again.wait_for_end()

    assert listening == {"127.0.0.1"}
    assert "never overwritten" in again.output
    assert [(game.phase, game.steps) for game in launch.games()] == [("train", 5), ("test", 5)]
    with rosbag.Bag(str(launch.session / "session-001.bag")) as bag:
        topics = bag.get_type_and_topic_info().topics
        training = [message.data for _, message, _ in bag.read_messages(["/train_topic"])]
    assert topics["/score_topic"].message_count == 2
    assert {"/screen", "/ee_state", "/joint_states", "/recorded/joint_command"} <= set(topics)
    assert not [topic for topic in topics if "controller" in topic or "heartbeat" in topic]
    assert runs_of(training)[:3] == [False, True, False]


def test_the_maze_acts_while_arrows_are_held_and_space_pauses(tmp_path, desktop):
    study = write_study(
        tmp_path,
        task={"kind": "maze", "max_steps": 3000, "board": WINDING_BOARD},
        protocol={"test_games": 0, "random_training_games": 1},
        updates={"online_per_step": 1},
    )
    with launched(tmp_path, desktop=desktop, study=study) as launch:
        play_keys(launch, desktop, "keydown Left", "keyup Left", "key space")
        launch.wait_for_stage("paused")
        nodes = {node for _, nodes in launch.master.call("getSystemState")[0] for node in nodes}
        desktop.xdotool("sleep", "1", "key", "space")
        play_keys(launch, desktop, "keydown Right", "keyup Right")
        launch.coplay("stop")
        launch.wait_for_end()

    assert "/physics" in nodes
    assert not nodes & {"/robot_movement_generation", "/ur_hardware_interface"}
    (steps,) = stored_steps(launch)
    assert runs_of([0, *(step.human_action for step in steps)]) == [0, 1, 0, -1, 0]
    assert steps[-1].time_s < 0.2 * (len(steps) + 1), "A pause is not play time"


def test_losing_the_focus_pauses_until_the_window_has_it_again(tmp_path, desktop):
    study = write_study(tmp_path, task={"max_steps": 3000, "goal_radius_m": 1e-6})
    with launched(tmp_path, desktop=desktop, study=study) as launch:
        window = desktop.window()
        play_keys(launch, desktop, "key i")
        other = launch.env | {"SDL_VIDEO_X11_WMCLASS": "other"}
        with subprocess.Popen([sys.executable, "-c", ANOTHER_WINDOW], env=other) as intruder:
            try:
                desktop.xdotool(
                    "search", "--sync", "--onlyvisible", "--class", "other", "windowfocus"
                )
                launch.wait_for_stage("paused")
            finally:
                intruder.kill()
        desktop.xdotool("windowfocus", window)
        play_keys(launch, desktop, "key q")
        desktop.close(window)
        launch.wait_for_end()

    assert [game.flags for game in launch.games()] == [
        "Paused: the participant's window lost the focus.",
        "The participant's window was closed.",
    ]
    assert {step.human_action for step in stored_steps(launch)[1]} == {0}


def test_two_people_share_a_keyboard_and_answers_are_stored(tmp_path, desktop):
    form = {"title": "Πώς πήγε;", "items": [{"id": "fun", "text": "Fun?"}]}
    study = write_study(
        tmp_path,
        task={"kind": "maze", "max_steps": 30, "board": WINDING_BOARD},
        protocol={"players": "pair", "training_games": 0, "after": ["end"]},
        forms={"end": form},
    )
    with launched(tmp_path, desktop=desktop, study=study) as launch:
        play_keys(launch, desktop, "keydown w keydown Left", "keyup w keyup Left")
        launch.wait_for_stage("form")

        def answered():
            desktop.xdotool("sleep", "0.3", "key", "5", "Return")
            return "has finished" in launch.output

        launch.wait_for(answered, "the answer")

    (steps,) = stored_steps(launch)
    assert (1, 1, "person") in {(s.agent_action, s.human_action, s.source) for s in steps}
    with Store(launch.session) as store:
        assert store.answers() == [("end", "after", "fun", "5", "screen")]


def test_another_teleop_node_plays_and_only_its_sign_counts(tmp_path):
    study = write_study(tmp_path, task={"max_steps": 10}, protocol={"test_games": 0})
    twist = "{linear: {x: 0.55}}"
    with (
        launched(tmp_path, study=study, partner="external") as launch,
        launch.beside(
            "rostopic", "pub", "-r", "20", "/human_action_topic", "geometry_msgs/Twist", twist
        ),
    ):
        launch.wait_for_end()
    (steps,) = stored_steps(launch)
    assert steps[-1].human_action == 1
