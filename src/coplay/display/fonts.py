"""Finding a font and breaking text into lines. Pillow shapes it, so that any script works."""

import importlib.util
import logging
import shutil
import subprocess
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from PIL import ImageFont, features

from coplay.errors import UserError
from coplay.study.condition import Condition

MEASURING_SIZE_PX = 100
"""Text is measured at one size, so that lines break alike in a window of any size."""


class Typeface(NamedTuple):
    regular: Path
    bold: Path


@cache
def find_typeface(name: str | None) -> Typeface:
    if name is None:
        matplotlib = importlib.util.find_spec("matplotlib")
        assert matplotlib is not None
        folder = Path(str(matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"
        return Typeface(folder / "DejaVuSans.ttf", folder / "DejaVuSans-Bold.ttf")
    if (file := Path(name)).is_absolute():
        typeface = Typeface(file, file)
    elif regular := _installed(name, "regular") or _installed(name, "[0 215]"):
        typeface = Typeface(regular, _installed(name, "bold") or regular)
    else:
        raise UserError(
            f"display.font: no font called {name!r} is installed. "
            "Give a family that `fc-list : family` shows, or a font file's full path."
        )
    try:
        sized(typeface.regular, MEASURING_SIZE_PX)
    except OSError as error:
        raise UserError(f"display.font: cannot read {typeface.regular}: {error}") from error
    return typeface


@cache
def typeface_or_default(name: str | None) -> Typeface:
    """A live session has checked its font. A replay on another machine may lack it."""
    try:
        return find_typeface(name)
    except UserError as error:
        logging.getLogger(__name__).warning("%s", error)
        return find_typeface(None)


def _installed(family: str, weight: str) -> Path | None:
    if not shutil.which("fc-list"):
        return None
    escaped = "".join(f"\\{letter}" if letter in "\\-:," else letter for letter in family)
    query = ["fc-list", "--format=%{file}\n", f":family={escaped}:weight={weight}:slant=0"]
    files = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    return Path(min(files, key=len)) if files else None


@lru_cache(maxsize=64)
def sized(file: Path, size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.FreeTypeFont(file, size_px)


@lru_cache(maxsize=8192)
def width_em(file: Path, words: str) -> float:
    return sized(file, MEASURING_SIZE_PX).getlength(words) / MEASURING_SIZE_PX


def wrap(file: Path, text: str, room_em: float) -> list[str]:
    """Break at spaces, or between letters where a word is wider than a line, as in Chinese."""
    lines = []
    for paragraph in text.split("\n"):
        line, used_em = "", 0.0
        for word in paragraph.split():
            for piece in (word,) if width_em(file, word) <= room_em else word:
                if line and used_em + width_em(file, piece) > room_em:
                    lines.append(line.rstrip())
                    line, used_em = "", 0.0
                line += piece
                used_em += width_em(file, piece)
            line += " "
            used_em += width_em(file, " ")
        lines.append(line.rstrip())
    return lines


def runs_right_to_left(text: str) -> bool:
    directions = map(unicodedata.bidirectional, text)
    return next((found for found in directions if found in ("L", "R", "AL")), "L") != "L"


def require_legible(condition: Condition) -> None:
    """Refuse a study whose words the window would show as empty boxes, or back to front."""
    file = find_typeface(condition.display.font).regular
    forms = [form.model_dump() for form in condition.forms.values()]
    letters = set("".join(_strings([condition.display.texts.model_dump(), forms])))

    def picture(letter: str) -> bytes:
        return bytes(sized(file, 24).getmask(letter))

    placeholder = picture("\U0010ffff")
    visible = (letter for letter in letters if unicodedata.category(letter)[0] not in "CMZ")
    if missing := sorted(letter for letter in visible if picture(letter) == placeholder):
        raise UserError(
            f"The font {file.name} cannot show {' '.join(missing[:10])}. "
            "Name one that can as display.font in the study file."
        )
    if any(map(runs_right_to_left, letters)) and not features.check("raqm"):
        raise UserError("Right-to-left text needs FriBiDi: sudo apt install libfribidi0")


def _strings(tree: Any) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, dict | list | tuple):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _strings(branch)
