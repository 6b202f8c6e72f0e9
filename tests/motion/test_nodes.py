"""What the C++ nodes do when nothing goes wrong, and the simulated arm's likeness to the driver."""

import copy
import math
import os
import subprocess

import psutil
import pytest
import yaml

from tests.support.arm import ARM, KINEMATICS, ROOT, program
from tests.support.arm_graph import COMMAND_TOPIC, DRIVER, MOTION, PEERS, WATCHDOG, arm_graph
from tests.support.master import wait_until


def test_a_game_starts_at_rest_whatever_was_pressed_before(graph):
    graph.cruise()
    graph.act(agent=1, human=1)
    assert graph.call("/play", False).success
    graph.publish("teleop_keyboard", "/human_action_topic", -1)
    assert graph.call("/reset", [-0.3, 0.2]).success
    graph.wait_for_rest()
    assert graph.call("/play", True).success
    wait_until(lambda: graph.states[-1].playing, "the game")
    for state in graph.next_states(20):
        assert (state.human_action, state.agent_action) == (0, 0)
        assert math.hypot(state.velocity.x, state.velocity.y) < 1e-4


def test_training_holds_the_arm_and_its_end_starts_nothing(graph):
    graph.cruise()
    graph.publish("rl_control", "/train_topic", 1)
    graph.wait_for_mode("hold")
    assert "/train_topic" in graph.call("/reset", [-0.3, 0.2]).message
    graph.publish("rl_control", "/train_topic", 0)
    graph.publish("rl_control", "/agent_action_topic", 1)
    assert not any(any(command.data) for command in graph.next(graph.commands, 25))
    wait_until(lambda: graph.call("/play", True).success, "training to end")


def test_a_game_loop_that_dies_in_training_does_not_block_the_next(graph):
    graph.cruise()
    graph.publish("rl_control", "/train_topic", 1)
    graph.wait_for_mode("hold")
    graph.signal("rl_control")
    graph.wait_for_mode("fault")
    graph.start("rl_control")
    graph.cruise()
    assert graph.states[-1].playing


def test_each_latch_is_counted_once(graph):
    before = graph.statuses[-1].fault_count
    graph.arm()
    graph.call("/disarm")
    graph.call("/disarm")
    status = graph.next(graph.statuses, 2)[-1]
    assert (status.fault_count, status.reason) == (before + 1, "stopped by the operator")


def test_the_status_shows_the_margin_to_a_false_latch(graph):
    graph.cruise()
    status = graph.next(graph.statuses, 2)[-1]
    gaps = dict(zip(status.peers, status.worst_gaps_s, strict=True))
    assert set(gaps) == {"joint_states", MOTION, WATCHDOG, *PEERS}
    assert all(gaps[peer] > 0 for peer in PEERS)
    assert 0 < status.period_p99_s <= status.period_max_s


def test_a_live_peer_that_hangs_up_on_idle_callers_is_not_taken_for_dead(graph):
    graph.arm()
    assert {status.mode for status in graph.next(graph.statuses, 15)} == {"hold"}


def test_the_nodes_listen_on_loopback_only(graph):
    for name in (MOTION, WATCHDOG, DRIVER):
        sockets = psutil.Process(graph.processes[name].pid).net_connections("tcp")
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}


def test_an_unknown_fault_lists_the_known_ones(graph):
    answer = graph.call(f"/{DRIVER}/inject_fault", "gremlins")
    assert not answer.success
    assert "protective_stop" in answer.message


def test_the_node_starts_disarmed_and_a_missing_peer_is_no_fault(tmp_path):
    with arm_graph(
        tmp_path, nodes=["rl_control", "teleop_keyboard", DRIVER, WATCHDOG, MOTION]
    ) as g:
        wait_until(lambda: g.statuses[-1].reason == "/score_visualization is not running", "why")
        assert g.call("/arm").message == "/score_visualization is not running"
        g.start("score_visualization")
        wait_until(lambda: not g.statuses[-1].reason, "readiness")
        assert not g.call("/play", True).success
        assert not g.call("/reset", [-0.3, 0.2]).success
        assert {(s.mode, s.fault_count) for s in g.statuses} == {("disarmed", 0)}
        assert not any(any(command.data) for command in g.commands)


def test_the_stock_teleop_node_is_missed_even_without_a_heartbeat_or_a_master(tmp_path):
    with arm_graph(tmp_path, heartbeats=["rl_control"]) as graph:
        graph.arm()
        graph.call("/play", False)
        graph.master.kill()
        assert graph.call("/arm").success
        assert graph.next(graph.statuses, 3)[-1].mode == "hold"
        graph.signal("teleop_keyboard")
        assert "no keyboard node" in graph.wait_for_mode("fault").reason


