"""`--set KEY=A,B,C`: a study's conditions, once for each combination of values."""

import dataclasses
import hashlib
import itertools
import math
import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from coplay.errors import UserError
from coplay.study.session import Setup
from coplay.study.study_file import load_study

MAX_COMBINATIONS = 1000
MAX_NAME_LENGTH = 64


def sweep(
    study: str | Path, conditions: Sequence[str] = (), settings: Sequence[str] = ()
) -> list[Setup]:
    """The named conditions, or all. A key with several values shows in the conditions' names."""
    values: dict[str, list[str]] = {}
    for key, listed in map(_parse, settings):
        if key in values:
            raise UserError(f"--set {key} is given twice. List its values as {key}=A,B")
        values[key] = listed
    if math.prod(map(len, values.values())) > MAX_COMBINATIONS:
        raise UserError(f"--set makes more than the limit of {MAX_COMBINATIONS:,} combinations")

    setups = []
    for combination in itertools.product(*values.values()):
        overrides = dict(zip(values, combination, strict=True))
        swept = {key: value for key, value in overrides.items() if len(values[key]) > 1}
        loaded = load_study(study, overrides, only=conditions)
        for name in loaded.conditions:
            setups.append(dataclasses.replace(Setup.load(loaded, name), name=_name(name, swept)))
    return setups


def _parse(setting: str) -> tuple[str, list[str]]:
    """The values are split as a YAML list is, so `[64,64]` and `"a,b"` are one value each."""
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not (key and equals and text):
        raise UserError(f"--set takes KEY=A,B,C, such as task.lag_s=0.03,0.1; found {setting!r}")
    listed = f"[{text}]"
    try:
        root = yaml.compose(listed, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"--set {key}: cannot split {text!r:.80} into values") from error
    nodes = root.value if isinstance(root, yaml.SequenceNode) else []
    values = [listed[node.start_mark.index : node.end_mark.index] for node in nodes]
    if not values or len(set(values)) < len(values):
        raise UserError(f"--set {key} must list each value once; found {text!r:.80}")
    return key, values


def _name(condition: str, swept: dict[str, str]) -> str:
    """Such as `ppr--psi-0_5`. It depends on its own values alone, so a sweep can be extended."""
    name, exact = condition, True
    for key, value in swept.items():
        plain = re.fullmatch(r"[a-z0-9.-]+|\[\d+(,\d+)*\]", value)
        words = re.findall(r"[A-Za-z0-9-]+", value if plain else Path(value).stem)
        name += f"--{re.sub(r'[^A-Za-z0-9_]', '_', key.rpartition('.')[2])}-{'_'.join(words)}"
        exact = exact and bool(plain)
    if exact and len(name) <= MAX_NAME_LENGTH:
        return name
    digest = hashlib.sha256(repr((condition, swept)).encode()).hexdigest()[:6]
    return f"{name[: MAX_NAME_LENGTH - 7]}-{digest}"
