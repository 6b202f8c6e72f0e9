"""`coplay report`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(help="A session, or a folder with sessions under it.")],
    out: Annotated[Path, typer.Option(help="The folder for the page, figures and tables.")],
    seed: Annotated[int, typer.Option(min=0, help="For the bootstrap.")] = 0,
) -> None:
    """Write a study's figures, statistics and methods text as one page."""
    from coplay.analysis.sessions import survey

    sessions = survey(folder)

    from coplay.analysis.report.build import write_reports

    reports = write_reports(sessions, out, seed)
    if len(reports) > 1:
        print(f"These sessions must not be pooled, so there are {len(reports)} reports.")
    for written in reports:
        print(f"{written.title}: {written.page}", *written.remarks, sep="\n  ")
