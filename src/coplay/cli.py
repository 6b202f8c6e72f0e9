"""The `coplay` command: every module of `coplay.commands` adds its own."""

import importlib
import pkgutil
import sys

import typer

from coplay import commands
from coplay.errors import UserError

app = typer.Typer(
    help="Study a person and a robot learning a task together.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in pkgutil.iter_modules(commands.__path__, "coplay.commands."):
    app.add_typer(importlib.import_module(module.name).app)


def main() -> None:
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"coplay: {error}")
