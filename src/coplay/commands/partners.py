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


@app.command()
def fit_partners(
    folder: Annotated[Path, typer.Argument(help="A folder with sessions of the reach game.")],
    out: Annotated[Path, typer.Option(help="The partners file to write, as JSON.")],
    credit: Annotated[str, typer.Option(help="Whose data these are. The file keeps it.")] = "",
) -> None:
    """Fit simulated partners to recorded sessions."""
    import json

    from coplay.analysis.partner_fit import fit_population
    from coplay.analysis.partner_fit_data import gather
    from coplay.study.derived import record_derived

    if out.exists():
        raise UserError(f"{out} exists, and sessions may depend on it. Choose another name.")
    people, simulated, left_out = gather(folder)
    for reason, count in left_out.items():
        typer.echo(f"Left out, sessions {reason}: {count}")
    glances = sum(len(person.choices) for person in people)
    who = "simulated partners" if simulated else "people"
    source = f"Fitted to {glances:,} steps of {len(people)} {who}. {credit}".strip()
    population = fit_population(people, source)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(json.dumps(population) + "\n", encoding="utf-8")
    record_derived((person.folder for person in people), "partners", out)
    typer.echo(f"{source}\nWrote {out}")
