"""Writes the tables of docs/study-file.md from the model. A test fails when they differ.

scripts/env python docs/make_study_file_reference.py
"""

import json
import pkgutil
import typing
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from coplay.learning.agent import BUILT_IN_AGENTS, AgentSettings
from coplay.study.condition import Condition
from coplay.study.study_file import Header
from coplay.study.transfer import BUILT_IN_TRANSFERS, Transfer
from coplay.tasks.task import BUILT_IN_TASKS, Task

PAGE = Path(__file__).with_name("study-file.md")
MARK = "<!-- make_study_file_reference.py writes the rest of this page. -->\n"
KINDS = {Task: BUILT_IN_TASKS, AgentSettings: BUILT_IN_AGENTS, Transfer: BUILT_IN_TRANSFERS}
BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def parts(annotation):
    yield annotation
    for argument in typing.get_args(annotation):
        yield from parts(argument)


def section_of(field):
    models = (
        p for p in parts(field.annotation) if isinstance(p, type) and issubclass(p, BaseModel)
    )
    return next(models, None)


def allowed(field):
    if typing.get_origin(field.annotation) is typing.Literal:
        return ", ".join(f"`{value}`" for value in typing.get_args(field.annotation))
    return ", ".join(
        f"{sign} {getattr(limit, name):g}"
        for limit in field.metadata
        for name, sign in BOUNDS.items()
        if hasattr(limit, name)
    )


def default(field):
    if field.is_required():
        return "required"
    value = to_jsonable_python(field.get_default(call_default_factory=True))
    if isinstance(value, str) and "\n" in value:
        return "see the meaning"
    return f"`{json.dumps(value, ensure_ascii=False)}`"


def meaning(model, name):
    """A field that only changes a default keeps its parent's description."""
    fields = (getattr(parent, "model_fields", {}).get(name) for parent in model.__mro__)
    return " ".join(next(f.description for f in fields if f and f.description).split())


def tables(model, title, key=""):
    rows = [
        f"| `{name}` | {default(field)} | {allowed(field)} | {meaning(model, name)} |"
        for name, field in model.model_fields.items()
        if not section_of(field) and not (name == "kind" and issubclass(model, tuple(KINDS)))
    ]
    summary = (model.__doc__ or "").split("\n\n")[0]
    heading = "| Key | Default | Allowed | Meaning |\n| --- | --- | --- | --- |"
    table = "\n".join([heading, *rows]) if rows else ""
    yield "\n\n".join(filter(None, [f"### {title}", " ".join(summary.split()), table]))
    for name, field in model.model_fields.items():
        inner, path = section_of(field), f"{key}.{name}".lstrip(".")
        for kind, location in KINDS.get(inner, {}).items():
            yield from tables(pkgutil.resolve_name(location), f"`{path}` with `kind: {kind}`", path)
        if inner and inner not in KINDS:
            yield from tables(inner, f"`{path}`", path)


def page():
    sections = [*tables(Header, "The file"), *tables(Condition, "The top level")]
    return PAGE.read_text().split(MARK)[0] + MARK + "\n" + "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
