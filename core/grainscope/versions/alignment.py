"""Find where one picture lies in another, and bring the two to one frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.orientation import TURNS, upright_points, upright_shape
from grainscope.photo import registration
from grainscope.photo.registration import (
    Floats,
    Points,
    Shape,
    Tracks,
    Transform,
    corners,
    inside,
    mapped,
    scaling,
    shift,
    zoom,
)
from grainscope.versions.picture import Box, Picture

SEARCHES = ((400, 1000), (900, 4000))
"""The side at which keypoints are sought, and how many. The second search is for tight crops and pasted parts."""
TRIAL_PIXELS = 100_000
CONVINCING = 0.25
"""A guess under which this share of the smaller picture agrees ends the search."""
MIN_AGREEING_PIXELS = 400
MIN_CORRELATION = 0.7
MIN_SCENE_MATCHES = 14
"""Keypoints that agree on one perspective in two views of a scene. Unrelated photos give up to about 8."""
SIMPLER_MISS, SETTLED = 1.15, 0.025
"""A plain resize or crop is taken if its tracks miss by at most this factor, and these pixels, more than the best."""
MIN_SIDE = 24
MIN_CROP, MIN_CROP_FIT = 0.05, 0.9


@dataclass(frozen=True, eq=False)
class Overlay:
    """What both pictures show, in one frame: a part of the questioned picture, at the coarser resolution of the two."""

    reference: NDArray[np.uint8]
    questioned: NDArray[np.uint8]
    shared: NDArray[np.bool_]
    """Where both show something."""
    transform: Transform
    """From the reference to the questioned picture."""
    frame: Transform
    """From the questioned picture to this frame."""

    @cached_property
    def greys(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        return cv2.cvtColor(self.reference, cv2.COLOR_RGB2GRAY), cv2.cvtColor(self.questioned, cv2.COLOR_RGB2GRAY)

    @cached_property
    def textures(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        return registration.texture(self.greys[0]), registration.texture(self.greys[1])

    @cached_property
    def tracks(self) -> Tracks:
        return registration.track(*self.textures, self.shared)

    @cached_property
    def agreeing(self) -> NDArray[np.bool_]:
        """Where the two have the same texture. A blank area has none."""
        alike = (correlation(*self.textures) > MIN_CORRELATION) & self.shared
        return cv2.morphologyEx(alike.view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8)).view(np.bool_)


@dataclass(frozen=True)
class Placement:
    transform: Transform | None
    """From the reference to the questioned picture; None if no part of one lies on the other."""
    same_scene: bool
    """Whether keypoints agree as they do in two views of one scene."""


def correlation(first: NDArray[np.uint8], second: NDArray[np.uint8], window: int = 11) -> Floats:
    """Of two textures, around each pixel."""
    one, other = (cv2.subtract(each, 128, dtype=cv2.CV_32F) for each in (first, second))
    size = window, window
    return 2 * cv2.blur(one * other, size) / (cv2.blur(one * one + other * other, size) + 60)


def place(reference: Picture, questioned: Picture, searches: tuple[tuple[int, int], ...] = SEARCHES) -> Placement:
    """Of the guesses that keypoints and the two frames suggest, the one under which most of the pictures agree."""
    best, most, same_scene = None, 0.0, False
    for number, search in enumerate(searches):
        guesses, scene = _keypoint_guesses(reference, questioned, search)
        same_scene |= scene
        plain = () if number else chain(_frame_guesses(reference, questioned), _crop_guesses(reference, questioned))
        for guess in chain(guesses, plain):
            if best is None or _distance(guess, best, reference.shape) > max(questioned.shape) / 400:
                share = _agreement(reference, questioned, guess)
                if share > most:
                    best, most = guess, share
            if most > 2 * CONVINCING:
                break
        if most > CONVINCING or same_scene:
            break
    return Placement(best, same_scene)


def align(reference: Picture, questioned: Picture, guess: Transform, most_pixels: int) -> Overlay | None:
    """The overlay under a guess made exact; None if the two have too little in common to look at."""
    near = (each for each in _simpler(guess, reference, questioned) if _distance(each, guess, reference.shape) < 1)
    overlay = overlaid(reference, questioned, next(near, guess), most_pixels)
    for _ in range(2):
        if overlay is None or (better := _corrected(overlay, reference, questioned)) is None:
            break
        overlay = overlaid(reference, questioned, better, most_pixels)
    return overlay


def _corrected(overlay: Overlay, reference: Picture, questioned: Picture) -> Transform | None:
    """The simplest transform that explains the tracks about as well as any; None if the overlay has it already."""
    if len(overlay.tracks.places) < registration.MIN_MATCHES:
        return None
    onto = overlay.frame @ overlay.transform
    best = np.linalg.inv(overlay.frame) @ registration.fitted(overlay.tracks) @ onto

    def miss(transform: Transform) -> float:
        return float(np.median(overlay.tracks.misses(overlay.frame @ transform @ np.linalg.inv(onto))))

    allowed = SIMPLER_MISS * miss(best) + SETTLED
    choices = [*_simpler(best, reference, questioned), best]
    better = next(each for each in choices if each is best or miss(each) <= allowed)
    same_form = np.array_equal(better == 0, overlay.transform == 0) and not is_framed(better, reference, questioned)
    return (
        None if np.allclose(better, overlay.transform) or (same_form and miss(overlay.transform) <= allowed) else better
    )


def is_framed(transform: Transform, reference: Picture, questioned: Picture) -> bool:
    """Whether pixels lie on pixels, or frame on frame. A camera that has moved between two shots gives neither."""
    return any(np.allclose(each, transform) for each in _simpler(transform, reference, questioned)[:-1])


def overlaid(reference: Picture, questioned: Picture, transform: Transform, most_pixels: int) -> Overlay | None:
    footprint, own = _compared_frames(reference, questioned, transform)
    left, top = np.maximum(footprint.min(axis=0) + 0.5, own[0] + 0.5).round().astype(int)
    right, bottom = np.minimum(footprint.max(axis=0) + 0.5, own[2] + 0.5).round().astype(int)
    if min(right - left, bottom - top) < MIN_SIDE:
        return None
    factor = min(1.0, 1 / zoom(transform), np.sqrt(most_pixels / ((right - left) * (bottom - top))))
    part = questioned.pixels[top:bottom, left:right]
    small = np.ascontiguousarray(registration.shrunk(part, 1.0 if factor > 0.97 else factor))
    shape = small.shape[0], small.shape[1]
    if min(shape) < MIN_SIDE:
        return None
    frame = scaling(part.shape, shape) @ shift(-left, -top)
    shared = inside(mapped(frame, footprint), shape)
    for missing, onto in (reference.missing, frame @ transform), (questioned.missing, frame):
        if missing is not None:
            shared &= registration.warped(missing.astype(np.uint8) * np.uint8(255), onto, shape) == 0
    return Overlay(registration.warped(reference.pixels, frame @ transform, shape), small, shared, transform, frame)


def _compared_frames(reference: Picture, questioned: Picture, transform: Transform) -> tuple[Points, Points]:
    """The corners of each, in the questioned picture. Bars are left out, unless the two have them alike."""
    whole = mapped(transform, corners(reference.shape)), corners(questioned.shape)
    barred = all(each.content[2:] != each.shape[::-1] for each in (reference, questioned))
    if barred and np.abs(np.sort(whole[0], axis=0) - np.sort(whole[1], axis=0)).max() < 2:
        return whole
    return mapped(transform, box_corners(reference.content)), box_corners(questioned.content)


def box_corners(box: Box) -> Points:
    return corners((box[3], box[2])) + box[:2]


def _distance(first: Transform, second: Transform, shape: Shape) -> float:
    return float(np.abs(mapped(first, corners(shape)) - mapped(second, corners(shape))).max())


def _keypoint_guesses(reference: Picture, questioned: Picture, search: tuple[int, int]) -> tuple[list[Transform], bool]:
    source, target = reference.keypoints(*search), questioned.keypoints(*search)
    tolerance = registration.MATCH_TOLERANCE * target.step
    guesses, same_scene = [], False
    for mirrored in False, True:
        start, end = registration.matches(source, target, mirrored=mirrored)
        if not mirrored and len(start) >= MIN_SCENE_MATCHES:
            agreeing = cv2.findHomography(start, end, cv2.USAC_FAST, 3 * tolerance, maxIters=1000)[1]
            same_scene = agreeing is not None and agreeing.sum() >= MIN_SCENE_MATCHES
        for _ in range(2):  # A moved object may have more keypoints than its plain background.
            transform, agreeing = registration.consensus(start, end, tolerance, mirrored=mirrored)
            if not agreeing.any():
                break
            guesses.append((int(agreeing.sum()), transform))
            start, end = start[~agreeing], end[~agreeing]
    return [transform for _, transform in sorted(guesses, key=lambda guess: -guess[0])], same_scene


def _frame_guesses(reference: Picture, questioned: Picture) -> Iterator[Transform]:
    """One whole picture on the other, unturned, and in the turn that looks most alike. Plain scenes need these."""
    (left, top, width, height), target = reference.content, questioned.content
    icons = [
        cv2.resize(each.overview, (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32)
        for each in (reference, questioned)
    ]
    cells = np.argwhere(np.ones((16, 16)))[:, ::-1].astype(np.int32)
    likeness = {}
    for turn in TURNS:
        x, y = upright_points(cells, (16, 16), turn).T
        likeness[turn] = float((icons[0].ravel() - icons[0].mean()) @ icons[1][y, x])
    for turn in dict.fromkeys([1, max(likeness, key=likeness.__getitem__)]):
        origin, across, down = upright_points(np.array([[0, 0], [1, 0], [0, 1]]), (height, width), turn)
        turning = np.vstack([np.column_stack([across - origin, down - origin, origin]), [0, 0, 1]])
        fit = scaling(upright_shape((height, width), turn), (target[3], target[2]))
        guess = shift(*target[:2]) @ fit @ turning @ shift(-left, -top)
        if registration.is_plausible(guess):
            yield guess


def _crop_guesses(reference: Picture, questioned: Picture) -> Iterator[Transform]:
    """One picture as a part of the other, at its own size or halved. Repeated patterns need these."""
    for whole, part, inverse in (reference, questioned, True), (questioned, reference, False):
        for scale in 1, 0.5:
            shares = np.array(part.shape) * scale / whole.shape
            if shares.max() > 1 or not MIN_CROP < shares.prod() < 0.95:
                continue
            large = registration.shrunk(whole.overview, 0.5)
            rows, columns = (shares * large.shape).round().astype(int).clip(1).tolist()
            small = cv2.resize(part.overview, (columns, rows), interpolation=cv2.INTER_AREA)
            _, fit, _, corner = cv2.minMaxLoc(cv2.matchTemplate(large, small, cv2.TM_CCOEFF_NORMED))
            if fit > MIN_CROP_FIT:
                middle = mapped(scaling(large.shape, whole.shape), corners(small.shape).mean(axis=0) + corner)
                inner = shift(*middle) @ np.diag([scale, scale, 1]) @ shift(*-corners(part.shape).mean(axis=0))
                yield np.linalg.inv(inner) if inverse else inner


def _agreement(reference: Picture, questioned: Picture, guess: Transform) -> float:
    """The share of the smaller picture that has the other's texture, seen at a small size."""
    area = min(np.prod(questioned.content[2:]), np.prod(reference.content[2:]) * zoom(guess) ** 2)
    factor = min(1.0, 1 / zoom(guess), np.sqrt(TRIAL_PIXELS / area))
    target = registration.shrunk(questioned.overview, factor * questioned.shape[1] / questioned.overview.shape[1])
    onto = scaling(questioned.shape, target.shape) @ guess
    shape = target.shape[0], target.shape[1]
    source = registration.warped(reference.overview, onto @ scaling(reference.overview.shape, reference.shape), shape)
    alike = correlation(registration.texture(source), registration.texture(target)) > MIN_CORRELATION
    count = np.count_nonzero(alike & inside(mapped(onto, box_corners(reference.content)), shape))
    return count / (area * (shape[1] / questioned.shape[1]) ** 2) if count >= MIN_AGREEING_PIXELS else 0.0


def _simpler(transform: Transform, reference: Picture, questioned: Picture) -> list[Transform]:
    """The nearest transforms that move whole pixels, that lay frame on frame, and lastly that have no tilt."""
    linear = np.where(np.abs(transform[:2, :2]) > zoom(transform) / 2, transform[:2, :2], 0)
    axes = np.sign(linear)
    if np.abs(axes).sum() != 2 or not np.linalg.det(axes):
        return []

    def through(linear: Transform, start: Points, end: Points) -> Transform:
        return np.vstack([np.column_stack([linear, end - linear @ start]), [0, 0, 1]])

    middle = corners(reference.shape).mean(axis=0)
    simple = [through(axes, middle, mapped(transform, middle)).round()]
    whole = (0, 0, *reference.shape[::-1]), (0, 0, *questioned.shape[::-1])
    for source, target in dict.fromkeys([whole, (reference.content, questioned.content)]):
        start, end = (box_corners(box).mean(axis=0) for box in (source, target))
        simple.append(through(axes * np.array(target[2:])[:, None] / source[2:], start, end))
    return [*simple, through(linear, middle, mapped(transform, middle))]
