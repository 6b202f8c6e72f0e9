import itertools

import numpy as np
import pytest

from coplay.tasks.maze import Maze
from tests.support.boards import random_maze

TASK = Maze()
OPEN_32 = "\n".join(
    ["#" * 32, f"#S{'.' * 29}#", *[f"#{'.' * 30}#"] * 28, f"#{'.' * 29}G#", "#" * 32]
)


def tray_at(x, y, vx=0, vy=0, task=TASK):
    tray = task.plant()
    tray.reset((x, y, vx, vy, 0, 0, 0, 0))
    return tray


def test_a_step_turns_the_tray_and_the_ball_follows():
    assert TASK.ticks_per_step == 12
    # The tilt after n frames is 0.01 n, the speed 0.001 n(n+1)/2, the way 0.001 n(n+1)(n+2)/6.
    assert tray_at(50, 50).advance(12, 1, 0) == pytest.approx(
        (50, 50.364, 0, 0.078, 0.12, 0, 0.01, 0)
    )
    assert tray_at(50, 50).advance(12, 0, 1) == pytest.approx(
        (49.636, 50, -0.078, 0, 0, 0.12, 0, 0.01)
    )


def test_the_tray_stays_where_it_is_left_and_stops_at_its_limit():
    tray = tray_at(50, 50)
    tray.advance(10, 1, -1)
    assert tray.advance(10, 0, 0)[4:] == pytest.approx((0.1, -0.1, 0, 0))
    assert tray.advance(100, 1, -1)[4:] == (0.5, -0.5, 0, 0)


def test_the_arrows_roll_the_ball_the_way_that_they_point():
    for key, way in {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}.items():
        axis, action = TASK.key_bindings[key]
        actions = (action, 0) if axis == "agent" else (0, action)
        assert tuple(np.sign(tray_at(50, 50).advance(5, *actions)[2:4])) == way


def test_a_wall_eight_ahead_bounces_its_own_axis_only():
    assert tray_at(117.9, 50, 2, 1).advance(1, 0, 0)[:4] == pytest.approx((119.9, 51, 2, 1))
    assert tray_at(118.1, 50, 2, 1).advance(1, 0, 0)[:4] == pytest.approx((117.6, 51, -0.5, 1))
    assert tray_at(50, 118.1, 1, 2).advance(1, 0, 0)[:4] == pytest.approx((51, 117.6, 1, -0.5))


def test_a_corner_met_diagonally_is_a_wall_too():
    assert tray_at(33, 1, -2, -2).advance(1, 0, 0)[:4] == (33.5, 1.5, 0.5, 0.5)


def test_a_ball_that_clips_the_goal_within_a_step_stays_there():
    tray = tray_at(-90, -109, -4, 0)
    caught = tray.advance(12, 0, 0)
    assert caught[:4] == (-98, -109, 0, 0)
    assert TASK.is_won(caught)
    assert tray.advance(500, 1, -1)[:4] == caught[:4]
    assert not TASK.is_won(tray_at(-90, -110.1, -4, 0).advance(3, 0, 0))


@pytest.mark.parametrize("seed", range(24))
def test_the_ball_never_passes_through_a_wall(seed):
    task = {0: TASK, 1: TASK, 2: Maze(board=OPEN_32)}.get(seed) or random_maze(seed)
    rng, tray, board = np.random.default_rng(seed), task.plant(), task.layout
    floor = np.argwhere(~board.walls)
    top_speeds = np.array(task.bounds[1][2:4])
    for _ in range(40):
        position = board.corner + 32 * (rng.choice(floor)[::-1] + rng.random(2))
        tray.reset(
            (*position, *rng.uniform(-top_speeds, top_speeds), *rng.uniform(-0.5, 0.5, 2), 0, 0)
        )
        actions = np.repeat(rng.integers(-1, 2, (8, 2)), 50, axis=0).tolist()
        path = np.array([position, *(tray.advance(1, *pair)[:2] for pair in actions)])
        columns, rows = ((path - board.corner) // 32).astype(int).T
        assert not board.walls[rows, columns].any()
        assert np.abs(np.diff([rows, columns])).max() <= 1
        squeezed = board.walls[rows[1:], columns[:-1]] & board.walls[rows[:-1], columns[1:]]
        assert not squeezed.any()


def test_no_speed_takes_the_ball_through_a_wall():
    for vx, vy in itertools.product((-1e9, -40, 40, 1e9), repeat=2):
        tray = tray_at(-60, 100, vx, vy)
        for _ in range(3):
            x, y = tray.advance(1, 0, 0)[:2]
            assert x + y > 0 and max(x, y) < 128  # noqa: PT018


@pytest.mark.parametrize(
    ("settings", "rewards"),
    [
        ({}, [-1, -1, 10]),
        ({"win_reward": 100, "time_out_reward": -50}, [-1, -50, 100]),
        ({"step_reward": 0, "distance_reward": -0.01}, [-0.5, -0.5, 10]),
    ],
)
def test_the_rewards_of_a_step_a_time_out_and_a_win(settings, rewards):
    task, away = Maze(**settings), TASK.at_rest((-74, -64))
    cases = [(away, False, False), (away, False, True), (task.at_rest(task.goal), True, False)]
    assert [task.reward(*case) for case in cases] == rewards
    states, won, timed_out = map(np.array, zip(*cases, strict=True))
    assert task.is_won(states.T).tolist() == won.tolist()
    assert task.reward(states.T, won, timed_out).tolist() == rewards
    assert task.score(30, sum(rewards)) == 170
