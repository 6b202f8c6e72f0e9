import numpy as np
import pytest

from coplay.learning.adaptive import AdaptiveSettings
from coplay.learning.adaptive_imagination import Games, Imagination, look_ahead
from coplay.learning.adaptive_partner import PartnerModel
from coplay.learning.agent import Experience
from coplay.tasks.maze import Maze
from coplay.tasks.reach import Reach

ARM_NOISE = [0.0004, 0.0004, 0.002, 0.002]


def random_game(task, steps=150, noise=0.0, keys=(-1, 0, 1), seed=0):
    rng, plant = np.random.default_rng(seed), task.plant()
    states = [task.at_rest(task.starts[0])]
    plant.reset(states[0])
    choices, humans = rng.integers(3, size=steps), rng.choice(keys, steps)
    for choice, human in zip(choices.tolist(), humans.tolist(), strict=True):
        states.append(plant.advance(task.ticks_per_step, choice - 1, human))
    states, never = rng.normal(states, noise), np.zeros(steps, bool)
    return Experience(states[:-1], choices, humans * 1.0, -np.ones(steps), states[1:], never, never)


def imagination_of(task, played, **settings):
    return Imagination(AdaptiveSettings(**settings), task, 3, played)


def mean_step(plant, state, actions):
    many = (np.tile(row, (500, 1)).astype(float) for row in (state, actions))
    return plant.step(*many, np.random.default_rng(0)).mean(axis=0)


@pytest.mark.parametrize("acceleration_m_s2", [0.2, -0.2, 0.4])
@pytest.mark.parametrize("lag_s", [0.0, 0.1])
def test_one_noisy_game_shows_what_the_actions_do_and_how_late(acceleration_m_s2, lag_s):
    task = Reach(agent_acceleration_m_s2=acceleration_m_s2, lag_s=lag_s)
    plant = imagination_of(task, random_game(task, noise=ARM_NOISE)).plant
    after = mean_step(plant, task.at_rest((-0.2, 0.32)), [1, -1, 1, -1])
    assert after[2:] == pytest.approx([acceleration_m_s2 * 0.2, -0.02], abs=0.003)
    assert plant.lag() == pytest.approx([0, 0, acceleration_m_s2 * lag_s, 0], abs=0.003)


def test_it_finds_what_the_keys_move():
    reach, maze = (imagination_of(task, random_game(task)).plant for task in (Reach(), Maze()))
    assert reach.moved_by_person().tolist() == [False, True, False, True]
    moved = set(np.compress(maze.moved_by_person(), Maze.state_names))
    assert moved == {"x", "vx", "tilt_y"}


def test_a_passive_partner_does_not_hide_the_agents_own_axis():
    task = Reach()
    plant = imagination_of(task, random_game(task, 30, ARM_NOISE, keys=[0])).plant
    after = mean_step(plant, task.at_rest(task.goal), [1, 0, 1, 0])
    assert after[2:] == pytest.approx([0.04, 0], abs=0.004)
    assert not plant.moved_by_person().any()


def test_imagined_balls_stay_out_of_the_walls_and_are_caught_by_the_goal():
    task = Maze()
    imagination = imagination_of(task, random_game(task))
    games = imagination.play(500, lambda s: np.zeros(len(s), int), np.random.default_rng(0))
    assert task.has_room_at(games.reached[..., 0], games.reached[..., 1]).all()
    at_the_diagonal = mean_step(imagination.plant, (48, -12, 0, -5, 0, 0, 0, 0), [0] * 4)
    assert at_the_diagonal[1] >= -24
    assert at_the_diagonal[3] == 0
    rolling_over = (-88, -104, -2.5, 0, 0, 0, 0, 0)
    assert task.is_won(mean_step(imagination.plant, rolling_over, [0] * 4))


def test_the_partner_model_follows_the_person_where_they_have_not_been():
    task, rng = Reach(), np.random.default_rng(0)
    states = rng.uniform(*task.bounds, (400, 4))
    keys = np.sign(task.goal[1] - states[:, 1] - 0.5 * states[:, 3])
    earlier, watched = np.zeros(200), np.array([False, True, False, True])
    model = PartnerModel.fit(task, watched, states[:200], earlier, keys[:200])
    assert np.mean(model.act(states[200:], earlier, rng) == keys[200:]) > 0.9
    assert np.mean(model.at_random().act(states[200:], earlier, rng) == keys[200:]) < 0.45


def test_guidance_leaves_out_the_persons_axis_only_where_the_axes_are_separate():
    reach, maze = (imagination_of(task, random_game(task)) for task in (Reach(), Maze()))
    assert reach.potential(np.array([[-0.264, 0.33, 0, 0]])) == 0
    assert reach.potential(np.array([[-0.2, 0.242, 0, 0]])) < -0.2
    assert maze.potential(np.array([Maze().at_rest((50, -104))])) < -0.2


def test_returns_add_up_until_a_win_a_random_choice_or_the_end():
    def column(*values):
        return np.array(values)[:, None]

    after = column(1.0, 2, 3, 4, 5, 6, 7)[..., None]
    at_random, won = column(0, 0, 0, 0, 1, 0, 0) == 1, column(0, 0, 0, 0, 0, 1, 0) == 1
    games = Games(after - 1, np.zeros((7, 1), int), at_random, after, after, won)
    returns, ends, terminals = look_ahead(games, column(1.0, 2, 4, 8, 16, 32, 64), 0.5, steps=3)
    assert returns.ravel().tolist() == [3, 6, 8, 8, 32, 32, 64]
    assert ends.ravel().tolist() == [3, 4, 4, 4, 6, 6, 7]
    assert terminals.ravel().tolist() == [0.75, 0.75, 0.5, 0, 1, 1, 0]
