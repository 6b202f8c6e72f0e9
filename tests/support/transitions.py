"""Made-up transitions for the learner's tests."""

import numpy as np

from coplay.learning.replay import ReplayBuffer


def random_transitions(count, observation_size=4, action_count=3, seed=0):
    rng = np.random.default_rng(seed)
    before, after = rng.standard_normal((2, count, observation_size), np.float32)
    rewards = rng.standard_normal(count, np.float32)
    return before, rng.integers(action_count, size=count), rewards, after, rng.random(count) < 0.2


def buffer_of(transitions):
    buffer = ReplayBuffer(np.shape(transitions[0])[1], len(transitions[0]))
    buffer.add(*transitions)
    return buffer


def assert_same_state(actual, expected):
    assert actual.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(actual[name], expected[name], err_msg=name, strict=True)
