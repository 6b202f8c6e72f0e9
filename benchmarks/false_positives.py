"""How often the report's tests give p below 0.05 for skewed data without any effect."""

from typing import get_args

import numpy as np

from coplay.analysis import robust

BLOCKS = 8
EFFECTS = get_args(robust.Effect)


def null_studies(sizes: tuple[int, ...], count: int) -> list:
    """Log-normal, with half of the variance between participants."""
    rng = np.random.default_rng(0)
    return [
        np.exp(0.4 * (rng.normal(size=(count, n, 1)) + rng.normal(size=(count, n, BLOCKS))))
        for n in sizes
    ]


def anova(sizes: tuple[int, ...], as_wrs2: bool = False) -> list:
    groups = null_studies(sizes, 4000)
    return [robust.mixed_anova(groups, effect, as_wrs2).p for effect in EFFECTS]


def bootstrap(sizes: tuple[int, ...]) -> list:
    studies, rng = list(zip(*null_studies(sizes, 200), strict=True)), np.random.default_rng(1)
    return [[robust.bootstrap_p(study, effect, rng) for study in studies] for effect in EFFECTS]


def row(test: str, sizes: tuple[int, ...], p_values: list) -> None:
    """A share is in brackets where the report makes no test."""
    cells = [test, ", ".join(map(str, sizes))]
    for effect, p in zip(EFFECTS, p_values, strict=True):
        share = f"{np.mean(np.array(p) < 0.05):.1%}"
        made = sum(sizes) >= robust.fewest_participants(len(sizes), BLOCKS, effect)
        cells.append(share if made else f"({share})")
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    print(f"| Test | Group sizes | {' | '.join(EFFECTS)} |\n| --- | --- | --- | --- | --- |")
    for sizes in ((5, 5), (7, 7), (8, 8), (20, 20), (8,) * 6, (15,) * 6, (20, 8)):
        row("ANOVA", sizes, anova(sizes))
    row("ANOVA as in WRS2", (20, 8), anova((20, 8), as_wrs2=True))
    for sizes in ((5, 5), (7, 7)):
        row("Bootstrap", sizes, bootstrap(sizes))


if __name__ == "__main__":
    main()
