"""The participant's window: it draws what the feed holds, and reports keys and answers."""

import os
import time
from collections.abc import Callable
from functools import cache

import pygame

from coplay.display import fonts
from coplay.display.canvas import PAGE_SIZE, Canvas
from coplay.display.feed import Feed
from coplay.display.form_sheet import FormSheet
from coplay.display.keyboard import CLOSE, FOCUS
from coplay.display.scene import Scene, draw_notice, emblem
from coplay.display.screen import Screen
from coplay.display.sounds import Cues, Speaker
from coplay.errors import UserError
from coplay.study.forms import Answers

SHORTEST_FRAME_S = 0.012
"""A frame follows each new state, as a clock of its own would skip some of a 60 Hz task's."""
LONGEST_FRAME_S = 0.04
PLAYING_POLL_S = 0.001
"""Keys are read between frames, this often."""
IDLE_POLL_S = 0.015
ANSWER_AGAIN_S = 1.0
SMALLEST_SIDE_PX = 100
FORM_EVENTS = (pygame.TEXTINPUT, pygame.TEXTEDITING, pygame.MOUSEBUTTONDOWN)


class Window:
    """Opens at once. Call `step` over and over from the same thread, until `closed`."""

    def __init__(
        self, on_key: Callable[[str, bool], None], on_answers: Callable[[int, Answers], None]
    ) -> None:
        self.feed = Feed()
        self.closed = False
        self._on_key, self._on_answers = on_key, on_answers
        self._screen: Screen | None = None
        self._typeface = fonts.find_typeface(None)
        self._sheet: FormSheet | None = None
        self._sheet_serial = 0
        self._answer_at_s = 0.0
        self._down: set[str] = set()
        self._reported_down: set[str] = set()
        self._typing = False
        self._fullscreen = False
        self._drawn_at_s = 0.0
        self._cues = Cues()

        _start_video()
        self._headless = pygame.display.get_driver() in ("dummy", "offscreen")
        self._open(fullscreen=False)
        self.focused = self._headless or pygame.key.get_focused()
        self._draw()
        self._speaker = Speaker()

    def step(self) -> None:
        period_s = SHORTEST_FRAME_S if self.feed.has_news or self._stale else LONGEST_FRAME_S
        if (now_s := time.monotonic()) >= self._drawn_at_s + period_s:
            self._drawn_at_s = now_s
            self._draw()
        for event in pygame.event.get():
            self._handle(event)
        # Last, so that the threads which send what was just reported run at once.
        playing = self._screen is not None and self._screen.stage in ("countdown", "playing")
        time.sleep(PLAYING_POLL_S if playing else IDLE_POLL_S)

    def close(self) -> None:
        pygame.quit()

    def _open(self, fullscreen: bool) -> None:
        desktop = pygame.display.get_desktop_sizes()[0]
        if fullscreen:
            pygame.display.set_mode(desktop, pygame.FULLSCREEN)
        else:
            scale = min(0.9 * have / page for have, page in zip(desktop, PAGE_SIZE, strict=True))
            # The call that leaves full screen keeps its size.
            for _ in range(2 if self._fullscreen else 1):
                pygame.display.set_mode(
                    [round(scale * side) for side in PAGE_SIZE], pygame.RESIZABLE
                )
                pygame.event.pump()
        self._fullscreen = fullscreen
        self._fit()

    def _fit(self) -> None:
        surface = pygame.display.get_surface()
        self._size_px = surface.get_size()
        self._canvas = Canvas(surface, self._typeface)
        self._scene = Scene(self._canvas)
        self._stale = True

    def _draw(self) -> None:
        screen, moment = self.feed.latest()
        if screen is not None:
            if screen is not self._screen:
                self._begin(screen)
            if cue := self._cues.due(screen, moment.remaining_s):
                self._speaker.play(cue)
        self._tend_form()
        if pygame.display.get_surface().get_size() != self._size_px:
            self._fit()
        if min(self._size_px) < SMALLEST_SIDE_PX:
            return

        changed = []
        if screen is None:
            if self._stale:
                draw_notice(self._canvas, "coplay")
        elif sheet := self._open_sheet():
            if self._stale:
                sheet.draw(self._canvas)
        else:
            changed = self._scene.draw(screen, moment)
        if self._stale:
            pygame.display.flip()
        elif changed:
            pygame.display.update(changed)
        self._stale = False

    def _begin(self, screen: Screen) -> None:
        before, self._screen, self._stale = self._screen, screen, True
        if (typeface := fonts.typeface_or_default(screen.presentation.font)) != self._typeface:
            self._typeface = typeface
            self._fit()
        if screen.presentation.fullscreen != bool(before and before.presentation.fullscreen):
            self._open(screen.presentation.fullscreen)

        if screen.stage == "form" and screen.form is not None:
            for key in list(self._reported_down):
                self._report(key, False)
            # A form that a pause interrupted keeps its answers.
            draft = self._sheet and self._sheet.questionnaire
            if not draft or draft.done or draft.form != screen.form:
                self._sheet = FormSheet(screen.form, screen.presentation.texts, typeface)
            self._sheet_serial = screen.serial
        elif screen.stage not in ("paused", "waiting"):
            self._sheet = None

    @property
    def _in_form(self) -> bool:
        return self._screen is not None and self._screen.stage == "form"

    def _open_sheet(self) -> FormSheet | None:
        unfinished = self._in_form and self._sheet and not self._sheet.questionnaire.done
        return self._sheet if unfinished else None

    def _tend_form(self) -> None:
        sheet = self._open_sheet()
        # An input method takes keys for itself, so it is on only while there is text to type.
        if (typing := sheet is not None and sheet.questionnaire.is_typing) != self._typing:
            self._typing = typing
            (pygame.key.start_text_input if typing else pygame.key.stop_text_input)()
        # Answers are sent until the session moves on, so that a lost call loses none.
        finished = self._sheet if self._in_form and sheet is None else None
        if finished and time.monotonic() >= self._answer_at_s:
            self._answer_at_s = time.monotonic() + ANSWER_AGAIN_S
            self._on_answers(self._sheet_serial, finished.questionnaire.answers)
        elif not finished:
            self._answer_at_s = 0.0

    def _handle(self, event: pygame.event.Event) -> None:
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            self._handle_key(_key_names().get(event.scancode, ""), event.type == pygame.KEYDOWN)
        elif event.type in (pygame.WINDOWFOCUSGAINED, pygame.WINDOWFOCUSLOST):
            focused = self._headless or event.type == pygame.WINDOWFOCUSGAINED
            if focused != self.focused:
                self.focused = focused
                self._on_key(FOCUS, focused)
        elif event.type == pygame.QUIT:
            self.closed = True
            self._on_key(CLOSE, True)
        elif event.type == pygame.WINDOWEXPOSED:
            self._stale = True
        elif event.type in FORM_EVENTS and (sheet := self._open_sheet()):
            self._stale = True
            if event.type == pygame.TEXTINPUT:
                sheet.write(event.text)
            elif event.type == pygame.TEXTEDITING:
                sheet.compose(event.text)
            elif event.button == pygame.BUTTON_LEFT:
                sheet.click(event.pos)

    def _handle_key(self, key: str, pressed: bool) -> None:
        repeated = pressed and key in self._down
        (self._down.add if pressed else self._down.discard)(key)
        if key == "f11":
            if pressed and not repeated:
                self._open(not self._fullscreen)
        elif not self._in_form:
            if key and not repeated:
                self._report(key, pressed)
        elif pressed and (sheet := self._open_sheet()):
            self._stale = True
            sheet.press(key, repeated)
            self._tend_form()

    def _report(self, key: str, pressed: bool) -> None:
        """A key that went down in a form is not reported when it comes up either."""
        if pressed or key in self._reported_down:
            (self._reported_down.add if pressed else self._reported_down.discard)(key)
            self._on_key(key, pressed)


def _start_video() -> None:
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    os.environ["SDL_VIDEO_X11_WMCLASS"] = "coplay"
    os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
    if os.environ.get("DISPLAY") and os.environ.get("SDL_VIDEODRIVER", "x11") == "x11":
        # Through OpenGL, showing a frame waits for the monitor, and the keys would wait with it.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    try:
        pygame.display.init()
    except pygame.error as error:
        raise UserError(f"Cannot open the participant's window: {error}") from error
    pygame.display.set_caption("coplay")
    pygame.display.set_icon(emblem(64))
    pygame.key.stop_text_input()
    pygame.key.set_repeat(400, 35)


@cache
def _key_names() -> dict[int, str]:
    """By scancode, the name that each physical key has on a US keyboard."""
    names = {}
    for constant, scancode in vars(pygame).items():
        if constant.startswith("KSCAN_"):
            label = constant.removeprefix("KSCAN_")
            if key := getattr(pygame, f"K_{label}", 0) or getattr(pygame, f"K_{label.lower()}", 0):
                names[scancode] = pygame.key.name(key)
    return names
