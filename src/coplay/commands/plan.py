from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def plan(study: str, condition: Annotated[str | None, typer.Option()] = None) -> None:
    """Check a study file, and print what happens in a session."""
    from coplay.study.plan import make_plan
    from coplay.study.session import Setup
    from coplay.study.study_file import load_study

    loaded = load_study(study)
    for name in [loaded.choose(condition)] if condition else loaded.conditions:
        settings = Setup.load(loaded, name).condition
        print(f"{loaded.name}, condition {name}:", *make_plan(settings, settings.seed), sep="\n  ")
