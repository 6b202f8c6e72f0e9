"""The way to the goal from everywhere on a board, on a grid finer than its cells."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coplay.tasks.maze_board import CELL, Board

SPACING = 4.0
"""Between the grid's points. Point (row, column) is at `corner + SPACING * (column, row)`."""

# Knight's moves too, so that a slanting way measures at most 3% too long.
_MOVES = [move for move in product(range(-2, 3), repeat=2) if math.gcd(*move) == 1]
_WALL_COST = 3.0


@dataclass(frozen=True, eq=False)
class Route:
    board: Board
    distances: NDArray[np.float64]
    """To the goal. A point in a wall, or cut off, has that of the nearest point on the route."""
    onward: NDArray[np.intp]
    """For each point, the flat index of the next one on the way. The goal leads to itself."""
    longest: float

    def distance(self, x: Any, y: Any) -> Any:
        """Interpolated between the grid's points, for one position or for arrays of them."""
        from scipy.ndimage import map_coordinates

        left, bottom = self.board.corner
        points = np.reshape([(y - bottom) / SPACING, (x - left) / SPACING], (2, -1))
        found = map_coordinates(self.distances, points, order=1, mode="nearest")
        return found.reshape(np.shape(x))[()]

    def waypoints(self, ahead: float) -> NDArray[np.float64]:
        """For each point of the grid, the x and y of the place that far along its way."""
        distances, onward = self.distances.ravel(), self.onward.ravel()
        reached = onward
        for _ in range(math.ceil(ahead / SPACING)):
            reached = np.where(distances - distances[reached] < ahead, onward[reached], reached)
        rows, columns = np.unravel_index(reached.reshape(self.onward.shape), self.onward.shape)
        return np.stack([columns, rows], axis=-1) * SPACING + self.board.corner


@lru_cache(maxsize=16)
def shortest_route(board: Board, clearance: float = 0.0) -> Route:
    """With a `clearance`, ground nearer to a wall than that counts as longer, and is avoided."""
    from scipy.ndimage import distance_transform_edt
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    # Points on a wall's edge count as wall, which closes the gap where two walls touch.
    per_cell = round(CELL / SPACING)
    squares = np.pad(np.kron(board.walls, np.ones((per_cell, per_cell), bool)), 1, mode="edge")
    free = ~(squares[1:, 1:] | squares[1:, :-1] | squares[:-1, 1:] | squares[:-1, :-1])
    room = SPACING * np.asarray(distance_transform_edt(free))
    cost = 1 + _WALL_COST * np.maximum(clearance - room, 0) / max(clearance, 1)

    rows, columns = np.nonzero(free)
    index = np.arange(free.size).reshape(free.shape)
    lengths, tails, heads = [], [], []
    for up, right in _MOVES:
        ends = rows + up, columns + right
        passable = free[ends] & free[rows + np.sign(up), columns + np.sign(right)]
        lengths.append((SPACING * math.hypot(up, right) * cost[ends])[passable])
        tails.append(index[rows, columns][passable])
        heads.append(index[ends][passable])
    edges = np.concatenate(lengths), (np.concatenate(tails), np.concatenate(heads))
    column, row = np.rint(np.subtract(board.goal, board.corner) / SPACING).astype(int)
    goal = index[row, column]
    distances, onward = dijkstra(
        coo_array(edges, shape=(free.size, free.size)), indices=goal, return_predecessors=True
    )
    onward[goal] = goal

    off_route = np.isinf(distances).reshape(free.shape)
    nearest = index[
        tuple(distance_transform_edt(off_route, return_distances=False, return_indices=True))
    ]
    return Route(board, distances[nearest], onward[nearest], float(distances[nearest].max()))
