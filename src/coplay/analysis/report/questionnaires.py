"""Scores, choices and free text."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from coplay.analysis.answers import Answer
from coplay.analysis.measures import Results
from coplay.analysis.report import canvas
from coplay.analysis.report.content import Chart, Item, Table, mean_and_sd
from coplay.analysis.report.details import Details
from coplay.study.forms import Form

SCORE_COLUMNS = ["session", "participant", "condition", "form", "occasion", "score", "points"]


def form_scores(results: Results, details: dict[str, Details]) -> pd.DataFrame:
    """A row for each analysed participant, form and occasion with at least half its ratings."""
    rows = []
    for session in results.cohort.analysed:
        ratings = defaultdict(list)
        for answer in details[session.name].answers:
            if answer.score is not None:
                ratings[answer.form, answer.occasion].append(answer)
        key = (session.name, session.info.participant, session.info.condition)
        for (name, occasion), answers in ratings.items():
            if scored := _score(results.settings[session.name].forms[name], answers):
                rows.append((*key, name, occasion, *scored))
    return pd.DataFrame(rows, columns=SCORE_COLUMNS)


def _score(form: Form, answers: list[Answer]) -> tuple[float, int] | None:
    """The mean rating, with shorter scales stretched to the form's longest, and that length."""
    points = {item.id: item.points for item in form.items if item.kind == "scale"}
    if 2 * len(answers) < len(points):
        return None
    longest = max(points.values())
    shares = [(a.score - 1) / (points[a.item] - 1) for a in answers if a.score is not None]
    return 1 + (longest - 1) * statistics.fmean(shares), longest


def questionnaires(results: Results, details: dict[str, Details]) -> Iterator[Item]:
    scores = form_scores(results, details)
    if not scores.empty:
        forms = {name: form for s in results.settings.values() for name, form in s.forms.items()}
        yield _chart(scores, results.conditions, forms)
        keys = ["form", "occasion", "condition", "points"]
        occasions = sorted(set(scores.occasion), key=_in_order_asked)
        in_order = scores.assign(turn=scores.occasion.map(occasions.index)).sort_values(
            ["form", "turn"]
        )
        rows = [
            [
                forms[str(name)].title,
                "yes" if forms[str(name)].validated else "no",
                occasion,
                condition,
                f"1 to {points}",
                len(own),
                mean_and_sd(own.score),
            ]
            for (name, occasion, condition, points), own in in_order.groupby(keys, sort=False)
        ]
        header = ["Form", "Validated", "Occasion", "Condition", "Scale", "n", "Mean (SD)"]
        caption = (
            "A score is the mean of a form's ratings, with reversed items turned round. It needs "
            "at least half of the ratings."
        )
        yield Table(caption, header, rows, text_columns=5)

    choices: Counter[tuple[str, ...]] = Counter()
    texts = []
    for session in results.cohort.analysed:
        forms = results.settings[session.name].forms
        wording = {(name, i.id): i.text for name, form in forms.items() for i in form.items}
        for answer in details[session.name].answers:
            asked = wording.get((answer.form, answer.item), f"{answer.form}/{answer.item}")
            if answer.kind == "choice":
                choices[
                    asked, answer.occasion, session.info.condition, answer.answer or "(skipped)"
                ] += 1
            elif answer.kind == "text" and answer.answer:
                texts.append([session.name, asked, answer.occasion, answer.answer])
    if choices:
        header = ["Question", "Occasion", "Condition", "Choice", "n"]
        yield Table("Choices.", header, [[*k, n] for k, n in sorted(choices.items())], 4)
    if texts:
        yield Table("Free text.", ["Session", "Question", "Occasion", "Answer"], texts, 4, True)


def _chart(scores: pd.DataFrame, conditions: list[str], forms: dict[str, Form]) -> Chart:
    by_form = scores.groupby("form", sort=False)
    panels = canvas.panels(by_form.ngroups)
    for axes, (name, rows) in zip(panels, by_form, strict=True):
        occasions = sorted(set(rows.occasion), key=_in_order_asked)
        for (occasion, condition), own in rows.groupby(["occasion", "condition"]):
            index, slot = conditions.index(str(condition)), 0.8 / len(conditions)
            x = occasions.index(occasion) - 0.4 + slot * (index + 0.5)
            line = canvas.look(index).line
            line["linestyle"] = ""
            spread = x + slot * np.linspace(-0.3, 0.3, len(own) + 2)[1:-1]
            axes.plot(spread, own.score, alpha=0.35, ms=2.5, mew=0, **line)
            mean, error = own.score.mean(), own.score.sem()
            axes.vlines(x, mean - error, mean + error, color=line["color"])
            axes.plot(x, mean, ms=5, label=str(condition), **line)
        caveat = "" if forms[str(name)].validated else " (not validated)"
        canvas.label_axes(axes, "", f"Score{caveat}", str(name))
        axes.set_xticks(range(len(occasions)), occasions, rotation=90 * (len(occasions) > 3))
        axes.set(xlim=(-0.5, len(occasions) - 0.5), ylim=(0.7, rows.points.max() + 0.3))
        axes.set_yticks(range(1, rows.points.max() + 1))
    caption = "Questionnaire scores: each participant's, and the mean with its standard error."
    return Chart("questionnaires", caption, canvas.with_legend(panels))


def _in_order_asked(occasion: str) -> tuple[int, int, str]:
    return {"before": 0, "after": 2}.get(occasion, 1), len(occasion), occasion
