import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coplay.learning.replay import ReplayBuffer
from tests.support.transitions import random_transitions


@settings(derandomize=True, deadline=None, database=None)
@given(capacity=st.integers(1, 12), counts=st.lists(st.integers(0, 30), max_size=6))
def test_keeps_the_newest_transitions_however_they_arrive(capacity, counts):
    in_bulk, one_by_one, added = ReplayBuffer(2, capacity), ReplayBuffer(2, capacity), []
    for seed, count in enumerate(counts):
        transitions = random_transitions(count, observation_size=2, seed=seed)
        in_bulk.add(*transitions)
        for before, action, reward, after, terminal in zip(*transitions, strict=True):
            one_by_one.add([before], [action], [reward], [after], [terminal])
            added.append([action, reward, terminal, *before, *after])
    assert len(in_bulk) == min(len(added), capacity)
    assert sorted(in_bulk.rows.tolist()) == sorted(added[-capacity:])
    np.testing.assert_array_equal(in_bulk.rows, one_by_one.rows)


def test_clear_forgets_everything():
    buffer = ReplayBuffer(1, 5)
    buffer.add([[1], [2]], [8, 0], [0, 0], [[2], [3]], [False, True])
    buffer.clear()
    assert len(buffer) == 0
    buffer.add([[5]], [1], [-1], [[6]], [True])
    assert buffer.rows.tolist() == [[1, -1, 1, 5, 6]]
    assert buffer.highest_action == 1


@pytest.mark.parametrize(
    ("field", "wrong", "cause"),
    [
        (0, np.zeros((3, 5)), "shapes"),
        (2, np.zeros(2), "shapes"),
        (1, [], "shapes"),
        (1, [-1, 0, 1], "counted from 0"),
        (1, [0.5, 0, 1], "whole-number"),
    ],
)
def test_refuses_malformed_transitions(field, wrong, cause):
    buffer, transitions = ReplayBuffer(4, 10), list(random_transitions(3))
    transitions[field] = wrong
    with pytest.raises(ValueError, match=cause):
        buffer.add(*transitions)
    assert len(buffer) == 0


def test_takes_memory_only_as_it_fills():
    before = psutil.Process().memory_info().rss
    buffer = ReplayBuffer(4, 10_000_000)  # 440 MB when full.
    buffer.add(*random_transitions(1000))
    assert psutil.Process().memory_info().rss - before < 20e6
