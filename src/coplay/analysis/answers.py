"""A session's answers, read beside the items that they answer."""

from collections.abc import Iterator
from typing import NamedTuple

from coplay.study.forms import Form, Item
from coplay.study.records import AnswerRow, SessionInfo
from coplay.study.store import Store


class Answer(NamedTuple):
    form: str
    occasion: str
    item: str
    kind: str
    answer: str | None
    score: int | None
    medium: str


def stored_forms(info: SessionInfo) -> dict[str, Form]:
    return {name: Form.model_validate(form) for name, form in info.settings["forms"].items()}


def read_answers(store: Store) -> Iterator[Answer]:
    forms = stored_forms(store.info)
    items = {(name, item.id): item for name, form in forms.items() for item in form.items}
    query = f"SELECT {', '.join(AnswerRow._fields)} FROM answers ORDER BY rowid"
    for row in map(AnswerRow._make, store.connection.execute(query)):
        kind, score = _judge(items.get((row.form, row.item)), row.answer)
        yield Answer(**row._asdict(), kind=kind, score=score)


def _judge(item: Item | None, answer: str | None) -> tuple[str, int | None]:
    """Whatever is not one of its item's offered answers is free text."""
    if item is None:
        return "text", None
    if answer is None or answer in item.choices:
        return item.kind, None
    if item.kind == "scale" and answer in map(str, range(1, item.points + 1)):
        return "scale", item.score(int(answer))
    return "text", None
