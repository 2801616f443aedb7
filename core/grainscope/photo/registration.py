"""Lay one picture on another: roughly by matched keypoints, then to a fraction of a pixel by tracked patches.

A transform is a 3x3 affine matrix on x, y, 1, with whole numbers at the centres of pixels.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Transform = NDArray[np.floating]
Points = NDArray[np.floating]
Floats = NDArray[np.float32]
Shape = tuple[int, int]

MIN_CONTRAST = 0.006
"""A seventh of SIFT's usual threshold, so that walls and skies have keypoints too."""
MAX_DISTANCE_RATIO = 0.85
"""Of the nearest descriptor to the second nearest (Lowe 2004)."""
MIN_MATCHES = 6
MATCH_TOLERANCE = 2.0
"""Pixels of the reduced picture in which the keypoints were found."""
MAX_ZOOM, MAX_STRETCH = 40.0, 2.5
PATCH = 21
MAX_PATCHES = 900
MAX_PATCH_ERROR = 0.6
"""Mean difference of two patches that show the same thing, over their texture. Unrelated ones give about 1.3."""
TRACK_TOLERANCE = 0.4
MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()
"""The order in which a SIFT descriptor's numbers stand in a mirror image."""


@dataclass(frozen=True, eq=False)
class Keypoints:
    places: Floats
    """(n, 2), x then y, in the whole picture. The strongest come first."""
    descriptors: NDArray[np.uint8]
    """(n, 128)."""
    step: float
    """Pixels of the whole picture to one of the reduced picture in which they were found."""

    def unit_descriptors(self) -> Floats:
        """Of length 1, under the Hellinger kernel (RootSIFT)."""
        values = self.descriptors.astype(np.float32)
        return np.sqrt(values / values.sum(axis=1, keepdims=True).clip(1))


@dataclass(frozen=True, eq=False)
class Tracks:
    """Patches of one picture that were found again in another."""

    places: Points
    found: Points
    errors: Points
    """How unlike its find each patch is: their mean difference over the amount of texture."""
    errors_unmoved: Points
    """The same, against what lies at the patch's own place."""

    def misses(self, transform: Transform) -> Points:
        """How far each was found from where the transform puts it."""
        return np.linalg.norm(mapped(transform, self.places) - self.found, axis=1)


def mapped(transform: Transform, points: NDArray[Any]) -> Points:
    return points @ transform[:2, :2].T + transform[:2, 2]


def scaling(shape: tuple[int, ...], to: tuple[int, ...]) -> Transform:
    """What resizing a picture of `shape` does to its points."""
    across, down = to[1] / shape[1], to[0] / shape[0]
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def shift(x: float, y: float) -> Transform:
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def zoom(transform: Transform) -> float:
    return float(np.sqrt(abs(np.linalg.det(transform[:2, :2]))))


def corners(shape: tuple[int, ...]) -> Points:
    """The outer corners of a picture, clockwise from the top left."""
    return np.array([[0, 0], [shape[1], 0], [shape[1], shape[0]], [0, shape[0]]]) - 0.5


def inside(polygon: Points, shape: Shape) -> NDArray[np.bool_]:
    canvas = np.zeros(shape, np.uint8)
    return cv2.fillConvexPoly(canvas, (polygon * 16).round().astype(np.int32), 1, shift=4).view(np.bool_)


def shrunk(pixels: NDArray[Any], factor: float) -> NDArray[Any]:
    """Averaged down by a factor; the picture itself if that is 1 or more."""
    size = max(1, round(pixels.shape[1] * factor)), max(1, round(pixels.shape[0] * factor))
    if factor >= 1 or size == pixels.shape[1::-1]:
        return pixels
    while pixels.shape[1] >= 4 * size[0] and not (pixels.shape[0] % 2 or pixels.shape[1] % 2):  # Halving is quicker.
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def warped(pixels: NDArray[Any], transform: Transform, shape: Shape) -> NDArray[Any]:
    """The picture moved into a frame of `shape`, without aliasing. Beyond its edges its border goes on."""
    small = shrunk(pixels, float(np.linalg.norm(transform[:2, :2], 2)))
    rest = transform @ scaling(small.shape, pixels.shape)
    whole = np.abs(rest - rest.round()).max() < 1e-6 and abs(zoom(rest) - 1) < 1e-6
    flags = cv2.INTER_NEAREST if whole else cv2.INTER_CUBIC
    return cv2.warpAffine(small, rest[:2], shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def find_keypoints(grey: NDArray[np.uint8], shape: Shape, most: int) -> Keypoints:
    """SIFT keypoints of `grey`, which is a reduced copy of a picture of `shape`."""
    sift = cv2.SIFT_create(most, 3, MIN_CONTRAST, 10, 1.6, cv2.CV_8U, True)
    stretched = cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX)
    found, descriptors = sift.detectAndCompute(stretched, None) if min(grey.shape) >= 16 else ((), None)
    step = shape[1] / grey.shape[1]
    if descriptors is None or not found:
        return Keypoints(np.zeros((0, 2), np.float32), np.zeros((0, 128), np.uint8), step)
    facts = np.array([(*each.pt, each.angle, -each.response * np.sqrt(each.size)) for each in found])
    order = np.lexsort(facts.T)[:most]
    places = mapped(scaling(grey.shape, shape), facts[order, :2])
    return Keypoints(places.astype(np.float32), descriptors[order], step)


