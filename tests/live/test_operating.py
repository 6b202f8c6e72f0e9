"""The operator's commands, refusals, and kills, on the real graph."""

import signal
import subprocess

import pytest
import rosbag
from coplay_ros.msg import MotionStatus

from coplay.study.store import Store
from coplay.study.study_file import load_study
from tests.support.arm import ARM, KINEMATICS, program
from tests.support.arm_graph import MOTION, Client
from tests.support.live import launched, write_study
from tests.support.master import private_master, wait_until

# Nobody wins this, so a game is in play until the test ends it.
ENDLESS = {"max_steps": 3000, "goal_speed_m_s": 1e-9, "goal_radius_m": 1e-6}
SPACE = "{key: space, pressed: true}"


def events(launch, kind):
    with Store(launch.session) as store:
        query = "SELECT text FROM events WHERE kind = ?"
        return [text for (text,) in store.connection.execute(query, [kind])]


def test_the_operator_pauses_voids_notes_and_stops(tmp_path):
    with launched(tmp_path, study=write_study(tmp_path, task=ENDLESS)) as launch:
        launch.wait_for_stage("playing")
        with launched(tmp_path, master=launch.master, participant="P2") as second:
            second.wait_for_end()
        assert "already running" in second.output
        assert not second.session.exists()

        launch.coplay("pause")
        launch.wait_for_stage("paused")
        assert "0 won, 0 lost, 1 void" in launch.coplay("watch", "--once").stdout
        launch.coplay("note", "=sneezed; <b>twice</b>")
        launch.coplay("go")
        launch.wait_for_stage("playing")
        assert "Game 1 is void" in launch.coplay("void", "a phone rang").stdout
        launch.wait_for_output("a phone rang")
        launch.wait_for_stage("playing")
        launch.coplay("inject", "protective_stop")
        launch.wait_for_output("coplay: Fault")
        assert launch.coplay("arm", check=False).returncode == 1
        launch.coplay("stop")
        launch.wait_for_end()

    assert launch.outcomes() == [(1, True)] * 3
    assert events(launch, "note") == ["=sneezed; <b>twice</b>"]
    assert "stop" in events(launch, "fault")[0]  # Either of the stop's two signs may come first.
    assert "participant:=P1 out:=data partner:=simulated" in launch.output


def test_voiding_in_a_break_repeats_the_game_before_it(tmp_path):
    study = write_study(tmp_path, protocol={"break_s": 600}, updates={"offline": 10})
    with launched(tmp_path, study=study) as launch:
        launch.wait_for_stage("break")
        launch.coplay("void", "looked away")
        launch.wait_for(lambda: len(launch.games()) == 2, "the repeat")
    assert launch.outcomes() == [(1, True), (1, False)]


def test_voiding_a_game_that_a_pause_voided_spares_the_one_before(tmp_path):
    study = write_study(tmp_path, ENDLESS | {"practice": {"max_steps": 2}}, {"practice_games": 1})
    with launched(tmp_path, study=study) as launch:
        launch.wait_for(lambda: launch.games() and launch.stage() == "ready", "game 2")
        launch.wait_for_stage("playing")
        launch.coplay("pause")
        launch.wait_for_stage("paused")
        assert "Game 2 is void already" in launch.coplay("void", "sneezed").stdout
        assert launch.outcomes() == [(1, False), (2, True)]
        launch.coplay("void", "that one too", "--previous")
        launch.coplay("stop")
        launch.wait_for_end()
    assert launch.outcomes() == [(1, True), (2, True)]


def test_a_frozen_master_leaves_no_arm_in_play(tmp_path):
    with launched(tmp_path, study=write_study(tmp_path, task=ENDLESS)) as launch:
        launch.wait_for_stage("playing")
        statuses = Client(launch.master).listen(MOTION, "/motion_status", MotionStatus)
        launch.master.process.send_signal(signal.SIGSTOP)
        launch.wait_for_output("To go on")
        wait_until(lambda: statuses[-1].mode != "play", "the arm to stop")
        launch.master.kill()
    assert "master is gone" in launch.games()[-1].flags


def test_the_session_goes_on_after_each_node_is_killed(tmp_path):
    nodes = "robot_movement_generation watchdog ur_hardware_interface simulated_partner"
    nodes = [*nodes.split(), "score_visualization", "recorder"]
    with launched(tmp_path, study=write_study(tmp_path, task=ENDLESS)) as launch:
        for kills, node in enumerate(nodes, start=1):
            launch.wait_for_stage("playing")
            launch.node(f"/{node}").kill()
            launch.wait_for_output("(train): void", times=kills)
            launch.wait_for_stage("paused")
            launch.arm()
        launch.wait_for_stage("playing")

    assert launch.outcomes() == [(1, True)] * (len(nodes) + 1)
    for name in ("session-001.bag", "session-002.bag"):
        with rosbag.Bag(str(launch.session / name)) as bag:
            assert bag.get_message_count("/ee_state")


