import math
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coplay._motion import SimulatedArm
from tests.support.arm import RULES

MIDDLE = (-0.269, 0.25, 0, 0)

seeded = settings(derandomize=True, deadline=None, max_examples=150)
actions = st.integers(-1, 1)
scripts = st.lists(st.tuples(st.integers(1, 150), actions, actions), min_size=1, max_size=20)
rules = st.fixed_dictionaries(
    {
        "human_acceleration_m_s2": st.floats(0.05, 1),
        "agent_acceleration_m_s2": st.floats(-1, 1),
        "max_speed_m_s": st.floats(0.05, 0.25),
        "lag_s": st.floats(0, 0.2),
    }
)
starts = st.tuples(st.floats(-0.359, -0.179), st.floats(0.16, 0.34), st.just(0), st.just(0))


def arm_at(state, **changes):
    arm = SimulatedArm(**RULES | changes)
    arm.reset(state)
    return arm


def trace(arm, script):
    return np.array([arm.advance(1, a, h) for ticks, a, h in script for _ in range(ticks)])


@seeded
@given(rules, starts, scripts)
def test_walls_speed_and_braking_limits_hold(changes, start, script):
    states = trace(arm_at(start, **changes), script)
    assert np.all(states[:, :2] >= np.array([-0.359, 0.16]) - 1e-9)
    assert np.all(states[:, :2] <= np.array([-0.179, 0.34]) + 1e-9)
    assert np.all(np.abs(states[:, 2:]) <= changes["max_speed_m_s"] + 1e-12)
    assert np.all(np.abs(np.diff(states[:, 2:], axis=0)) <= 2.0 * 0.008 + 1e-9)


@seeded
@given(rules, starts, scripts)
def test_one_axis_never_disturbs_the_other(changes, start, script):
    together = trace(arm_at(start, **changes), script)
    alone = trace(arm_at(start, **changes), [(ticks, 0, human) for ticks, _, human in script])
    assert np.array_equal(together[:, 1::2], alone[:, 1::2])


@seeded
@given(rules, starts, scripts, scripts)
def test_a_game_depends_on_neither_earlier_games_nor_batching(changes, start, earlier, script):
    used = arm_at(MIDDLE, **changes)
    trace(used, earlier)
    used.reset(start)
    batched = [used.advance(*step) for step in script]
    assert batched[-1] == tuple(trace(arm_at(start, **changes), script)[-1])


@pytest.mark.parametrize("lag_s", [0, 0.03, 0.2])
def test_each_player_accelerates_their_own_axis_after_the_lag(lag_s):
    *_, vx, vy = arm_at(MIDDLE, lag_s=lag_s).advance(50, -1, 1)
    assert (vx, vy) == pytest.approx((-0.2 * (0.4 - lag_s), 0.1 * (0.4 - lag_s)))


def test_a_negative_acceleration_reverses_the_axis():
    assert arm_at(MIDDLE, agent_acceleration_m_s2=-0.2).advance(25, 1, 0)[2] < 0


def test_a_steady_state_goes_on_steadily():
    state = arm_at((-0.269, 0.25, 0.1, -0.05)).advance(25, 0, 0)
    assert state == pytest.approx((-0.249, 0.24, 0.1, -0.05))


def test_braking_is_late_and_ends_at_the_wall_with_nothing_wound_up():
    arm = arm_at((-0.3, 0.25, 0.2, 0))
    states = trace(arm, [(250, 1, 0)])
    assert states[states[:, 2] > 0.1999, 0].max() > -0.179 - 0.013
    assert states[-1] == pytest.approx((-0.179, 0.25, 0, 0))
    assert arm.advance(25, -1, 0)[2] == pytest.approx(-0.2 * (0.2 - 0.03))


@pytest.mark.parametrize(
    "changes",
    [{"lag_s": 0.21}, {"lag_s": math.nan}, {"x_max_m": -0.4}, {"max_speed_m_s": 0}],
)
def test_impossible_rules_are_refused(changes):
    with pytest.raises(ValueError, match="must"):
        SimulatedArm(**RULES | changes)


def test_a_state_that_is_not_a_number_is_refused():
    with pytest.raises(ValueError, match="finite"):
        arm_at((math.nan, 0.25, 0, 0))


@pytest.mark.skipif("COPLAY_LAB_DATA" not in os.environ, reason="needs the lab's logs")
def test_the_lag_model_predicts_a_real_ur3():
    errors = []
    for path in Path(os.environ["COPLAY_LAB_DATA"]).glob("thesis-protocol/*/data/rl_data.csv"):
        log = np.loadtxt(path, delimiter=",", skiprows=1)
        action = np.where(log[:, 1] == 2, -1, log[:, 1])
        x, vx, next_x, next_vx = log[:, 2:10:2].T
        free = (np.abs(x + 0.267) < 0.06) & (np.abs(next_x + 0.267) < 0.06) & (np.abs(vx) < 0.15)
        for step in np.flatnonzero(free[1:] & free[:-1]) + 1:
            # The step before leaves commands in flight. Away from walls the model is linear.
            arm = arm_at(MIDDLE)
            before = arm.advance(25, action[step - 1], 0)
            after = arm.advance(25, action[step], 0)
            moved = after[0] - before[0] + 0.2 * (vx[step] - before[2])
            sped_up = after[2] - before[2]
            errors.append((next_x[step] - x[step] - moved, next_vx[step] - vx[step] - sped_up))
    assert len(errors) > 1000
    position_m, velocity_m_s = np.sqrt(np.mean(np.square(errors), axis=0))
    assert position_m < 0.0006
    assert velocity_m_s < 0.003
