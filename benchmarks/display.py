"""Time the participant's window under Xvfb: its frames, its keys and its idle cost."""

import ctypes
import math
import os
import queue
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
import rospy
from coplay_ros import msg
from geometry_msgs.msg import Point, Twist
from std_msgs.msg import Empty

from coplay.display.scene import BOARD, Scene
from coplay.display.screen import Screen
from coplay.ros import graph
from coplay.ros.score_visualization import Node
from coplay.tasks.reach import Reach
from tests.support.live import launched, write_study
from tests.support.master import Master, private_master
from tests.support.window_probe import node
from tests.support.xvfb import Desktop, private_desktop

PLAY_S = 10
PRESSES = 400
KEYCODES = (31, 59)  # I and the comma.

Row = tuple[str, str]


def maze_frames(master: Master, folder: Path) -> Iterator[Row]:
    """A live maze session with online updates, watched by a second window in this process."""
    study = write_study(
        folder,
        task={"kind": "maze", "max_steps": 200},
        protocol={"training_games": 20},
        updates={"online_per_step": 1},
    )
    began_s: list[float] = []
    periods_s: list[float] = []
    draws_s: list[float] = []
    draw = Scene.draw

    def timed_draw(scene: Scene, screen: Screen, moment: object) -> list:
        start_s = time.perf_counter()
        changed = draw(scene, screen, moment)
        if screen.stage != "playing":
            began_s.clear()
        elif scene._canvas.pixels(BOARD).collidelist(changed) >= 0:
            draws_s.append(time.perf_counter() - start_s)
            periods_s.extend(start_s - before_s for before_s in began_s[-1:])
            began_s.append(start_s)
        return changed

    Scene.draw = timed_draw
    with launched(folder, master, study=study) as launch:
        rospy.names.reload_mappings(["__name:=benchmark"])
        window = Node()._window
        while sum(periods_s) < PLAY_S:
            assert launch.process.poll() is None, launch.output
            window.step()
    window.close()
    yield "Maze, frames a second with online updates on", f"{1 / np.mean(periods_s):.1f}"
    yield "Maze, time between frames", _spread_ms(periods_s)
    yield "Maze, drawing a frame", _spread_ms(draws_s)


def reach_keys(env: dict[str, str], desktop: Desktop) -> Iterator[Row]:
    """The two nodes alone, drawing a dot that circles at the arm's 125 Hz."""
    screens = graph.publisher(graph.SCREEN, msg.Screen, latch=True)
    states = graph.publisher(graph.STATE, msg.State)
    arrivals_s: queue.Queue[float] = queue.Queue()
    graph.subscribe(graph.HUMAN_ACTION, Twist, lambda _: arrivals_s.put(time.perf_counter()))
    action = 0

    def circle() -> None:
        angle = time.monotonic()
        position = Point(-0.27 + 0.07 * math.cos(angle), 0.25 + 0.07 * math.sin(angle), 0)
        graph.publish(states, msg.State(position=position, human_action=action))

    graph.repeat(circle, 0.008)
    x11, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(desktop.name.encode()))

    start_s = time.perf_counter()
    with node("score_visualization", env) as window, node("teleop_keyboard", env):
        # The first heartbeat follows the first screen.
        rospy.wait_for_message("/heartbeat/score_visualization", Empty, timeout=60)
        yield "From the node's start to its first screen", f"{time.perf_counter() - start_s:.2f} s"
        process = psutil.Process(window.pid)
        for stage in ("break", "playing"):
            screens.publish(json=Screen(stage=stage, task=Reach()).model_dump_json())
            time.sleep(1.5)
            yield f"Reach, share of a core at the stage `{stage}`", f"{process.cpu_percent(3):.1f}%"

        delays_s, rng = [], np.random.default_rng(0)
        for press in range(PRESSES):
            time.sleep(rng.uniform(0.01, 0.04))
            for down in (True, False):
                xtest.XTestFakeKeyEvent(display, KEYCODES[press % 2], down, ctypes.c_ulong(0))
            start_s = time.perf_counter()
            x11.XFlush(display)
            delays_s.append(arrivals_s.get(timeout=5) - start_s)
            action = (1, -1)[press % 2]
        yield "Reach, key press to /human_action_topic", _spread_ms(delays_s)
        yield "Memory of the window", f"{process.memory_info().rss / 1e6:.0f} MB"
    x11.XCloseDisplay(display)


def _spread_ms(times_s: list[float]) -> str:
    median, p99 = 1e3 * np.percentile(times_s, [50, 99])
    return f"median {median:.1f} ms, p99 {p99:.1f} ms"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        private_master(Path(scratch) / "ros") as master,
        private_desktop(1920, 1080) as desktop,
    ):
        os.environ.update(master.env | desktop.env)
        rows = [*maze_frames(master, Path(scratch)), *reach_keys(dict(os.environ), desktop)]
        rospy.signal_shutdown("done")
    print("| The window, at 1555 × 972 | Measured |\n| --- | --- |")
    for what, figure in rows:
        print(f"| {what} | {figure} |")


if __name__ == "__main__":
    main()
