from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def plan(study: str, condition: Annotated[str | None, typer.Option()] = None) -> None:
    """Check a study file, and print what happens in a session."""
    from coplay.study.plan import outline
    from coplay.study.session import Setup
    from coplay.study.study_file import load_study

    loaded = load_study(study, only=[condition] if condition else [])
    for name in loaded.conditions:
        settings = Setup.load(loaded, name).condition
        transfer = ", ".join(method.kind for method in settings.transfer) or "none"
        heading = (
            f"{loaded.name}, condition {name}: agent {settings.agent.kind}, transfer {transfer}"
        )
        print(heading, *outline(settings), sep="\n  ")
