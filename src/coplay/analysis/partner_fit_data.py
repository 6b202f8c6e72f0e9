"""Recorded sessions, as the glances and choices that partners are fitted to."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coplay.errors import UserError
from coplay.progress import with_progress
from coplay.simulation.reach_habits import (
    GLANCE_S,
    HOLD,
    MOMENT_S,
    MOMENTS,
    PRACTICE_SIZE,
    SIGHT_SIZE,
    Eyes,
    Hand,
    other_keys,
    practice,
)
from coplay.study.enrolment import standing
from coplay.study.records import GameRow, KeyChange
from coplay.study.session import stored_condition
from coplay.study.store import Store, find_sessions
from coplay.tasks.reach import Reach
from coplay.tasks.task import State

Glance = tuple[float, State]
"""The play time in seconds, and the state then."""


class Person(NamedTuple):
    folder: Path
    inputs: NDArray[np.float32]
    """The sight and the practice, a row for each glance."""
    choices: NDArray[np.int64]
    team_play_s: float
    last_game: int


class Sample(NamedTuple):
    people: list[Person]
    simulated: bool
    left_out: Counter[str]
    """How many sessions, by the reason."""


def gather(folder: Path) -> Sample:
    """The people under a folder. Simulated ones count only where there are no real ones."""
    if not (sessions := find_sessions(folder)):
        raise UserError(f"There are no sessions under {folder}. Older logs need `coplay import`.")
    real: list[Path] = []
    simulated: list[Path] = []
    left_out: Counter[str] = Counter()
    for session in sessions:
        with Store(session) as store:
            if not isinstance(stored_condition(store.info).task, Reach):
                left_out["of another task"] += 1
            elif standing(session).status == "excluded":
                left_out["of excluded participants"] += 1
            else:
                (simulated if store.info.simulated else real).append(session)
    if left_out["of another task"] == len(sessions):
        raise UserError(f"Partners are fitted to the reach task, and no session in {folder} has it")
    chosen = real or simulated
    people = [p for p in map(read_person, with_progress(chosen, "Reading")) if len(p.choices)]
    left_out["without steps or keys"] = len(chosen) - len(people)
    left_out["of simulated partners"] = len(simulated) if real else 0
    return Sample(people, not real, +left_out)


def read_person(folder: Path) -> Person:
    """Everything that one session of the reach game shows of its participant's keys."""
    inputs: list[tuple[float, ...]] = []
    choices: list[int] = []
    team_play_s, last_game = 0.0, 1
    with Store(folder) as store:
        task = stored_condition(store.info).task
        assert isinstance(task, Reach)
        for game_id, game in store.games().items():
            keys = keys_of(store, game_id)
            glances = glances_of(store, game_id, game, task)
            if game.outcome == "void" or not glances:
                continue
            alone = game.players == "person"
            practised = practice(game.game, alone)
            for sight, choice in _choices(glances, keys, Eyes(task)):
                inputs.append(sight + practised)
                choices.append(choice)
            team_play_s += 0 if alone else game.duration_s
            last_game = game.game
    table = np.array(inputs, np.float32).reshape(-1, SIGHT_SIZE + PRACTICE_SIZE)
    return Person(folder, table, np.array(choices, np.int64), team_play_s, last_game)


def keys_of(store: Store, game_id: int) -> list[KeyChange]:
    query = "SELECT time_s, human_action FROM keys WHERE game_id = ? ORDER BY rowid"
    return [KeyChange(*row) for row in store.connection.execute(query, [game_id])]


def glances_of(store: Store, game_id: int, game: GameRow, task: Reach) -> list[Glance]:
    """The start of each step. A solo game that has only its keys is replayed from them."""
    if steps := store.steps(game_id):
        began_s = [0.0, *(step.time_s for step in steps[:-1])]
        return list(zip(began_s, (step.state for step in steps), strict=True))
    if game.players == "person" and (keys := keys_of(store, game_id)):
        return list(_replay(keys, game.duration_s, task.for_practice()))
    return []


def _replay(keys: Sequence[KeyChange], duration_s: float, rules: Reach) -> Iterator[Glance]:
    plant, state, key = rules.plant(), rules.at_rest(rules.starts[0]), 0
    plant.reset(state)
    low_m, high_m = rules.workspace.y_min_m + 0.0005, rules.workspace.y_max_m - 0.0005
    by_tick = {round(change.time_s / rules.tick_s): change.human_action for change in keys}
    for tick in range(math.floor(duration_s / rules.step_s) * rules.ticks_per_step):
        if tick % rules.ticks_per_step == 0:
            yield tick * rules.tick_s, state
        key = by_tick.get(tick, key)
        state = plant.advance(1, 0, key)
        if not low_m < state[1] < high_m:
            return  # Arms stop differently at a wall, and from here on the replay would drift.


def _choices(
    glances: Sequence[Glance], keys: Sequence[KeyChange], eyes: Eyes
) -> Iterator[tuple[tuple[float, ...], int]]:
    hand, pressed = Hand(), 0
    for now_s, state in glances:
        # A key at the very moment of a glance answers that glance, whatever the rounding.
        now_s -= 1e-6
        while pressed < len(keys) and keys[pressed].time_s < now_s:
            hand = Hand(keys[pressed].human_action, keys[pressed].time_s, hand.key)
            pressed += 1
        ahead, sight = eyes(state, hand, now_s)
        coming = pressed
        while coming < len(keys) and keys[coming].time_s < now_s + GLANCE_S:
            coming += 1
        if coming == pressed or (last := keys[coming - 1]).human_action == hand.key:
            yield sight, HOLD
        else:
            other = other_keys(hand.key, ahead).index(last.human_action)
            yield sight, other * MOMENTS + min(int((last.time_s - now_s) / MOMENT_S), MOMENTS - 1)
