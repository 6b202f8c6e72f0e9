"""What the learning cost in time, who acted in training, and how the learner fared."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from coplay.analysis.measures import Results
from coplay.analysis.report import canvas
from coplay.analysis.report.content import Chart, Item, Table, mean_and_sd
from coplay.analysis.report.details import Details

SOURCES = {
    "own": "The agent's policy",
    "expert": "Expert",
    "random": "Random",
    "person": "A person",
    "none": "No action",
    "unknown": "Not logged",
}
DIAGNOSTICS = {
    "critic_loss": "Critic loss",
    "actor_loss": "Actor loss",
    "entropy_nats": "Entropy (nats)",
    "temperature": "Temperature",
}


def time_spent(results: Results) -> Iterator[Item]:
    games, updates = results.games[results.games.analysed], results.updates
    if games.empty:
        return
    # Older logs hold no updates, and their idle time is unknown rather than nil.
    has_idle = all(session.info.origin != "imported" for session in results.cohort.analysed)
    finished = [session.name for session in results.cohort.analysed if session.finished]
    by_session = games[games.session.isin(finished)].groupby("session", sort=False)
    totals = by_session.agg(condition=("condition", "first"), play=("duration_s", "sum"))
    totals = totals.join(updates.groupby("session")[["idle_s", "duration_s"]].sum()).fillna(0.0)
    totals = totals.assign(total=totals.play + totals.idle_s)
    columns = {"total": "Total", "play": "Play", "idle_s": "Idle", "duration_s": "Computing"}
    if has_idle:
        yield (
            "Total time is play time and idle time: the breaks and waits in which the agent "
            "trains. Resets, countdowns, pauses, forms and void games are not in it."
        )
    else:
        columns = {"play": "Play"}
        yield "Imported logs do not say how long the breaks took, so this is play time alone."

    tests = results.analysed_blocks("test")
    if not tests.empty:
        tests = tests.assign(
            total=(tests.play_s + has_idle * tests.idle_s) / 60, idle=tests.idle_s / 60
        )
        curves = {"total": "total", "idle": "idle"} if has_idle else {"total": "play"}
        panels = canvas.panels(len(curves))
        for axes, (column, name) in zip(panels, curves.items(), strict=True):
            canvas.draw_means(axes, tests, column, results.conditions)
            canvas.label_axes(axes, "Test block", f"Cumulative {name} time (min)")
            axes.set_ylim(0, 1.04 * max(axes.get_ylim()))
        caption = "Time spent by the end of each test block: the mean, with its standard error."
        yield Chart("time", caption, canvas.with_legend(panels))
    if finished:
        rows = [
            [condition, len(own), *(mean_and_sd(own[column] / 60) for column in columns)]
            for condition, own in totals.groupby("condition", sort=False)
        ]
        caption = "Minutes for a whole session, over the finished ones: mean (standard deviation)."
        yield Table(caption, ["Condition", "Sessions", *columns.values()], rows)


def action_sources(results: Results, details: dict[str, Details]) -> Iterator[Item]:
    steps: dict[str, Counter[tuple[int, str]]] = {}
    for session in results.cohort.analysed:
        if sources := details[session.name].sources:
            steps.setdefault(session.info.condition, Counter()).update(sources)
    found = {source for counts in steps.values() for _, source in counts}
    if found == {"unknown"}:
        yield "These logs do not say who chose the agent's actions."
    if not found - {"unknown"}:
        return
    panels = canvas.panels(len(steps), height_in=2.0, sharey=True)
    for axes, (condition, counts) in zip(panels, steps.items(), strict=True):
        blocks = sorted({block for block, _ in counts})
        table = np.array([[counts[block, source] for block in blocks] for source in SOURCES])
        shares = 100 * table / table.sum(axis=0)
        for index, (source, label) in enumerate(SOURCES.items()):
            if source in found:
                below = shares[:index].sum(axis=0)
                axes.bar(blocks, shares[index], bottom=below, label=label, **canvas.look(index).bar)
        canvas.label_axes(axes, "Training block", title=condition)
        axes.set(xlim=(blocks[0] - 0.6, blocks[-1] + 0.6), ylim=(0, 100))
    for axes in panels[::3]:
        axes.set_ylabel("Training steps (%)")
    caption = "Who chose the action on the agent's axis, over all the steps of the training games."
    yield Chart("action-sources", caption, canvas.with_legend(panels))


def diagnostics(results: Results) -> Iterator[Item]:
    updates = results.updates[results.updates.analysed & (results.updates["count"] > 0)]
    known = [column for column in DIAGNOSTICS if updates[column].notna().any()]
    if not known:
        return
    keys = [updates.session, updates.condition, updates.block]
    weights = updates[known].notna().mul(updates["count"], axis=0)
    rounds = (updates[known] * weights).groupby(keys).sum() / weights.groupby(keys).sum()
    panels = canvas.panels(len(known), columns=2, height_in=1.8)
    for axes, column in zip(panels, known, strict=True):
        canvas.draw_means(axes, rounds.reset_index(), column, results.conditions)
        canvas.label_axes(axes, "Training block", DIAGNOSTICS[column])
    caption = (
        "The learner in each round, weighted by updates: the mean over participants, with its "
        "standard error."
    )
    yield Chart("learner", caption, canvas.with_legend(panels))
