"""Ray-traced balls over a floor, with their shadows or their images in a mirror. Marks are read off the pixels."""

from typing import NamedTuple

import numpy as np

from grainscope.shadows.geometry import Pair

EYE = np.array([0.0, 3.0, 0.0])
PITCH = np.radians(25)
RADIUS = 0.16
BALLS = np.array([(-2.0, 1.3, 8.0), (-0.6, 1.7, 6.5), (0.9, 1.1, 8.5), (2.0, 1.5, 7.0), (0.3, 0.9, 5.5)])
IN_FRONT, BEHIND = (1.0, 7.0, 16.0), (-4.0, 9.0, -3.0)
LEVEL = (4.0, 3 + 8 * np.cos(PITCH), 8 * np.sin(PITCH))
"""In the camera's own plane, so that its image is at infinity."""


class Scene(NamedTuple):
    pixels: np.ndarray
    pairs: list[Pair]


def _rays(shape):
    rows, columns = np.indices(shape) + 0.5
    x, y = (columns - shape[1] / 2) / shape[1], (shape[0] / 2 - rows) / shape[1]
    return _unit(np.dstack([x, y * np.cos(PITCH) - np.sin(PITCH), y * np.sin(PITCH) + np.cos(PITCH)]))


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _hits(origins, directions, ball):
    along = np.sum((ball - origins) * directions, axis=-1)
    return (along > 0) & (np.sum((ball - origins) ** 2, axis=-1) - along**2 < RADIUS**2)


def _scene(rays, starts, ends, balls, echoes):
    floor = EYE + rays * (EYE[1] / np.maximum(-rays[..., 1:2], 1e-3))
    squares = (np.floor(floor[..., 0]) + np.floor(floor[..., 2])) % 2
    pixels = np.where(rays[..., 1:2] < -0.05, (170 + 14 * squares)[..., None] * (1, 0.97, 0.88), (150, 185, 225))
    pixels[np.any(echoes, axis=0)] *= 0.4
    pixels[np.any(balls, axis=0)] = 190, 70, 40
    centres = (
        [tuple((np.argwhere(mask).mean(axis=0)[::-1] + 0.5).tolist()) for mask in each] for each in (starts, ends)
    )
    radius = rays.shape[1] / 400
    return Scene(pixels.astype(np.uint8), [Pair(*points, radius, radius) for points in zip(*centres, strict=True)])


def shadow_scene(light, moved=None, shape=(300, 400)):
    """The shadow of ball number `moved` lies half a metre to the side of where the light puts it."""
    rays = _rays(shape)
    floor = EYE + rays * (EYE[1] / np.maximum(-rays[..., 1:2], 1e-3))
    balls = [_hits(EYE, rays, ball) for ball in BALLS]
    places = [floor + np.array([0.5, 0, 0]) * (number == moved) for number in range(len(BALLS))]
    shadows = [_hits(place, _unit(light - place), ball) for place, ball in zip(places, BALLS, strict=True)]
    return _scene(rays, shadows, balls, balls, shadows)


def mirror_scene(normal=(0.3, 0.0, 1.0), moved=None, shape=(300, 400)):
    """With a mirror behind the balls. The image of ball number `moved` is that of a ball half a metre lower."""
    rays, normal = _rays(shape), _unit(np.array(normal))
    facing = (rays @ normal)[..., None]
    glass = EYE + rays * ((np.array([0, 0, 10.0]) - EYE) @ normal / facing)
    balls = [_hits(EYE, rays, ball) for ball in BALLS]
    shown = [ball + np.array([0, -0.5, 0]) * (number == moved) for number, ball in enumerate(BALLS)]
    images = [_hits(glass, rays - 2 * facing * normal, ball) for ball in shown]
    return _scene(rays, balls, images, balls, images)


STREET = (900, 1200)
STREET_FOCAL = 1000 * np.hypot(36, 24) / np.hypot(*STREET)
"""Millimetres: 1,000 pixels."""


def _line(start, end, tilt, *rest):
    """Between two points of the world, as a camera 3 m above the origin sees it."""

    def seen(right, up, ahead):
        cos, sin = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))
        up, ahead = (up - 3) * cos - ahead * sin, (up - 3) * sin + ahead * cos
        return float(600 + 1000 * right / ahead), float(450 - 1000 * up / ahead)

    return Pair(seen(*start), seen(*end), 1.0, 1.0, *rest)


def street(tilt=-10, height=1.8):
    """Three lines along a street, two across it, a post of 2 m, and a person."""
    along = [_line((x, 0, 7), (x + 2, 0, 17), tilt, "along") for x in (-3, 0, 3)]
    across = [_line((-3, 0, z), (3, 0, z - 1), tilt, "across") for z in (8, 14)]
    post = _line((-2.5, 0, 8), (-2.5, 2, 8), tilt, "upright", 2.0)
    return [*along, *across, post, _line((2, 0, 10), (2, height, 10), tilt, "upright")]


def sunlit_posts(height, turn, tilt=-10):
    """From the shadows of three posts to their tops, with the sun `turn` degrees to the right of the camera."""
    reach = 2 / np.tan(np.radians(height))
    x, z = reach * np.sin(np.radians(turn)), reach * np.cos(np.radians(turn))
    return [_line((right - x, 0, ahead - z), (right, 2, ahead), tilt) for right, ahead in ((-3, 9), (0, 8), (3, 10))]
