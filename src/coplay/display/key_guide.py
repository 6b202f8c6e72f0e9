"""The panel that says which key does what, and lights the one in force."""

from coplay.display import theme
from coplay.display.canvas import LEFT, Box, Canvas, Style
from coplay.display.keyboard import Actions, usable_keys
from coplay.display.screen import Screen
from coplay.tasks.task import KeyBinding

ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
ROW_ORDER = ("up", "left", "coast", "right", "down")
CAP_SIDE = 36
CAP_PITCH = 42
HEADING_HEIGHT = 34
SECTION_GAP = 8
NOTE_HEIGHT = 52
PADDING = 16


def draw_key_guide(canvas: Canvas, area: Box, screen: Screen, in_force: Actions | None) -> None:
    texts, sections = screen.presentation.texts, _sections(screen)
    if not sections:
        return
    row_count = sum(len(rows) for _, rows in sections)
    fixed_height = 2 * PADDING + NOTE_HEIGHT + (HEADING_HEIGHT + SECTION_GAP) * len(sections)
    row_height = min((area.height - fixed_height) / row_count, 92)
    card = area._replace(height=fixed_height + row_count * row_height)
    canvas.box(card, theme.CARD)

    inside, top = card.inset(PADDING + 6, PADDING), 0.0
    for heading, rows in sections:
        canvas.text(heading, inside.band(top, 26), Style(17, theme.MUTED, align=LEFT))
        top += HEADING_HEIGHT
        for binding, keys in rows:
            lit = in_force is not None and getattr(in_force, binding.axis) == binding.action
            _draw_row(canvas, inside.band(top, row_height - 4), screen, binding, keys, lit)
            top += row_height
        top += SECTION_GAP
    note = texts.latched if screen.task.keys == "latched" else texts.held
    canvas.text(note, inside.band(top, NOTE_HEIGHT), Style(15, theme.MUTED, align=LEFT))


def _sections(screen: Screen) -> list[tuple[str, list[tuple[KeyBinding, list[str]]]]]:
    keys: dict[KeyBinding, list[str]] = {}
    for key, binding in usable_keys(screen).items():
        if binding.action or screen.task.keys == "latched":
            keys.setdefault(binding, []).append(key)
    places = {meaning: place for place, meaning in enumerate(ROW_ORDER)}
    rows = sorted(keys.items(), key=lambda row: places.get(_meaning(*row), len(places)))
    texts = screen.presentation.texts
    if screen.players != "pair":
        return [(texts.your_keys, rows)] if rows else []
    return [
        (heading, [row for row in rows if row[0].axis == axis])
        for heading, axis in ((texts.first_player, "human"), (texts.second_player, "agent"))
    ]


def _meaning(binding: KeyBinding, keys: list[str]) -> str:
    """An action is named after the arrow key that has it, or else by its sign."""
    if not binding.action:
        return "coast"
    return next((key for key in keys if key in ARROWS), f"{binding.action:+}")


def _draw_row(
    canvas: Canvas, row: Box, screen: Screen, binding: KeyBinding, keys: list[str], lit: bool
) -> None:
    texts, meaning = screen.presentation.texts, _meaning(binding, keys)
    if lit:
        canvas.box(row.inset(-12, 0), theme.mix(theme.CARD, theme.ACCENT, 0.16), 10)
    words = getattr(texts, meaning) if meaning in ROW_ORDER else meaning
    label = Style(17, theme.TEXT if lit else theme.mix(theme.MUTED, theme.TEXT, 0.5), align=LEFT)
    caps_top = row.height - CAP_SIDE - 9
    canvas.text(words, row.band(3, caps_top - 4), label)

    left = row.x
    for key in keys:
        printed = texts.key_caps.get(key) or ARROWS.get(key) or key.upper()
        style = Style(19, theme.BACKGROUND if lit else theme.TEXT, bold=True)
        width = max(CAP_SIDE, min(canvas.width(printed, style) + 14, 2 * CAP_SIDE))
        if left + width > row.x + row.width:
            break
        cap = Box(left, row.y + caps_top, width, CAP_SIDE)
        face = theme.ACCENT if lit else theme.mix(theme.RAISED, theme.LINE, 0.7)
        canvas.box(cap.band(3, CAP_SIDE - 1), theme.mix(face, theme.BACKGROUND, 0.55), 8)
        canvas.box(cap.band(0, CAP_SIDE - 1), face, 8)
        canvas.text(printed, cap.inset(2, 2), style)
        left += width + CAP_PITCH - CAP_SIDE
