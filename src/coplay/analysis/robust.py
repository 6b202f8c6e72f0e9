"""Robust tests for conditions (between participants) by blocks (within them).

The methods are those of Wilcox, Introduction to Robust Estimation and Hypothesis Testing. Each
takes one array for each condition, with a row for each participant and a column for each block.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, stats

Floats = NDArray[np.float64]
Effect = Literal["condition", "block", "condition:block"]

TRIM = 0.2
RESAMPLES = 5000
MAX_CONTRASTS = 500
"""Beyond this, the resamples say too little about the contrasts' covariance."""
CHUNK_VALUES = 200_000
"""How many values are worked on at once: few enough to stay in the processor's cache."""


class Untestable(Exception):
    """The data cannot answer. The message completes the sentence "Not tested, because ..."."""


class FTest(NamedTuple):
    """For a stack of studies, each number but df1 is an array."""

    statistic: Floats
    df1: int
    df2: Floats
    p: Floats


def trimmed_mean(group: Floats) -> Floats:
    """Of each column. Like the functions below it, it also takes a stack of groups."""
    return np.asarray(stats.trim_mean(group, TRIM, axis=-2))


def kept_count(group: Floats) -> int:
    return int(group.shape[-2] - 2 * int(TRIM * group.shape[-2]))


def winsorised_products(group: Floats) -> Floats:
    """The columns' sums of squares and products, once the values that trimming would drop are
    pulled in to the nearest that it keeps."""
    cut, ordered = int(TRIM * group.shape[-2]), np.sort(group, axis=-2)
    lowest, highest = ordered[..., [cut], :], ordered[..., [-cut - 1], :]
    shifted = np.clip(group, lowest, highest) - lowest  # Leaves a constant column exactly 0.
    deviations = shifted - shifted.mean(axis=-2, keepdims=True)
    return np.asarray(deviations.mT @ deviations)


def trimmed_mean_covariance(group: Floats) -> Floats:
    return winsorised_products(group) / (kept_count(group) * (kept_count(group) - 1))


