"""How many participants a comparison needs, from many studies drawn out of one cohort."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coplay.analysis import robust
from coplay.analysis.cohorts import Kind, cohorts_of
from coplay.analysis.measures import MEASURES, count_test_blocks, read_results
from coplay.analysis.robust import Effect, Floats, Untestable
from coplay.analysis.sessions import Session, survey
from coplay.errors import UserError
from coplay.progress import progress_bar, with_progress
from coplay.simulation.cohort import run_cohort
from coplay.simulation.sweep import sweep

SIZES = (5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100)
"""Participants in each condition."""
STUDIES = 2000
OTHER_COHORTS = 60
"""Resampled cohorts, whose spread shows how much the answer owes to this one's luck."""
STUDIES_FROM_EACH_OTHER = 150
MIN_COHORT = 10


@dataclass(frozen=True)
class Question:
    conditions: Sequence[str] = ()
    """If empty, all of them."""
    measure: str = "normalised_distance"
    effect: Effect = "condition"
    alpha: float = 0.05
    power: float = 0.8


@dataclass(frozen=True)
class Pool:
    kind: Kind
    groups: dict[str, Floats]
    paired: bool
    """Whether row k is the same simulated partner in every condition."""
    remarks: list[str]


@dataclass(frozen=True)
class Curves:
    """The share of studies with p below alpha, for each of `SIZES`."""

    as_found: Floats
    low: Floats
    high: Floats
    half_effect: Floats
    no_effect: Floats


def simulate_cohort(
    study: str, question: Question, participants: int, out: Path, workers: int | None
) -> list[Session]:
    setups = sweep(study, question.conditions)
    blocks = min(count_test_blocks(setup.condition) for setup in setups)
    _require_comparison(len(setups), blocks, question.effect)
    with progress_bar("Simulating") as show:
        cohort = run_cohort(setups, out, participants, workers=workers, on_progress=show)
    played = {folder for folders in cohort.values() for folder in folders}
    return [session for session in survey(out) if session.folder in played]


def read_pool(sessions: Sequence[Session], question: Question) -> Pool:
    cohort, *others = cohorts_of(sessions)
    if others:
        kinds = "; ".join(str(c.kind) for c in (cohort, *others))
        raise UserError(f"These sessions must not be pooled ({kinds}). Name a folder of one kind.")
    results = read_results(cohort)
    names = list(dict.fromkeys(question.conditions or results.conditions))
    if unknown := set(names) - set(results.conditions):
        raise UserError(
            f"There is no condition {min(unknown)!r}. Choose: {', '.join(results.conditions)}"
        )
    by_condition, blocks, remarks = results.groups(names)
    _require_comparison(len(names), len(blocks), question.effect)
    for name in names:
        if (size := len(by_condition.get(name, ()))) < MIN_COHORT:
            raise UserError(
                f"An estimate needs {MIN_COHORT} whole sessions in each condition, and {name} has "
                f"{size}. Simulate 30 or more."
            )
    seeds = {session.name: session.info.seed for session in cohort.sessions}
    tables = {n: by_condition[n][question.measure].rename(index=seeds).sort_index() for n in names}
    partners = {tuple(table.index) for table in tables.values()}
    paired = cohort.kind.simulated_partner and len(partners) == 1
    remarks += [f"{name} is left out ({why})." for name, why in cohort.left_out.items()]
    return Pool(cohort.kind, {n: table.to_numpy() for n, table in tables.items()}, paired, remarks)


def _require_comparison(conditions: int, test_blocks: int, effect: Effect) -> None:
    if conditions < 2:
        raise UserError("A comparison needs at least two conditions")
    if not test_blocks:
        raise UserError("A comparison needs test games, and there are none")
    if test_blocks < 2 and effect != "condition":
        raise UserError("With one test block, only --effect condition can be tested")


