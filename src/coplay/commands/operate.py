"""Commands for a session that is running."""

import importlib.util
from pathlib import Path
from typing import Annotated

import typer

from coplay.errors import UserError

app = typer.Typer()


def require_ros() -> None:
    if not all(map(importlib.util.find_spec, ("rospy", "coplay_ros"))):
        raise UserError(
            "This command needs ROS and the coplay_ros package. "
            "Run it from a checkout, as: scripts/env coplay ..."
        )


def _ask(service: str, text: str | None = None, done: str = "Done.") -> None:
    require_ros()
    from coplay.ros.operator import ask

    print(ask(service, text) or done)


@app.command()
def arm() -> None:
    """Let the arm move: at the start, and after a fault."""
    _ask("/arm", done="Armed.")


@app.command()
def disarm() -> None:
    """Stop the arm at once, until it is armed again."""
    _ask("/disarm", done="Disarmed.")


@app.command()
def pause() -> None:
    """Pause the session. A game on the arm is played again."""
    _ask("/pause")


@app.command()
def go() -> None:
    """Go on after a pause."""
    _ask("/go_on")


@app.command()
def void(
    reason: list[str],
    previous: Annotated[
        bool, typer.Option("--previous", help="The last game that counts, past any void ones.")
    ] = False,
) -> None:
    """Void the game in play, or else the last one, and repeat it."""
    _ask("/void_previous_game" if previous else "/void_game", " ".join(reason))


@app.command()
def note(text: list[str]) -> None:
    """Add a note to the session."""
    _ask("/note", " ".join(text))


@app.command()
def stop() -> None:
    """Stop the session. Launching its participant again goes on."""
    _ask("/stop")


@app.command()
def inject(fault: str) -> None:
    """Rehearse one of the driver's faults on the simulated arm."""
    _ask("/ur_hardware_interface/inject_fault", fault)


@app.command()
def watch(once: Annotated[bool, typer.Option("--once", help="Print and exit.")] = False) -> None:
    """Show the session's progress, wins, timing and faults, live."""
    require_ros()
    from coplay.ros import operator

    operator.watch(once)


@app.command()
def calibrate(
    out: Annotated[Path, typer.Option(help="The study file to write.")],
    study: Annotated[str, typer.Option(help="The study that it extends.")] = "thesis",
) -> None:
    """Record the goal and workspace from where you jog the arm."""
    require_ros()
    from coplay.ros.calibration import calibrate

    calibrate(study, out)


@app.command()
def doctor(
    study: Annotated[str, typer.Argument()] = "demo",
    out: Annotated[Path | None, typer.Option(help="The study's folder.")] = None,
    keys: Annotated[bool, typer.Option("--keys", help="Also try each key, by hand.")] = False,
) -> None:
    """Check that this machine and the arm are ready for a study."""
    from coplay.ros.doctor import examine

    if not examine(study, out, keys):
        raise typer.Exit(1)
