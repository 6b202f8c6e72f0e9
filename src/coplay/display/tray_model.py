"""The maze's board as flat faces in space, with the floor at z = 0."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from coplay.tasks.maze_board import CELL, Board

WALL_HEIGHT = 13.0
BASE_DEPTH = 10.0
RIM_WIDTH = 14.0
"""The outer ring of cells is drawn thinner than it is, which leaves more room for the floor."""

Points = NDArray[np.float64]
"""The last axis holds x, y and z."""


class TrayModel(NamedTuple):
    floor: Points
    tops: Points
    """Of the walls. Like every face, each is four corners."""
    sides: Points
    """Each begins with the two corners of its lower edge."""
    normals: Points
    """Of the sides, pointing out of the wall."""
    inner: NDArray[np.bool_]
    """Which sides stand on the floor. The rest are the tray's outside."""
    grid: Points
    """The two ends of each line between cells."""


def build_tray(board: Board) -> TrayModel:
    """Neighbouring cells share their faces, which leaves few to draw."""
    rows, columns = board.walls.shape
    padded = np.pad(board.walls, 1)
    sides, normals, inner = [], [], []
    for right, up in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        exposed = board.walls & ~padded[1 + up : rows + 1 + up, 1 + right : columns + 1 + right]
        for line, first, last in _runs(exposed.T if right else exposed):
            edge = line + (right + up > 0)
            ends = [(edge, first), (edge, last)] if right else [(first, edge), (last, edge)]
            inner.append(0 < edge < (columns if right else rows))
            foot = 0 if inner[-1] else -BASE_DEPTH
            sides.append([(*end, foot) for end in ends] + [(*e, WALL_HEIGHT) for e in ends[::-1]])
            normals.append((right, up, 0))

    blocks: dict[tuple[int, int, int], int] = {}
    for row, first, last in _runs(board.walls):
        blocks[first, last, row + 1] = blocks.pop((first, last, row), row)
    tops = [
        _rectangle(left, near, right, far, WALL_HEIGHT)
        for (left, right, far), near in blocks.items()
    ]
    grid = [[(x, 1, 0), (x, rows - 1, 0)] for x in range(2, columns - 1)]
    grid += [[(1, y, 0), (columns - 1, y, 0)] for y in range(2, rows - 1)]

    def placed(cells: object) -> Points:
        points = np.asarray(cells, float) * (CELL, CELL, 1) + (*board.corner, 0)
        rim = np.array([*(-low - CELL + RIM_WIDTH for low in board.corner), np.inf])
        return np.asarray(points.clip(-rim, rim))

    floor = _rectangle(0, 0, columns, rows, 0)
    return TrayModel(
        placed(floor), placed(tops), placed(sides), np.array(normals), np.array(inner), placed(grid)
    )


def _runs(cells: NDArray[np.bool_]) -> Iterator[tuple[int, int, int]]:
    """The row, the first column and the one past the last, of each run of true cells."""
    for row, marks in enumerate(cells):
        for marked, group in itertools.groupby(range(len(marks)), marks.__getitem__):
            if marked:
                run = list(group)
                yield row, run[0], run[-1] + 1


def _rectangle(left: int, near: int, right: int, far: int, z: float) -> list[tuple[float, ...]]:
    return [(left, near, z), (right, near, z), (right, far, z), (left, far, z)]
