"""Every screen but the forms. Only the panels that have changed are drawn again."""

import math
import pkgutil
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import pygame

from coplay.display import shapes, theme
from coplay.display.canvas import LEFT, RIGHT, Box, Canvas, Style
from coplay.display.key_guide import draw_key_guide
from coplay.display.keyboard import Actions
from coplay.display.screen import Screen
from coplay.display.view import View
from coplay.study.presentation import fill
from coplay.tasks.task import Point, State, Task

PAGE = Box(0, 0, 1280, 800)
BOARD = Box(300, 32, 680, 680)
OUTCOME = Box(32, 32, 244, 124)
KEYS = Box(32, 180, 244, 532)
SCORE = Box(1004, 32, 244, 124)
TIMER = Box(1004, 180, 244, 262)
PAUSE_SOON = Box(1004, 466, 244, 90)
FOOTER = Box(300, 728, 680, 52)
MARK = Box(1004, 734, 244, 38)
BREAK_DIAL = Box(490, 226, 300, 300)

OUTCOME_COLOURS = {"win": theme.WIN, "loss": theme.LOSS, "void": theme.MUTED}
HURRY_SHARE = 0.2
TRAIL_POINTS = 90
TRAIL_SPACING = 0.016
"""As a share of the board's width."""
VISIBLE_CHANGE = 1 / 1500
"""As a share of a number's range. A resting arm's noise is less, and costs no frame."""


class Moment(NamedTuple):
    """What changes within one screen."""

    remaining_s: float = 0.0
    state: State = ()
    actions: Actions = Actions()


def countdown_number(screen: Screen, remaining_s: float) -> int:
    """3, 2 or 1, whatever the countdown's length."""
    share = remaining_s / screen.duration_s if screen.duration_s else 0
    return min(max(math.ceil(3 * share), 1), 3)


def draw_notice(canvas: Canvas, heading: str, hint: str = "") -> None:
    canvas.surface.fill(theme.BACKGROUND)
    shapes.place(canvas.surface, emblem(120 * canvas.scale), canvas.point_px((640, 286)))
    canvas.text(heading, PAGE.inset(160, 0).band(376, 90), Style(44, bold=True))
    canvas.text(hint, PAGE.inset(200, 0).band(462, 90), Style(24, theme.MUTED), from_top=True)


def emblem(side_px: float) -> pygame.Surface:
    picture = shapes.ring(side_px / 2, side_px / 12, theme.WIN)
    middle = picture.get_rect().center
    shapes.place(picture, shapes.glow(side_px / 2.4, theme.LASER, 0.8), middle)
    shapes.place(picture, shapes.disc(side_px / 7, theme.LASER), middle)
    return picture


