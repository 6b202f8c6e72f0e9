"""The tables and the picture of docs/adaptive.md and docs/comparison.md.

An outcome study: about 40 minutes of one core for all the parts. With `--out` it can be stopped
and taken up again.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import bootstrap

from benchmarks.adaptive_cohorts import Cohort

CHANGES = {
    "Agent's axis reversed": ["task.agent_acceleration_m_s2=-0.2"],
    "Both accelerations 0.4 m/s²": [
        "task.agent_acceleration_m_s2=0.4",
        "task.human_acceleration_m_s2=0.4",
    ],
    "Agent's acceleration 0.4 m/s²": ["task.agent_acceleration_m_s2=0.4"],
    "Lag of 100 ms": ["task.lag_s=0.1"],
    "Goal at (−0.31, 0.29)": ["task.goal_m=[-0.31,0.29]"],
}
ABLATIONS = {
    "The whole agent": [],
    "No imagined steps": ["agent.imagined_steps_per_update=0"],
    "A random imagined partner": ["agent.partner_model=random"],
    "No guidance": ["agent.guidance=0"],
    "One-step returns": ["agent.return_steps=1"],
    "No exploring starts": ["agent.exploring_starts=0"],
    "`kind: sac`, with as many updates": ["agent.kind=sac"],
}
METHODS = {
    "thesis: ppr": Cohort("thesis", "ppr"),
    **{name: Cohort("transfer", name) for name in ("no-transfer", "ppr", "demonstrations")},
    **{name: Cohort("transfer", name) for name in ("shaping", "adaptive")},
    "reference": Cohort("transfer", "adaptive", ("agent.kind=reference",)),
}


def interval(*samples, digits=1):
    """The mean over participants, or the ratio of two paired means, with its 95% interval."""

    def statistic(first, second=None, axis=-1):
        return first.mean(axis) / (1 if second is None else second.mean(axis))

    low, high = bootstrap(
        samples, statistic, paired=True, method="percentile", rng=0
    ).confidence_interval
    return f"{statistic(*samples):.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def in_tests(sessions, measure, block=None):
    """Each participant's mean over their test games."""
    return np.array(
        [
            np.mean([measure(g) for g in games if g.phase == "test" and block in (None, g.block)])
            for games in sessions
        ]
    )


wins = partial(in_tests, measure=lambda game: 100 * (game.outcome == "win"))
steps = partial(in_tests, measure=lambda game: game.steps)
score = partial(in_tests, measure=lambda game: game.score)


def minutes(sessions):
    return np.array([sum(game.duration_s for game in games) / 60 for games in sessions])


def both_agents(play, study, *settings):
    return {name: play(Cohort(study, name, settings)) for name in ("adaptive", "reference")}


def rapid(play):
    yield "Agent", "Wins, %", "Lowest participant, %", "Steps", "Steps over the reference's"
    cohorts = both_agents(play, "rapid")
    for name, sessions in cohorts.items():
        ratio = interval(steps(sessions), steps(cohorts["reference"]), digits=2)
        lowest = f"{wins(sessions).min():.0f}"
        yield name, interval(wins(sessions)), lowest, interval(steps(sessions)), ratio


def maze(play):
    yield "Agent", "Wins, %", "Score", "Lowest participant", "Score over the reference's"
    cohorts = both_agents(play, "maze-rapid")
    for name, sessions in cohorts.items():
        ratio = interval(score(sessions), score(cohorts["reference"]), digits=3)
        lowest = f"{score(sessions).min():.0f}"
        yield name, interval(wins(sessions)), interval(score(sessions)), lowest, ratio


def changes(play):
    yield "Change", "Wins, %", "The reference's wins, %", "Steps over the reference's"
    for name, settings in CHANGES.items():
        own, reference = both_agents(play, "rapid", "protocol.training_games=3", *settings).values()
        ratio = interval(steps(own), steps(reference), digits=2)
        yield name, interval(wins(own)), interval(wins(reference)), ratio


def ablation(play):
    yield "Agent", "Reach: wins, %", "Reach: steps", "Maze after 3 trials: score"
    for name, settings in ABLATIONS.items():
        reach = play(Cohort("rapid", "adaptive", tuple(settings)))
        trials = play(Cohort("maze-rapid", "adaptive", ("protocol.training_games=3", *settings)))
        yield name, interval(wins(reach)), interval(steps(reach)), interval(score(trials))


def methods(play, picture):
    times = "Minutes of play", "Over the reference's", "Steps a game, test blocks 2 to 8"
    yield "Method", *times, "Wins in block 2, %", "In block 8, %"
    cohorts = {name: play(cohort) for name, cohort in METHODS.items()}
    for name, sessions in cohorts.items():
        ratio = interval(minutes(sessions), minutes(cohorts["reference"]), digits=2)
        early, late = (interval(wins(sessions, block=block), digits=0) for block in (2, 8))
        trained = np.mean([steps(sessions, block=block) for block in range(2, 9)], axis=0)
        yield name, interval(minutes(sessions)), ratio, interval(trained), early, late
    if picture:
        draw_blocks(cohorts, picture)


def draw_blocks(cohorts, path):
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    blocks = range(1, 9)
    for axes, measure, label in zip(
        figure.subplots(1, 2), (wins, steps), ("Test games won, %", "Steps a game"), strict=True
    ):
        for name, sessions in cohorts.items():
            means = [measure(sessions, block=block).mean() for block in blocks]
            axes.plot(blocks, means, "k--" if name == "reference" else ".-", label=name)
        axes.set(xlabel="Test block (1: random agent)", ylabel=label, ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.suptitle("Reach, with simulated partners")
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = ["rapid", "maze", "changes", "ablation", "methods"]
    parser.add_argument("--parts", nargs="+", choices=names, default=names)
    parser.add_argument("--participants", type=int, default=48)
    parser.add_argument("--out", type=Path, help="Keep the sessions here.")
    parser.add_argument("--picture", type=Path, help="Draw the methods' test blocks here.")
    options = parser.parse_args()
    parts = [rapid, maze, changes, ablation, partial(methods, picture=options.picture)]
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        play = partial(Cohort.play, out=out, participants=options.participants)
        for name in options.parts:
            header, *rows = parts[names.index(name)](play)
            lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
            print(*lines, "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
