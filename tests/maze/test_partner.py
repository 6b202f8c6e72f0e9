from dataclasses import replace

import numpy as np
import pytest

from coplay.errors import UserError
from coplay.simulation.maze_partner import MazePartner, Traits, make_partner
from coplay.study.plan import Game
from coplay.tasks.maze import Maze
from tests.support.boards import CORRIDOR, random_maze
from tests.support.playing import steps_taken

TASK = Maze()
START = TASK.at_rest((104, 104))
EXACT = replace(
    Traits.draw(np.random.default_rng(0)),
    position_noise=0,
    velocity_noise=0,
    tilt_noise_rad=0,
    lapses=0,
)


def alone(state):
    return None


def reactions(traits, states, seed=0):
    partner = MazePartner(TASK, traits)
    partner.begin(Game(1, "test", 1, TASK, START[:2]), np.random.default_rng(seed))
    return [partner.react(state) for state in states]


@pytest.mark.parametrize("delay_s", [0.1, 0.3, 0.45])
def test_the_first_key_comes_after_the_delay(delay_s):
    keys = reactions(replace(EXACT, delay_s=delay_s), [START] * 4)
    step, first = next((step, key) for step, key in enumerate(keys) if key.human_action)
    assert step * TASK.step_s + first.after_s == pytest.approx(delay_s)
    assert first[1:] == (1, -1)


@pytest.mark.parametrize(
    "flaw",
    [{"position_noise": 10}, {"velocity_noise": 0.3}, {"tilt_noise_rad": 0.05}, {"lapses": 0.3}],
)
def test_each_flaw_makes_play_vary(flaw):
    states = [(104, 104, vx, 0, 0, 0, 0, 0) for vx in np.tile([-2, -1, -0.5, 0], 20)]
    assert reactions(EXACT, states, 1) == reactions(EXACT, states, 2)
    flawed = replace(EXACT, **flaw)
    assert reactions(flawed, states, 1) == reactions(flawed, states, 1)
    assert reactions(flawed, states, 1) != reactions(flawed, states, 2)


def test_people_differ_in_skill_and_need_the_other_axis_played():
    steps = steps_taken(TASK, alone, people=16, games=120)
    assert np.mean(steps < 200) > 0.95
    first_half, second_half = steps[:, :60].mean(axis=1), steps[:, 60:].mean(axis=1)
    assert np.corrcoef(first_half, second_half)[0, 1] > 0.5
    assert np.mean(steps_taken(TASK, lambda state: 0, people=4, games=3) < 200) == 0


@pytest.mark.parametrize("task", [Maze(board=CORRIDOR), *map(random_maze, range(6))])
def test_people_find_their_way_on_drawn_boards(task):
    task = task.model_copy(update={"max_steps": 600})
    assert np.mean(steps_taken(task, alone, people=4, games=4) < 600) > 0.9


def test_a_partners_file_is_refused_rather_than_ignored():
    with pytest.raises(UserError, match="no partners file"):
        make_partner(TASK, np.random.default_rng(0), {"format": 1})
