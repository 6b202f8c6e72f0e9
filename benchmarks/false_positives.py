"""How often the report's tests give p below 0.05 for skewed data without any effect."""

from typing import get_args

import numpy as np

from coplay.analysis import robust

BLOCKS, ANOVA_STUDIES, BOOTSTRAP_STUDIES = 8, 10_000, 200


def null_studies(sizes: tuple[int, int], count: int, rng: np.random.Generator) -> list:
    """Log-normal, with half of the variance between participants."""
    return [
        np.exp(0.4 * (rng.normal(size=(count, n, 1)) + rng.normal(size=(count, n, BLOCKS))))
        for n in sizes
    ]


def main() -> None:
    rng, effects = np.random.default_rng(0), get_args(robust.Effect)
    print(f"| Participants | Test | {' | '.join(effects)} |\n| --- | --- | --- | --- | --- |")

    def row(sizes: tuple[int, int], test: str, p_values: list) -> None:
        shares = " | ".join(f"{np.mean(np.array(p) < 0.05):.1%}" for p in p_values)
        print(f"| {sizes[0]} and {sizes[1]} | {test} | {shares} |", flush=True)

    for sizes in ((8, 8), (20, 20), (20, 8)):
        groups = null_studies(sizes, ANOVA_STUDIES, rng)
        row(sizes, "ANOVA", [robust.mixed_anova(groups, effect).p for effect in effects])
    row(sizes, "ANOVA as WRS2", [robust.mixed_anova(groups, e, as_wrs2=True).p for e in effects])
    studies = list(zip(*null_studies((8, 8), BOOTSTRAP_STUDIES, rng), strict=True))
    row((8, 8), "Bootstrap", [[robust.bootstrap_p(s, e, rng) for s in studies] for e in effects])


if __name__ == "__main__":
    main()
