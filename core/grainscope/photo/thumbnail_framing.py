"""Line a thumbnail up with its photo, allowing for the ways in which cameras make one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.orientation import upright
from grainscope.photo import registration
from grainscope.photo.registration import Transform

BAR_LEVEL, BAR_DEVIATION = 24.0, 6.0
"""A bar is darker than the first, or at least flatter than the second."""
ZOOMS = np.arange(1.0, 1.17, 0.02)
"""Some cameras leave a tenth of the photo out of the thumbnail. That hides nothing, so it is no mismatch."""
MAX_OVERHANG = 0.035
"""A thumbnail that reaches further than this share beyond the photo's edge shows what was cropped away."""
MAX_GAIN, MAX_OFFSET = 1.3, 24.0
"""How far a camera's two renderings may differ in contrast and in level."""
MAX_RECOLOURING, STIFFNESS = 40.0, 1e-4
"""The levels by which a change of colours may move one, and how strongly the fit prefers no change."""
VIEWFINDER_ZOOMS = 1.07, 1.13
"""A phone that zooms may take its thumbnail from the viewfinder, which shows this much more on every side."""
EDGE_RATIO, LONE_EDGE = 2.0, 3.0
"""An edge is one picture's alone if it is this many times as steep as any there in the other, and this much more."""
OTHER_COLOUR = 20.0  # Levels, apart from brightness.
_AROUND = np.ones((3, 3), np.uint8)
SMOOTHING = 1.2  # Pixels. Thumbnails are coarsely compressed, and some are sampled without any smoothing.

Picture = NDArray[np.float32]


class Framing(NamedTuple):
    """One guess at how the thumbnail was made: the parts of it and of the photo that should agree."""

    turn: int
    thumbnail: Picture
    photo: Picture

    @property
    def misfit(self) -> float:
        """A rough measure, at a size too small for alignment to matter."""
        thumbnail, photo = (_resized(each, (12, 12)) for each in (self.thumbnail, self.photo))
        return float(np.abs(thumbnail - _toned(photo, thumbnail)).mean())


def framings(small: Picture, large: Picture, turn: int) -> Iterator[Framing]:
    """Stretched to fit, cut from the middle of the photo, or between bars."""
    whole = np.ascontiguousarray(upright(small, turn))
    pairs = [(whole, large), (whole, _middle(large, whole)), (_within_black_borders(whole), large)]
    if _bars_are_blank(whole, letterboxed := _middle(whole, large)):
        pairs.append((letterboxed, large))
    pairs += [(_middle(whole, whole, zoom), large) for zoom in VIEWFINDER_ZOOMS]
    # Each is a view, so two that start at one address and have one shape are the same part.
    for thumbnail, photo in {tuple((each.ctypes.data, each.shape) for each in pair): pair for pair in pairs}.values():
        if min(thumbnail.shape[:2]) >= 8:
            yield Framing(turn, thumbnail, photo)


class Difference(NamedTuple):
    levels: Picture
    """How far each of the thumbnail's pixels lies outside the range of the photo's pixels around it."""
    of_content: NDArray[np.bool_]
    """Near an edge or a colour that only one of the two has. Elsewhere they differ at most in their light."""


def difference(framing: Framing) -> Difference:
    thumbnail, photo = (cv2.GaussianBlur(each, (0, 0), SMOOTHING) for each in (framing.thumbnail, _lined_up(framing)))
    photo = _recoloured(_toned(photo, thumbnail), thumbnail)
    edges = _edges(thumbnail), _edges(photo)
    lone_edge = np.maximum(*(one - EDGE_RATIO * cv2.dilate(other, _AROUND) for one, other in (edges, edges[::-1])))
    colour = _outside(*(each - each.mean(axis=2, keepdims=True) for each in (thumbnail, photo)))
    content = _inner((lone_edge > LONE_EDGE) | (colour > OTHER_COLOUR)).astype(np.uint8)
    return Difference(_inner(_outside(thumbnail, photo)), cv2.dilate(content, _AROUND, iterations=3) > 0)


def _outside(thumbnail: Picture, photo: Picture) -> Picture:
    beyond = np.maximum(cv2.erode(photo, _AROUND) - thumbnail, thumbnail - cv2.dilate(photo, _AROUND))
    return np.asarray(beyond.max(axis=2).clip(0), np.float32)


def _edges(picture: Picture) -> Picture:
    """In levels a pixel."""
    return np.asarray(np.hypot(cv2.Sobel(picture, -1, 1, 0), cv2.Sobel(picture, -1, 0, 1)).max(axis=2) / 8, np.float32)


def _inner(values: NDArray[Any]) -> NDArray[Any]:
    """Bars bleed into the outermost pixels."""
    return np.pad(values[3:-3, 3:-3], 3)