class Scene:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._screen: Screen | None = None
        self._view: View[Task] | None = None
        self._trail: deque[Point] = deque(maxlen=TRAIL_POINTS)
        self._time_left_s = math.inf
        self._shown: dict[Box, object] = {}
        self._changed: list[pygame.Rect] = []

    def draw(self, screen: Screen, moment: Moment) -> list[pygame.Rect]:
        """Returns the parts of the surface that changed."""
        self._changed = []
        if screen is not self._screen:
            self._begin(screen)
        remaining_s = min(max(moment.remaining_s, 0), screen.duration_s)
        if screen.stage == "break":
            self._panel(BREAK_DIAL, self._draw_break_dial, screen, math.ceil(remaining_s))
        elif screen.stage not in ("waiting", "finished", "form"):
            self._draw_game(screen, moment._replace(remaining_s=remaining_s))
        return self._changed

    def _begin(self, screen: Screen) -> None:
        canvas, texts = self._canvas, screen.presentation.texts
        self._screen, self._shown = screen, {}
        self._changed.append(canvas.surface.fill(theme.BACKGROUND))
        if screen.stage not in ("playing", "paused", "result"):
            self._trail.clear()
            self._time_left_s = math.inf
        if screen.stage in ("waiting", "form"):
            draw_notice(canvas, texts.waiting)
        elif screen.stage == "finished":
            draw_notice(canvas, texts.finished, texts.finished_hint)
        elif screen.stage == "break":
            canvas.text(texts.rest, PAGE.inset(160, 0).band(96, 90), Style(44, bold=True))
            canvas.text(texts.rest_hint, PAGE.inset(200, 0).band(560, 80), Style(24, theme.MUTED))
            self._draw_progress(screen)
        else:
            self._draw_last_result(screen)
            self._draw_progress(screen)
        if screen.stage == "playing" and screen.paused_by:
            canvas.box(PAUSE_SOON, theme.RAISED, 21, theme.LINE)
            canvas.text(texts.pause_soon, PAUSE_SOON.inset(18, 10), Style(20))
        if screen.simulated_partner:
            canvas.box(MARK, theme.mix(theme.BACKGROUND, theme.NOTICE, 0.16), 19)
            canvas.text(texts.simulated, MARK.inset(14, 2), Style(16, theme.NOTICE))

    def _panel(self, box: Box, draw: Callable[..., None], screen: Screen, *shown: Any) -> None:
        if self._is_stale(box, shown):
            draw(screen, *shown)

    def _is_stale(self, box: Box, shown: object) -> bool:
        """If the box shows something else, clear it."""
        if self._shown.get(box) == shown:
            return False
        self._shown[box] = shown
        area = self._canvas.pixels(box).inflate(4, 4)
        self._changed.append(self._canvas.surface.fill(theme.BACKGROUND, area))
        return True

    def _draw_game(self, screen: Screen, moment: Moment) -> None:
        task, playing = screen.task, screen.stage == "playing"
        self._panel(KEYS, self._draw_keys, screen, moment.actions if playing else None)
        if playing:
            self._time_left_s = math.ceil(5 * moment.remaining_s) / 5
        self._panel(TIMER, self._draw_timer, screen, min(self._time_left_s, _length_s(task)))

        state = moment.state
        if len(state) != len(task.state_names) or not all(map(math.isfinite, state)):
            state = task.at_rest(task.starts[0])
        elif playing:
            self._extend_trail(task, (state[0], state[1]))
        count = countdown_number(screen, moment.remaining_s) if screen.stage == "countdown" else 0
        if self._is_stale(BOARD, (count, screen.show_table and _coarse(task, state))):
            self._draw_board(screen, state)
            self._draw_message(screen, state, count)

    def _extend_trail(self, task: Task, point: Point) -> None:
        low, high = task.bounds
        spacing = TRAIL_SPACING * (high[0] - low[0])
        if not self._trail or math.dist(self._trail[-1], point) > TRAIL_POINTS * spacing:
            self._trail.append(point)
        while (distance := math.dist(self._trail[-1], point)) >= spacing:
            (x, y), share = self._trail[-1], spacing / distance
            self._trail.append((x + share * (point[0] - x), y + share * (point[1] - y)))

    def _draw_board(self, screen: Screen, state: State) -> None:
        canvas, area = self._canvas, self._canvas.pixels(BOARD)
        if not screen.show_table:
            canvas.box(BOARD, theme.CARD, 21)
            return
        if self._view is None or self._view.task != screen.task:
            self._view = pkgutil.resolve_name(screen.task.view)(screen.task, area.width)
        square = canvas.surface.subsurface(area.clip(canvas.surface.get_rect()))
        self._view.draw(square, state, list(self._trail))
        if screen.stage == "paused":
            veil = pygame.Surface(area.size)
            veil.fill(theme.BACKGROUND)
            veil.set_alpha(110)
            square.blit(veil, (0, 0))

    def _draw_message(self, screen: Screen, state: State, count: int) -> None:
        """Above the middle while the view is shown, so that the goal stays in sight."""
        canvas, texts = self._canvas, screen.presentation.texts
        middle = (BOARD.middle[0], BOARD.y + 150) if screen.show_table else BOARD.middle
        if screen.stage == "paused":
            # Play goes on at once, so the card must not hide the ball.
            low, high = screen.task.bounds
            if screen.show_table and state[1] > (low[1] + high[1]) / 2:
                middle = middle[0], 2 * BOARD.middle[1] - middle[1]
            card = Box.around(middle, 500, 150)
            hint = getattr(texts, f"paused_{screen.paused_by or 'operator'}")
            canvas.box(card, theme.RAISED, 22, theme.LINE)
            canvas.text(texts.paused, card.inset(24, 0).band(16, 62), Style(40, bold=True))
            canvas.text(hint, card.inset(24, 0).band(78, 56), Style(22))
        elif screen.stage == "countdown":
            badge = Box.around(middle, 132, 132)
            canvas.box(badge, theme.ACCENT, 66)
            canvas.text(str(count), badge, Style(76, theme.BACKGROUND, bold=True))
        elif screen.stage == "result" and screen.outcome:
            style = Style(52, theme.BACKGROUND, bold=True)
            self._draw_pill(middle, getattr(texts, screen.outcome), style, screen.outcome)
        elif screen.stage == "ready":
            self._draw_pill(middle, texts.ready, Style(32, bold=True))
        elif not screen.show_table:
            canvas.text(texts.watch_table, BOARD.inset(60, 200), Style(32, theme.MUTED))

    def _draw_pill(self, middle: Point, words: str, style: Style, outcome: str = "") -> None:
        width = min(self._canvas.width(words, style) + 2 * style.size, BOARD.width - 160)
        pill = Box.around(middle, width, 2 * style.size)
        self._canvas.box(pill, OUTCOME_COLOURS.get(outcome, theme.RAISED), style.size)
        self._canvas.text(words, pill.inset(style.size / 2, 4), style)

    def _draw_last_result(self, screen: Screen) -> None:
        texts, outcome = screen.presentation.texts, screen.outcome
        verdict = getattr(texts, outcome) if outcome else "–"
        score = "–" if screen.score is None or outcome == "void" else f"{screen.score:z.0f}"
        for card, heading, value, colour, align in (
            (OUTCOME, texts.outcome, verdict, OUTCOME_COLOURS[outcome or "void"], LEFT),
            (SCORE, texts.score, score, theme.MUTED if score == "–" else theme.TEXT, RIGHT),
        ):
            inside = card.inset(22, 16)
            self._canvas.box(card, theme.CARD)
            self._canvas.text(heading, inside.band(0, 26), Style(17, theme.MUTED, align=align))
            self._canvas.text(value, inside.band(28, 66), Style(46, colour, True, align))

    def _draw_progress(self, screen: Screen) -> None:
        if not (screen.game and screen.games):
            return
        texts = screen.presentation.texts
        words = texts.practice if screen.practice else texts.game
        self._canvas.text(
            fill(words, number=screen.game, count=screen.games), FOOTER.band(0, 34), Style(22)
        )
        self._canvas.bar(FOOTER.inset(140, 0).band(40, 6), screen.game / screen.games)

    def _draw_keys(self, screen: Screen, in_force: Actions | None) -> None:
        draw_key_guide(self._canvas, KEYS, screen, in_force)

    def _draw_timer(self, screen: Screen, remaining_s: float) -> None:
        canvas, inside = self._canvas, TIMER.inset(22, 16)
        share = remaining_s / _length_s(screen.task)
        dial = Box.around(inside.band(44, 176).middle, 176, 176)
        heading = screen.presentation.texts.time_left
        canvas.box(TIMER, theme.CARD)
        canvas.text(heading, inside.band(0, 26), Style(17, theme.MUTED, align=RIGHT))
        canvas.dial(dial, share, theme.ACCENT if share > HURRY_SHARE else theme.LOSS)
        canvas.text(str(math.ceil(remaining_s - 1e-9)), dial.inset(16, 40), Style(52, bold=True))

    def _draw_break_dial(self, screen: Screen, remaining_s: int) -> None:
        share = remaining_s / screen.duration_s if screen.duration_s else 0
        self._canvas.dial(BREAK_DIAL, share, theme.ACCENT)
        clock = f"{remaining_s // 60}:{remaining_s % 60:02}"
        self._canvas.text(clock, BREAK_DIAL.inset(24, 80), Style(72, bold=True))


def _length_s(task: Task) -> float:
    return task.max_steps * task.step_s


def _coarse(task: Task, state: State) -> list[int]:
    return [
        round(value / ((high - low) * VISIBLE_CHANGE or 1))
        for value, low, high in zip(state, *task.bounds, strict=True)
    ]
