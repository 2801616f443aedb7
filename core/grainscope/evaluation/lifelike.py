"""Scripted edits that resemble real ones: they follow the scene's outlines, and come in every size."""

import cv2
import numpy as np

from grainscope.evaluation.edits import blend, blob, moved, replacement
from grainscope.evaluation.generated import Sample
from grainscope.evaluation.sensor import Picture, Rng

LIFELIKE = ("object", "object-clone", "small-clone", "soft-clone", "small-patch", "background", "strokes", "removal")
SEGMENTED_SIDE = 400


def lifelike(edit: str, host: Picture, donor: Picture, rng: Rng) -> Sample:
    """`host` with one of `LIFELIKE`. The donor may have any size."""
    shape = host.shape[:2]
    if donor.shape[0] < shape[0] or donor.shape[1] < shape[1] or rng.uniform() < 0.6:
        scale = max(shape[0] / donor.shape[0], shape[1] / donor.shape[1]) * rng.uniform(1.03, 1.3)
        donor = cv2.resize(
            donor, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )
    top, left = (int(rng.integers(spare + 1)) for spare in np.subtract(donor.shape[:2], shape))
    donor = np.ascontiguousarray(donor[top : top + shape[0], left : left + shape[1]])
    feather = rng.uniform(0.3, 1.5)
    match edit:
        case "object":
            patch, mask = donor, object_in(donor, rng, (0.01, 0.15))
        case "object-clone":
            patch, mask = _cloned_object(host, rng)
        case "small-clone":
            mask = blob(shape, rng, _share_of_sides(shape, 24, 90))
            patch = moved(host, mask, rng)
        case "soft-clone":
            mask, feather = blob(shape, rng, (0.01, 0.06)), rng.uniform(2, 7)
            patch = moved(host, mask, rng)
        case "small-patch":
            patch, mask = donor, blob(shape, rng, _share_of_sides(shape, 16, 70))
        case "background":
            patch, mask = donor, ~object_in(host, rng, (0.25, 0.45))
        case "strokes":
            mask = _strokes(shape, rng)
            patch = replacement("rerender", host, donor, mask, rng)
        case "removal":
            mask = cv2.dilate(object_in(host, rng, (0.01, 0.1)), np.ones((9, 9), np.uint8))
            patch = _filled(host, mask, rng)
        case _:
            raise ValueError(f"There is no edit called {edit!r}.")
    return Sample(blend(host, patch, mask, feather), mask > 0)


def object_in(picture: Picture, rng: Rng, areas: tuple[float, float]) -> Picture:
    """A region, 255 on 0, that the picture's own edges outline: a blob, redrawn by the watershed."""
    factor = min(1.0, SEGMENTED_SIDE / max(picture.shape))
    small = cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    rough = blob(small.shape, rng, areas)
    inside, outside = (cv2.distanceTransform(each, cv2.DIST_L2, 3) for each in (rough, ~rough))
    seeds = np.select([inside > 0.5 * inside.max(), outside > 0.5 * inside.max()], [1, 2]).astype(np.int32)
    found = (cv2.watershed(cv2.GaussianBlur(small, (0, 0), 1), seeds) == 1) * np.uint8(255)
    return (cv2.resize(cv2.GaussianBlur(found, (0, 0), 0.8), picture.shape[1::-1]) > 127) * np.uint8(255)


def _share_of_sides(shape: tuple[int, ...], least: int, most: int) -> tuple[float, float]:
    return least**2 / (shape[0] * shape[1]), most**2 / (shape[0] * shape[1])


def _cloned_object(host: Picture, rng: Rng) -> tuple[Picture, Picture]:
    source = object_in(host, rng, (0.005, 0.05))
    left, top, width, height = cv2.boundingRect(source)
    centre, reach = np.array([left + width // 2, top + height // 2]), np.array([width, height]) / 2
    spots = rng.uniform(reach, host.shape[1::-1] - reach, (50, 2)).round()
    target = spots[np.argmax(np.minimum((np.abs(spots - centre) / [width, height]).max(axis=1), 1.2))]
    changed = rng.uniform() < 0.5
    matrix = cv2.getRotationMatrix2D(
        centre.tolist(), changed * rng.uniform(-15, 15), rng.uniform(0.75, 1.25) ** changed
    )
    if rng.uniform() < 0.2:
        matrix = matrix @ [[-1, 0, 2 * centre[0]], [0, 1, 0], [0, 0, 1]]
    matrix[:, 2] += target - centre
    size = host.shape[1::-1]
    mask = cv2.warpAffine(source, matrix, size, flags=cv2.INTER_NEAREST)
    return cv2.warpAffine(host, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT), mask


def _strokes(shape: tuple[int, ...], rng: Rng) -> Picture:
    mask = np.zeros(shape, np.uint8)
    for _ in range(rng.integers(1, 5)):
        points = rng.uniform(0, shape[::-1], (rng.integers(2, 5), 2)).astype(np.int32)
        cv2.polylines(mask, [points], False, 255, int(min(shape) * rng.uniform(0.06, 0.22)))
    return mask


def _filled(host: Picture, mask: Picture, rng: Rng) -> Picture:
    """As a model fills a hole: the surroundings' colours, made at a low resolution, with borrowed texture."""
    factor = min(1.0, SEGMENTED_SIDE / max(host.shape))
    small, hole = (cv2.resize(each, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA) for each in (host, mask))
    colours = cv2.resize(
        cv2.inpaint(small, hole, 3, cv2.INPAINT_TELEA), mask.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    borrowed = cv2.GaussianBlur(np.ascontiguousarray(host[::-1]), (0, 0), rng.uniform(0.6, 1.5))
    texture = cv2.subtract(borrowed, cv2.blur(borrowed, (9, 9)), dtype=cv2.CV_16S).clip(-6, 6)
    return (colours + texture).clip(0, 255).astype(np.uint8)
