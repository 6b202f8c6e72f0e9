"""The tilting tray in perspective, painted from back to front without a GPU."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pygame
from pygame import gfxdraw

from coplay.display import shapes, theme
from coplay.display.theme import Colour
from coplay.display.tray_model import BASE_DEPTH, WALL_HEIGHT, Points, build_tray
from coplay.display.view import View
from coplay.tasks.maze import MAX_TILT_RAD, Maze
from coplay.tasks.maze_board import BALL_RADIUS
from coplay.tasks.task import Point, State

FLOOR = (238, 218, 178)
WALL = (186, 130, 82)
BALL = (226, 48, 56)
GOAL = (32, 176, 126)

CAMERA_PITCH_RAD = 0.36
"""From straight above, towards the participant."""
CAMERA_DISTANCE = 3.2
"""In widths of the tray."""
TOWARDS_LIGHT = np.array([-0.45, 0.2, 0.87])
AMBIENT = 0.62
SHADOW = 0.8
UP = np.array([0.0, 0.0, 1.0])
CIRCLE = np.array([(math.cos(a), math.sin(a), 0) for a in np.linspace(0, math.tau, 28, False)])


class Pose:
    """The camera and the light, as the tilted tray sees them."""

    def __init__(self, tilt_x: float, tilt_y: float, distance: float) -> None:
        # The ball gains -tilt_y in x and tilt_x in y, so those are the sides that sink.
        to_room = _turn(0, 2, tilt_y) @ _turn(1, 2, -tilt_x)
        self._to_camera = _turn(1, 2, -CAMERA_PITCH_RAD) @ to_room
        self._distance = distance
        self._up = UP @ to_room
        self.camera = distance * self._to_camera[2]
        self.light = TOWARDS_LIGHT @ to_room

    def depth(self, points: Points) -> Points:
        return np.asarray(self._distance - points @ self._to_camera[2])

    def project(self, points: Points) -> Points:
        """Rightwards and downwards, on a plane at a distance of 1."""
        return points @ self._to_camera[:2].T * (1, -1) / self.depth(points)[..., None]

    def shadow(self, points: Points) -> Points:
        """On the tray's floor."""
        return np.asarray(points - points[..., 2:] * self.light / max(self.light[2], 0.5))

    def ground_shadow(self, points: Points, drop: float) -> Points:
        """On the level ground, straight below."""
        heights = points @ self._up + drop
        return np.asarray(points - heights[..., None] * self._up)

    def brightness(self, normals: Points) -> Points:
        return np.asarray(AMBIENT + (1 - AMBIENT) * np.maximum(normals @ self.light, 0))


