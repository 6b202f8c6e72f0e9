"""What a report needs of the steps, answers and events. Steps are counted in SQLite, not loaded."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coplay.analysis.answers import Answer, read_answers
from coplay.analysis.measures import Results
from coplay.analysis.sessions import Session, reading
from coplay.progress import with_progress
from coplay.study.store import Store, state_columns
from coplay.tasks.task import Task

GRID = 15
"""Heat maps have this many cells a side."""


class Event(NamedTuple):
    kind: str
    text: str


@dataclass
class Details:
    answers: list[Answer]
    events: list[Event]
    games_with_steps: set[int] = field(default_factory=set)
    games_without_keys: int = 0
    sources: Counter[tuple[int, str]] = field(default_factory=Counter)
    """Training steps, by block and by who chose the agent's action."""
    visits: dict[int, NDArray[np.int64]] = field(default_factory=dict)
    """By test block, the steps that ended in each cell, as [row, column] from the lowest y."""


def read_details(results: Results) -> dict[str, Details]:
    details = {}
    for session in with_progress(results.cohort.sessions, "Reading"):
        with reading(session.folder) as store:
            events = store.connection.execute("SELECT kind, text FROM events")
            found = Details(list(read_answers(store)), [Event(*event) for event in events])
            _count_steps(store, found)
            found.visits = _visits(store, results.settings[session.name].task)
        details[session.name] = found
    return details


def read_paths(session: Session, game_ids: list[int]) -> list[NDArray[np.float64]]:
    """Each game's positions, from the start to the end, as rows of x and y."""
    with reading(session.folder) as store:
        games = [store.steps(game_id) for game_id in game_ids]
    return [np.array([steps[0].state, *(s.next_state for s in steps)])[:, :2] for steps in games]


def _count_steps(store: Store, details: Details) -> None:
    query = """
        SELECT id, phase, block, source, count(*), max(human_mean != 0)
        FROM games CROSS JOIN steps ON game_id = id WHERE outcome != 'void' GROUP BY id, source
    """
    with_keys = set()
    for game_id, phase, block, source, steps, pressed in store.connection.execute(query):
        details.games_with_steps.add(game_id)
        if pressed:
            with_keys.add(game_id)
        if phase == "train":
            details.sources[block, source] += steps
    details.games_without_keys = len(details.games_with_steps - with_keys)


def _visits(store: Store, task: Task) -> dict[int, NDArray[np.int64]]:
    # A real arm may stray a little beyond the bounds: that counts for the nearest cell.
    cell = f"max(0, min({GRID - 1}, CAST(({{}} - ?) / ? * {GRID} AS INTEGER)))"
    x, y = state_columns(store.info)[len(store.info.state_names) :][:2]
    query = f"""
        SELECT block, {cell.format(y)}, {cell.format(x)}, count(*)
        FROM games CROSS JOIN steps ON game_id = id
        WHERE phase = 'test' AND outcome != 'void' GROUP BY 1, 2, 3
    """
    low, high = task.bounds
    visits: dict[int, NDArray[np.int64]] = defaultdict(lambda: np.zeros((GRID, GRID), np.int64))
    extent = (low[1], high[1] - low[1], low[0], high[0] - low[0])
    for block, row, column, steps in store.connection.execute(query, extent):
        visits[block][row, column] = steps
    return dict(visits)
