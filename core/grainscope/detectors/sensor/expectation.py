"""How strongly each place of a photo should show the fingerprint, and the map of where it does not.

Dark, clipped, smoothed and detailed places carry less, and by how much differs from phone to phone. So a model of that
starts from what phones do in general, and is then fitted to the photo itself as far as its signal allows.
"""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.sensor.contract import Agreement, Floats
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.traces.regions import Cells

LACK = LayerSpec(
    "sensor-absent",
    "Fingerprint missing",
    "0 where the camera's fingerprint is as strong as expected, 1 where there is none. Clear where the photo is too "
    "dark, bright or detailed to tell.",
    "share missing",
    colours="inferno",
)
FINE_LACK = replace(
    LACK,
    key="sensor-fine",
    title="Fine fingerprint missing",
    caption=f"The finest part of the fingerprint alone, which blurring and redrawing remove. {LACK.caption}",
)
PRIOR = np.array([0, 0.6, 0.4, 0.15, 0, -0.1, -0.1, 0, 0.2, -0.3, 1, 0.2])
SPREAD = np.array([3, 0.25, 0.35, 0.4, 0.3, 0.3, 0.4, 0.25, 0.3, 0.3, 0.5, 0.3])
"""The slopes of the terms of `content`, and how far they vary: rounded from fits to untouched photos of 11 phones."""
MISFIT = 0.3
"""The share by which a cell's true strength departs from the model's. It bounds what one strong cell can say."""
DARKEST, BRIGHTEST, FLAT = 10, 248, 0.2
"""Levels. A cell beyond these, or with less contrast, has no noise of its own."""
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
ROUNDS = 5
WANTED_SIGNAL, NEEDED_SIGNAL = 7.0, 4.0
"""Deviations above chance that a window of the map has in a typical intact place, and must have to be drawn."""
WIDEST_WINDOW = 0.25
"""Of the photo's shorter side. More is too coarse to be called a place."""
MIN_MAPPED_SHARE = 0.05


class Expectation(NamedTuple):
    level: Floats
    """What `Agreement.observed` would be on average, if the fingerprint were everywhere."""

    @property
    def weight(self) -> Floats:
        """One over the variance of a cell's observed share."""
        return np.asarray(self.level**2 / (1 + (MISFIT * self.level) ** 2), np.float32)

    def share(self, observed: Floats) -> Floats:
        return np.asarray(observed / np.maximum(self.level, np.float32(1e-3)), np.float32)


def content(measured: Agreement) -> NDArray[np.float64]:
    """What the strength depends on, for each cell. Each is about 0 in an ordinary midtone."""
    brightness = measured.colours @ LUMA
    light, detail = np.log((brightness + 4) / 128), np.log((measured.contrast + 0.5) / 12)
    grain = np.log((measured.noise + 0.5) / np.sqrt(brightness + 4) / 1.8)
    top, bottom = measured.colours.max(axis=-1), measured.colours.min(axis=-1)
    terms = [
        np.log(measured.usual + 0.01),
        light,
        np.minimum(light + 0.7, 0),
        np.maximum(brightness - 170, 0) / 60,
        np.maximum(top - 235, 0) / 20,
        (top - bottom) / (top + 10),
        detail,
        np.minimum(detail + 0.7, 0),
        np.maximum(detail - 0.7, 0),
        grain,
        np.minimum(grain + 0.5, 0),
    ]
    return np.stack([np.ones_like(light), *terms], axis=-1, dtype=np.float64)


def expectation(measured: Agreement, without: Cells | None = None, rounds: int = ROUNDS) -> Expectation:
    """Fit the logarithm of the strength by Gauss and Newton's method, leaving some cells out.

    With no `rounds`, only its level is fitted.
    """
    brightness = measured.colours @ LUMA
    usable = (measured.usual > 0) & (measured.noise > 0.5) & (measured.contrast > FLAT)
    usable &= (brightness > DARKEST) & (brightness < BRIGHTEST)
    every = content(measured)
    among = usable if without is None else usable & ~without
    terms, observed = every[among], measured.observed[among]
    slopes, precision = PRIOR.copy(), np.diag(SPREAD**-2.0)
    shape = np.exp(terms @ slopes)
    slopes[0] = start = np.log(max(float(observed @ shape) / (float(shape @ shape) + 1e-9), 1e-3))
    prior = np.r_[start, PRIOR[1:]]
    for _ in range(rounds):
        level = np.exp((terms @ slopes).clip(max=5))
        weights = level / (1 + (MISFIT * level) ** 2)
        known = (terms.T * (weights * level)) @ terms + precision
        step = np.linalg.solve(known, terms.T @ (weights * (observed - level)) - precision @ (slopes - prior))
        slopes += step / max(1, np.abs(step).max())
    return Expectation((np.exp((every @ slopes).clip(max=5)) * usable).astype(np.float32))


def lack_layer(measured: Agreement, expected: Expectation) -> Layer | None:
    """The share of the fingerprint that is missing around each cell. None if the match is too weak to map."""
    weight = expected.weight
    widest = max(3, WIDEST_WINDOW * min(weight.shape))
    side = int(np.clip(WANTED_SIGNAL / np.sqrt(weight.mean() + 1e-9), 3, widest)) | 1
    total, kept = (
        cv2.boxFilter(each, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
        for each in (weight, weight * expected.share(measured.observed))
    )
    mapped = (total > NEEDED_SIGNAL**2) & (weight > 0)
    if mapped.mean() < MIN_MAPPED_SHARE:
        return None
    # Two standard errors are given to the photo's benefit, so that chance does not mottle an intact one.
    total = np.maximum(total, 1)
    lack = np.where(mapped, (1 - kept / (total - np.sqrt(total) * 2).clip(1)).clip(0, 1), np.nan).astype(np.float32)
    spec = FINE_LACK if measured.fine else LACK
    caption = f"{spec.caption} Each value rests on a square of {side * measured.cell} pixels."
    return Layer(replace(spec, caption=caption), BlockMap(lack, measured.cell))
