"""`coplay power`."""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from coplay.commands.simulate import Workers
from coplay.errors import UserError

app = typer.Typer()

Measure = Literal["normalised_distance", "reward", "score", "wins_percent"]
Effect = Literal["condition", "condition:block"]


@app.command()
def power(
    study: Annotated[
        str, typer.Argument(help="A study to simulate, or a folder from `coplay simulate`.")
    ],
    condition: Annotated[
        list[str] | None, typer.Option(help="One to compare. Repeatable. [default: all]")
    ] = None,
    measure: Annotated[Measure, typer.Option(help="What to compare.")] = "normalised_distance",
    effect: Annotated[Effect, typer.Option(help="The ANOVA's effect.")] = "condition",
    alpha: Annotated[float, typer.Option(min=0.001, max=0.2, help="The test's level.")] = 0.05,
    wanted: Annotated[float, typer.Option("--power", min=0.5, max=0.99, help="The aim.")] = 0.8,
    participants: Annotated[
        int | None,
        typer.Option(min=10, max=10_000, help="To simulate in each condition. [default: 30]"),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Keep the simulated sessions here.")] = None,
    workers: Workers = None,
    seed: Annotated[int, typer.Option(min=0, help="For drawing studies from the cohort.")] = 0,
) -> None:
    """Estimate how many participants a comparison needs."""
    from coplay.analysis import power as analysis
    from coplay.analysis.sessions import survey

    question = analysis.Question(condition or (), measure, effect, alpha, wanted)
    with tempfile.TemporaryDirectory() as scratch:
        if not Path(study).is_dir():
            sessions = analysis.simulate_cohort(
                study, question, participants or 30, out or Path(scratch), workers
            )
        elif participants or out or workers:
            raise UserError(
                f"{study} is a folder, so --participants, --workers and --out do not apply"
            )
        else:
            sessions = survey(Path(study))
        pool = analysis.read_pool(sessions, question)
    print(analysis.explain(pool, question, analysis.estimate(pool, question, seed)))