class MazeView(View[Maze]):
    def __init__(self, task: Maze, side_px: int) -> None:
        super().__init__(task, side_px)
        self._tray = tray = build_tray(task.layout)
        self._distance = CAMERA_DISTANCE * 2 * float(tray.floor.max())

        # As large as it can be while no tilt takes a corner out of the picture.
        corners = np.concatenate([tray.floor + WALL_HEIGHT * UP, tray.floor - BASE_DEPTH * UP])
        tilts = itertools.product(np.linspace(-MAX_TILT_RAD, MAX_TILT_RAD, 5).tolist(), repeat=2)
        seen = np.concatenate([Pose(x, y, self._distance).project(corners) for x, y in tilts])
        self._focal_px = 0.97 * side_px / np.ptp(seen, axis=0).max()
        self._origin_px = side_px / 2 - self._focal_px * (seen.max(0) + seen.min(0)) / 2

    def draw(self, surface: pygame.Surface, state: State, trail: Sequence[Point]) -> None:
        x, y, _, _, tilt_x, tilt_y, *_ = state
        pose = Pose(tilt_x, tilt_y, self._distance)
        ball = np.array([x, y, BALL_RADIUS])
        shapes.rounded_box(surface, surface.get_rect(), self.side_px // 32, theme.CARD)
        ground = pose.ground_shadow(self._tray.floor, self._distance / 13)
        _fill(surface, self._pixels(pose, ground), theme.mix(theme.CARD, theme.BACKGROUND, 0.8))
        self._draw_floor(surface, pose, ball)
        self._draw_walls(surface, pose)
        self._draw_ball(surface, pose, ball)

    def _draw_floor(self, surface: pygame.Surface, pose: Pose, ball: Points) -> None:
        tray, lit = self._tray, float(pose.brightness(UP))
        _fill(surface, self._pixels(pose, tray.floor), _shade(FLOOR, lit))
        for start, end in self._pixels(pose, tray.grid):
            gfxdraw.aapolygon(surface, (start, end, end), _shade(FLOOR, 0.94 * lit))
        casting = tray.sides[tray.inner & (tray.normals @ pose.light < 0)]
        for outline in self._pixels(pose, pose.shadow(casting)):
            _fill(surface, outline, _shade(FLOOR, SHADOW * lit))
        for radius, brightness in ((1.8, 1.0), (1.35, 0.42)):
            outline = self._pixels(pose, (*self.task.goal, 0) + radius * BALL_RADIUS * CIRCLE)
            _fill(surface, outline, _shade(GOAL, brightness * lit))
        outline = self._pixels(pose, pose.shadow(ball) + BALL_RADIUS * CIRCLE)
        gfxdraw.filled_polygon(surface, outline, (30, 16, 0, 95))

    def _draw_walls(self, surface: pygame.Surface, pose: Pose) -> None:
        tray = self._tray
        facing = ((pose.camera - tray.sides[:, 0]) * tray.normals).sum(axis=1) > 0
        sides, lit = tray.sides[facing], pose.brightness(tray.normals[facing]).tolist()
        outlines = self._pixels(pose, sides)
        for index in np.lexsort((-pose.depth(sides.mean(axis=1)), ~tray.inner[facing])):
            _fill(surface, outlines[index], _shade(WALL, 0.8 * lit[index]))
        self._draw_tops(surface, pose, tray.tops)

    def _draw_tops(self, surface: pygame.Surface, pose: Pose, tops: Points) -> None:
        colour = _shade(WALL, float(pose.brightness(UP)))
        for outline in self._pixels(pose, tops):
            _fill(surface, outline, colour)

    def _draw_ball(self, surface: pygame.Surface, pose: Pose, ball: Points) -> None:
        radius_px = round(4 * BALL_RADIUS * self._focal_px / float(pose.depth(ball))) / 4
        middle_px = self._origin_px + self._focal_px * pose.project(ball)
        covered = shapes.place(surface, _marble(radius_px), middle_px.tolist())

        # A wall hides the ball unless one of its sides has both ball and camera in front of it.
        tops = self._tray.tops
        both = np.stack([ball, pose.camera])[:, :2]
        behind = (tops[:, 2, :2] <= both.min(0)) | (tops[:, 0, :2] >= both.max(0))
        surface.set_clip(covered)
        self._draw_tops(surface, pose, tops[~behind.any(axis=1)])
        surface.set_clip(None)

    def _pixels(self, pose: Pose, points: Points) -> list[Any]:
        return list(np.rint(self._origin_px + self._focal_px * pose.project(points)).tolist())


def _turn(from_axis: int, to_axis: int, angle_rad: float) -> Points:
    matrix = np.eye(3)
    matrix[from_axis, from_axis] = matrix[to_axis, to_axis] = math.cos(angle_rad)
    matrix[to_axis, from_axis] = math.sin(angle_rad)
    matrix[from_axis, to_axis] = -math.sin(angle_rad)
    return matrix


def _shade(colour: Colour, brightness: float) -> Colour:
    return theme.mix((0, 0, 0), colour, min(brightness, 1))


def _fill(surface: pygame.Surface, outline: list[list[float]], colour: Colour) -> None:
    gfxdraw.aapolygon(surface, outline, colour)
    gfxdraw.filled_polygon(surface, outline, colour)


@lru_cache(maxsize=64)
def _marble(radius_px: float) -> pygame.Surface:
    radius_px = max(radius_px, 1)
    x, y = (offset / radius_px for offset in shapes.grid(radius_px))
    z = np.sqrt(np.maximum(1 - x**2 - y**2, 0))
    lit = np.maximum(-0.45 * x - 0.5 * y + 0.74 * z, 0)[..., None]
    colour = np.minimum((0.35 + 0.65 * lit) * BALL + 220 * lit**28, 255)
    return shapes.sprite(colour, (1 - np.hypot(x, y)) * radius_px + 0.5)
