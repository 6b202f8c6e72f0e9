"""SIGKILL each node of the real launch with both axes at full speed, and watch the joints stop."""

import math
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from coplay.progress import with_progress
from tests.support.arm import AGILE, ARM, KINEMATICS
from tests.support.arm_graph import DRIVER, MOTION, WATCHDOG, ArmGraph
from tests.support.live import Launch, launched, write_study
from tests.support.xvfb import Desktop, private_desktop

RESPAWNED = [MOTION, WATCHDOG, "teleop_keyboard", "score_visualization", "recorder"]
# The launch ends with the game loop, so that goes last.
VICTIMS = [*RESPAWNED * 3, "rl_control"]
JOINTS = ["shoulder_pan", "shoulder_lift", "elbow", "wrist_1", "wrist_2", "wrist_3"]


def flange_m(joints) -> np.ndarray:
    """Kinematics of its own, as the node that publishes the flange may be the one killed."""
    angles = dict(zip(joints.name, joints.position, strict=True))
    position, rotation = np.zeros(3), Rotation.identity()
    for name, origin in zip(JOINTS, KINEMATICS.values(), strict=False):
        position += rotation.apply([origin[key] for key in "xyz"])
        rotation *= Rotation.from_euler("xyz", [origin[key] for key in ("roll", "pitch", "yaw")])
        rotation *= Rotation.from_euler("z", angles[f"{name}_joint"])
    return position


def reach_full_speed(launch: Launch, graph: ArmGraph, desktop: Desktop) -> None:
    def playing() -> bool:
        desktop.xdotool("key", "Return")
        return graph.call("/arm").success and graph.states[-1].playing

    def at_full_speed() -> bool:
        # Said over and over, to drown out the game's own agent.
        graph.publish("both_players", "/agent_action_topic", ARM["goal_x_m"] - corner.x)
        graph.publish("both_players", "/human_action_topic", ARM["goal_y_m"] - corner.y)
        velocity = graph.states[-1].velocity
        return min(abs(velocity.x), abs(velocity.y)) > 0.99 * ARM["max_speed_m_s"]

    graph.next_states(1)
    launch.wait_for(playing, "a game")
    corner = graph.states[-1].position
    launch.wait_for(at_full_speed, "full speed")


def kill_and_measure(launch: Launch, graph: ArmGraph, node: str) -> tuple[float, float]:
    """Return the time and the distance from the kill until every joint is at rest."""
    victim = launch.node(f"/{node}")
    first = len(graph.joints) - 3
    killed_s = time.time()
    victim.kill()
    launch.wait_for(lambda: not any(graph.joints[-1].velocity), "the arm to stop")
    states = graph.joints[first:]
    # The simulated arm stamps a tick's result at the tick's start.
    stamps_s = [joints.header.stamp.to_sec() + 0.008 for joints in states]
    at_rest = next(i for i, joints in enumerate(states) if not any(joints.velocity))
    path_m = np.array([flange_m(joints) for joints in states])
    killed_m = [np.interp(killed_s, stamps_s, axis) for axis in path_m.T]
    # A state holds the velocity of the tick that led to it, so the motion ended a state earlier.
    return stamps_s[at_rest - 1] - killed_s, math.dist(killed_m, path_m[at_rest])


def main() -> None:
    stops: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as scratch, private_desktop() as desktop:
        folder = Path(scratch)
        study = write_study(folder, task=AGILE | {"max_steps": 150})
        with (
            launched(folder, desktop=desktop, study=study) as launch,
            closing(ArmGraph(launch.master)) as graph,
        ):
            graph.start("both_players")
            graph.follow(MOTION, DRIVER)
            for node in with_progress(VICTIMS, "Killing"):
                reach_full_speed(launch, graph, desktop)
                stops.setdefault(node, []).append(kill_and_measure(launch, graph, node))
                if node == MOTION:
                    graph.follow(MOTION)
    print("| Killed at 0.28 m/s | Kills | Longest stop (ms) | Farthest stop (mm) |")
    print("| --- | --- | --- | --- |")
    for node, results in stops.items():
        time_s, distance_m = np.max(results, axis=0)
        print(f"| /{node} | {len(results)} | {1e3 * time_s:.0f} | {1e3 * distance_m:.1f} |")


if __name__ == "__main__":
    main()