def matches(source: Keypoints, target: Keypoints, *, mirrored: bool) -> tuple[Points, Points]:
    """The places, in each picture, of the keypoints that are each other's likeliest."""
    if min(len(source.places), len(target.places)) < 2:
        return np.zeros((0, 2)), np.zeros((0, 2))
    wanted = target.unit_descriptors()
    likeness = (wanted[:, MIRRORED] if mirrored else wanted) @ source.unit_descriptors().T
    each, best = np.arange(len(likeness)), likeness.argmax(axis=1)
    first = likeness[each, best]
    mutual = first >= likeness.max(axis=0)[best]
    likeness[each, best] = 0
    kept = mutual & (1 - first < MAX_DISTANCE_RATIO**2 * (1 - likeness.max(axis=1)))
    pairs = np.unique(np.hstack([source.places[best[kept]], target.places[kept]]), axis=0)
    return pairs[:, :2].copy(), pairs[:, 2:].copy()


def consensus(start: Points, end: Points, tolerance: float, *, mirrored: bool) -> tuple[Transform, NDArray[np.bool_]]:
    """The transform on which most matches agree, and which those are: none, if it is one that no editor makes."""
    best = np.eye(3), np.zeros(len(start), np.bool_)
    if len(start) < MIN_MATCHES:
        return best
    flip = np.diag([-1.0 if mirrored else 1.0, 1, 1])
    # Two matches fix a similarity, so it is found among more outliers. Stretching must earn its place.
    for estimate, margin in (cv2.estimateAffinePartial2D, 1.0), (cv2.estimateAffine2D, 1.15):
        matrix, agreeing = estimate(mapped(flip, start), end.astype(np.float64), ransacReprojThreshold=tolerance)
        if matrix is not None and agreeing.sum() >= max(MIN_MATCHES, margin * best[1].sum()):
            transform = np.vstack([matrix, [0, 0, 1]])
            if is_plausible(transform) and np.linalg.det(transform) > 0:
                best = transform @ flip, agreeing.ravel() > 0
    return best


def is_plausible(transform: Transform) -> bool:
    if not np.isfinite(transform).all():
        return False
    most, least = np.linalg.svd(transform[:2, :2], compute_uv=False)
    return bool(least > 1 / MAX_ZOOM and most < min(MAX_ZOOM, MAX_STRETCH * least))


def texture(grey: NDArray[Any]) -> NDArray[np.uint8]:
    """Fine detail at an even contrast, around 128: what is left of a picture whatever was done to its tones."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.0)
    detail = smooth - cv2.blur(smooth, (7, 7))
    strength = cv2.sqrt(cv2.blur(detail * detail, (11, 11)) + 0.5)
    return cv2.add(cv2.divide(detail, strength, scale=40), 128, dtype=cv2.CV_8U)


def track(source: NDArray[np.uint8], target: NDArray[np.uint8], within: NDArray[np.bool_]) -> Tracks:
    """Follow a grid of patches from one `texture` into another that nearly lies on it (Lucas and Kanade 1981)."""
    step = max(PATCH // 3, round(np.sqrt(np.count_nonzero(within) / MAX_PATCHES)))
    inner = cv2.erode(within.view(np.uint8), np.ones((PATCH, PATCH), np.uint8), borderValue=0)
    places = (np.argwhere(inner[step // 2 :: step, step // 2 :: step])[:, ::-1] * step + step // 2).astype(np.float32)
    if not len(places):
        return Tracks(places, places, np.zeros(0), np.zeros(0))
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.01
    found, textured, error = cv2.calcOpticalFlowPyrLK(
        source, target, places, None, winSize=(PATCH, PATCH), maxLevel=1, criteria=stop, minEigThreshold=0.02
    )
    x, y = places.astype(np.intp).T
    amount, unmoved = (
        cv2.boxFilter(cv2.absdiff(source, other), cv2.CV_32F, (PATCH, PATCH))[y, x] for other in (128, target)
    )
    errors = np.where(textured > 0, error, 255).ravel() / amount.clip(1)
    kept = errors < MAX_PATCH_ERROR
    return Tracks(places[kept], found[kept], errors[kept], (unmoved / amount.clip(1))[kept])


def fitted(tracks: Tracks) -> Transform:
    """The small correction that most of the tracks ask for."""
    if len(tracks.places) < MIN_MATCHES:
        return np.eye(3)
    matrix, _ = cv2.estimateAffine2D(tracks.places, tracks.found, ransacReprojThreshold=TRACK_TOLERANCE)
    if matrix is None or not np.abs(matrix[:, :2] - np.eye(2)).max() < 0.1:
        return np.eye(3)
    transform = np.vstack([matrix, [0, 0, 1]])
    design = np.column_stack([tracks.places, np.ones(len(tracks.places))])
    for _ in range(3):  # Patches on an edit's border are pulled a little, and should not count as much as exact ones.
        misses = tracks.misses(transform)
        scale = 2 * np.median(misses[misses <= max(TRACK_TOLERANCE, misses.min())]) + 0.005
        weights = 1 / (1 + (misses[:, None] / scale) ** 2)
        transform[:2] += np.linalg.lstsq(design * weights, (tracks.found - design @ transform[:2].T) * weights)[0].T
    return transform
