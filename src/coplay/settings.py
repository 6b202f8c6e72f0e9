"""What every section of a study file has in common."""

import os
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints

SHIPPED = Path(__file__).parent / "shipped"

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)]


def typed_path(text: str | Path, folder: Path = Path()) -> Path:
    """A path as someone typed it. Unlike Path.expanduser, this never raises."""
    return (folder / os.path.expanduser(text)).absolute()  # noqa: PTH111


class Settings(BaseModel):
    """Immutable, and refuses unknown keys. The docstring under a field is its reference entry."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def chosen_by_kind(base: type[Settings], built_in: Mapping[str, str]) -> BeforeValidator:
    """Validate a section as the class that its `kind` names: built in, or `module:Class`."""

    def validate(section: Any) -> Any:
        if not isinstance(section, dict):
            return section
        kind = section.get("kind")
        choices = f"{', '.join(built_in)}, or your own as module:Class"
        if not isinstance(kind, str) or not (kind in built_in or ":" in kind):
            raise KindError(f"must be one of {choices}; found {kind!r}")
        try:
            chosen = pkgutil.resolve_name(built_in.get(kind, kind))
        except (ImportError, AttributeError, ValueError) as error:
            raise KindError(f"cannot import {kind} ({error}); is it on PYTHONPATH?") from error
        if not (isinstance(chosen, type) and issubclass(chosen, base)):
            raise KindError(f"{kind} is not a subclass of {base.__module__}.{base.__name__}")
        return chosen.model_validate(section)

    return BeforeValidator(validate)


class KindError(ValueError):
    """A section's `kind` names nothing that can be used there."""
