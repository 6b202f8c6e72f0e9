"""The reach game's table from above, with the participant sitting at its lower edge."""

from collections.abc import Sequence

import numpy as np
import pygame

from coplay.display import shapes, theme
from coplay.display.view import View
from coplay.tasks.reach import Reach
from coplay.tasks.task import Point, State

GRID_CELLS = 9
TRAIL_SHADES = 12


class ReachView(View[Reach]):
    def __init__(self, task: Reach, side_px: int) -> None:
        super().__init__(task, side_px)
        self._table = self._draw_table()
        self._beads = [
            shapes.disc(side_px / 260, theme.LASER, opacity)
            for opacity in np.linspace(0.75, 0.1, TRAIL_SHADES).tolist()
        ]
        self._dot = [
            shapes.glow(side_px / 17, theme.LASER, 0.75),
            shapes.disc(side_px / 70, theme.LASER),
            shapes.glow(side_px / 75, theme.TEXT, 1.3),
        ]

    def draw(self, surface: pygame.Surface, state: State, trail: Sequence[Point]) -> None:
        surface.blit(self._table, (0, 0))
        for age, point in enumerate(reversed(trail)):
            bead = self._beads[age * TRAIL_SHADES // len(trail)]
            shapes.place(surface, bead, self.to_pixels(point))
        for layer in self._dot:
            shapes.place(surface, layer, self.to_pixels(state))

    def _draw_table(self) -> pygame.Surface:
        side_px, space = self.side_px, self.task.workspace
        table = pygame.Surface((side_px, side_px))
        table.fill(theme.BACKGROUND)
        shapes.rounded_box(table, table.get_rect(), side_px // 32, theme.CARD)

        left, top = map(round, self.to_pixels((space.x_min_m, space.y_max_m)))
        right, bottom = map(round, self.to_pixels((space.x_max_m, space.y_min_m)))
        floor = pygame.Rect(left, top, right - left, bottom - top)
        shapes.rounded_box(table, floor.inflate(4, 4), 4, theme.LINE)
        table.fill(theme.mix(theme.CARD, theme.BACKGROUND, 0.5), floor)
        cell_px = max(floor.size) / GRID_CELLS + 0.01
        for x in np.arange(left + cell_px, right, cell_px):
            table.fill(theme.mix(theme.CARD, theme.RAISED, 0.5), (x, top, 1, floor.height))
        for y in np.arange(top + cell_px, bottom, cell_px):
            table.fill(theme.mix(theme.CARD, theme.RAISED, 0.5), (left, y, floor.width, 1))

        line_px = max(side_px / 300, 1)
        for start in self.task.starts:
            marker = shapes.ring(side_px / 50, line_px, theme.mix(theme.LINE, theme.MUTED, 0.4))
            shapes.place(table, marker, self.to_pixels(start))
        goal_px = self.task.goal_radius * self.pixels_per_unit
        for layer in (
            shapes.disc(goal_px, theme.WIN, 0.16),
            shapes.ring(goal_px, 1.5 * line_px, theme.WIN),
            shapes.disc(1.2 * line_px, theme.WIN),
        ):
            shapes.place(table, layer, self.to_pixels(self.task.goal))
        return table
