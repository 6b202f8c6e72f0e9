"""A launch file's arguments, handed to a check as NAME=VALUE."""

from collections.abc import Iterable
from typing import TypeVar

from pydantic import ValidationError

from coplay.errors import UserError
from coplay.settings import Settings

Model = TypeVar("Model", bound=Settings)


def read_arguments(model: type[Model], words: Iterable[str]) -> Model:
    try:
        return model.model_validate(dict(word.split("=", 1) for word in words))
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{problem['loc'][0]}:={problem['input']}: {problem['msg']}") from error
