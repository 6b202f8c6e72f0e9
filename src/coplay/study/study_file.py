"""Reading a study file into validated conditions, or refusing it by key and line."""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field, ValidationError
from pydantic_core import ErrorDetails

from coplay.errors import UserError
from coplay.settings import SHIPPED, KindError, Name, Settings, typed_path
from coplay.study import located_yaml
from coplay.study.condition import Condition, Disagreement
from coplay.study.located_yaml import Located

MAX_EXTENDS = 10
PATH_KEYS = ("expert", "sources", "agent")

Model = TypeVar("Model", bound=Settings)
Tree = dict[str, Any]


class Header(Settings):
    """The keys that describe the file as a whole."""

    format: int = Field(1, ge=1, le=1)
    """The version of the study file's format."""
    name: Name | None = None
    """The study's name. By default, that of the file."""
    extends: str | None = None
    """A shipped study or another file, whose settings this one starts from."""
    conditions: dict[Name, Tree | None] = Field({"default": None}, min_length=1, max_length=100)
    """By name, the settings in which each condition differs from the rest of the file."""


@dataclass(frozen=True)
class Study:
    name: str
    folder: Path
    """What the paths in the file are relative to."""
    conditions: dict[str, Condition]

    def choose(self, condition: str | None) -> str:
        """Check a condition's name. It may be left out where there is only one."""
        return _choose(self.name, self.conditions, condition)


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((SHIPPED / "studies").glob("*.yaml"))}


def load_study(
    study: str | Path, overrides: Mapping[str, str] | None = None, only: Sequence[str] = ()
) -> Study:
    """Load a shipped study or a file, with all its conditions or `only` some.

    `overrides` maps keys such as `task.lag_s` to YAML text.
    """
    path = _find(str(study), Path())
    tree = _read_with_bases(path, MAX_EXTENDS)
    header = _header(tree, path)
    common = _merge(
        {"forms": located_yaml.read(SHIPPED / "forms.yaml")},
        {key: value for key, value in tree.items() if key not in Header.model_fields},
    )
    folder = Path() if path.is_relative_to(SHIPPED) else path.parent
    conditions = {}
    study_name = header.name or path.stem
    for name in [
        _choose(study_name, header.conditions, name) for name in only
    ] or header.conditions:
        settings = _merge(common, tree.get("conditions", {}).get(name) or {})
        for key, text in (overrides or {}).items():
            settings = _override(settings, key, text)
        if "transfer" in settings:
            settings = settings | {"transfer": _paths_from(folder, settings["transfer"])}
        condition = _validate(Condition, settings, path)
        used_forms = {name: condition.forms[name] for name in condition.protocol.form_names}
        conditions[name] = condition.model_copy(update={"forms": used_forms})
    return Study(study_name, folder.absolute(), conditions)


def _choose(study: str, names: Collection[str], name: str | None) -> str:
    if name in names:
        return str(name)
    if not name and len(names) == 1:
        return next(iter(names))
    problem = f"has no condition {name!r}" if name else "needs a condition"
    raise UserError(f"The study {study} {problem}. Choose: {', '.join(names)}")


def _find(study: str, folder: Path) -> Path:
    shipped = shipped_studies()
    path = typed_path(study, folder)
    if not path.is_file():
        path = shipped.get(study.lower(), path)
    if not path.is_file():
        raise UserError(f"{study} is not a file, nor a shipped study ({', '.join(shipped)})")
    return path


def _header(tree: Tree, path: Path) -> Header:
    return _validate(Header, {k: v for k, v in tree.items() if k in Header.model_fields}, path)


