"""A form on screen, a page at a time, worked by keyboard or mouse."""

import math
from collections.abc import Callable
from functools import partial

import pygame

from coplay.display import fonts, theme
from coplay.display.canvas import LEFT, LINE_SPACING, RIGHT, Box, Canvas, Style
from coplay.display.questionnaire import Questionnaire, options_of
from coplay.study.forms import Form, Item
from coplay.study.presentation import Texts, fill

CARD = Box(140, 108, 1000, 560)
INSIDE = CARD.inset(48, 34)
TITLE = Box(140, 32, 1000, 60)
QUESTION = INSIDE.band(34, 130)
ANSWER = INSIDE.band(184, 308)
BACK = Box(140, 696, 180, 56)
FORWARD = Box(960, 696, 180, 56)
HINT = Box(340, 696, 600, 56)
BODY = Style(21, align=LEFT)

STEPS = {"left": -1, "up": -1, "right": 1, "down": 1}
DIGITS = {name: (digit - 1) % 10 for digit in range(10) for name in (f"{digit}", f"[{digit}]")}


class FormSheet:
    def __init__(self, form: Form, texts: Texts, typeface: fonts.Typeface) -> None:
        self.questionnaire = Questionnaire(form, _paginate(form.text, typeface))
        self._texts = texts
        self._composing = ""
        self._buttons: list[tuple[pygame.Rect, Callable[[], None]]] = []

    def press(self, key: str, repeated: bool) -> None:
        """A key that is held down never turns a second page."""
        questionnaire = self.questionnaire
        if self._composing:
            return
        if key in ("backspace", "delete"):
            questionnaire.erase()
        elif key in STEPS:
            questionnaire.move(STEPS[key])
        elif key in DIGITS:
            questionnaire.choose(DIGITS[key])
        elif key in ("return", "enter") and not repeated:
            questionnaire.forward()
        elif key == "escape" and not repeated:
            questionnaire.back()

    def write(self, text: str) -> None:
        self._composing = ""
        self.questionnaire.write(text)

    def compose(self, text: str) -> None:
        """What an input method has so far, before the writer settles on it."""
        self._composing = text

    def click(self, position_px: tuple[int, int]) -> None:
        for area, act in self._buttons:
            if area.collidepoint(position_px):
                # The next click counts once the page that it would land on has been drawn.
                self._buttons, self._composing = [], ""
                act()

    def draw(self, canvas: Canvas) -> None:
        questionnaire, texts = self.questionnaire, self._texts
        page, self._buttons = questionnaire.page, []
        canvas.surface.fill(theme.BACKGROUND)
        canvas.text(questionnaire.form.title, TITLE, Style(32, bold=True, align=LEFT))
        canvas.box(CARD, theme.CARD, 22)
        if isinstance(page, Item):
            self._draw_question(canvas, page)
            hint = texts.type_hint if page.kind == "text" else texts.choose_hint
        else:
            canvas.lines(page, INSIDE, BODY)
            hint = texts.read_hint

        canvas.text(hint, HINT, Style(15, theme.MUTED))
        if questionnaire.place:
            self._button(canvas, BACK, texts.back, False, questionnaire.back)
        skipping = isinstance(page, Item) and not questionnaire.answer.strip()
        label = texts.skip if skipping else texts.next
        self._button(canvas, FORWARD, label, not skipping, questionnaire.forward)
        if (count := len(questionnaire.pages)) > 1:
            canvas.bar(Box(440, 768, 400, 6), (questionnaire.place + 1) / count)

    def _draw_question(self, canvas: Canvas, item: Item) -> None:
        items = self.questionnaire.form.items
        place = fill(self._texts.question, number=items.index(item) + 1, count=len(items))
        canvas.text(place, INSIDE.band(0, 28), Style(17, theme.MUTED, align=LEFT))
        canvas.text(item.text, QUESTION, Style(30, align=LEFT))
        if item.kind == "scale":
            self._draw_scale(canvas, item)
        elif item.kind == "choice":
            self._draw_choices(canvas, item)
        else:
            self._draw_typed(canvas)

    def _draw_scale(self, canvas: Canvas, item: Item) -> None:
        gap = 12
        width = (ANSWER.width + gap) / item.points - gap
        for index, rating in enumerate(options_of(item)):
            box = Box(ANSWER.x + index * (width + gap), ANSWER.y + 40, width, 96)
            chosen = rating == self.questionnaire.answer
            self._button(canvas, box, rating, chosen, partial(self.questionnaire.toggle, index), 30)
        for words, align in ((item.low, LEFT), (item.high, RIGHT)):
            style = Style(20, theme.MUTED)
            width = min(canvas.width(words, style) + 4, 0.45 * ANSWER.width)
            box = Box(ANSWER.x + align * (ANSWER.width - width), ANSWER.y + 152, width, 84)
            canvas.text(words, box, style, from_top=True)

    def _draw_choices(self, canvas: Canvas, item: Item) -> None:
        choices, gap = options_of(item), 10
        columns = 1 if len(choices) <= 5 else 2
        rows = math.ceil(len(choices) / columns)
        width = (ANSWER.width + gap) / columns - gap
        height = min((ANSWER.height + gap) / rows - gap, 68)
        for index, choice in enumerate(choices):
            column, row = divmod(index, rows)
            x, y = ANSWER.x + column * (width + gap), ANSWER.y + row * (height + gap)
            chosen = choice == self.questionnaire.answer
            act = partial(self.questionnaire.toggle, index)
            self._button(canvas, Box(x, y, width, height), "", chosen, act)
            digit = Style(17, theme.BACKGROUND if chosen else theme.MUTED, bold=True)
            words = BODY._replace(colour=theme.BACKGROUND if chosen else theme.TEXT)
            canvas.text(str(index + 1), Box(x, y, 56, height), digit)
            canvas.text(choice, Box(x + 56, y + 2, width - 72, height - 4), words)

    def _draw_typed(self, canvas: Canvas) -> None:
        canvas.box(ANSWER, theme.BACKGROUND, 14, theme.ACCENT)
        field, typed = ANSWER.inset(24, 18), self.questionnaire.answer + self._composing
        pygame.key.set_text_input_rect(canvas.pixels(field))
        if not typed:
            canvas.lines([self._texts.type_here], field, BODY._replace(colour=theme.MUTED))
            return
        lines = fonts.wrap(canvas.typeface.regular, f"{typed}|", field.width / BODY.size)
        canvas.lines(lines[-_lines_in(field) :], field, BODY)

    def _button(
        self,
        canvas: Canvas,
        box: Box,
        label: str,
        lit: bool,
        act: Callable[[], None],
        size: float = 20,
    ) -> None:
        canvas.box(box, theme.ACCENT if lit else theme.RAISED, 14)
        style = Style(size, theme.BACKGROUND if lit else theme.TEXT, bold=True)
        canvas.text(label, box.inset(8, 4), style)
        self._buttons.append((canvas.pixels(box), act))


def _lines_in(box: Box) -> int:
    return int(box.height / (BODY.size * LINE_SPACING))


def _paginate(text: str, typeface: fonts.Typeface) -> list[list[str]]:
    """A paragraph that fits on one page is never split over two."""
    room, pages = _lines_in(INSIDE), list[list[str]]()
    for paragraph in text.strip().splitlines():
        lines = fonts.wrap(typeface.regular, paragraph, INSIDE.width / BODY.size)
        if pages and len(pages[-1]) + len(lines) <= room:
            pages[-1] += lines
        elif paragraph.strip():
            pages += [lines[first : first + room] for first in range(0, len(lines), room)]
    return pages
