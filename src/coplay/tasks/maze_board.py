"""The maze's board: a drawing in the study file, checked and turned into geometry."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coplay.tasks.task import Point

CELL = 32.0
BALL_RADIUS = 8.0
GOAL_HALF_WIDTH = 6.0
MAX_CELLS_A_SIDE = 32
MAX_DRAWING_CHARACTERS = 10_000

# How far into its cell each lies, on both axes. The paper's board has them off centre.
START_INSET = 8.0
GOAL_INSET = 24.0

WALL, FLOOR, START, GOAL = "#", ".", "S", "G"
LEGEND = f"{WALL} for a wall, {FLOOR} for floor, {START} for a start and {GOAL} for the goal"

PAPER_BOARD = """\
##########
##S.....S#
#.#......#
#..#.....#
#........#
#....#...#
#.....#..#
#......#S#
#G......##
##########
"""

Cell = tuple[int, int]
"""A line and a column of the drawing, from 0."""


@dataclass(frozen=True, eq=False)
class Board:
    """Seen from above as it is drawn: x to the right, y upwards, and (0, 0) in the middle."""

    drawing: str
    walls: NDArray[np.bool_]
    """By row and column. Row 0 has the lowest y, so it is the drawing's last line."""
    corner: Point
    """The lowest x and y. Cell (row, column) begins at `corner + CELL * (column, row)`."""
    starts: tuple[Point, ...]
    goal: Point

    def has_room_at(self, x: Any, y: Any) -> Any:
        """Whether a ball there is a radius from the walls along both axes. Takes arrays too."""
        rows, columns = self._room.shape
        row = np.clip((y - self.corner[1]) / BALL_RADIUS, 0, rows - 1).astype(int)
        column = np.clip((x - self.corner[0]) / BALL_RADIUS, 0, columns - 1).astype(int)
        return np.asarray(self._room[row, column])

    @cached_property
    def _room(self) -> NDArray[np.bool_]:
        """In squares as wide as the ball's radius."""
        per_cell = round(CELL / BALL_RADIUS)
        walls = np.kron(self.walls, np.ones((per_cell, per_cell), bool))
        beside = [np.roll(walls, side, axis) for side in (-1, 1) for axis in (0, 1)]
        room: NDArray[np.bool_] = np.logical_not(np.any(beside, axis=0))
        return room


@lru_cache(maxsize=64)
def read_board(drawing: str) -> Board:
    """Raises ValueError for a board that cannot be played. Spaces and letter case do not count."""
    if len(drawing) > MAX_DRAWING_CHARACTERS:
        raise ValueError(f"is longer than {MAX_DRAWING_CHARACTERS:,} characters")
    lines = ["".join(line.split()).upper() for line in drawing.splitlines() if line.strip()]
    marks = _marks(lines)
    height, width = len(lines), len(lines[0])
    for (line, column), mark in marks.items():
        if mark != WALL and (line in (0, height - 1) or column in (0, width - 1)):
            raise ValueError(f"is open at {_name((line, column))}; the outer ring must be {WALL}")

    starts = [cell for cell, mark in marks.items() if mark == START]
    goals = [cell for cell, mark in marks.items() if mark == GOAL]
    if len(goals) != 1:
        raise ValueError(f"needs exactly one goal ({GOAL}); found {len(goals)}")
    if not starts:
        raise ValueError(f"needs at least one start ({START})")
    if cut_off := set(starts) - _reachable(goals[0], marks):
        raise ValueError(
            f"the goal cannot be reached from the start at {_name(min(cut_off))} "
            "(walls that touch at a corner leave no gap)"
        )

    corner = (-CELL * width / 2, -CELL * height / 2)

    def point(cell: Cell, inset: float) -> Point:
        return corner[0] + CELL * cell[1] + inset, corner[1] + CELL * (height - 1 - cell[0]) + inset

    walls = np.array([[mark == WALL for mark in line] for line in reversed(lines)])
    walls.flags.writeable = False
    return Board(
        drawing="\n".join(lines) + "\n",
        walls=walls,
        corner=corner,
        starts=tuple(point(cell, START_INSET) for cell in starts),
        goal=point(goals[0], GOAL_INSET),
    )


def _marks(lines: list[str]) -> dict[Cell, str]:
    if len(lines) < 3:
        raise ValueError(f"needs 3 rows or more, each on its own line after `board: |`: {LEGEND}")
    if max(len(lines), *map(len, lines)) > MAX_CELLS_A_SIDE:
        raise ValueError(f"is over {MAX_CELLS_A_SIDE} cells wide or high")
    marks = {(i, j): mark for i, line in enumerate(lines) for j, mark in enumerate(line)}
    for cell, mark in marks.items():
        if mark not in (WALL, FLOOR, START, GOAL):
            raise ValueError(f"has {mark!r} at {_name(cell)}; use {LEGEND}")
    for number, line in enumerate(lines, start=1):
        if len(line) != len(lines[0]):
            raise ValueError(
                f"row {number} has {len(line)} cells, but row 1 has {len(lines[0])} "
                f"(spaces do not count: floor is {FLOOR})"
            )
    return marks


def _reachable(origin: Cell, marks: dict[Cell, str]) -> set[Cell]:
    found, frontier = {origin}, [origin]
    while frontier:
        i, j = frontier.pop()
        for neighbour in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
            if marks[neighbour] != WALL and neighbour not in found:
                found.add(neighbour)
                frontier.append(neighbour)
    return found


def _name(cell: Cell) -> str:
    return f"row {cell[0] + 1}, column {cell[1] + 1}"
