"""What the participant sees of the puck."""

from collections.abc import Sequence

import pygame
from puck import HALF_WIDTH_M, Puck

from coplay.display import theme
from coplay.display.view import View
from coplay.tasks.task import Point, State


class PuckView(View[Puck]):
    def draw(self, surface: pygame.Surface, state: State, trail: Sequence[Point]) -> None:
        side_px = 2 * HALF_WIDTH_M * self.pixels_per_unit
        rink = pygame.Rect(self.to_pixels((-HALF_WIDTH_M, HALF_WIDTH_M)), (side_px, side_px))
        spot_px = self.task.goal_radius * self.pixels_per_unit
        pygame.draw.rect(surface, theme.RAISED, rink)
        pygame.draw.circle(surface, theme.WIN, self.to_pixels(self.task.goal), spot_px, width=3)
        pygame.draw.circle(surface, theme.ACCENT, self.to_pixels(state), spot_px / 3)
