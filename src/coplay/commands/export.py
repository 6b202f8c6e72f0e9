"""`coplay export`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(help="A session, or a folder with sessions under it.")],
    out: Annotated[Path, typer.Option(help="The folder for the tables.")],
    anonymise: Annotated[
        bool,
        typer.Option(
            "--anonymise", help="For sharing: new codes, and no clock times, seeds or free text."
        ),
    ] = False,
) -> None:
    """Write games, steps, updates, answers and notes as CSV tables."""
    from coplay.analysis import export, sessions

    found = sessions.survey(folder)
    files = export.export(found, out, anonymise)
    print(f"Sessions: {len(found)}. Wrote {', '.join(file.name for file in files)} in {out}")
    for session in found:
        if not session.finished:
            print(f"Unfinished, and exported as far as it goes: {session.name}")
