"""Commands for the people in a study."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from coplay.errors import UserError

app = typer.Typer()

StudyFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The study's folder.")]


class Mark(StrEnum):
    PILOT = "pilot"
    EXCLUDED = "excluded"
    DROPPED_OUT = "dropped-out"
    INCLUDED = "included"


@app.command()
def enrol(
    study: str,
    consent: Annotated[str, typer.Option(help="The version of the signed consent form.")],
    identity: Annotated[
        str,
        typer.Option(
            prompt="Something that identifies the person, such as a student number",
            help="Such as a student number. Only a salted hash is kept, to refuse duplicates.",
        ),
    ],
    out: Annotated[Path | None, typer.Option(help="[default: ~/coplay-data/STUDY]")] = None,
    pilot: Annotated[str | None, typer.Option(help="Enrol a pilot, for this reason.")] = None,
    condition: Annotated[str | None, typer.Option(help="A pilot's condition.")] = None,
) -> None:
    """Give the next pseudonym and a balanced condition."""
    import shlex

    from coplay.study import enrolment
    from coplay.study.study_file import load_study

    if condition and pilot is None:
        raise UserError("Only a pilot's condition can be chosen. The others are drawn.")
    loaded = load_study(study)
    seed = next(iter(loaded.conditions.values())).seed
    entry = enrolment.enrol(
        out or enrolment.default_folder(loaded.name),
        enrolment.Design(loaded.name, seed, list(loaded.conditions)),
        consent,
        identity=identity,
        pilot_reason=pilot,
        pilot_condition=None if pilot is None else loaded.choose(condition),
    )
    launch = [f"study:={study}", f"participant:={entry.participant}", *[f"out:={out}"] * bool(out)]
    print(f"Enrolled {entry.participant}, in the condition {entry.condition}. To begin:")
    print(f"  roslaunch coplay_ros experiment.launch {shlex.join(launch)}")


@app.command()
def mark(
    folder: StudyFolder,
    participant: str,
    status: Mark,
    reason: Annotated[str, typer.Option(help="Why. The report states it.")],
) -> None:
    """Mark a pilot, exclusion or drop-out, whose place is then refilled."""
    from typing import cast

    from coplay.study import enrolment

    new_status = None if status is Mark.INCLUDED else cast(enrolment.Status, status.value)
    enrolment.mark(folder, participant, new_status, reason)
    print(f"{participant} is marked as {status}.")


@app.command()
def status(folder: StudyFolder) -> None:
    """Show every participant of a study, and how far they are."""
    from coplay.study.enrolment import withdrawn_count
    from coplay.study.overview import Line, overview

    lines = overview(folder)
    rows = [[name.capitalize() for name in Line._fields], *lines]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    counted = [line for line in lines if line.standing in ("enrolled", "unenrolled", "simulated")]
    finished = Counter(line.condition for line in counted if line.session == "finished")
    print()
    for condition, count in sorted(Counter(line.condition for line in counted).items()):
        print(f"{condition or 'unknown'}: {finished[condition]} of {count} finished")
    if withdrawn := withdrawn_count(folder):
        print(f"Withdrawn: {withdrawn}")


@app.command()
def answers(
    sheet: Annotated[Path, typer.Argument(help="A CSV file with a row for each participant.")],
    folder: StudyFolder,
    form: Annotated[str, typer.Option(help="The form's name in the study.")],
    occasion: Annotated[
        str | None, typer.Option(help="before, round-N or after, if the form comes more than once.")
    ] = None,
) -> None:
    """Store answers that were given on paper."""
    from coplay.analysis.paper_answers import import_answers

    print(f"Stored the answers of {import_answers(sheet, folder, form, occasion)} participants.")


@app.command()
def withdraw(
    folder: StudyFolder,
    participant: str,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete all that a participant left, and list what was made from it."""
    from coplay.study.withdrawal import plan_withdrawal

    withdrawal = plan_withdrawal(folder, participant)
    _list("To be deleted for good:", [withdrawal.session, *withdrawal.derived_files_inside])
    _list("These lose their copy of it, and cannot be resumed afterwards:", [*withdrawal.borrowers])
    if not yes:
        typer.confirm(f"Withdraw {participant}?", abort=True)
    withdrawal.carry_out()
    print(f"{participant} is withdrawn.")
    _list(
        "Made from their data. Delete what is not gone already, and make it again:",
        [
            f"{made.kind}: {made.out}" + " (deleted)" * (not any(map(Path.exists, made.files)))
            for made in withdrawal.derived
        ],
    )
    _list("Your own files that still mention them:", withdrawal.files_that_mention_them())


def _list(heading: str, lines: list[Path] | list[str]) -> None:
    if lines:
        print(heading, *lines, sep="\n  ")