def _read_with_bases(path: Path, bases_left: int) -> Tree:
    tree = located_yaml.read(path)
    if not isinstance(tree, dict):
        raise UserError(f"{path}, line 1: a study file holds settings, such as `extends: thesis`")
    extends = _header(tree, path).extends
    if extends is None:
        return tree
    where = located_yaml.locate(tree, ["extends"])
    if not bases_left:
        raise UserError(f"{where}: extends goes in a circle, or over {MAX_EXTENDS} files deep")
    try:
        base_path = _find(extends, path.parent)
    except UserError as error:
        raise UserError(f"{where}: extends: {error}") from error
    base = _read_with_bases(base_path, bases_left - 1)
    if "conditions" not in tree and (conditions := base.get("conditions")):
        _require_effect(tree, [changes or {} for changes in conditions.values()])
    # A new study has its own name and, if it lists any, only its own conditions.
    not_inherited = {"name"} | ({"conditions"} & tree.keys())
    return _merge({key: base[key] for key in base if key not in not_inherited}, tree)


def _require_effect(section: Tree, conditions: list[Any]) -> None:
    """Refuse a setting that every inherited condition would replace."""
    for key, value in section.items():
        if all(isinstance(changes, dict) and key in changes for changes in conditions):
            if not isinstance(value, dict):
                raise UserError(
                    f"{located_yaml.locate(section, [key])}: {key} would have no effect, as every "
                    "inherited condition sets it. List `conditions:` of your own."
                )
            _require_effect(value, [changes[key] for changes in conditions])


def _merge(base: Tree, changes: Tree) -> Tree:
    """Sections merge key by key, unless their kind changes. Anything else is replaced."""
    if "kind" in base and changes.get("kind", base["kind"]) != base["kind"]:
        return changes
    merged = {key: value for key, value in base.items() if key not in changes}
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_sections else value
    return merged


def _override(tree: Tree, dotted_key: str, text: str) -> Tree:
    where = f"--set {dotted_key}"

    def replaced(section: Any, keys: list[str]) -> Any:
        if not keys:
            return located_yaml.parse(text.encode(), lambda _: where)
        key, *rest = keys
        if key.isdecimal() and not isinstance(section, dict):
            if not isinstance(section, list) or int(key) >= len(section):
                raise UserError(f"{where}: a condition lists no entry {key} there (count from 0)")
            return [replaced(v, rest) if i == int(key) else v for i, v in enumerate(section)]
        section = section if isinstance(section, dict) else {}
        return _merge(section, {Located(key, where): replaced(section.get(key), rest)})

    return dict(replaced(tree, dotted_key.split(".")))


def _paths_from(folder: Path, value: Any, key: str = "") -> Any:
    """Make the paths that another file or --set gave relative to the study's own folder."""
    if isinstance(value, dict):
        return {name: _paths_from(folder, inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_paths_from(folder, inner, key) for inner in value]
    if key in PATH_KEYS and value not in (None, "shipped") and not value.startswith(("/", "~")):
        return Located(os.path.relpath(value.folder / value, folder), value.where)
    return value


def _validate(model: type[Model], tree: Tree, path: Path) -> Model:
    if model is Condition and isinstance(tree.get("agent"), dict):
        tree = tree | {"agent": tree["agent"] | {"kind": tree["agent"].get("kind", "sac")}}
    try:
        return model.model_validate(json.loads(json.dumps(tree)))
    except ValidationError as error:
        problems = (_describe(problem, tree, path) for problem in error.errors()[:20])
        raise UserError("\n".join(problems)) from error


def _describe(problem: ErrorDetails, tree: Tree, path: Path) -> str:
    keys, message = list(problem["loc"]), problem["msg"]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, Disagreement):
        keys = list(cause.key.split("."))
    elif isinstance(cause, KindError):
        keys.append("kind")
    if cause is not None:
        message = str(cause)
    elif problem["type"] == "extra_forbidden":
        message = "there is no such setting (docs/study-file.md lists them)"
        if problem["input"] is None and " " in str(keys[-1]):
            message = "put a text that holds a comma in quotes"
    elif problem["type"] == "string_pattern_mismatch":
        message = "a name has only the letters A to Z, digits, - and _"
    elif isinstance(problem["input"], str | None):
        message += f"; found {problem['input'] or 'nothing'!r:.80}"
    where = located_yaml.locate(tree, keys) or str(path)
    return f"{where}: {'.'.join(map(str, keys))}: {message}"
