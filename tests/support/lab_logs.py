"""Logs in the lab's layouts, written from simulated games whose truth is known."""

import math
import os
from pathlib import Path

import numpy as np
import pytest

from coplay.simulation.world import SimulatedWorld
from coplay.study.condition import Condition
from coplay.study.plan import Game
from coplay.study.streams import Streams
from coplay.tasks.reach import Reach

LAB_DATA = Path(os.environ.get("COPLAY_LAB_DATA", ""))
needs_lab_data = pytest.mark.skipif(
    "COPLAY_LAB_DATA" not in os.environ, reason="needs the lab's logs"
)

GAMES_HEADER = (
    "Rewards,Episodes Duration in Seconds,Travelled Distance,Episodes Duration in Timesteps"
)
STEPS_HEADER = (
    "human_action,agent_action,ee_pos_x_prev,ee_pos_y_prev,ee_vel_x_prev,ee_vel_y_prev,"
    "ee_pos_x_next,ee_pos_y_next,ee_vel_x_next,ee_vel_y_next,cmd_acc_human,cmd_acc_agent"
)


def write_team_log(folder, task=None, seed=0):
    """10 training and 20 test games. Gives each game's samples and keys, by the file's name."""
    task = task or Reach()
    world = SimulatedWorld(Streams(Condition(task=task), seed))
    (folder / "data").mkdir(parents=True)
    truth = {}
    for file, count in ("data.csv", 10), ("test_data.csv", 20):
        games, steps, truth[file] = [], [], []
        for number in range(count):
            state = world.reset(
                Game(100 + count + number, "test", 1, task, task.starts[number % 4])
            )
            samples, distance_m = [], 0
            while len(samples) < 150 and not task.is_won(state):
                miss_m = task.goal[0] - state[0] - 0.7 * state[2]
                action = int(np.sign(miss_m)) if abs(miss_m) > 0.008 else 0
                samples.append(sample := world.step(action))
                key = sample.human_action
                steps.append(
                    [0.1 * key, action % 3, *state, *sample.state, 0.02 * key, 0.2 * action]
                )
                distance_m += math.dist(state[:2], sample.state[:2])
                state = sample.state
            steps.append([0] * 12)
            reward = 11 * task.is_won(state) - len(samples)
            games.append([reward, sample.time_s, distance_m, len(samples)])
            truth[file].append((samples, world.stop().keys))
        for name, header, rows in (file, GAMES_HEADER, games), (f"rl_{file}", STEPS_HEADER, steps):
            np.savetxt(folder / "data" / name, rows, delimiter=",", header=header, comments="")
    return truth


def write_familiarisation(folder, name="F01"):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.txt").write_text("time_duration,travelled_distance\n2.7,0.08\n10.01,0.4\n")
    (folder / f"{name}_stats.txt").write_text(
        "human_action,ee_pos_y,ee_vel_y,cmd_acc_human,time\n"
        "=====\n0,0.163,0,0.1,1\n0,0.2,0.087,-0.1,1.9\n"
        "=====\n0,0.163,0,0.1,0.5\n0,0.164,0.01,0.1,0.6\n0,0.19,0.07,0,1.2\n"
        "=====\n"
    )
    return folder / f"{name}.txt"


def edit(path, change):
    path.write_bytes(change(path.read_text()).encode())
