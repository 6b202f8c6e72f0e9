"""The 15 faults of docs/safety.md, each on a real ROS graph."""

import math
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
import rosbag
from coplay_ros.msg import WatchdogStatus

from tests.support.arm import ARM, SAFETY, program
from tests.support.arm_graph import COMMAND_TOPIC, DRIVER, MOTION, WATCHDOG, arm_graph
from tests.support.master import wait_until

CORNER = [-0.349, 0.33]


def speed(state):
    return math.hypot(state.velocity.x, state.velocity.y)


def assert_still(graph):
    graph.wait_for_rest()
    assert not any(any(joints.velocity) for joints in graph.next(graph.joints, 20))


def assert_latches(graph, reason):
    """The latch states its reason and outlasts its cause, and only arming ends it."""
    assert reason in graph.wait_for_mode("fault").reason
    graph.inject("clear")
    refusal = graph.call("/play", True)
    assert not refusal.success
    assert reason in refusal.message
    assert_still(graph)
    assert graph.statuses[-1].mode == "fault"


def assert_recovers(graph):
    graph.arm()
    assert graph.call("/play", True).success
    # The integrators and the actions were cleared.
    assert max(map(speed, graph.next_states(20))) < 0.001


def start_reset(graph, pool):
    graph.arm()
    result = pool.submit(graph.call, "/reset", CORNER)
    wait_until(lambda: result.done() or graph.statuses[-1].mode == "reset", "the reset")
    return result


def test_01_the_watchdog_stops_the_arm_when_the_motion_node_is_killed(graph):
    graph.cruise()
    graph.signal(MOTION)
    assert_still(graph)
    graph.start(MOTION)
    assert graph.statuses[-1].mode == "disarmed"
    assert_recovers(graph)


def test_01_the_watchdog_stops_the_arm_when_the_motion_node_freezes(graph):
    watchdog = graph.listen(WATCHDOG, "/watchdog/status", WatchdogStatus)
    graph.cruise()
    graph.signal(MOTION, signal.SIGSTOP)
    assert_still(graph)
    assert "stalled" in watchdog[-1].reason
    graph.signal(MOTION, signal.SIGCONT)
    assert_latches(graph, "stalled")
    assert_recovers(graph)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_02_the_motion_node_latches_without_the_watchdog(graph, number):
    graph.cruise()
    graph.signal(WATCHDOG, number)
    assert_latches(graph, "watchdog")
    assert "watchdog" in graph.call("/arm").message


@pytest.mark.parametrize("stop", ["pause", "protective_stop", "safeguard_stop", "emergency_stop"])
def test_03_nothing_moves_by_itself_after_a_stop(graph, stop):
    graph.cruise()
    graph.inject(stop)
    # The speed scaling and the safety mode race each other, and either latches.
    assert_latches(graph, "the robot is")
    assert_recovers(graph)


def test_03_the_real_drivers_safety_mode_type_is_understood(tmp_path):
    topic = "/ur_hardware_interface/safety_mode"
    with arm_graph(tmp_path, nodes=["stranger", MOTION]) as graph:
        graph.start(DRIVER, remap=[f"{topic}:=/unheard"])
        graph.publish("stranger", topic, 6)
        wait_until(lambda: "emergency stop" in graph.statuses[-1].reason, "the safety mode")
        assert "emergency stop" in graph.call("/arm").message


@pytest.mark.parametrize(("value", "action"), [("nan", 0), ("inf", 1), ("-1e300", -1), (1.1, 1)])
def test_04_only_the_sign_of_an_action_counts(graph, value, action):
    graph.cruise()
    graph.act(agent=action - 1 if action > -1 else 0, human=0 if action else 1)
    first = len(graph.commands)
    graph.publish("rl_control", "/agent_action_topic", value)
    graph.publish("teleop_keyboard", "/human_action_topic", value)
    wait_until(
        lambda: graph.states[-1].agent_action == graph.states[-1].human_action == action, "actions"
    )
    graph.next(graph.commands, 10)
    assert all(abs(v) < math.pi for command in graph.commands[first:] for v in command.data)


@pytest.mark.parametrize("fault", ["nan_state", "huge_state"])
def test_04_impossible_joint_states_are_never_forwarded(graph, fault):
    graph.cruise()
    graph.inject(fault)
    assert_latches(graph, "impossible values")
    assert all(abs(v) < math.pi for command in graph.commands for v in command.data)
    assert all(abs(state.position.x) < 1 for state in graph.states)


def test_04_an_impossible_speed_scaling_latches(graph):
    graph.start("stranger")
    graph.cruise()
    graph.publish("stranger", "/speed_scaling_factor", "nan")
    assert_latches(graph, "speed scaling of nan")


@pytest.mark.parametrize("start", [[math.nan, 0.2], [-0.3, math.inf], [1e9, 0.2], [-0.3], []])
def test_04_an_impossible_start_is_refused(graph, start):
    graph.arm()
    assert not graph.call("/reset", start).success
    assert_still(graph)


