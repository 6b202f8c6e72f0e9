"""From sessions to the files of their reports."""

import base64
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
from matplotlib import style

from coplay.analysis.cohorts import Cohort, cohorts_of
from coplay.analysis.comparisons import Statistic, compare
from coplay.analysis.measures import MEASURES, Results, read_results
from coplay.analysis.output import drafting, write_csv
from coplay.analysis.report import boards, canvas, learning, performance, quality
from coplay.analysis.report.content import Chart, Item, Picture, Table
from coplay.analysis.report.details import read_details
from coplay.analysis.report.inference import inference
from coplay.analysis.report.methods import methods
from coplay.analysis.report.questionnaires import SCORE_COLUMNS, form_scores, questionnaires
from coplay.analysis.sessions import Session
from coplay.progress import with_progress
from coplay.study.derived import record_derived
from coplay.study.session import code_version

PAGE = "report.html"
BLOCK_COLUMNS = ["participant", "condition", "session", "phase", "block", "games", *MEASURES]


class Report(NamedTuple):
    page: Path
    title: str
    remarks: list[str]
    """What the reader must know even without opening the page."""


def write_reports(sessions: Sequence[Session], out: Path, seed: int = 0) -> list[Report]:
    """One report in `out` or, for sessions that must not be pooled, one in a subfolder for each
    kind and a page in `out` that lists them."""
    cohorts = cohorts_of(sessions)
    reported = [cohort for cohort in cohorts if cohort.analysed] or cohorts
    strays = [
        f"{name} ({cohort.kind}) is left out of the analysis ({why})."
        for cohort in cohorts
        if cohort not in reported
        for name, why in cohort.left_out.items()
    ]
    stray_folders = [s.folder for c in cohorts if c not in reported for s in c.sessions]
    all_results = [read_results(cohort) for cohort in reported]
    folders = _folder_names(reported) if reported[1:] else [""]
    reports = []
    for results, folder in zip(all_results, folders, strict=True):
        written: list[Path] = []
        with drafting(out / folder, "report", written) as draft:
            remarks = _write_report(results, draft, seed, strays)
            _remove_earlier_report(out / folder)
        sources = [*(session.folder for session in results.cohort.sessions), *stray_folders]
        record_derived(sources, "report", out / folder, files=written)
        reports.append(Report(out / folder / PAGE, str(results.cohort.kind), remarks))
    if reported[1:]:
        _remove_earlier_report(out, renewed=folders)
        links = {f"{folder}/{PAGE}": c.kind for folder, c in zip(folders, reported, strict=True)}
        _render(out / PAGE, title="Reports", links=links)
    return reports


def _write_report(results: Results, draft: Path, seed: int, strays: list[str]) -> list[str]:
    details = read_details(results)
    comparisons = compare(results, seed)
    kind = results.cohort.kind
    # Generators, so that each chart is drawn and freed before the next is made.
    sections: list[tuple[str, Iterable[Item]]] = [
        ("Participants", itertools.chain(quality.participants(results), strays)),
        ("Familiarisation", performance.familiarisation(results)),
        ("Learning curves", performance.learning_curves(results)),
        ("Each participant", performance.individual_curves(results)),
        ("Wins", performance.wins(results)),
        ("Statistics", inference(results, comparisons)),
        ("Paths and heat maps", boards.positions(results, details)),
        ("Time", learning.time_spent(results)),
        ("Action sources", learning.action_sources(results, details)),
        ("Learner", learning.diagnostics(results)),
        ("Questionnaires", questionnaires(results, details)),
        ("Data quality", quality.data_quality(results, details)),
        ("Methods", methods(results, comparisons, seed)),
    ]
    with style.context(["default", canvas.STYLE]):
        drawn = {
            title: [_drawn(item, draft / "figures", kind.mark) for item in items]
            for title, items in with_progress(sections, "Drawing")
        }
    filled = {title: items for title, items in drawn.items() if items}
    _render(draft / PAGE, title=kind.study, kind=kind, sections=filled)

    blocks = results.blocks.loc[results.blocks.analysed, BLOCK_COLUMNS]
    scores = form_scores(results, details)
    tables = {
        "statistics": (Statistic._fields, comparisons.rows),
        "blocks": (BLOCK_COLUMNS, blocks.to_numpy().tolist()),
        "scores": (SCORE_COLUMNS, scores.to_numpy().tolist()),
    }
    simulated = int(kind.simulated_partner), int(kind.simulated_arm)
    for name, (header, rows) in tables.items():
        marked = ([*_blank_if_nan(row), *simulated] for row in rows)
        write_csv(draft / f"{name}.csv", [*header, "simulated", "simulated_arm"], marked)
    return [*quality.exceptions(results), *strays, *comparisons.remarks]


def _drawn(item: Item, folder: Path, mark: str) -> str | Picture | Table:
    if not isinstance(item, Chart):
        return item
    folder.mkdir(exist_ok=True)
    canvas.save(item.figure, folder / item.name, mark)
    png = base64.b64encode((folder / f"{item.name}.png").read_bytes()).decode()
    return Picture(item.name, item.caption, png, item.figure.get_figwidth())


def _blank_if_nan(row: Iterable[object]) -> Iterator[object]:
    return (None if isinstance(cell, float) and math.isnan(cell) else cell for cell in row)


def _render(path: Path, **context: object) -> None:
    loader = jinja2.PackageLoader("coplay.analysis", "report")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    page = environment.get_template("page.html").render(version=code_version(), **context)
    path.write_text(page, encoding="utf-8")


def _remove_earlier_report(folder: Path, renewed: Sequence[str] = ()) -> None:
    """So that no figure outlives the data that it showed. The page lists which are the report's."""
    page = folder / PAGE
    text = page.read_text(errors="replace") if page.is_file() else ""
    if '<meta name="generator" content="coplay' not in text:
        return
    figures = re.findall(r'href="(figures/[\w-]+\.(?:pdf|png))"', text)
    for name in (*figures, "statistics.csv", "blocks.csv", "scores.csv", PAGE):
        (folder / name).unlink(missing_ok=True)
    for name in re.findall(rf'href="([a-z0-9-]+)/{PAGE}"', text):
        if name not in renewed:
            _remove_earlier_report(folder / name)


def _folder_names(cohorts: Sequence[Cohort]) -> list[str]:
    names = [re.sub(r"[^a-z0-9]+", "-", str(cohort.kind).lower()).strip("-") for cohort in cohorts]
    return [f"{name}-{n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
