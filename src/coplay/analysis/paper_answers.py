"""Answers that were given on paper, from a sheet with a row for each participant."""

import contextlib
import unicodedata
from pathlib import Path

from coplay.analysis.spreadsheet import Row, column_key, read_rows
from coplay.errors import UserError
from coplay.study.forms import MAX_ANSWER_CHARACTERS, Form, Item
from coplay.study.plan import Questions, make_plan
from coplay.study.records import AnswerRow
from coplay.study.session import stored_condition
from coplay.study.store import Store, find_sessions

ON_PAPER = "paper"
"""The occasion of a form that is never on the screen."""


def import_answers(sheet: Path, folder: Path, form_name: str, occasion: str | None) -> int:
    """Store the whole sheet or, if any of it is wrong, nothing. Gives the number of rows."""
    sessions: dict[str, list[Path]] = {}
    for session in find_sessions(folder):
        sessions.setdefault(session.name.casefold(), []).append(session)
    checked: dict[Path, list[AnswerRow]] = {}
    for row in read_rows(sheet, ["participant"]):
        code = row.cells["participant"]
        try:
            found = sessions.get(code.casefold(), [])
            if not found:
                raise UserError(f"{code!r} has not begun in {folder}, or has withdrawn")
            if len(found) > 1:
                raise UserError(f"{folder} has {len(found)} sessions of {code}")
            if found[0] in checked:
                raise UserError(f"{code} is in the sheet twice")
            with Store(found[0]) as store:
                checked[found[0]] = _answers(row, store, form_name, occasion)
        except UserError as error:
            raise UserError(f"{sheet}, line {row.line}: {error}. Nothing was stored.") from error
    for session, answers in checked.items():
        with Store(session) as store:
            store.add_answers(answers)
    return len(checked)


def _answers(row: Row, store: Store, form_name: str, occasion: str | None) -> list[AnswerRow]:
    form, occasion = _find_form(store, form_name, occasion)
    if missing := [item.id for item in form.items if column_key(item.id) not in row.cells]:
        raise UserError(f"the sheet has no column for {', '.join(missing)}")
    # A sheet corrects what an earlier sheet gave, but never what the participant entered.
    stored = {
        answer.item: answer.answer
        for answer in store.answers()
        if (answer.form, answer.occasion) == (form_name, occasion) and answer.medium == "screen"
    }
    answers = []
    for item in form.items:
        answer = _as_answer(item, row.cells[column_key(item.id)])
        if stored.get(item.id) is None:
            answers.append(AnswerRow(form_name, occasion, item.id, answer, "paper"))
        elif answer not in (None, stored[item.id]):
            raise UserError(
                f"{item.id} has another answer from the screen, {stored[item.id]!r:.40}"
            )
    return answers


def _find_form(store: Store, name: str, occasion: str | None) -> tuple[Form, str]:
    condition = stored_condition(store.info)
    if name not in condition.forms:
        known = ", ".join(condition.forms) or "none"
        raise UserError(f"this session has no form {name}; it has: {known}")
    plan = make_plan(condition, store.info.seed)
    occasions = [
        step.occasion for step in plan if isinstance(step, Questions) and step.name == name
    ]
    occasions += [ON_PAPER] * (name in condition.protocol.on_paper)
    chosen = [known for known in occasions if occasion in (None, known)]
    if len(chosen) != 1:
        raise UserError(f"say with --occasion which {name} this is: {', '.join(occasions)}")
    return condition.forms[name], chosen[0]


def _as_answer(item: Item, cell: str) -> str | None:
    if not cell:
        return None
    if item.kind == "text":
        if len(cell) > MAX_ANSWER_CHARACTERS:
            raise UserError(f"{item.id} is over {MAX_ANSWER_CHARACTERS:,} characters long")
        return cell
    allowed, typed = item.choices, cell
    if item.kind == "scale":
        allowed = tuple(str(rating) for rating in range(1, item.points + 1))
        with contextlib.suppress(ValueError):
            typed = f"{float(cell.replace(',', '.')):g}"  # A spreadsheet's 4,0 is 4.
    for answer in sorted(allowed, key=lambda answer: answer != typed):  # The exact one first.
        if _plain(answer) == _plain(typed):
            return answer
    raise UserError(f"{item.id} must be empty or one of {', '.join(allowed)}; found {cell!r:.40}")


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