@pytest.mark.parametrize("fault", ["silent_state", "frozen_state"])
def test_05_silent_or_frozen_joint_states_latch(graph, fault):
    graph.cruise()
    graph.inject(fault)
    assert_latches(graph, "joint states")


def test_05_frozen_joint_states_latch_at_rest_too(graph):
    graph.arm()
    graph.inject("frozen_state")
    assert_latches(graph, "too slowly")


def test_05_a_dead_driver_latches(graph):
    graph.cruise()
    graph.signal(DRIVER)
    assert "driver" in graph.wait_for_mode("fault").reason


@pytest.mark.parametrize("fault", ["reordered_joints", "gripper"])
def test_06_joints_are_mapped_by_name(graph, fault):
    graph.arm()
    graph.inject(fault)
    assert graph.call("/reset", [-0.26, 0.24]).success
    position = graph.next_states(2)[-1].position
    assert (position.x, position.y, position.z) == pytest.approx((-0.26, 0.24, 0.173), abs=6e-4)


def test_06_an_incomplete_message_is_not_fresh_state(graph):
    graph.cruise()
    graph.inject("gripper")
    graph.inject("missing_joint")
    assert_latches(graph, "all six joints")


def test_07_the_latch_outlasts_the_pendants_program(graph):
    graph.cruise()
    graph.inject("program_stop")
    graph.wait_for_mode("fault")
    assert "program is not running" in graph.call("/arm").message
    assert_latches(graph, "pendant")


def test_08_full_speed_into_a_wall_and_straight_back_stays_inside(graph):
    graph.arm()
    assert graph.call("/play", True).success
    first = len(graph.states)
    for _ in range(2):
        graph.act(agent=-1, human=1)
        wait_until(lambda: graph.states[-1].position.y > ARM["y_max_m"] - 1e-3, "the wall")
        graph.next_states(15)
        graph.act(agent=-1, human=-1)
        wait_until(lambda: graph.states[-1].position.y < ARM["y_max_m"] - 0.01, "backing off")
    states = graph.states[first:]
    # While this machine stalls the motion node, the arm goes on at its last speed.
    worst_gap_s = max((b.header.stamp - a.header.stamp).to_sec() for a, b in pairwise(states))
    allowed_m = 0.002 + ARM["max_speed_m_s"] * max(0, worst_gap_s - 0.016)
    assert max(state.velocity.y for state in states) == pytest.approx(0.2, abs=0.005)
    assert max(state.position.y for state in states) < ARM["y_max_m"] + allowed_m
    assert min(state.position.x for state in states) > ARM["x_min_m"] - allowed_m


@pytest.mark.parametrize(("pose", "why"), [("far_pose", "far from"), ("singular_pose", "singular")])
def test_09_a_bad_pose_is_refused_with_the_place_to_jog_to(graph, pose, why):
    graph.inject(pose)
    wait_until(lambda: graph.states[-1].position.z > 0.2, "the new pose")
    refusal = graph.call("/arm")
    assert not refusal.success
    assert why in refusal.message
    assert "to (-0.269, 0.250, 0.173) m" in refusal.message
    assert "X 269, Y -250, Z 173 mm" in refusal.message
    assert not graph.call("/reset", CORNER).success
    assert_still(graph)


@pytest.mark.parametrize("node", ["rl_control", "teleop_keyboard", "score_visualization"])
def test_10_a_dead_peer_latches(graph, node):
    graph.cruise()
    graph.signal(node)
    assert_latches(graph, f"/{node} is not running")
    graph.start(node)
    assert_recovers(graph)


def test_10_a_frozen_game_loop_latches(graph):
    graph.cruise()
    graph.signal("rl_control", signal.SIGSTOP)
    assert_latches(graph, "/rl_control does not answer")


def test_10_a_dead_recorder_latches(graph):
    graph.start("recorder")
    wait_until(lambda: any("/recorder" in link for link in graph.ask(MOTION, "getBusInfo")), "it")
    graph.cruise()
    graph.signal("recorder")
    assert_latches(graph, "/recorder is not running")


def test_11_a_far_reset_keeps_to_the_speed_cap(graph):
    graph.arm()
    first = len(graph.states)
    assert graph.call("/reset", CORNER).success
    arrived = graph.next_states(2)[-1]
    assert math.dist((arrived.position.x, arrived.position.y), CORNER) <= ARM["reset_tolerance_m"]
    fastest = max(map(speed, graph.states[first:]))
    assert fastest == pytest.approx(SAFETY["reset_speed_m_s"], rel=0.05)
    assert_still(graph)


@pytest.mark.parametrize(("fault", "why"), [("blocked", "blocked"), ("silent_state", "joint")])
def test_11_a_reset_that_is_blocked_or_without_state_ends(graph, fault, why):
    graph.inject("slider_down")
    with ThreadPoolExecutor() as pool:
        result = start_reset(graph, pool)
        graph.inject(fault)
        assert not result.result().success
    assert_latches(graph, why)


