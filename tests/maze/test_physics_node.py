"""The physics node on a real master, held to the plant that runs in process."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from coplay_ros.msg import MotionStatus, State

from coplay.ros.graph import state_of
from coplay.tasks.maze import Maze
from tests.support.arm_graph import ArmGraph
from tests.support.master import private_master, wait_until

TASK = Maze(step_s=1.0)  # A long step, so that a busy computer does not count as a stall.
START = TASK.at_rest(TASK.starts[1])
NODE = (sys.executable, "scripts/nodes/physics")


@contextmanager
def physics_graph(home):
    with private_master(home) as master:
        master.call("setParam", "/coplay/task", TASK.model_dump_json())
        graph = ArmGraph(master)
        try:
            graph.start("rl_control", "teleop_keyboard")
            start_physics(graph)
            yield graph
        finally:
            graph.close()


def start_physics(graph):
    graph.spawn("physics", *NODE)
    graph.statuses = graph.listen("physics", "/motion_status", MotionStatus)
    graph.states = graph.listen("physics", "/ee_state", State)
    wait_until(lambda: graph.states and graph.statuses, "the physics node")


@pytest.fixture(scope="module")
def shared_graph(tmp_path_factory):
    with physics_graph(tmp_path_factory.mktemp("ros")) as graph:
        yield graph


@pytest.fixture
def graph(shared_graph):
    assert shared_graph.call("/reset", START).success
    wait_until(lambda: state_of(held(shared_graph)) == START, "the start")
    shared_graph.wait_for_mode("hold")
    shared_graph.states.clear()
    return shared_graph


def held(graph):
    return wait_until(lambda: not (state := graph.next_states(1)[0]).playing and state, "a hold")


def play(graph):
    assert graph.call("/play", True).success
    graph.wait_for_mode("play")


def test_a_paused_game_is_the_in_process_game_frame_for_frame(graph):
    play(graph)
    graph.act(agent=-1, human=1)
    graph.next_states(10)
    assert graph.call("/play", False).success
    frozen = state_of(held(graph))
    assert frozen[2] < 0
    assert {state_of(message) for message in graph.next_states(5)} == {frozen}
    play(graph)
    graph.act(agent=1, human=-1)

    plant = TASK.plant()
    plant.reset(START)
    for message in [message for message in graph.states if message.playing]:
        assert state_of(message) == plant.advance(1, message.agent_action, message.human_action)


def test_input_from_before_a_game_does_not_count(graph):
    play(graph)
    graph.act(agent=1, human=1)
    assert graph.call("/reset", START).success
    graph.publish("teleop_keyboard", "/human_action_topic", 1)
    graph.next_states(30)
    play(graph)
    last = graph.next_states(5)[-1]
    assert (last.playing, last.agent_action, last.human_action) == (True, 0, 0)
    assert state_of(last) == START


@pytest.mark.parametrize(("value", "action"), [(0.001, 1), (-250, -1), ("nan", 0), ("inf", 1)])
def test_only_the_sign_of_an_input_counts(graph, value, action):
    play(graph)
    graph.act(agent=-action or 1, human=-action or 1)
    graph.publish("teleop_keyboard", "/human_action_topic", value)
    graph.publish("rl_control", "/agent_action_topic", value)
    wait_until(lambda: graph.states[-1].human_action == graph.states[-1].agent_action == action, "")
    assert graph.states[-1].extra[2:] == (0.01 * action, 0.01 * action)


def test_training_stops_the_game_and_forbids_another(graph):
    play(graph)
    graph.publish("rl_control", "/train_topic", 1)
    graph.wait_for_mode("hold")
    assert "/train_topic" in graph.call("/play", True).message
    assert "/train_topic" in graph.call("/reset", START).message
    graph.publish("rl_control", "/train_topic", 0)
    play(graph)


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (START[:2], "8 finite numbers"),
        (TASK.at_rest((float("nan"), 0)), "8 finite numbers"),
        (TASK.at_rest((150, 0)), "floor"),
        (TASK.at_rest((1e300, 0)), "floor"),
    ],
)
def test_a_bad_start_is_refused_and_changes_nothing(graph, start, cause):
    reply = graph.call("/reset", start)
    assert not reply.success
    assert cause in reply.message
    play(graph)
    assert state_of(graph.next_states(2)[-1]) == START


def test_a_stall_ends_the_game_instead_of_playing_it_unseen(graph):
    play(graph)
    graph.signal("physics", signal.SIGSTOP)
    with pytest.raises(subprocess.TimeoutExpired):
        graph.processes["physics"].wait(1.2 * TASK.step_s)
    graph.signal("physics", signal.SIGCONT)
    graph.wait_for_mode("hold")
    assert "/reset" in graph.call("/play", True).message


def test_a_respawned_node_does_not_go_on_with_a_game_that_it_never_saw(graph):
    play(graph)
    graph.signal("physics")
    graph.processes["physics"].wait()
    start_physics(graph)
    assert "/reset" in graph.call("/play", True).message


def test_a_missing_or_unfit_task_is_named(tmp_path):
    with private_master(tmp_path) as master:
        for task, cause in [
            (None, "is not set"),
            ('{"kind": "maze", "board": "###"}', "3 rows"),
            ('{"kind": "reach"}', "on the arm"),
        ]:
            if task:
                master.call("setParam", "/coplay/task", task)
            graph = ArmGraph(master)
            node = graph.spawn("physics", *NODE, stderr=subprocess.PIPE)
            complaint = node.communicate()[1]
            assert node.returncode == 1
            assert cause in complaint
            assert "Traceback" not in complaint
