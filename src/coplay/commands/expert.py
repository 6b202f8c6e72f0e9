from pathlib import Path
from typing import Annotated

import typer

from coplay.errors import UserError

app = typer.Typer()


@app.command()
def expert(
    out: Annotated[Path, typer.Option(help="The expert file to write, ending in .npz.")],
    source: Annotated[
        Path | None,
        typer.Option("--from", help="Freeze this session, or the thesis's actor_sac."),
    ] = None,
    block: Annotated[int | None, typer.Option(help="The test block to freeze. [last]")] = None,
    study: Annotated[str, typer.Option(help="Train on this study's task.")] = "thesis",
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="Rounds of 10 training games.")] = 30,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train an expert with simulated partners, or freeze one from a session."""
    if out.suffix != ".npz":
        raise UserError(f"An expert file's name ends in .npz, unlike {out}")
    if out.exists():
        raise UserError(f"{out} exists, and sessions may depend on it. Choose another name.")
    if source is not None:
        _freeze(source, out, block)
    elif block is not None:
        raise UserError("--block picks an agent from a session: name that with --from")
    else:
        _train(study, rounds, seed, out)
    print(f"Wrote {out}")


def _freeze(source: Path, out: Path, block: int | None) -> None:
    from coplay.study.derived import record_derived
    from coplay.study.saved_agents import find_source, freeze_expert
    from coplay.study.store import STORE_NAME

    source = find_source(str(source), Path())
    freeze_expert(source, out, block)
    if (source / STORE_NAME).exists():
        record_derived([source], "expert", out)


def _train(study: str, rounds: int, seed: int, out: Path) -> None:
    from coplay.progress import progress_bar
    from coplay.simulation.expert import train_expert
    from coplay.study.study_file import load_study

    tasks = [condition.task for condition in load_study(study).conditions.values()]
    if any(task != tasks[0] for task in tasks):
        raise UserError(f"The conditions of {study} have different tasks: give a study with one")
    with progress_bar("Training") as show:
        win_share = train_expert(tasks[0], rounds, seed, out, show)
    print(f"With simulated partners, the expert won {win_share:.0%} of its last games.")
