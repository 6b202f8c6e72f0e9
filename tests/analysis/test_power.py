import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from coplay.analysis import power
from coplay.analysis.cohorts import Kind
from coplay.analysis.power import SIZES, Pool, Question
from coplay.analysis.sessions import survey
from coplay.cli import app
from coplay.errors import UserError
from tests.support.made_up import short_setup, write_session


@pytest.fixture(autouse=True)
def fewer_cohorts(monkeypatch):
    monkeypatch.setattr(power, "OTHER_COHORTS", 10)


def shifted_pool(size, shift):
    """Exactly normal, and with the same partners in both conditions."""
    scores = stats.norm.ppf((np.arange(size) + 0.5) / size)[:, None]
    return Pool(Kind("made-up", "reach", True, True), {"a": scores, "b": scores + shift}, True, [])


def test_power_is_that_of_independent_groups_though_the_cohort_is_paired():
    curves = power.estimate(shifted_pool(2000, 0.8), Question(), seed=0)
    at_30 = SIZES.index(30)
    # A 20% trimmed mean of normal data has 1.145 times the mean's variance, here on 34 df.
    for found, shift in ((curves.as_found, 0.8), (curves.half_effect, 0.4)):
        expected = stats.nct.sf(stats.t.isf(0.025, 34), 34, shift / np.sqrt(2 * 1.145 / 30))
        assert found[at_30] == pytest.approx(expected, abs=0.035)
    assert curves.no_effect[at_30:] == pytest.approx(0.05, abs=0.017)


def test_a_small_cohort_gives_a_wider_interval_and_a_stricter_alpha_less_power():
    small, large, strict = (
        power.estimate(shifted_pool(size, 0.8), Question(alpha=alpha), seed=0)
        for size, alpha in ((10, 0.05), (2000, 0.05), (2000, 0.01))
    )
    assert np.mean(small.high - small.low) > 2 * np.mean(large.high - large.low)
    assert strict.as_found.mean() < large.as_found.mean() - 0.1


def test_a_size_that_the_report_would_not_test_has_no_power():
    first, second = np.random.default_rng(0).normal(size=(2, 200, 8))
    groups = {"a": first, "b": second + 10 * np.arange(8)}
    pool = Pool(Kind("made-up", "reach", True, True), groups, False, [])
    curves = power.estimate(pool, Question(effect="condition:block"), seed=0)
    assert power.needed(curves.as_found, 0.8) == "8"


def test_power_that_comes_from_false_positives_is_not_enough():
    full, no_effect = np.ones(len(SIZES)), np.where(np.array(SIZES) < 12, 0.3, 0.05)
    curves = power.Curves(full, full, full, full, no_effect)
    assert "each condition needs 12." in power.explain(shifted_pool(10, 1), Question(), curves)


def test_the_size_needed_is_where_the_curve_stays_up():
    curve = np.array([0.1, 0.85, 0.7, *[0.9] * (len(SIZES) - 3)])
    assert [power.needed(curve, aim) for aim in (0.8, 0.95)] == ["10", "more than 100"]


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    for condition, fewest_steps, size in (("fast", 2, 10), ("slow", 40, 10), ("small", 2, 3)):
        setup = short_setup(condition)
        for seed in range(size):
            rng = np.random.default_rng([seed, fewest_steps])
            steps = (fewest_steps + rng.integers(10, size=13)).tolist()
            name = f"{condition}-{seed}"
            write_session(
                folder / name, setup, lambda g, s=steps: s[g.number], seed=seed, simulated=True
            )
    return folder


@pytest.mark.parametrize(
    ("options", "answer"),
    [([], "5 (the fewest"), (["--measure", "wins_percent"], "more than 100")],
)
def test_the_command_answers_and_says_how_far_to_trust_it(cohort, options, answer):
    arguments = ["power", str(cohort), "--condition", "fast", "--condition", "slow", *options]
    output = CliRunner().invoke(app, [*arguments, "--power", "0.9"]).output
    assert f"For 90% power, each condition needs {answer}" in output
    assert "Simulated partners are a model" in output
    assert "The same partners played every condition" in output


@pytest.mark.parametrize(
    ("conditions", "message"),
    [([], "small has 3"), (["fast"], "at least two"), (["fast", "slo"], "no condition 'slo'")],
)
def test_what_cannot_be_answered_is_refused(cohort, conditions, message):
    with pytest.raises(UserError, match=message):
        power.read_pool(survey(cohort), Question(conditions))


def test_a_study_without_a_comparison_is_refused_before_it_is_simulated(tmp_path):
    with pytest.raises(UserError, match="at least two conditions"):
        power.simulate_cohort("demo", Question(), 10, tmp_path, workers=1)
    assert not list(tmp_path.iterdir())


def test_a_study_file_is_simulated_first(tmp_path):
    study = tmp_path / "limits.yaml"
    study.write_text(
        "task: {kind: reach}\n"
        "protocol: {baseline_games: 2, rounds: 0}\n"
        "conditions: {short: {task: {max_steps: 5}}, long: {task: {max_steps: 40}}}\n"
    )
    arguments = ["power", str(study), "--participants", "10", "--out", str(tmp_path / "kept")]
    output = CliRunner().invoke(app, arguments).output
    assert "10 in long, 10 in short" in output
    assert "|                 5 |  100% |" in output
    assert len(survey(tmp_path / "kept")) == 20