def test_a_launch_goes_on_after_the_game_loop_or_the_master_is_killed(tmp_path):
    study = write_study(tmp_path, task={"max_steps": 15}, protocol={"training_games": 4})
    with launched(tmp_path, study=study) as launch:
        launch.wait_for(launch.games, "a game")
        launch.node("/rl_control").send_signal(signal.SIGKILL)
        launch.wait_for_end()
    before = launch.games()
    with launched(tmp_path, study=study) as launch:
        launch.wait_for(lambda: len(launch.games()) > len(before), "another game")
        launch.master.kill()
        launch.wait_for_end()
    assert "master is gone" in launch.output

    changed = tmp_path / "changed.yaml"
    changed.write_text(f"name: short\nextends: {study}\ntask: {{goal_radius_m: 0.02}}")
    with launched(tmp_path, study=changed) as launch:
        launch.wait_for_end()
    assert "-    goal_radius_m: 0.01\n+    goal_radius_m: 0.02" in launch.output

    with launched(tmp_path, study=study) as launch:
        launch.wait_for_end()
    assert launch.games()[: len(before)] == before
    assert [number for number, void in launch.outcomes() if not void] == [1, 2, 3, 4, 5]


def test_a_real_arm_waits_for_the_operator_who_checks_it(tmp_path):
    study = write_study(tmp_path, display={"countdown_s": 0, "result_s": 8})
    with private_master(tmp_path / "ros") as master:
        master.call("setParam", "/coplay/arm", ARM)
        master.call("setParam", "/motion/kinematics", KINEMATICS)
        driver = [program("simulated_arm"), "__name:=a_driver_by_another_name"]
        with (
            launched(tmp_path, master=master, study=study, robot="external") as launch,
            launch.beside(*driver),
        ):
            launch.wait_for_output("run `coplay arm`")
            checks = launch.coplay("doctor", study, "--out", tmp_path, check=False).stdout
            assert "It can be armed where it is" in checks
            assert "skip Keys" in checks
            out = tmp_path / "lab.yaml"
            unmoved = launch.coplay("calibrate", "--out", out, typed="\n\n\n", check=False)
            assert "at least 0.04 m" in unmoved.stderr
            assert not out.exists()
            assert not launch.games()
            launch.arm()
            launch.wait_for_output("Game 1")
            for presses in (1, 2):  # A pause that the participant begins, and ends.
                with launch.beside("rostopic", "pub", "/key_events", "coplay_ros/KeyEvent", SPACE):
                    launch.wait_for_output("`coplay go`", times=presses)
            assert launch.stage() == "paused"
            launch.coplay("go")
            launch.wait_for_end()
            with launched(tmp_path, master=master, participant="P2") as beside_driver:
                beside_driver.wait_for_end()
    assert launch.outcomes() == [(1, False), (2, False)]
    assert "driver is running" in beside_driver.output


def test_calibration_writes_a_study_from_three_places(tmp_path):
    out = tmp_path / "lab.yaml"
    with private_master(tmp_path / "ros") as master:
        options = {
            "env": master.env | {"PYTHONUNBUFFERED": "1"},
            "text": True,
            "stdout": subprocess.PIPE,
        }
        command = ["coplay", "calibrate", "--out", out]
        with subprocess.Popen(command, stdin=subprocess.PIPE, **options) as calibrate:
            for x, y in (-0.25, 0.2), (-0.15, 0.1), (-0.3, 0.3):
                state = f"{{position: {{x: {x}, y: {y}, z: 0.2}}}}"
                jogged = ["rostopic", "pub", "/ee_state", "coplay_ros/State", state]
                with subprocess.Popen(jogged, **options) as arm:
                    arm.stdout.readline()  # It says when it has published.
                    print(file=calibrate.stdin, flush=True)
                    assert f"x {x:.4f}" in calibrate.stdout.readline()
                    arm.terminate()
            assert "Wrote" in calibrate.stdout.read()
    task = load_study(out).conditions["ppr"].task
    assert task.goal_m == (-0.25, 0.2)
    assert list(task.workspace.model_dump().values()) == [-0.3, -0.15, 0.1, 0.3, 0.2]
    assert task.starts_m == ((-0.29, 0.11), (-0.29, 0.29), (-0.16, 0.11), (-0.16, 0.29))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"study": "bad.yaml"}, "bad.yaml, line 3: display.sound"),
        ({"robot": "ur3", "robot_ip": "127.0.0.1"}, "needs the ROS package ur_robot_driver"),
        ({"particpant": "P007"}, "no argument particpant"),
        ({"robot": "UR5"}, "robot:=UR5"),
        ({"study": "thesis"}, "condition:= no-transfer, ppr"),
        ({"participant": "../P1"}, "cannot be a participant's code"),
        ({"partner": "keyboard"}, "no display"),
    ],
)
def test_a_bad_launch_starts_no_node(tmp_path, arguments, cause):
    (tmp_path / "bad.yaml").write_text("extends: demo\ndisplay:\n  sound: Fasle\n")
    with launched(tmp_path, **arguments) as launch:
        launch.wait_for_end()
    assert cause in launch.output
    assert "started with pid" not in launch.output
    assert not (tmp_path / "data").exists()
