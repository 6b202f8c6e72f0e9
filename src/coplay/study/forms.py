"""Instructions and questionnaires. An instruction is a form with no items."""

import re
from typing import Literal, Self

from pydantic import Field, model_validator

from coplay.settings import Name, Settings

MAX_ANSWER_CHARACTERS = 5000


class Item(Settings):
    """One question. A participant may skip any."""

    id: Name
    """The item's name in the exported answers, and its column on a sheet of paper answers. Ids must
    differ by more than case, `-` or `_`, and none may be `participant`."""
    kind: Literal["scale", "choice", "text"] = "scale"
    """A rating from 1 to `points`, one of `choices`, or free text."""
    text: str = Field(min_length=1, max_length=500)
    """The question."""
    points: int = Field(7, ge=2, le=11)
    """The length of a scale."""
    low: str = Field("", max_length=60)
    """The words at 1 on a scale."""
    high: str = Field("", max_length=60)
    """The words at the top of a scale."""
    reversed: bool = False
    """Whether a high rating counts as a low score."""
    choices: tuple[str, ...] = Field((), max_length=9)
    """What a `choice` offers."""

    @model_validator(mode="after")
    def _choices_fit_kind(self) -> Self:
        if self.kind == "choice" and len(set(self.choices)) < 2:
            raise ValueError("an item of kind choice needs at least two choices")
        if self.kind != "choice" and self.choices:
            raise ValueError("only an item of kind choice has choices")
        return self

    def score(self, rating: int) -> int:
        return self.points + 1 - rating if self.reversed else rating


class Form(Settings):
    title: str = Field(max_length=100)
    """The heading."""
    text: str = Field("", max_length=5000)
    """What the participant reads first."""
    items: tuple[Item, ...] = Field((), max_length=200)
    validated: bool = False
    """Whether this is a validated instrument. The report says so where it is not."""

    @model_validator(mode="after")
    def _distinct_ids(self) -> Self:
        """On a sheet of paper answers, each id heads a column, however that is spelled."""
        headings = {"participant": "the column participant"}
        for item in self.items:
            if (heading := re.sub("[-_]", "", item.id).casefold()) in headings:
                raise ValueError(f"the id {item.id} cannot be told from {headings[heading]}")
            headings[heading] = f"the earlier id {item.id}"
        return self


Answers = dict[str, str | None]
"""By item id: a rating as its digits, a choice as its text, and None where it was skipped."""
