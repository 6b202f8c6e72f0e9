from collections import Counter
from itertools import groupby

from coplay.study.plan import Game, Training, make_plan
from coplay.study.study_file import load_study
from tests.support.sessions import coplay


def plan(seed=0, condition="ppr", **overrides):
    overrides = {key.replace("__", "."): value for key, value in overrides.items()}
    return make_plan(load_study("thesis", overrides).conditions[condition], seed)


def starts(activities, phase=None):
    return [a.start for a in activities if isinstance(a, Game) and phase in (None, a.phase)]


def test_the_thesis_protocol():
    def label(activity):
        if isinstance(activity, Training):
            return activity.updates, activity.break_s
        return activity.phase, activity.block, activity.random_agent

    expected = [(("practice", 1, False), 7), (("test", 1, True), 10)]
    for block in range(1, 8):
        expected += [(("train", block, block == 1), 10), ((14_000, 180), 1)]
        expected += [(("test", block + 1, False), 10)]
    assert [(key, len(list(run))) for key, run in groupby(plan(), label)] == expected


def test_familiarisation_is_ten_seconds_on_the_persons_axis():
    game = plan()[0]
    assert (game.players, game.start) == ("person", (-0.264, 0.161))
    assert (game.rules.max_steps, game.rules.goal_speed_m_s) == (50, 0.02)


def test_starts_depend_on_the_seed_and_not_on_the_condition():
    assert starts(plan(1)) == starts(plan(1, "no-transfer")) != starts(plan(2))
    assert starts(plan(1, shared_streams="[starts]")) == starts(plan(2, shared_streams="[starts]"))


def test_balanced_starts_use_each_corner_equally():
    assert set(Counter(starts(plan(protocol__starts="balanced"), "test")).values()) == {20}
    assert set(Counter(starts(plan(), "test")).values()) != {20}


def test_the_plan_is_printed():
    printed = coplay("plan", "thesis", "--condition", "ppr")
    assert printed.count("14,000 updates") == 7
    assert "Games 148 to 157: test, block 8" in printed
    assert "110 minutes" in printed