@pytest.mark.parametrize(("abort", "mode"), [(("/play", False), "hold"), (("/disarm",), "fault")])
def test_11_a_reset_can_be_aborted(graph, abort, mode):
    graph.inject("slider_down")
    with ThreadPoolExecutor() as pool:
        result = start_reset(graph, pool)
        assert graph.call(*abort).success
        assert not result.result().success
    graph.wait_for_mode(mode)
    assert_still(graph)
    assert graph.states[-1].position.y < CORNER[1] - 0.001


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_12_the_motion_node_delivers_zeros_on_its_way_out(graph, number):
    graph.cruise()
    graph.signal(WATCHDOG, signal.SIGSTOP)  # So that the zeros can only be the motion node's.
    graph.signal(MOTION, number)
    assert graph.processes[MOTION].returncode == 0
    assert_still(graph)


def test_12_rosnode_kill_delivers_zeros_too(graph):
    graph.cruise()
    graph.signal(WATCHDOG, signal.SIGSTOP)
    graph.ask(MOTION, "shutdown", "rosnode kill")
    assert graph.processes[MOTION].wait() == 0
    assert_still(graph)


def test_13_a_clock_jump_and_bursts_change_nothing(graph):
    graph.cruise()
    graph.inject("clock_jump")
    graph.inject("burst")
    graph.publish("rl_control", "/agent_action_topic", 0, repeat=2000)
    speeds = [speed(state) for state in graph.next_states(50)[10:]]
    assert graph.statuses[-1].mode == "play"
    assert speeds == pytest.approx([speeds[0]] * 40, abs=1e-3)


def test_13_a_stall_is_not_caught_up(graph):
    graph.cruise()
    first = len(graph.commands)
    graph.act(agent=1, human=0)
    graph.signal(MOTION, signal.SIGSTOP)
    graph.next(graph.joints, 25)
    graph.signal(MOTION, signal.SIGCONT)
    graph.next(graph.commands, 10)
    elbow = [command.data[2] for command in graph.commands[first:]]
    # One tick's acceleration changes the elbow by 0.007 rad/s, and the stall's by 0.17.
    assert 0.003 < max(abs(b - a) for a, b in pairwise(elbow)) < 0.03
    assert graph.statuses[-1].mode == "play"


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ([MOTION], "already running"),
        ([WATCHDOG], "already running"),
        (["simulated_arm"], "already running"),
        (["simulated_arm", "__name:=other_arm"], "already publishes /joint_states"),
    ],
)
def test_14_a_second_node_refuses_to_start(graph, command, why):
    graph.arm()
    second = graph.spawn("second", program(command[0]), *command[1:], stderr=subprocess.PIPE)
    assert second.wait() == 1
    assert why in second.stderr.read()
    assert graph.next(graph.statuses, 1)[0].mode == "hold"


def test_14_a_foreign_commander_latches(graph):
    graph.start("stranger")
    graph.cruise()

    def noticed():
        graph.publish("stranger", COMMAND_TOPIC, 0, 0, 0, 0, 0, 0)
        return graph.statuses[-1].mode == "fault"

    wait_until(noticed, "the latch")
    assert_latches(graph, "/stranger also commands the arm")


@pytest.mark.parametrize(
    ("topics", "why"),
    [
        (["/joint_states"], "publish the arm's joints"),
        (["/ee_state", "/motion_status"], "is a bag playing"),
    ],
)
def test_14_a_bag_played_beside_the_graph_latches(graph, tmp_path, topics, why):
    graph.arm()
    recorded = {
        "/joint_states": graph.next(graph.joints, 30),
        "/ee_state": graph.states[-30:],
        "/motion_status": graph.statuses[-1:],
    }
    with rosbag.Bag(tmp_path / "session.bag", "w") as bag:
        for topic in topics:
            for message in recorded[topic]:
                bag.write(topic, message, message.header.stamp)
    graph.play_bag(tmp_path / "session.bag")
    assert_latches(graph, why)
    assert why in graph.call("/arm").message


def test_15_the_slider_causes_no_wind_up_and_is_reported(graph):
    graph.arm()
    assert graph.call("/play", True).success
    graph.inject("slider_down")
    wait_until(lambda: graph.statuses[-1].speed_scaling == pytest.approx(0.3), "the slider")
    first = len(graph.states)
    graph.act(agent=1, human=0)
    graph.next_states(40)
    graph.act(agent=0, human=0)
    pushing_s = 0.008 * sum(state.agent_action for state in graph.states[first:])
    graph.inject("clear")
    wait_until(lambda: graph.statuses[-1].speed_scaling == 1, "the slider")
    expected_m_s = 0.3 * pushing_s * ARM["agent_acceleration_m_s2"]
    assert graph.next_states(3)[-1].velocity.x == pytest.approx(expected_m_s, rel=0.1)
    assert graph.statuses[-1].lowest_speed_scaling == pytest.approx(0.3)
    assert graph.call("/play", True).success
    wait_until(lambda: graph.statuses[-1].lowest_speed_scaling == 1, "a new game's flag")
