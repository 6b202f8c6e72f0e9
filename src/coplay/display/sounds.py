"""The countdown's beeps and the results' tunes, synthesised."""

import contextlib
import logging
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pygame
from numpy.typing import NDArray

from coplay.display.scene import countdown_number
from coplay.display.screen import Screen

Cue = Literal["short", "long", "win", "loss"]

SAMPLE_RATE_HZ = 44_100
TUNES: dict[Cue, list[tuple[float, float]]] = {
    "short": [(660, 0.12)],
    "long": [(990, 0.5)],
    "win": [(523, 0.1), (659, 0.1), (784, 0.1), (1047, 0.4)],
    "loss": [(330, 0.2), (277, 0.2), (220, 0.45)],
}
"""Notes, as a pitch in hertz and a length in seconds."""


def synthesise(cue: Cue) -> NDArray[np.int16]:
    notes = []
    for pitch_hz, length_s in TUNES[cue]:
        time_s = np.arange(round(length_s * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
        phase = math.tau * pitch_hz * time_s
        # Without the fades, each note would begin and end with a click.
        fades = np.clip(np.minimum(time_s / 0.005, (length_s - time_s) / 0.04), 0, 1)
        notes.append(fades * (np.sin(phase) + 0.2 * np.sin(2 * phase)))
    return np.asarray(9000 * np.concatenate(notes), np.int16)


class Cues:
    """Says when a sound is due, once each, however often a screen is drawn or sent."""

    def __init__(self) -> None:
        self._stage = ""
        self._counted = 0

    def due(self, screen: Screen, remaining_s: float) -> Cue | None:
        entered, self._stage = screen.stage != self._stage, screen.stage
        if not screen.presentation.sound:
            return None
        if screen.stage == "countdown":
            number = countdown_number(screen, remaining_s)
            if entered or number < self._counted:
                self._counted = number
                return "short"
        elif entered and screen.stage == "playing":
            return "long"
        elif entered and screen.stage == "result" and screen.outcome != "void":
            return screen.outcome
        return None


@contextlib.contextmanager
def _without_stderr() -> Iterator[None]:
    """Where there is no sound card, ALSA's C library prints a page about it."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


class Speaker:
    """Silent on a machine without audio."""

    def __init__(self) -> None:
        self._sounds: dict[Cue, pygame.mixer.Sound] = {}
        try:
            with _without_stderr():
                pygame.mixer.init(SAMPLE_RATE_HZ, size=-16, channels=1, allowedchanges=0)
        except pygame.error as error:
            logging.getLogger(__name__).warning("Playing without sound: %s", error)
        else:
            self._sounds = {cue: pygame.mixer.Sound(synthesise(cue).tobytes()) for cue in TUNES}

    def play(self, cue: Cue) -> None:
        if cue in self._sounds:
            self._sounds[cue].play()
