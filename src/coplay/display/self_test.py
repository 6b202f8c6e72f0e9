"""The doctor's checks of the participant's screen, keyboard and loudspeaker."""

import time
from collections.abc import Sequence

import pygame

from coplay.display.fonts import require_legible
from coplay.display.sounds import Speaker
from coplay.display.window import Window
from coplay.errors import UserError
from coplay.study.condition import Condition
from coplay.tasks.task import Task

KEYS_LIMIT_S = 30
BEEP_S = 0.2


def check_keys(task: Task, by_hand: bool) -> str:
    unpressed = set(task.key_bindings)
    window = Window(on_key=lambda key, _: unpressed.discard(key), on_answers=lambda *_: None)
    try:
        if pygame.display.get_driver() in ("dummy", "offscreen"):
            raise UserError(
                "There is no display. Work at the participant's desktop, or set DISPLAY."
            )
        if not by_hand:
            return "The window opens. To try each key in it, add --keys."
        print(f"In the window, press: {' '.join(task.key_bindings)}", flush=True)
        deadline_s = time.monotonic() + KEYS_LIMIT_S
        while unpressed and not window.closed and time.monotonic() < deadline_s:
            window.step()
    finally:
        pygame.display.quit()
    if unpressed:
        missing = " ".join(sorted(unpressed))
        raise UserError(
            f"These never arrived: {missing}. Click the window, or change the keyboard."
        )
    return "Every key arrived."


def check_sound(conditions: Sequence[Condition]) -> str:
    if not any(condition.display.sound for condition in conditions):
        return "This study is silent."
    speaker = Speaker()
    if not pygame.mixer.get_init():
        raise UserError("There is no audio device. Connect one, or set display.sound to false.")
    speaker.play("short")
    time.sleep(BEEP_S)
    return "A beep was played. If you heard none, turn the volume up."


def check_text(conditions: Sequence[Condition]) -> str:
    for condition in conditions:
        require_legible(condition)
    return "The font has every letter of the study's texts."
