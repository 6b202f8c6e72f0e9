"""`coplay replay`."""

from pathlib import Path
from typing import Annotated

import typer

from coplay.errors import UserError

app = typer.Typer()


@app.command()
def replay(
    session: Annotated[Path, typer.Argument(help="A session's folder.")],
    game: Annotated[int, typer.Option(help="The game's number, as in games.csv.")],
    out: Annotated[Path, typer.Option(help="The GIF file to write.")],
) -> None:
    """Draw one game of a session as an animated GIF."""
    from coplay.display.animation import frames_of, write_gif
    from coplay.progress import with_progress
    from coplay.study.derived import record_derived
    from coplay.study.store import STORE_NAME, Store

    if out.suffix.lower() != ".gif":
        raise UserError(f"--out must name a .gif file, not {out}")
    with Store(session.parent if session.name == STORE_NAME else session) as store:
        frames = frames_of(store, game)
    write_gif(frames, out, lambda work: with_progress(work, "Drawing"))
    record_derived([store.folder], "animation", out)
    print(f"Wrote {out}")
