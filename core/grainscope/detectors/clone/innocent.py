"""Kinds of exact repetition that nobody forged: patterns, symmetry, and the items of a page or screen."""

import cv2
import numpy as np

from grainscope.detectors.clone.alignment import Patches, inner, smoothed, spread
from grainscope.detectors.clone.extent import Repeat
from grainscope.detectors.clone.overlay import Mask, box_around, narrowed, widened
from grainscope.detectors.clone.scene import Floats, Points, Scene, blurred, mapped, sampling

PATTERN_REPEATS = 6  # a patch with this many likenesses nearby, itself included, belongs to a pattern
PATTERN_PATCH = 20  # half its side, in overview pixels
PATTERN_REACH = 400
TOUCHING = 0.3  # length of the border that mirror images share, over the root of their area
GROUND_SHARE = 0.2  # of the picture, in its three commonest flat tones: a page or a screen
ON_GROUND = 0.35  # share of an item's surroundings that has those tones


def is_pattern(scene: Scene, transform: Points, points: Points) -> bool:
    """Whether most of the matched places have many other likenesses that are nearly as good as their counterpart."""
    patches = Patches(scene.grey, points.round())
    own, other = (
        inner(smoothed(side, 1.0) - smoothed(side, 2.0)) for side in map(patches.under, (np.eye(3), transform))
    )
    correlation = (own * other).sum(axis=(1, 2)) / np.sqrt(
        (own**2).sum(axis=(1, 2)) * (other**2).sum(axis=(1, 2)) + 1e-6
    )
    bar = max(0.8, 0.95 - 0.06 * scene.coding_error - 4 * (1 - float(np.quantile(correlation, 0.75))))
    places = mapped(np.linalg.inv(sampling(scene.step)), spread(points[correlation >= np.median(correlation)], 3))
    votes = [_likenesses(scene.overview, place, bar) >= PATTERN_REPEATS for place in places]
    return 2 * sum(votes) > len(votes)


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


def is_regular(repeat: Repeat) -> bool:
    """Whether the region is part of one periodic or symmetric thing, or touches its own reflection."""
    region, counterpart = repeat.region, repeat.counterpart()
    if repeat.overlaps_itself or not repeat.overlay.is_own_inverse:
        return repeat.overlaps_itself
    shared = np.count_nonzero(widened(region, 8) & widened(counterpart, 8)) / 16
    return bool(shared > TOUCHING * np.sqrt(np.count_nonzero(region)))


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


def is_page_item(scene: Scene, repeat: Repeat, texture: Mask) -> bool:
    """Whether what repeats is set on the plain ground of a page or screen, as icons and profile photos are."""
    ground = ground_tones(scene)[cv2.convertScaleAbs(repeat.overlay.greys[0])]
    around = widened(texture, 16)
    beside = around & ~widened(narrowed(around, 16), 6)
    return bool(ground[around].mean() > ON_GROUND or (beside.any() and ground[beside].mean() > ON_GROUND))
