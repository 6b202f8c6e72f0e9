"""Smooth shapes in pixels. pygame's own have jagged edges."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pygame
from numpy.typing import NDArray

from coplay.display.theme import Colour

Field = NDArray[np.floating]


def grid(radius_px: float) -> tuple[Field, Field]:
    """The x and y of each pixel of a square sprite, from its middle."""
    half = max(math.ceil(radius_px), 1)
    steps = np.arange(-half, half, dtype=np.float32) + 0.5
    return steps[:, None], steps[None, :]


def sprite(colour: Colour | Field, opacity: Field) -> pygame.Surface:
    surface = pygame.Surface(opacity.shape, pygame.SRCALPHA)
    pygame.surfarray.pixels3d(surface)[:] = colour
    pygame.surfarray.pixels_alpha(surface)[:] = 255 * np.clip(opacity, 0, 1)
    return surface


@lru_cache(maxsize=256)
def disc(radius_px: float, colour: Colour, opacity: float = 1.0) -> pygame.Surface:
    cover = np.clip(radius_px + 0.5 - np.hypot(*grid(radius_px)), 0, 1)
    return sprite(colour, opacity * cover)


@lru_cache(maxsize=32)
def glow(radius_px: float, colour: Colour, opacity: float) -> pygame.Surface:
    nearness = np.clip(1 - np.hypot(*grid(radius_px)) / radius_px, 0, 1)
    return sprite(colour, opacity * nearness**2)


@lru_cache(maxsize=4)
def _polar(radius_px: float) -> tuple[Field, Field]:
    x, y = grid(radius_px)
    return np.hypot(x, y), np.arctan2(x, -y) % math.tau


def ring(radius_px: float, width_px: float, colour: Colour, share: float = 1.0) -> pygame.Surface:
    """Clockwise from the top, for a share of the way round."""
    distance, angle = _polar(radius_px)
    cover = np.clip(width_px / 2 + 0.5 - abs(distance - radius_px + width_px / 2), 0, 1)
    if share < 1:
        cover *= np.clip((share * math.tau - angle) * radius_px, 0, 1)
    return sprite(colour, cover)


def place(surface: pygame.Surface, picture: pygame.Surface, middle: Sequence[float]) -> pygame.Rect:
    width, height = picture.get_size()
    return surface.blit(picture, (round(middle[0] - width / 2), round(middle[1] - height / 2)))


def rounded_box(surface: pygame.Surface, box: pygame.Rect, radius_px: int, colour: Colour) -> None:
    radius_px = min(radius_px, box.width // 2, box.height // 2)
    inner = box.inflate(-2 * radius_px, -2 * radius_px)
    for x, from_x in ((box.left, 0), (inner.right, radius_px)):
        for y, from_y in ((box.top, 0), (inner.bottom, radius_px)):
            surface.blit(disc(radius_px, colour), (x, y), (from_x, from_y, radius_px, radius_px))
    surface.fill(colour, box.inflate(-2 * radius_px, 0))
    surface.fill(colour, box.inflate(0, -2 * radius_px))
