"""A form being filled in: its pages, the place in them and the answers so far."""

from collections.abc import Sequence

from coplay.study.forms import MAX_ANSWER_CHARACTERS, Answers, Form, Item

Page = Item | list[str]
"""A question, or lines of instructions."""


def options_of(item: Item) -> Sequence[str]:
    if item.kind == "scale":
        return [str(rating) for rating in range(1, item.points + 1)]
    return list(dict.fromkeys(item.choices))


class Questionnaire:
    def __init__(self, form: Form, instructions: Sequence[list[str]]) -> None:
        self.form = form
        self.pages: list[Page] = [*instructions, *form.items] or [[]]
        self.place = 0
        self.done = False
        self._given: dict[str, str] = {}

    @property
    def page(self) -> Page:
        return self.pages[self.place]

    @property
    def is_typing(self) -> bool:
        return not self.done and isinstance(self.page, Item) and self.page.kind == "text"

    @property
    def answer(self) -> str:
        """To the question that is shown. Empty while there is none."""
        return self._given.get(self.page.id, "") if isinstance(self.page, Item) else ""

    @property
    def answers(self) -> Answers:
        return {
            item.id: given if (given := self._given.get(item.id, "")).strip() else None
            for item in self.form.items
        }

    def forward(self) -> None:
        if self.place + 1 < len(self.pages):
            self.place += 1
        else:
            self.done = True

    def back(self) -> None:
        self.place = max(self.place - 1, 0)

    def choose(self, index: int) -> None:
        if 0 <= index < len(self._options):
            self._give(self._options[index])

    def toggle(self, index: int) -> None:
        """Choosing an option again takes it back, so that any question can still be skipped."""
        if self._options[index] == self.answer:
            self.erase()
        else:
            self.choose(index)

    def move(self, step: int) -> None:
        if self.answer in self._options:
            self.choose(self._options.index(self.answer) + step)
        else:
            self.choose(0 if step > 0 else len(self._options) - 1)

    def write(self, text: str) -> None:
        if self.is_typing:
            self._give((self.answer + text)[:MAX_ANSWER_CHARACTERS])

    def erase(self) -> None:
        self._give(self.answer[:-1] if self.is_typing else "")

    @property
    def _options(self) -> Sequence[str]:
        return options_of(self.page) if isinstance(self.page, Item) else ()

    def _give(self, answer: str) -> None:
        if isinstance(self.page, Item):
            self._given[self.page.id] = answer
