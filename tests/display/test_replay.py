"""replay.launch and plain `rosbag play`, on a private master and desktop."""

import contextlib
import signal
import subprocess

import psutil
import pytest
import rosbag
from coplay_ros import msg
from genpy import Time
from geometry_msgs.msg import Point, Twist
from std_msgs.msg import Empty, Float64MultiArray

from coplay.display import theme
from coplay.display.screen import Screen
from coplay.errors import UserError
from coplay.ros import replay_bag
from coplay.tasks.maze import Maze
from coplay.tasks.reach import Reach
from tests.support.master import private_master, wait_until
from tests.support.window_probe import node, running
from tests.support.xvfb import private_desktop

COMMAND = "/joint_group_vel_controller/command"


def write_bag(path, task=None, seconds=600):
    """A lost game, with topics that a replay must never play."""
    screen = Screen(stage="result", task=task or Reach(), outcome="loss", score=0)
    with rosbag.Bag(str(path), "w", compression="lz4", chunk_threshold=4096) as bag:
        for second in range(1, seconds + 1):
            for topic, message in (
                ("/screen", msg.Screen(json=screen.model_dump_json())),
                ("/ee_state", msg.State(position=Point(-0.2, 0.2, 0))),
                (COMMAND, Float64MultiArray(data=[1.0] * 6)),
                ("/human_action_topic", Twist()),
                ("/heartbeat/rl_control", Empty()),
            ):
                bag.write(topic, message, Time(second))
    return path


@contextlib.contextmanager
def launch(env, folder, *arguments):
    command = ("roslaunch", "--skip-log-check", "coplay_ros", "replay.launch", *arguments)
    with running(*command, env=env, cwd=folder, stdin=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(60)


def test_a_bag_cut_short_is_shown_and_nothing_leaves_the_namespace(tmp_path):
    whole = write_bag(tmp_path / "whole.bag").read_bytes()
    cut = tmp_path / "cut short.bag.active"
    cut.write_bytes(whole[: len(whole) // 2])
    with private_master(tmp_path / "ros") as master, private_desktop() as desktop:
        master.call("setParam", "/coplay/arm/height_m", 0.5)
        with launch(master.env | desktop.env, tmp_path, f"bag:={cut.name}") as replay:
            wait_until(lambda: desktop.area_of(theme.LOSS), "the lost game", 60)
            names = {name for table in master.call("getSystemState") for name, _ in table}
            parameters = set(master.call("getParam", "/"))
            nodes = psutil.Process(replay.pid).children()
            sockets = [socket for child in nodes for socket in child.net_connections()]
            assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
            assert master.call("getParam", "/coplay") == {"arm": {"height_m": 0.5}}
            desktop.close(desktop.window())
            assert replay.wait(60) == 0
    assert {"/replay/screen", "/replay/ee_state", "/replay/heartbeat"} <= names
    assert {name for name in names if not name.startswith(("/replay/", "/rosout"))} == set()
    assert not any("command" in name or "action" in name for name in names)
    assert parameters <= {"coplay", "replay", "roslaunch", "run_id", "rosversion", "rosdistro"}
    assert cut.read_bytes() == whole[: len(whole) // 2]


def test_a_replay_ends_with_its_bag_at_the_rate_given(tmp_path):
    write_bag(tmp_path / "a.bag", seconds=200)
    with private_master(tmp_path / "ros") as master:
        env = master.env | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
        with launch(env, tmp_path, "bag:=a.bag", "rate:=100") as replay:
            assert replay.wait(100) == 0
        assert master.call("getParam", "/replay/player/rate") == 100


def test_plain_rosbag_play_shows_a_session(tmp_path):
    play = ("rosbag", "play", write_bag(tmp_path / "a.bag"), "--topics", "/screen", "/ee_state")
    with (
        private_master(tmp_path / "ros") as master,
        private_desktop() as desktop,
        node("score_visualization", master.env | desktop.env),
        running(*play, env=master.env, stdin=subprocess.DEVNULL) as player,
    ):
        try:
            wait_until(lambda: desktop.area_of(theme.LOSS), "the lost game", 60)
        finally:
            player.terminate()
            player.wait(30)
        assert desktop.area_of(theme.LASER)


def test_rviz_gets_the_workspace_of_the_recorded_task(tmp_path):
    task = Reach(goal_m=(-0.3, 0.2))
    assert replay_bag.arm_parameters(write_bag(tmp_path / "a.bag", task, 1))["goal_x_m"] == -0.3
    with pytest.raises(UserError, match="maze task uses no arm"):
        replay_bag.arm_parameters(write_bag(tmp_path / "b.bag", Maze(), 1))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bag=."], "Try bag:="),
        (["bag=empty.bag"], "no message on /screen"),
        (["bag=notes.txt"], "not a bag"),
        (["bag=a.bag", "rate=0"], "rate:=0: "),
        (["bag=a.bag"], "There is no display"),
    ],
)
def test_a_bad_launch_is_refused_with_its_cause(words, message, tmp_path, monkeypatch):
    write_bag(tmp_path / "a.bag", seconds=1)
    write_bag(tmp_path / "empty.bag", seconds=0)
    (tmp_path / "notes.txt").write_text("Not a bag\n")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["replay_bag", "--player", "rate=1", "rviz=false", *words])
    with pytest.raises(SystemExit, match=message):
        replay_bag.main()
