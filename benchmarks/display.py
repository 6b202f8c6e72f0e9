"""Time the frames of the participant's window, under Xvfb."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rospy

from coplay.display.scene import BOARD, Scene
from coplay.display.screen import Screen
from coplay.ros.score_visualization import Node
from tests.support.live import launched, write_study
from tests.support.master import Master, private_master
from tests.support.xvfb import private_desktop

PLAY_S = 10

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
    draw, shown = Scene.draw, None

    def timed_draw(scene: Scene, screen: Screen, moment: object) -> list:
        nonlocal shown
        start_s = time.perf_counter()
        changed = draw(scene, screen, moment)
        if screen.stage != "playing":
            began_s.clear()
        elif moment.state is not shown:  # Each new state is a frame, even if the ball is at rest.
            shown = moment.state
            if scene._canvas.pixels(BOARD).collidelist(changed) >= 0:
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
        rows = list(maze_frames(master, Path(scratch)))
        rospy.signal_shutdown("done")
    print("| The window, at 1555 × 972 | Measured |\n| --- | --- |")
    for what, figure in rows:
        print(f"| {what} | {figure} |")


if __name__ == "__main__":
    main()
