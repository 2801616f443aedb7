"""Does a photo carry a fingerprint? It may have been turned, mirrored, and either cropped or shrunk."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.camera.correlation import Correlator, Peak, Products, dot
from grainscope.camera.fingerprint import Fingerprint
from grainscope.camera.noise import Noise, extract_noise, obstacle, turned, without_repeats
from grainscope.camera.results import SMALLEST_RESIZED, THRESHOLD, Cause, Match, Shape, fitting_turns, whole_frame_turns
from grainscope.model.orientation import as_stored, upright_points, upright_shape
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, part, unwatched

MIN_PIXELS_TO_DENY = 256 * 256
"""In a smaller photo even the right fingerprint often stays under the threshold."""
SOFTENING = 0.6
"""Pixels. A shrunk copy was compressed again, which took the finest part of the fingerprint."""
LEVEL = 512
"""The root mean square at which a fingerprint is held in 16 bits."""
REPEAT_PATCH, NEAR_LAGS = 1536, 32
REPEAT = 7.0
"""A sensor's own pattern is random, and the best of its shifts reaches 5 or 6 deviations against itself."""


class Pattern:
    """A fingerprint made ready for many photos."""

    def __init__(self, values: NDArray[Any]) -> None:
        if values.dtype.kind == "f":
            values = values.astype(np.float32)
            scale = LEVEL * np.sqrt(values.size / max(dot(values, values), 1e-30))
            values = cv2.addWeighted(values, scale, values, 0, 0, dtype=cv2.CV_16S)
        self.values: NDArray[np.int16] = values.astype(np.int16, copy=False)
        self.shape: Shape = values.shape[0], values.shape[1]
        self._shrunk = lru_cache(4)(lambda shape: _shrunk(values, shape))

    def as_whole_frame(self, noise: Noise, is_reference: bool = False) -> Match | None:
        """Compare a photo as the whole frame, at full size or shrunk. None if it has another shape.

        What repeats in a fingerprint is shared even by related models, so a match must hold without it. Shrinking
        removes it anyway, and a photo that was sorted into this camera names its model.
        """
        photo = noise.shape[0], noise.shape[1]
        if not (turns := whole_frame_turns(photo, self.shape)):
            return None
        shape = upright_shape(photo, turns[0])
        values = self.values if shape == self.shape else self._shrunk(shape)
        ways = {turn: turned(noise, turn) for turn in turns}
        turn = max(turns, key=lambda turn: dot(ways[turn], values))
        found = Match(Cause.FOUND, photo, self.shape, turn=turn, scale=max(shape) / max(self.shape))
        pce = Products.of(ways[turn], values).pce(found.threshold)
        if pce > found.threshold:
            if found.scale == 1 and self.repeats and not is_reference:
                pce = Products.of(ways[turn], self._own).pce()
            cause = Cause.FOUND if pce > found.threshold else Cause.SHARED_ONLY
            return replace(found, cause=cause, best_pce=pce, model_only=self.repeats)
        enough = np.count_nonzero(noise) >= MIN_PIXELS_TO_DENY and (found.scale == 1 or max(shape) >= SMALLEST_RESIZED)
        return Match(Cause.NOT_FOUND if enough else Cause.LITTLE_USABLE, photo, self.shape, pce, scale=found.scale)

    def as_crop(self, noise: Noise, progress: Progress = unwatched) -> Match:
        """Search for the photo in the fingerprint, or the reverse: the first turn that matches, or else the best."""
        photo = noise.shape[0], noise.shape[1]
        turns, best = fitting_turns(photo, self.shape), -np.inf
        for number, (turn, peak) in enumerate(self._peaks(noise, turns), 1):
            progress(number / len(turns))
            if (best := max(best, peak.pce)) > THRESHOLD:
                return Match(
                    Cause.FOUND, photo, self.shape, best, turn, (peak.row, peak.column), model_only=self.repeats
                )
        return Match(Cause.NO_CROP, photo, self.shape, best)

    @cached_property
    def repeats(self) -> bool:
        """Whether the middle correlates with itself at a distance, as processing does and silicon does not."""
        sides = [min(REPEAT_PATCH, length // 64 * 64) for length in self.shape]
        if min(sides) < 4 * NEAR_LAGS:
            return False
        top, left = ((length - side) // 2 for length, side in zip(self.shape, sides, strict=True))
        spectrum = cv2.dft(self.values[top : top + sides[0], left : left + sides[1]].astype(np.float32))
        lags = cv2.idft(cv2.mulSpectrums(spectrum, spectrum, 0, conjB=True), flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
        lags = np.roll(lags, (NEAR_LAGS, NEAR_LAGS), (0, 1))
        # Near lags hold the noise's own colour, and those along the axes the removal of row and column means.
        axes = slice(NEAR_LAGS - 2, NEAR_LAGS + 3)
        lags[: 2 * NEAR_LAGS + 1, : 2 * NEAR_LAGS + 1] = lags[axes] = lags[:, axes] = 0
        return bool(lags.max() > REPEAT * lags.std(dtype=np.float64))

    @cached_property
    def _own(self) -> NDArray[np.int16]:
        """Without what repeats."""
        return Pattern(without_repeats(self.values)).values if self.repeats else self.values

    @cached_property
    def _correlator(self) -> Correlator:
        return Correlator(self._own)

    def _peaks(self, noise: Noise, turns: list[int]) -> Iterator[tuple[int, Peak]]:
        """For each turn, the best place of the turned photo in the fingerprint."""
        if noise.size < self.values.size:
            yield from ((turn, self._correlator.peak(turned(noise, turn))) for turn in turns)
            return
        correlator = Correlator(noise)
        for turn in turns:
            values = as_stored(self._own, turn)
            pce, top, left = correlator.peak(values)
            corners = np.array([(left, top), (left + values.shape[1] - 1, top + values.shape[0] - 1)], np.int32)
            x, y = upright_points(corners, (noise.shape[0], noise.shape[1]), turn).min(axis=0).tolist()
            yield turn, Peak(pce, -y, -x)


_READY: WeakKeyDictionary[Fingerprint, Pattern] = WeakKeyDictionary()


def match(photo: Photo, fingerprint: Fingerprint, progress: Progress = unwatched, localise: bool = False) -> Match:
    """Look for a fingerprint in a photo and, with `localise`, map where a matching one lacks it."""
    pattern = _READY.get(fingerprint) or _READY.setdefault(fingerprint, Pattern(fingerprint.pattern))
    if not fitting_turns(photo.shape, pattern.shape):
        return Match(Cause.NO_FIT, photo.shape, pattern.shape)
    noise = extract_noise(photo, progress=part(progress, 0, 0.4))
    if cause := obstacle(noise):
        return Match(cause, photo.shape, pattern.shape)
    found = pattern.as_whole_frame(noise)
    if found is None or (found.scale < 1 and not found.matched):
        crop = pattern.as_crop(noise, part(progress, 0.5, 0.9))
        found = crop if crop.matched or found is None or found.matched is None else found
    if not found.matched:
        return found
    found = replace(found, is_reference=any(each.sha256 == photo.sha256 for each in fingerprint.references))
    if localise and found.scale == 1:
        from grainscope.camera.localisation import missing_layer

        placed = _placed(pattern.values, upright_shape(photo.shape, found.turn), found.corner)
        return replace(found, layer=missing_layer(photo, noise, as_stored(placed, found.turn)))
    return found


def _shrunk(values: NDArray[Any], shape: Shape) -> NDArray[Any]:
    small = cv2.resize(values, shape[::-1], interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(small.astype(np.float32), (0, 0), SOFTENING)


def _placed(pattern: NDArray[np.int16], shape: Shape, corner: tuple[int, int]) -> NDArray[np.int16]:
    """The fingerprint under a photo of this shape, and 0 where it does not reach."""
    top, left = corner
    if shape[0] <= pattern.shape[0] and shape[1] <= pattern.shape[1]:
        return pattern[top : top + shape[0], left : left + shape[1]]
    placed = np.zeros(shape, np.int16)
    placed[-top : pattern.shape[0] - top, -left : pattern.shape[1] - left] = pattern
    return placed
