"""YAML read as text that remembers its line.

Every value stays text until the model gives it a type, so `no`, `010` and `1:30` mean what the
setting needs, not what YAML would guess.
"""

import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

import yaml

from coplay.errors import UserError

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000


class Located(str):
    where: str
    folder: Path
    """What it is relative to, if it is a path."""

    def __new__(cls, text: str, where: str, folder: Path = Path()) -> Self:
        located = super().__new__(cls, text)
        located.where, located.folder = where, folder
        return located


def read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from error
    if len(source) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    return parse(source, lambda line: f"{path}, line {line}", path.parent)


def parse(source: bytes, describe_line: Callable[[int], str], folder: Path = Path()) -> Any:
    counter = itertools.count()

    def convert(node: yaml.Node, depth: int) -> Any:
        where = describe_line(node.start_mark.line + 1)
        if depth > MAX_DEPTH or next(counter) > MAX_VALUES:
            raise UserError(f"{where}: over {MAX_DEPTH} levels deep, or {MAX_VALUES:,} values")
        if isinstance(node, yaml.ScalarNode):
            absent = node.style is None and node.value in ("", "~", "null")
            return None if absent else Located(node.value, where, folder)
        if isinstance(node, yaml.SequenceNode):
            return [convert(item, depth + 1) for item in node.value]
        mapping = {}
        for key_node, value_node in node.value:
            key = convert(key_node, depth + 1)
            if not isinstance(key, Located):
                raise UserError(f"{where}: a key must be a word")
            if key in mapping:
                raise UserError(f"{key.where}: {key} is given twice")
            mapping[key] = convert(value_node, depth + 1)
        return mapping

    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = ". Indent with spaces, and put quotes round a text with , : or ?"
        if "\xa0".encode() in source:
            hint = ". The file has non-breaking spaces"
        raise UserError(f"{describe_line(line)}: not valid YAML: {error.problem}{hint}") from error
    except yaml.YAMLError as error:
        raise UserError(f"{describe_line(1)}: save the file as UTF-8 text ({error})") from error
    except RecursionError as error:
        raise UserError(f"{describe_line(1)}: over {MAX_DEPTH} levels deep") from error
    return root and convert(root, 0)


def locate(tree: Any, keys: Iterable[str | int]) -> str | None:
    """Where the deepest of a chain of keys was written."""
    where = None
    for key in keys:
        if isinstance(tree, dict) and key in tree:
            where = getattr(next(known for known in tree if known == key), "where", where)
            tree = tree[key]
        elif isinstance(tree, list) and isinstance(key, int) and key < len(tree):
            tree = tree[key]
            first = next(iter(tree), None) if isinstance(tree, dict | list) else tree
            where = getattr(first, "where", where)
    return where
