"""Maze boards that a researcher might draw."""

import contextlib

import numpy as np

from coplay.tasks.maze import Maze

CORRIDOR = """
#########
#S......#
#######.#
#G......#
#########
"""


def random_maze(seed, most_cells=14):
    """Scattered walls, so with many corners and many walls that touch only diagonally."""
    rng = np.random.default_rng(seed)
    while True:
        inside = rng.choice(["#", "."], rng.integers(2, most_cells - 1, 2), p=[0.3, 0.7])
        inside.flat[rng.choice(inside.size, 3, replace=False)] = ["S", "S", "G"]
        with contextlib.suppress(ValueError):
            return Maze(board="\n".join(map("".join, np.pad(inside, 1, constant_values="#"))))