def _resized(picture: Picture, shape: tuple[int, int]) -> Picture:
    return cv2.resize(picture, shape[::-1], interpolation=cv2.INTER_AREA)


def _middle(picture: Picture, like: Picture, zoom: float = 1) -> Picture:
    """The largest central part that has the proportions of `like`; or one smaller by a `zoom`."""
    scale = min(picture.shape[0] / like.shape[0], picture.shape[1] / like.shape[1]) / zoom
    rows, columns = (max(1, round(side * scale)) for side in like.shape[:2])
    top, left = (picture.shape[0] - rows) // 2, (picture.shape[1] - columns) // 2
    return picture[top : top + rows, left : left + columns]


def _bars_are_blank(thumbnail: Picture, inside: Picture) -> bool:
    """If they are not, the thumbnail shows more of the scene than the photo does."""
    top, left = ((whole - part) // 2 for whole, part in zip(thumbnail.shape[:2], inside.shape[:2], strict=True))
    bar = thumbnail[: max(0, top - 2)] if top else thumbnail[:, : max(0, left - 2)]
    return not bar.size or float(bar.mean(axis=2).std()) < BAR_DEVIATION


def _within_black_borders(thumbnail: Picture) -> Picture:
    """They need not be even, nor on two sides only."""
    lit = thumbnail.mean(axis=2) > BAR_LEVEL
    rows, columns = np.flatnonzero(lit.mean(axis=1) > 0.1), np.flatnonzero(lit.mean(axis=0) > 0.1)
    return thumbnail[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if rows.size and columns.size else thumbnail


def _toned(photo: Picture, thumbnail: Picture) -> Picture:
    (mean, deviation), (wanted_mean, wanted_deviation) = (
        np.array(cv2.meanStdDev(each), np.float32)[..., 0] for each in (photo, thumbnail)
    )
    gain = ((wanted_deviation + 1) / (deviation + 1)).clip(1 / MAX_GAIN, MAX_GAIN)
    return (photo - mean) * gain + mean + (wanted_mean - mean).clip(-MAX_OFFSET, MAX_OFFSET)


def _recoloured(photo: Picture, thumbnail: Picture) -> Picture:
    """Many cameras render a thumbnail's colours and tones otherwise. The fit passes over what differs locally."""
    colours = photo.reshape(-1, 3) / 255
    terms = np.column_stack([np.ones(len(colours), np.float32), colours, colours**2])
    some, gaps = terms[::5], (thumbnail - photo).reshape(-1, 3)[::5]
    errors = np.linalg.norm(gaps, axis=1, keepdims=True)
    for _ in range(3):
        weighted = some / (1 + (errors / (2 * np.median(errors) + 1)) ** 2) ** 2
        fit = np.linalg.solve(weighted.T @ some + STIFFNESS * len(some) * np.eye(7), weighted.T @ gaps)
        errors = np.linalg.norm(gaps - some @ fit, axis=1, keepdims=True)
    return photo + (terms @ fit).clip(-MAX_RECOLOURING, MAX_RECOLOURING).reshape(photo.shape).astype(np.float32)


def _lined_up(framing: Framing) -> Picture:
    """The part of the photo that the thumbnail shows, at the thumbnail's size."""
    shape = framing.thumbnail.shape[0], framing.thumbnail.shape[1]
    wanted = cv2.cvtColor(framing.thumbnail, cv2.COLOR_RGB2GRAY)
    grey = cv2.cvtColor(framing.photo, cv2.COLOR_RGB2GRAY)
    places = []
    for zoom in ZOOMS:
        scaled = _resized(grey, (round(shape[0] * zoom), round(shape[1] * zoom)))
        _, fit, _, (left, top) = cv2.minMaxLoc(cv2.matchTemplate(scaled, wanted, cv2.TM_CCOEFF_NORMED))
        places.append((fit, registration.shift(-left, -top) @ registration.scaling(grey.shape, scaled.shape)))
    transform = _refined(wanted, grey, max(places, key=lambda place: place[0])[1])
    covered = registration.inside(registration.mapped(transform, registration.corners(grey.shape)), shape)
    return np.where(covered[..., None], registration.warped(framing.photo, transform, shape), framing.thumbnail)


def _refined(thumbnail: Picture, photo: Picture, transform: Transform) -> Transform:
    shape = thumbnail.shape[0], thumbnail.shape[1]
    textures = registration.texture(registration.warped(photo, transform, shape)), registration.texture(thumbnail)
    refined = registration.fitted(registration.track(*textures, np.ones(shape, np.bool_))) @ transform
    shares = registration.mapped(np.linalg.inv(refined), registration.corners(shape)) / photo.shape[::-1]
    return refined if np.abs(shares - 0.5).max() <= 0.5 + MAX_OVERHANG else transform