def mixed_anova(groups: Sequence[Floats], effect: Effect, as_wrs2: bool = False) -> FTest:
    """Johansen's heteroscedastic test on the trimmed means, which R calls `bwtrim`.

    It gives NaN where the contrasts' covariance is singular. `as_wrs2` repeats a slip of WRS2
    1.1.7, which gives groups the degrees of freedom of other groups (docs/statistics.md).
    """
    blocks = groups[0].shape[-1]
    between = _successive(len(groups)) if effect != "block" else np.ones((1, len(groups)))
    within = _successive(blocks) if effect != "condition" else np.ones((1, blocks))
    _require_few(df1 := len(between) * len(within))
    pairs = [(np.kron(between[:, [j]], within), group) for j, group in enumerate(groups)]
    estimate = np.sum([trimmed_mean(group) @ contrast.T for contrast, group in pairs], axis=0)
    shares = np.array([c @ trimmed_mean_covariance(group) @ c.T for c, group in pairs])
    covariance = shares.sum(axis=0)
    regular = np.linalg.matrix_rank(covariance, hermitian=True, rtol=1e-10) == df1
    precision = np.linalg.inv(np.where(regular[..., None, None], covariance, np.eye(df1)))

    correction = np.where(regular, 0.0, np.nan)
    for j, weight in enumerate(precision @ shares):
        freedom = kept_count(groups[j // blocks if as_wrs2 else j]) - 1
        correction += (
            (np.linalg.trace(weight @ weight) + np.linalg.trace(weight) ** 2) / freedom / 2
        )
    distance = np.einsum("...i,...ij,...j", estimate, precision, estimate)
    statistic = distance / (df1 + 2 * correction - 6 * correction / (df1 + 2))
    df2 = df1 * (df1 + 2) / (3 * correction)
    return FTest(statistic, df1, df2, np.asarray(stats.f.sf(statistic, df1, df2)))


def fewest_participants(conditions: int, blocks: int, effect: Effect) -> int:
    """In all conditions together, for the ANOVA or the bootstrap to be trusted.

    With fewer they find effects that are not there, in up to every study. The rule is fitted
    to simulations (benchmarks/false_positives.py), to keep that share below about 10%.
    """
    df1 = (conditions - 1 if effect != "block" else 1) * (
        blocks - 1 if effect != "condition" else 1
    )
    return conditions + round(1.5 * df1 + df1**2 / 40)


def modified_one_step(samples: Floats) -> Floats:
    """Along the last axis, the mean of the values within 2.24 normalised MADs of the median."""
    samples = np.sort(samples)
    distances = np.abs(samples - _median_of_sorted(samples))
    kept = distances <= 2.24 * 1.4826 * _median_of_sorted(np.sort(distances))
    return np.asarray(np.einsum("...i,...i", samples, kept) / np.count_nonzero(kept, axis=-1))


def bootstrap_p(groups: Sequence[Floats], effect: Effect, rng: np.random.Generator) -> float:
    """The share of resampled contrasts that lie further from the observed ones than zero does.

    R calls these tests `sppba`, `sppbb` and `sppbi`. Participants are resampled whole.
    """
    blocks = groups[0].shape[1]
    between = 1 if effect == "block" else len(groups) * (len(groups) - 1) // 2
    _require_few(between * (1 if effect == "condition" else blocks * (blocks - 1) // 2))
    if effect == "condition":
        locations = [
            _resampled_locations(group, rng).mean(axis=1, keepdims=True) for group in groups
        ]
        contrasts = _pairwise(locations)
    elif effect == "block":
        contrasts = _resampled_locations(_block_differences(np.vstack(groups)), rng)
    else:
        contrasts = _pairwise([_resampled_locations(_block_differences(g), rng) for g in groups])

    observed, cloud = contrasts[0], contrasts[1:]
    varies = np.ptp(cloud, axis=0) > 1e-12 * max(np.abs(group).max() for group in groups)
    if not varies.all():
        raise Untestable("too many values are equal")
    distance = _projection_distances if effect == "condition" else _mahalanobis_distances
    distances = distance(np.vstack([cloud, np.zeros_like(observed)]) - observed)
    return float(np.mean(distances[:-1] > distances[-1]))


def resamples(group: Floats, rng: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    """Participants' rows, drawn with replacement `RESAMPLES` times, a few resamples at a time."""
    drawn = rng.integers(len(group), size=(RESAMPLES, len(group)))
    return chunks(drawn, group.size)


def _resampled_locations(group: Floats, rng: np.random.Generator) -> Floats:
    """Each column's location: in the first row as observed, then in each resample."""
    columns = np.ascontiguousarray(group.T)
    drawn = (modified_one_step(columns.take(rows, axis=1)).T for rows in resamples(group, rng))
    return np.vstack([modified_one_step(columns), *drawn])


def _mahalanobis_distances(points: Floats) -> Floats:
    """Squared, by the spread of all points but the last. With three conditions some contrasts
    follow from the others, hence the pseudo-inverse."""
    precision = linalg.pinvh(np.atleast_2d(np.cov(points[:-1].T)), rtol=1e-10)
    return np.asarray(np.sum(points @ precision * points, axis=1))


def _projection_distances(points: Floats) -> Floats:
    """Each point's greatest distance along the line through any point, in units of the
    interquartile range of the distances along that line."""
    if points.shape[1] == 1:
        return np.abs(points[:, 0])
    single = points.astype(np.float32)
    furthest = np.zeros(len(points))
    for lines in chunks(single, len(points)):
        along = np.abs(lines @ single.T)
        low, high = np.sort(along)[:, [len(points) // 4, -1 - len(points) // 4]].T
        scaled = along[high > low] / (high - low)[high > low, None]
        furthest = np.maximum(furthest, scaled.max(axis=0, initial=0))
    return furthest


def chunks(rows: NDArray[Any], values_per_row: int) -> Iterator[NDArray[Any]]:
    size = max(CHUNK_VALUES // values_per_row, 1)
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _median_of_sorted(samples: Floats) -> Floats:
    count = samples.shape[-1]
    return (samples[..., [(count - 1) // 2]] + samples[..., [count // 2]]) / 2


def _successive(levels: int) -> Floats:
    return np.diff(np.eye(levels), axis=0)


def _pairwise(arrays: Sequence[Floats]) -> Floats:
    return np.hstack([first - second for first, second in itertools.combinations(arrays, 2)])


def _block_differences(group: Floats) -> Floats:
    return _pairwise(np.hsplit(group, group.shape[1]))


def _require_few(contrasts: int) -> None:
    if contrasts > MAX_CONTRASTS:
        raise Untestable(f"it has {contrasts:,} contrasts, and the limit is {MAX_CONTRASTS}")
