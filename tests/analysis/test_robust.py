"""Against WRS2's output in wrs2/reference.csv, and against what the methods must obey."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from coplay.analysis import effect_sizes, robust

FOLDER = Path(__file__).with_name("wrs2")
DESIGNS = {
    design: [np.loadtxt(rows.blocks) for _, rows in table.groupby("condition")]
    for design, table in pd.read_csv(FOLDER / "designs.csv").groupby("design")
}
EFFECTS = ["condition", "block", "condition:block"]


def against(test):
    rows = list(pd.read_csv(FOLDER / "reference.csv").query(f"test == '{test}'").itertuples())
    cases = [pytest.param(DESIGNS[r.design], r, id=f"{r.design}-{r.effect}") for r in rows]
    return pytest.mark.parametrize(("groups", "wrs2"), cases)


def assert_same(test, wrs2):
    expected = [wrs2.statistic, wrs2.df2, wrs2.p]
    assert [test.statistic, test.df2, test.p] == pytest.approx(expected, rel=1e-9)


@against("bwtrim")
def test_the_anova_equals_bwtrim(groups, wrs2):
    equal_groups = len(set(map(len, groups))) == 1
    assert_same(robust.mixed_anova(groups, wrs2.effect, as_wrs2=not equal_groups), wrs2)


@against("t1way")
def test_with_one_block_the_anova_is_the_one_way_test_also_for_unequal_groups(groups, wrs2):
    assert_same(robust.mixed_anova([group[:, :1] for group in groups], "condition"), wrs2)


@pytest.mark.parametrize("effect", EFFECTS)
def test_the_order_of_unequal_groups_matters_only_to_wrs2(effect):
    groups = DESIGNS["two-unequal"]
    ours, theirs = (
        [float(robust.mixed_anova(order, effect, as_wrs2).df2) for order in (groups, groups[::-1])]
        for as_wrs2 in (False, True)
    )
    assert ours[0] == pytest.approx(ours[1])
    assert theirs[1] == pytest.approx(2 * theirs[0])


@against("bootstrap")
def test_the_bootstraps_agree_within_sampling_error(groups, wrs2):
    p = robust.bootstrap_p(groups, wrs2.effect, np.random.default_rng(0))
    drawn_in_r = 1000 if wrs2.effect == "condition" else 3000
    # From seed to seed p varies up to twice as much as a binomial: the distances are estimates too.
    error = 2 * np.sqrt(p * (1 - p) * (1 / drawn_in_r + 1 / robust.RESAMPLES))
    assert p == pytest.approx(wrs2.p, abs=2.5 * error)


@against("yuen")
def test_the_difference_equals_yuen(groups, wrs2):
    found = np.array(effect_sizes.difference(*groups[:2]))[:, 0]
    assert found == pytest.approx([wrs2.statistic, wrs2.low, wrs2.high, wrs2.p], rel=1e-9)


@against("akp")
def test_the_robust_d_equals_akp_effect(groups, wrs2):
    rng = np.random.default_rng(0)
    d = effect_sizes.robust_d(*(effect_sizes.resample(group, rng) for group in groups[:2]))
    assert d.statistic[0] == pytest.approx(wrs2.statistic, abs=1e-6)
    width = wrs2.high - wrs2.low
    assert [d.low[0], d.high[0]] == pytest.approx([wrs2.low, wrs2.high], abs=0.1 * width)


def test_the_interval_of_a_change_covers_the_truth_95_times_in_100():
    change = effect_sizes.change(np.random.default_rng(0).normal(3, 2, (15, 2000)))
    assert np.mean((change.low < 3) & (change.high > 3)) == pytest.approx(0.95, abs=0.015)
    assert np.array_equal(change.p < 0.05, change.low > 0)


@pytest.mark.parametrize("effect", EFFECTS)
def test_a_stack_of_studies_gives_what_each_gives_alone(effect):
    stacks = [np.random.default_rng(size).normal(size=(4, size, 3)) for size in (6, 9)]
    alone = [float(robust.mixed_anova(study, effect).p) for study in zip(*stacks, strict=True)]
    assert robust.mixed_anova(stacks, effect).p == pytest.approx(alone)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_results_do_not_depend_on_the_unit(unit):
    def results(groups):
        p = robust.bootstrap_p(groups, "condition:block", np.random.default_rng(0))
        return p, float(robust.mixed_anova(groups, "condition:block").p)

    groups = DESIGNS["three-unequal"]
    assert results([g * unit for g in groups]) == pytest.approx(results(groups), abs=2e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("effect", EFFECTS)
def test_values_that_do_not_vary_give_no_p(effect):
    groups = [np.full((7, 3), 0.1), np.full((7, 3), 0.7) + np.arange(3)]
    assert np.isnan(robust.mixed_anova(groups, effect).p)
    assert np.isnan(effect_sizes.difference(*groups).p).all()
    if effect != "block":  # Pooled over the conditions, the changes do vary.
        with pytest.raises(robust.Untestable):
            robust.bootstrap_p(groups, effect, np.random.default_rng(0))


def test_more_blocks_than_the_participants_can_span_give_no_p():
    groups = list(np.random.default_rng(0).normal(size=(2, 5, 12)))
    assert np.isnan(robust.mixed_anova(groups, "block").p)


@pytest.mark.parametrize(("conditions", "blocks"), [(2, 8), (2, 12), (3, 8), (6, 8)])
def test_the_fewest_participants_keep_false_positives_rare(conditions, blocks):
    def false_positives(size):
        groups = np.random.default_rng(0).normal(size=(conditions, 500, size, blocks))
        return np.mean(robust.mixed_anova(list(groups), "condition:block").p < 0.05)

    size = -(-robust.fewest_participants(conditions, blocks, "condition:block") // conditions)
    assert false_positives(size) < 0.12 < false_positives(round(0.75 * size))


def test_too_many_contrasts_are_refused():
    with pytest.raises(robust.Untestable, match="780 contrasts"):
        robust.bootstrap_p([np.zeros((9, 40))], "block", np.random.default_rng(0))
