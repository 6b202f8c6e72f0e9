"""What a task implements to be seen, in the participant's window and in a replay alike."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import pygame

from coplay.tasks.task import Point, State, Task

ShownTask = TypeVar("ShownTask", bound=Task)


class View(ABC, Generic[ShownTask]):
    """The picture of the game. Score, timers and the key guide are drawn around it.

    A view is made anew whenever the task or the window's size changes, so `__init__` is the place
    to draw whatever stands still.
    """

    def __init__(self, task: ShownTask, side_px: int) -> None:
        self.task = task
        self.side_px = side_px
        self._low, self._high = task.bounds
        extent = max(self._high[0] - self._low[0], self._high[1] - self._low[1])
        self.pixels_per_unit = 0.9 * side_px / extent

    @abstractmethod
    def draw(self, surface: pygame.Surface, state: State, trail: Sequence[Point]) -> None:
        """Paint a cleared square of `side_px`. Key presses wait meanwhile, so be quick.

        `trail` is the recent path of this game in evenly spaced points, the oldest first.
        """

    def to_pixels(self, point: Sequence[float]) -> Point:
        """Where a position appears from above, with x to the right and y upwards."""
        x = point[0] - (self._low[0] + self._high[0]) / 2
        y = point[1] - (self._low[1] + self._high[1]) / 2
        middle_px = self.side_px / 2
        return middle_px + x * self.pixels_per_unit, middle_px - y * self.pixels_per_unit
