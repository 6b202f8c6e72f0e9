"""`coplay import` and `coplay fit-partners`."""

from pathlib import Path
from typing import Annotated

import typer

from coplay.errors import UserError

app = typer.Typer()


@app.command("import")
def import_logs(
    paths: Annotated[list[Path], typer.Argument(help="Logs, or folders with logs under them.")],
    out: Annotated[Path, typer.Option(help="The folder that gets a session for each log.")],
) -> None:
    """Turn older lab logs into sessions."""
    from coplay.analysis.lab_logs.importer import find_logs, import_log

    logs = find_logs(paths)
    refused = 0
    for number, path in enumerate(logs, start=1):
        try:
            folder, log, new = import_log(path, out)
        except UserError as error:
            refused += 1
            typer.echo(f"[{number}/{len(logs)}] Refused: {error}", err=True)
            continue
        steps = sum(len(game.steps) for game in log.games)
        content = f"{log.setup.name}, {len(log.games)} games, {steps:,} steps"
        summary = content + ", the agent" * bool(log.agent) if new else "imported before"
        typer.echo(f"[{number}/{len(logs)}] {path.name} -> {folder}: {summary}")
        for text in log.damage if new else ():
            typer.echo(f"    {text}")
    if refused:
        raise UserError(f"{refused} of {len(logs)} logs were refused")