def estimate(pool: Pool, question: Question, seed: int) -> Curves:
    rng = np.random.default_rng(seed)
    groups = list(pool.groups.values())
    means = [robust.trimmed_mean(group) for group in groups]
    effects = [mean - np.mean(means, axis=0) for mean in means]
    jobs = [
        ([group - removed * effect for group, effect in zip(groups, effects, strict=True)], STUDIES)
        for removed in (0, 0.5, 1)
    ]
    for _ in range(OTHER_COHORTS):
        rows = [rng.integers(len(group), size=len(group)) for group in groups]
        other = [group[rows[0 if pool.paired else j]] for j, group in enumerate(groups)]
        jobs.append((other, STUDIES_FROM_EACH_OTHER))
    try:
        as_found, half_effect, no_effect, *others = (
            _rejections(*job, question, rng) for job in with_progress(jobs, "Drawing studies")
        )
    except Untestable as cause:
        raise UserError(f"This cannot be tested, because {cause}") from cause
    low, high = np.quantile(others, [0.05, 0.95], axis=0)
    return Curves(as_found, low, high, half_effect, no_effect)


def _rejections(
    groups: Sequence[Floats], studies: int, question: Question, rng: np.random.Generator
) -> Floats:
    """Each condition is drawn on its own, which undoes any pairing, as a real study would."""
    significant, blocks = np.zeros(len(SIZES)), groups[0].shape[1]
    fewest = robust.fewest_participants(len(groups), blocks, question.effect)
    for index, size in enumerate(SIZES):
        if size * len(groups) < fewest:
            continue  # The report would make no test.
        drawn = np.stack([rng.integers(len(g), size=(studies, size)) for g in groups], axis=1)
        for rows in robust.chunks(drawn, len(groups) * blocks * max(size, len(groups) * blocks)):
            samples = [group[rows[:, j]] for j, group in enumerate(groups)]
            p = robust.mixed_anova(samples, question.effect).p
            significant[index] += np.count_nonzero(p < question.alpha)
    return significant / studies


def needed(curve: Floats, power: float) -> str:
    """The smallest size from which on the curve stays at that power or above."""
    short = np.flatnonzero(curve.round(2) < power)
    if not short.size:
        return f"{SIZES[0]} (the fewest that can be tested)"
    return str(SIZES[short[-1] + 1]) if short[-1] + 1 < len(SIZES) else f"more than {SIZES[-1]}"


def explain(pool: Pool, question: Question, curves: Curves) -> str:
    sizes = ", ".join(f"{len(group)} in {name}" for name, group in pool.groups.items())
    smallest = min(map(len, pool.groups.values()))
    sound = curves.no_effect <= max(2 * question.alpha, question.alpha + 0.01)
    as_found, low, high, half_effect = (
        needed(curve * sound, question.power)
        for curve in (curves.as_found, curves.low, curves.high, curves.half_effect)
    )
    rows = zip(SIZES, *vars(curves).values(), strict=True)
    lines = [
        f"{pool.kind}: {sizes}",
        *pool.remarks,
        f"{MEASURES[question.measure]}, effect of {question.effect}, by the report's robust ANOVA "
        f"at alpha {question.alpha:g}",
        "",
        "| In each condition | Power | 90% interval | At half the effect | With no effect |",
        "| ----------------: | ----: | -----------: | -----------------: | -------------: |",
        *(
            f"| {size:17} | {found:5.0%} | {f'{low:.0%} to {high:.0%}':>12} | {half:18.0%} "
            f"| {none:14.1%} |"
            for size, found, low, high, half, none in rows
        ),
        "",
        f"For {question.power:.0%} power, each condition needs {as_found}.",
        "",
        "How far that can be trusted:",
        f"- Another cohort of this size could have said anything from {high} to {low}. "
        "A larger cohort narrows that.",
        f"- If the effect is half as large, the answer is {half_effect}.",
        f"- Sizes above {smallest} draw the same sessions many times over, and take this cohort's "
        "chance differences for real ones.",
    ]
    if pool.kind.simulated_partner:
        lines.append(
            "- Simulated partners are a model. The interval leaves out that people may differ "
            "more, tire, or respond to a condition in ways that the model lacks."
        )
    if pool.paired:
        lines.append(
            "- The same partners played every condition. Each study here draws its groups "
            "independently, as a study with one condition for each person does."
        )
    if not sound.all():
        lines.append(
            f"- Sizes at which the test rejects far too often with no effect (up to "
            f"{curves.no_effect.max():.0%} here) are not counted as enough."
        )
    return "\n".join([*lines, "- Drop-outs and exclusions come on top."])
