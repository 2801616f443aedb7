"""Give one picture of an overlay the tones and the sharpness of the other, as a filter over the whole picture would."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo.registration import Floats
from grainscope.runtime.work import bands
from grainscope.versions.alignment import Overlay
from grainscope.versions.result import Look

SMOOTHING = 0.7
"""Pixels. The finest detail depends on how a picture was resized and compressed."""
SAMPLES = 8000
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
LINEAR_TERMS = 4
STIFFNESS = 2e-5
"""How much a curved term must gain to be used. It keeps the fit straight among colours that it has not seen."""
OUTLIER = 4.0
"""Times the median error."""
MIN_ERROR = 0.6
CLEARLY_BETTER = 0.7


@dataclass(frozen=True, eq=False)
class Matched:
    """Both pictures, slightly smoothed, in the tones of one of them."""

    reference: Floats
    questioned: Floats
    reversed: bool
    """Whether the questioned picture was fitted to the reference, which has then lost something, such as its colour."""


def match_tones(overlay: Overlay, unchanged: NDArray[np.bool_]) -> Matched:
    """The fit starts from the pixels that are known to be `unchanged`, and takes in all others that then agree."""
    pair = overlay.reference, overlay.questioned
    reference, questioned = (cv2.GaussianBlur(each.astype(np.float32), (5, 5), SMOOTHING) for each in pair)
    sure, others = _sample(unchanged, reference), _sample(overlay.shared, reference)
    places = np.concatenate([sure, others])
    trusted = np.arange(len(places)) < (len(sure) or len(places))
    forward = _Filter(reference, questioned, places, trusted)
    if forward.error > 2 * MIN_ERROR:
        backward = _Filter(questioned, reference, places, trusted)
        if backward.error / backward.spread < CLEARLY_BETTER * forward.error / forward.spread:
            return Matched(reference, backward.applied(), reversed=True)
    return Matched(forward.applied(), questioned, reversed=False)


def _sample(mask: NDArray[np.bool_], picture: Floats) -> NDArray[np.intp]:
    """Places spread over the mask: half of them evenly, and half so that rare colours are among them."""
    step = max(1, int(np.sqrt(np.count_nonzero(mask) / (8 * SAMPLES))))
    rows, columns = np.nonzero(mask[::step, ::step])
    places = np.random.default_rng(0).permutation(rows * step * mask.shape[1] + columns * step)
    colours = (picture.reshape(-1, 3).take(places, axis=0).astype(np.int16) >> 5) @ np.array([64, 8, 1], np.int16)
    order, counts = np.argsort(colours, kind="stable"), np.bincount(colours)
    rank = np.arange(len(order)) - (counts.cumsum() - counts).repeat(counts)
    return np.concatenate([places[: SAMPLES // 2], places[order[rank < 24]][: SAMPLES // 2]])


class _Filter:
    """Curves, colour mixing, vignetting and sharpening as one linear model, fitted by reweighted least squares."""

    def __init__(self, source: Floats, target: Floats, places: NDArray[np.intp], trusted: NDArray[np.bool_]) -> None:
        self.source = source
        softer = cv2.GaussianBlur(source, (7, 7), 1.2)
        self.details = source - softer, softer - cv2.blur(softer, (7, 7))
        terms, wanted = self._terms(places).astype(np.float64), target.reshape(-1, 3).take(places, axis=0)
        levels = wanted.T.astype(np.float64, order="C")
        clipped = (levels <= 1.5) | (levels >= 253.5)
        weights = trusted.astype(np.float64)
        for count in (LINEAR_TERMS,) * 2 + (len(terms),) * 4:
            ridge = np.diag(np.where(np.arange(count) < LINEAR_TERMS, 1e-8, STIFFNESS)) * (weights.sum() + 1)
            weighted = terms[:count] * (roots := np.sqrt(weights))
            # A clipped sample counts for a thousandth. There are few, so each channel takes its own out of one sum.
            whole, spoilt = 1.001 * (weighted @ weighted.T) + ridge, (weighted.compress(each, 1) for each in clipped)
            pulls = (levels * (1.001 - clipped) * roots) @ weighted.T
            solved = np.linalg.solve([whole - each @ each.T for each in spoilt], pulls[..., None])
            self.weights = solved[..., 0].astype(np.float32)
            errors = np.sqrt((((self.weights @ terms[:count]).clip(0, 255) - levels) ** 2).sum(axis=0))
            self.error = max(MIN_ERROR, float(np.median(errors[trusted])))
            weights = (1 + (errors / (OUTLIER * self.error)) ** 2) ** -2 * (trusted | (count > LINEAR_TERMS))
        self.spread = float(wanted[trusted].std(axis=0).mean()) + 1

    def applied(self) -> Floats:
        result = np.empty_like(self.source)
        flat = result.reshape(-1, 3)
        for start, stop in bands(len(flat), 1 << 14):
            flat[start:stop] = (self.weights @ self._terms(slice(start, stop))).T
        return result.clip(0, 255, out=result)

    def _terms(self, places: NDArray[np.intp] | slice) -> Floats:
        rows, columns = self.source.shape[:2]
        index = np.arange(places.start, places.stop) if isinstance(places, slice) else places
        down = index // columns
        y, x = down.astype(np.float32) / rows - 0.5, (index - down * columns).astype(np.float32) / columns - 0.5
        terms = np.empty((32, len(index)), np.float32)
        terms[0] = 1
        colour = terms[1:4]
        np.multiply(self.source.reshape(-1, 3).take(index, axis=0).T, 1 / 255, out=colour)
        np.sqrt(colour, out=terms[4:7])
        np.multiply(colour, colour, out=terms[7:10])
        np.multiply(terms[7:10], colour, out=terms[10:13])
        np.multiply(colour, colour[[1, 2, 0]], out=terms[13:16])
        luma = LUMA @ colour
        terms[16:20] = x, y, x * x, y * y
        terms[20] = (terms[18] + terms[19]) ** 2
        terms[16:21] *= luma
        for first, detail in zip((21, 24), self.details, strict=True):
            np.multiply(detail.reshape(-1, 3).take(index, axis=0).T, 1 / 32, out=terms[first : first + 3])
        terms[27:29] = LUMA @ terms[21:24] * luma, LUMA @ terms[24:27] * luma
        np.multiply(colour, x * x + y * y, out=terms[29:32])
        return terms


def look(picture: NDArray[np.uint8], within: NDArray[np.bool_]) -> Look:
    mask = within.view(np.uint8)
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    smooth = cv2.boxFilter(grey, cv2.CV_32F, (3, 3))
    fine, coarse = (cv2.norm(each, cv2.NORM_L2, mask) for each in (grey - smooth, smooth - cv2.blur(smooth, (7, 7))))
    colours = picture[::4, ::4][within[::4, ::4]].astype(np.float32)
    if not len(colours):
        return Look(0, 0, 0, 0, 0)
    levels = colours @ LUMA
    tints = colours - levels[:, None]
    saturation = np.linalg.norm(tints - tints.mean(axis=0), axis=1).mean()
    facts = levels.mean(), levels.std(), saturation, (colours[:, 0] - colours[:, 2]).mean(), fine / (coarse + 1e-6)
    return Look(*(round(float(each), 3) for each in facts))
