"""`coplay simulate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Local processes. [default: one a core]")
]


@app.command()
def simulate(
    study: Annotated[str, typer.Argument(help="A shipped study's name, or a study file.")],
    out: Annotated[Path, typer.Option(help="The folder that gets the sessions.")],
    condition: Annotated[
        list[str] | None, typer.Option(help="Only this condition. Repeatable. [default: all]")
    ] = None,
    participants: Annotated[int, typer.Option(min=1, max=100_000, help="In each condition.")] = 1,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Decides every draw. [default: the study's]")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=A,B,C", help="Change a setting, or sweep it. Repeatable."
        ),
    ] = None,
    partners: Annotated[
        Path | None, typer.Option(help="A file from `coplay fit-partners`. [default: shipped]")
    ] = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to use instead.")
    ] = None,
) -> None:
    """Rehearse a study with simulated partners. Run it again to go on after an interruption."""
    from coplay.progress import progress_bar
    from coplay.simulation.cohort import run_cohort
    from coplay.simulation.outcomes import markdown_table
    from coplay.simulation.partner import read_population
    from coplay.simulation.sweep import sweep

    seeded = [] if seed is None else [f"seed={seed}"]
    setups = sweep(study, condition or (), [*(settings or ()), *seeded])
    with progress_bar("Simulating") as show:
        cohort = run_cohort(
            setups,
            out,
            participants,
            population=read_population(partners) if partners else None,
            workers=workers,
            scheduler=scheduler,
            on_progress=show if sys.stderr.isatty() else _log_progress,
        )
    typer.echo(f"{markdown_table(cohort)}\nThe sessions are in {out}")


def _log_progress(done: int, total: int) -> None:
    typer.echo(f"Simulated {done} of {total} sessions", err=True)
