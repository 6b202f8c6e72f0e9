"""Every statistical result of a report, as the rows of statistics.csv."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, get_args

import numpy as np
from scipy import stats

from coplay.analysis import effect_sizes, robust
from coplay.analysis.measures import MEASURES, Results
from coplay.analysis.robust import Effect, Floats, Untestable
from coplay.progress import with_progress

MIN_PARTICIPANTS = 5
"""In a condition. With fewer, 20% trimming drops nobody."""
MAX_SHAPIRO_PARTICIPANTS = 5000
"""Beyond this, SciPy's p is not accurate."""


class Statistic(NamedTuple):
    measure: str
    test: str
    effect: str
    statistic: float = math.nan
    p: float = math.nan
    df1: float = math.nan
    df2: float = math.nan
    low: float = math.nan
    high: float = math.nan
    condition: str = ""
    versus: str = ""
    block: str = ""
    n: int = 0


class Comparisons(NamedTuple):
    rows: list[Statistic]
    remarks: list[str]
    """Who is not in the tests, and which tests could not be made."""


def compare(results: Results, seed: int) -> Comparisons:
    by_condition, blocks, remarks = results.groups(results.conditions)
    if not blocks:
        return Comparisons([], ["No tests were made, because there are no test games to analyse."])
    sizes = {name: len(by_condition.get(name, ())) for name in results.conditions}
    if few := [f"{name} has {size}" for name, size in sizes.items() if size < MIN_PARTICIPANTS]:
        remarks.append(
            f"Too few participants to test: a condition needs {MIN_PARTICIPANTS} who played every "
            f"test block, and {', '.join(few)}."
        )
    enough = {name: rows for name, rows in by_condition.items() if len(rows) >= MIN_PARTICIPANTS}
    if few and enough:
        remarks.append(f"The tests therefore cover only {', '.join(enough)}.")

    rows: list[Statistic] = []
    gaps = defaultdict(list)
    for measure in with_progress(list(MEASURES) if enough else [], "Testing"):
        groups = {name: table[measure].to_numpy() for name, table in enough.items()}
        untested: dict[str, list[str]] = defaultdict(list)
        rows += _normality(measure, groups)
        rows += _tests(measure, list(groups.values()), seed, untested)
        rows += _effect_sizes(measure, groups, np.random.default_rng(seed))
        for cause, tests in untested.items():
            gaps[f"no {' and no '.join(tests)}, because {cause}"].append(MEASURES[measure].lower())
    remarks += [f"For {', '.join(measures)}: {gap}." for gap, measures in gaps.items()]
    return Comparisons(rows, remarks)


def _normality(measure: str, groups: dict[str, Floats]) -> Iterator[Statistic]:
    for name, group in groups.items():
        for block, cell in enumerate(group.T, start=1):
            row = Statistic(measure, "shapiro_wilk", "", condition=name, block=str(block))
            if np.ptp(cell) > 0 and len(cell) <= MAX_SHAPIRO_PARTICIPANTS:
                w, p = stats.shapiro(cell)
                row = row._replace(statistic=float(w), p=float(p))
            yield row._replace(n=len(cell))


def _tests(
    measure: str, groups: list[Floats], seed: int, untested: dict[str, list[str]]
) -> Iterator[Statistic]:
    levels = {"condition": len(groups), "block": groups[0].shape[1]}
    for effect in get_args(Effect):
        if min(levels[factor] for factor in effect.split(":")) < 2:
            continue
        row = Statistic(measure, "", effect, n=sum(map(len, groups)))
        if row.n < (fewest := robust.fewest_participants(len(groups), levels["block"], effect)):
            cause = (
                f"with fewer than {fewest} participants it would find effects that are not there"
            )
            untested[cause].append(f"test of {effect}")
            continue
        try:
            yield from _anova(row, groups, effect)
        except Untestable as problem:
            untested[str(problem)].append(f"ANOVA of {effect}")
        try:
            p = robust.bootstrap_p(groups, effect, np.random.default_rng(seed))
            yield row._replace(test="bootstrap", p=p)
        except Untestable as problem:
            untested[str(problem)].append(f"bootstrap test of {effect}")


def _anova(row: Statistic, groups: list[Floats], effect: Effect) -> Iterator[Statistic]:
    unequal = len({robust.kept_count(group) for group in groups}) > 1
    for test, as_wrs2 in [("robust_mixed_anova", False), ("as_wrs2_1.1.7", True)][: 1 + unequal]:
        statistic, df1, df2, p = np.array(robust.mixed_anova(groups, effect, as_wrs2)).tolist()
        if math.isnan(p):
            raise Untestable("too many values are equal")
        yield row._replace(test=test, statistic=statistic, p=p, df1=df1, df2=df2)


def _effect_sizes(
    measure: str, groups: dict[str, Floats], rng: np.random.Generator
) -> Iterator[Statistic]:
    def rows(
        row: Statistic, blocks: list[str], estimate: effect_sizes.Estimate
    ) -> Iterator[Statistic]:
        for block, numbers in zip(blocks, np.transpose(estimate).tolist(), strict=True):
            yield row._replace(block=block, **dict(zip(estimate._fields, numbers, strict=True)))

    count = next(iter(groups.values())).shape[1]
    blocks = [str(block) for block in range(1, count + 1)]
    if count > 1:
        for name, group in groups.items():
            row = Statistic(measure, "trimmed_mean_change", "block", condition=name, n=len(group))
            yield from rows(
                row, [f"1 to {count}"], effect_sizes.change(group[:, -1:] - group[:, :1])
            )
        blocks.append("all")
        groups = {name: np.c_[group, group.mean(axis=1)] for name, group in groups.items()}
    if len(groups) < 2:
        return
    resampled = {name: effect_sizes.resample(group, rng) for name, group in groups.items()}
    for first, second in itertools.combinations(groups, 2):
        size = len(groups[first]) + len(groups[second])
        row = Statistic(measure, "", "condition", condition=first, versus=second, n=size)
        difference = effect_sizes.difference(groups[first], groups[second])
        yield from rows(row._replace(test="trimmed_mean_difference"), blocks, difference)
        d = effect_sizes.robust_d(resampled[first], resampled[second])
        yield from rows(row._replace(test="robust_d"), blocks, d)
