"""Signs of exact repetition that nobody forged: patterns, symmetry, captions, and the items of a page or screen."""

from itertools import islice
from statistics import median_low

import cv2
import numpy as np

from grainscope.detectors.clone.alignment import Patches, inner, smoothed, spread
from grainscope.detectors.clone.extent import Repeat
from grainscope.detectors.clone.overlay import Mask, box_around, narrowed, widened
from grainscope.detectors.clone.scene import Floats, Points, Scene, blurred, mapped, sampling
from grainscope.model.outline import Outline

PATTERN_PATCH = 20  # half its side, in overview pixels
PATTERN_REACH = 400
GROUND_SHARE = 0.2  # of the picture, in its three commonest flat tones: a page or a screen
MARGIN = 0.15  # of a side: where cameras and apps print


def likenesses(scene: Scene, transform: Points, points: Points, most: int) -> int:
    """How many places nearby, itself included, are nearly as like a matched place as its counterpart is.

    Counting stops at `most`.
    """
    patches = Patches(scene.grey, points.round())
    own, other = (
        inner(smoothed(side, 1.0) - smoothed(side, 2.0)) for side in map(patches.under, (np.eye(3), transform))
    )
    correlation = (own * other).sum(axis=(1, 2)) / np.sqrt(
        (own**2).sum(axis=(1, 2)) * (other**2).sum(axis=(1, 2)) + 1e-6
    )
    bar = max(0.8, 0.95 - 0.06 * scene.coding_error - 4 * (1 - float(np.quantile(correlation, 0.75))))
    places = mapped(np.linalg.inv(sampling(scene.step)), spread(points[correlation >= np.median(correlation)], 3))
    counts = (min(_likenesses(scene.overview, place, bar), most) for place in places)
    two = list(islice(counts, 2))
    return two[0] if two[0] == two[-1] else median_low([*two, *counts])


def _likenesses(overview: Floats, place: Points, bar: float) -> int:
    left, top, width, height = box_around(place[None], PATTERN_REACH, (overview.shape[0], overview.shape[1]))
    view = blurred(overview[top : top + height, left : left + width], 1.2)
    view -= blurred(view, 2.5)
    left, top, width, height = box_around(place[None] - (left, top), PATTERN_PATCH, (height, width))
    patch = view[top : top + height, left : left + width]
    product = cv2.matchTemplate(view, patch, cv2.TM_CCORR)
    energy = cv2.boxFilter(view * view, -1, (width, height), anchor=(0, 0), normalize=False)
    own = float((patch * patch).sum()) + 1e-3
    alike = product > bar * np.sqrt(own * np.maximum(energy[: len(product), : product.shape[1]], own / 4))
    return cv2.connectedComponents(alike.view(np.uint8))[0] - 1


def touching(repeat: Repeat) -> float:
    """The length of the border that the region shares with its own reflection, over the root of its area."""
    if not repeat.overlay.is_own_inverse:
        return 0.0
    shared = np.count_nonzero(widened(repeat.region, 8) & widened(repeat.counterpart(), 8)) / 16
    return float(shared / np.sqrt(np.count_nonzero(repeat.region)))


def ground_tones(scene: Scene) -> Mask:
    """For each of the 256 grey levels, whether it is a ground of this page or screen. A photo has none."""
    grey = cv2.convertScaleAbs(scene.overview)
    flat = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) == 0
    counts = cv2.calcHist([grey], [0], flat.view(np.uint8), [256], [0, 256]).ravel()
    commonest = np.argsort(-counts, kind="stable")[:3]
    if counts[commonest].sum() < GROUND_SHARE * grey.size:
        return np.zeros(256, np.bool_)
    commonest = commonest[counts[commonest] > 0.02 * grey.size]
    return (np.abs(np.arange(256)[:, None] - commonest) <= 3).any(axis=1)


def on_ground(scene: Scene, repeat: Repeat, texture: Mask) -> float:
    """The share of the surroundings of what repeats that is the plain ground of a page or screen, as round an icon."""
    if not (tones := ground_tones(scene)).any():
        return 0.0
    ground = tones[cv2.convertScaleAbs(repeat.overlay.greys[0])]
    around = widened(texture, 16)
    beside = around & ~widened(narrowed(around, 16), 6)
    return float(max(ground[each].mean() for each in (around, beside) if each.any()))


def as_a_caption(first: Outline, transform: Points, shape: tuple[int, int]) -> bool:
    """Whether the region was moved exactly along the photo's margin, as the digits of a date stamp repeat."""
    corner, size = np.reshape(first.box, (2, 2))
    corners = corner + size * np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    moves, places = np.abs(mapped(transform, corners) - corners), (corner + size / 2) / shape[::-1]
    in_margin = (np.minimum(places, 1 - places) < MARGIN) & (size < MARGIN * np.array(shape[::-1]))
    return bool((in_margin & (moves.max(axis=0) < 1.5 + 0.02 * size.max())).any())
