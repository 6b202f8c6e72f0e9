"""Drawing in the units of a page of 1280 by 800, centred on a surface of any size."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pygame
from PIL import Image, ImageDraw

from coplay.display import fonts, shapes, theme
from coplay.display.theme import Colour
from coplay.tasks.task import Point

PAGE_SIZE = (1280, 800)
LINE_SPACING = 1.4
SMALLEST_TEXT = 9
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, middle: Point, width: float, height: float) -> "Box":
        return cls(middle[0] - width / 2, middle[1] - height / 2, width, height)

    @property
    def middle(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, across: float, down: float) -> "Box":
        return Box.around(self.middle, self.width - 2 * across, self.height - 2 * down)

    def band(self, top: float, height: float) -> "Box":
        return Box(self.x, self.y + top, self.width, height)


class Style(NamedTuple):
    size: float
    colour: Colour = theme.TEXT
    bold: bool = False
    align: float = CENTRE


class Canvas:
    def __init__(self, surface: pygame.Surface, typeface: fonts.Typeface) -> None:
        self.surface = surface
        self.typeface = typeface
        width_px, height_px = surface.get_size()
        self.scale = min(width_px / PAGE_SIZE[0], height_px / PAGE_SIZE[1])
        self._left_px = (width_px - self.scale * PAGE_SIZE[0]) / 2
        self._top_px = (height_px - self.scale * PAGE_SIZE[1]) / 2

    def point_px(self, point: Point) -> Point:
        return self._left_px + self.scale * point[0], self._top_px + self.scale * point[1]

    def pixels(self, box: Box) -> pygame.Rect:
        corner_and_size = *self.point_px(box[:2]), self.scale * box.width, self.scale * box.height
        return pygame.Rect([round(number) for number in corner_and_size])

    def box(self, box: Box, colour: Colour, radius: float = 16, edge: Colour | None = None) -> None:
        area, radius_px = self.pixels(box), round(radius * self.scale)
        shapes.rounded_box(self.surface, area, radius_px, edge or colour)
        if edge:
            edge_px = max(round(2 * self.scale), 1)
            inside = area.inflate(-2 * edge_px, -2 * edge_px)
            shapes.rounded_box(self.surface, inside, radius_px - edge_px, colour)

    def bar(self, box: Box, share: float) -> None:
        self.box(box, theme.RAISED)
        if share > 0:
            width = max(box.width * min(share, 1), box.height)
            self.box(box._replace(width=width), theme.ACCENT)

    def dial(self, box: Box, share: float, colour: Colour) -> None:
        radius_px, middle_px = self.scale * box.width / 2, self.point_px(box.middle)
        for shade, part in ((theme.RAISED, 1.0), (colour, share)):
            shapes.place(
                self.surface, shapes.ring(radius_px, 10 * self.scale, shade, part), middle_px
            )

    def text(self, words: str, box: Box, style: Style, from_top: bool = False) -> None:
        """Wrapped, and made smaller if need be: a translation is often longer."""
        file, size = self._file(style), style.size
        lines = fonts.wrap(file, words, box.width / size)
        while len(lines) * size * LINE_SPACING > box.height and size > SMALLEST_TEXT:
            size *= 0.9
            lines = fonts.wrap(file, words, box.width / size)
        line_height = size * LINE_SPACING
        lines = lines[: max(int(box.height / line_height), 1)]
        top = 0 if from_top else (box.height - len(lines) * line_height) / 2
        self.lines(lines, box.band(top, box.height), style._replace(size=size))

    def lines(self, lines: list[str], box: Box, style: Style) -> None:
        size_px = max(round(style.size * self.scale), 1)
        mirrored = style.align == LEFT and fonts.runs_right_to_left("".join(lines))
        align = RIGHT if mirrored else style.align
        for number, line in enumerate(lines):
            picture = _lettering(self._file(style), size_px, line, style.colour)
            middle = box.y + (number + 0.5) * style.size * LINE_SPACING
            x_px, y_px = self.point_px((box.x + align * box.width, middle))
            shapes.place(self.surface, picture, (x_px + (0.5 - align) * picture.get_width(), y_px))

    def width(self, words: str, style: Style) -> float:
        return fonts.width_em(self._file(style), words) * style.size

    def _file(self, style: Style) -> Path:
        return self.typeface.bold if style.bold else self.typeface.regular


@lru_cache(maxsize=256)
def _lettering(file: Path, size_px: int, line: str, colour: Colour) -> pygame.Surface:
    font = fonts.sized(file, size_px)
    image = Image.new("RGBA", (round(font.getlength(line)) + 4, 2 * size_px), (*colour, 0))
    ImageDraw.Draw(image).text((2, round(1.36 * size_px)), line, colour, font, anchor="ls")
    return pygame.image.frombytes(image.tobytes(), image.size, "RGBA")
