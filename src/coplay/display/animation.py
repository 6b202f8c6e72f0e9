"""One stored game as an animated GIF, drawn by the window's own scene but without a display."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pygame
from PIL import Image

from coplay.display import fonts
from coplay.display.canvas import Canvas
from coplay.display.keyboard import Actions
from coplay.display.scene import Moment, Scene
from coplay.display.screen import Screen
from coplay.errors import UserError
from coplay.study.records import GameRow, Step
from coplay.study.session import stored_condition
from coplay.study.store import Store

SIZE_PX = (800, 500)
FRAME_MS = 40
RESULT_MS = 2000
MAX_FRAMES = 500
"""Pillow holds every frame in memory, so a longer game gets longer frames."""
PALETTE_SAMPLES = 12


class Frame(NamedTuple):
    screen: Screen
    moment: Moment
    duration_ms: int


def frames_of(store: Store, number: int) -> list[Frame]:
    game, steps = _find_game(store, number)
    condition = stored_condition(store.info)
    practice, practice_games = game.phase == "practice", condition.protocol.practice_games
    task = condition.task.for_practice() if practice else condition.task
    playing = Screen.model_validate(
        {
            "stage": "playing",
            "task": task,
            "presentation": condition.display,
            "simulated_partner": store.info.simulated,
            "players": game.players,
            "practice": practice,
            "game": number if practice else number - practice_games,
            "games": practice_games if practice else store.info.game_count - practice_games,
            "duration_s": task.max_steps * task.step_s,
        }
    )

    # The store has one state a step, so the frames between two are interpolated.
    states = np.array([steps[0].state, *(step.next_state for step in steps)])
    length_ms = round(1000 * len(steps) * task.step_s)
    frame_ms = max(FRAME_MS, 10 * math.ceil(length_ms / MAX_FRAMES / 10))
    frames = []
    for time_ms in (*range(0, length_ms, frame_ms), length_ms):
        played_steps = len(steps) * time_ms / length_ms
        index = min(int(played_steps), len(steps) - 1)
        state = states[index] + (played_steps - index) * (states[index + 1] - states[index])
        actions = Actions(steps[index].human_action, steps[index].agent_action)
        moment = Moment(playing.duration_s - time_ms / 1000, tuple(state.tolist()), actions)
        frames.append(Frame(playing, moment, frame_ms))
    result = {"stage": "result", "outcome": game.outcome, "score": game.score}
    return [*frames, Frame(playing.model_copy(update=result), frames[-1].moment, RESULT_MS)]


def write_gif(
    frames: Sequence[Frame],
    out: Path,
    progress: Callable[[Sequence[Frame]], Iterable[Frame]] = iter,
) -> None:
    # One palette for all the frames keeps them from flickering, and the file small.
    samples = [*frames[:: math.ceil(len(frames) / PALETTE_SAMPLES)], *frames[-2:]]
    strip = Image.fromarray(np.concatenate([np.asarray(picture) for picture in _draw(samples)]))
    palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1000)
    pictures = iter(
        picture.quantize(palette=palette, dither=Image.Dither.NONE)
        for picture in _draw(progress(frames))
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    durations_ms = [frame.duration_ms for frame in frames]
    next(pictures).save(
        out,
        "GIF",
        save_all=True,
        append_images=pictures,
        duration=durations_ms,
        loop=0,
        optimize=False,
    )


def _draw(frames: Iterable[Frame]) -> Iterable[Image.Image]:
    surface, scene = pygame.Surface(SIZE_PX, depth=32), None
    for screen, moment, _ in frames:
        scene = scene or Scene(Canvas(surface, fonts.typeface_or_default(screen.presentation.font)))
        scene.draw(screen, moment)
        yield Image.frombytes("RGB", SIZE_PX, pygame.image.tobytes(surface, "RGB"))


def _find_game(store: Store, number: int) -> tuple[GameRow, list[Step]]:
    """The attempt that counted, which is the last, or else the last that was voided."""
    games = store.games()
    attempts = [game_id for game_id, game in games.items() if game.game == number]
    if not attempts:
        numbers = [game.game for game in games.values()]
        held = f"games {min(numbers)} to {max(numbers)}" if numbers else "no games yet"
        raise UserError(f"There is no game {number} in {store.folder}, which has {held}")
    if not (steps := store.steps(attempts[-1])):
        raise UserError(f"Game {number} in {store.folder} was stored without its steps")
    return games[attempts[-1]], steps