def test_an_arm_jogged_roughly_into_place_is_brought_in_by_the_reset(tmp_path):
    with arm_graph(tmp_path, nodes=[*PEERS, DRIVER, WATCHDOG]) as graph:
        moved = {"x_min_m": -0.229, "height_m": 0.203, "reset_gain_per_s": 6.0}
        graph.master.call("setParam", "/coplay/arm", ARM | moved)
        graph.start(MOTION)
        graph.arm()
        assert "reset it first" in graph.call("/play", True).message
        assert graph.call("/reset", [-0.22, 0.25]).success
        position = graph.next_states(2)[-1].position
        assert (position.x, position.z) == pytest.approx((-0.22, 0.203), abs=5e-4)
        assert graph.call("/play", True).success


def test_a_real_arm_gets_the_drivers_bring_up_with_velocity_control(tmp_path):
    driver = tmp_path / "ur_robot_driver"
    (driver / "launch").mkdir(parents=True)
    (driver / "package.xml").write_text("<package><name>ur_robot_driver</name></package>")
    names = ["robot_ip", "kinematics_config", "controllers", "stopped_controllers"]
    echoes = "".join(f'<arg name="{n}"/><param name="{n}" value="$(arg {n})"/>' for n in names)
    (driver / "launch/ur3_bringup.launch").write_text(f"<launch>{echoes}</launch>")

    def describe(option):
        command = ["roslaunch", option, "coplay_ros", "arm.launch", "robot:=ur3", "robot_ip:=arm"]
        path = {"ROS_PACKAGE_PATH": f"{tmp_path}:{os.environ['ROS_PACKAGE_PATH']}"}
        return subprocess.check_output(command, env=os.environ | path, text=True)

    assert describe("--nodes").split() == [f"/{MOTION}", f"/{WATCHDOG}"]
    given = yaml.safe_load(describe("--dump-params"))
    assert given["/robot_ip"] == "arm"
    assert given["/kinematics_config"].endswith("config/ur3_kinematics.yaml")
    assert "joint_group_vel_controller" in given["/controllers"].split()
    assert given["/stopped_controllers"] == "scaled_pos_joint_traj_controller"


def test_the_simulated_arm_has_the_drivers_quirks(tmp_path):
    with arm_graph(tmp_path, nodes=["stranger", DRIVER]) as graph:

        def settles_at(pan_rad_s):
            wait_until(lambda: graph.joints[-1].velocity[2] == pan_rad_s, f"{pan_rad_s} rad/s")
            assert {joints.velocity[2] for joints in graph.next(graph.joints, 10)} == {pan_rad_s}

        assert graph.joints[-1].name == sorted(graph.joints[-1].name)
        graph.publish("stranger", COMMAND_TOPIC, 0.1, 0, 0, 0, 0, 0)
        settles_at(0.1)
        graph.publish("stranger", COMMAND_TOPIC, 0, 0, 0)
        settles_at(0.1)
        graph.signal("stranger")
        settles_at(0.1)
        graph.inject("pause")
        settles_at(0)
        graph.inject("clear")
        settles_at(0.1)
        graph.inject("program_stop")
        settles_at(0)
        graph.inject("clear")
        settles_at(0)
        graph.start("stranger")
        graph.publish("stranger", COMMAND_TOPIC, 1000, "nan", 0, 0, 0, 0)
        wait_until(lambda: graph.joints[-1].velocity[2] > 2 * math.pi, "a wild speed")
        assert math.isnan(graph.joints[-1].velocity[1])


def test_a_calibration_reaches_the_nodes_however_yaml_spelt_its_numbers(tmp_path):
    calibration = copy.deepcopy(KINEMATICS)
    calibration["shoulder"] |= {"x": "1e-02"}
    with arm_graph(tmp_path, nodes=[DRIVER]) as graph:
        graph.master.call("setParam", "/motion/kinematics", calibration)
        graph.start(MOTION)
        assert graph.next_states(1)[0].position.x == pytest.approx(-0.269 - 0.01, abs=1e-5)


@pytest.mark.parametrize("value", [None, "0.17 m"])
def test_a_parameter_has_no_default(tmp_path, value):
    with arm_graph(tmp_path, nodes=[]) as graph:
        arm = {key: v for key, v in (ARM | {"height_m": value}).items() if v is not None}
        graph.master.call("setParam", "/coplay/arm", arm)
        node = graph.spawn(MOTION, program(MOTION), stderr=subprocess.PIPE)
        assert node.wait() == 1
        assert "/coplay/arm/height_m is missing or is not a number" in node.stderr.read()


@pytest.mark.parametrize(
    ("given", "ros_ip"),
    [
        ({}, "127.0.0.1"),
        ({"ROS_MASTER_URI": "http://localhost:11311/"}, "127.0.0.1"),
        ({"ROS_MASTER_URI": "http://localhost.example:11311"}, ""),
        ({"ROS_HOSTNAME": "lab.example"}, ""),
        ({"ROS_IP": "192.0.2.1"}, "192.0.2.1"),
    ],
)
def test_the_workspace_keeps_ros_on_loopback_unless_told_otherwise(given, ros_ip):
    script = '. scripts/env-hooks/50.coplay_ros.sh; printf %s "$ROS_IP"'
    environment = {"PATH": os.defpath} | given
    assert (
        subprocess.check_output(script, shell=True, cwd=ROOT, env=environment, text=True) == ros_ip
    )
