"""Robust effect sizes with 95% intervals, for each column of groups as `robust` takes them."""

import itertools
import warnings
from typing import NamedTuple

import numpy as np
from scipy import stats

from coplay.analysis import robust
from coplay.analysis.robust import TRIM, Floats

_CUT = stats.norm.isf(TRIM)
NORMAL_WINSORISED_SD = np.sqrt(1 - 2 * TRIM - 2 * _CUT * stats.norm.pdf(_CUT) + 2 * TRIM * _CUT**2)
"""0.642, which puts the robust d on the scale of Cohen's."""


class Estimate(NamedTuple):
    """NaN where the values do not vary enough to give a number."""

    statistic: Floats
    low: Floats
    high: Floats
    p: Floats


class Resampled(NamedTuple):
    """A group's summaries: in the first row as observed, then in each resample."""

    means: Floats
    squares: Floats
    size: int


def difference(first: Floats, second: Floats) -> Estimate:
    """Of trimmed means, with Yuen's interval and test."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yuen = stats.ttest_ind(first, second, equal_var=False, trim=TRIM)
        inference = np.array([*yuen.confidence_interval(), yuen.pvalue])
    inference[:, _squares(first) + _squares(second) == 0] = np.nan
    return Estimate(robust.trimmed_mean(first) - robust.trimmed_mean(second), *inference)


def change(differences: Floats) -> Estimate:
    """The trimmed mean of each participant's own difference."""
    mean, variance = robust.trimmed_mean(differences), robust.trimmed_mean_covariance(differences)
    error = np.sqrt(np.where(variance.diagonal() > 0, variance.diagonal(), np.nan))
    freedom = robust.kept_count(differences) - 1
    margin = stats.t.isf(0.025, freedom) * error
    return Estimate(mean, mean - margin, mean + margin, 2 * stats.t.sf(abs(mean) / error, freedom))


def resample(group: Floats, rng: np.random.Generator) -> Resampled:
    drawn = (group[rows] for rows in robust.resamples(group, rng))
    summaries = [(robust.trimmed_mean(g), _squares(g)) for g in itertools.chain([group], drawn)]
    means, squares = (np.vstack(parts) for parts in zip(*summaries, strict=True))
    return Resampled(means, squares, len(group))


def robust_d(first: Resampled, second: Resampled) -> Estimate:
    """Algina, Keselman and Penfield's d, with a percentile bootstrap interval."""
    spread = np.sqrt((first.squares + second.squares) / (first.size + second.size - 2))
    shift = NORMAL_WINSORISED_SD * (first.means - second.means)
    with np.errstate(divide="ignore"):
        # A resample without spread has an endless d, which still has its place in the order.
        d = np.divide(shift, spread, out=np.zeros_like(shift), where=shift != 0)
    bounds = np.quantile(d[1:], [0.025, 0.975], axis=0, method="closest_observation")
    statistic, low, high = np.where(spread[0] > 0, [d[0], *bounds], np.nan)
    return Estimate(statistic, low, high, np.full_like(statistic, np.nan))


def _squares(group: Floats) -> Floats:
    return np.asarray(robust.winsorised_products(group).diagonal(axis1=-2, axis2=-1))
