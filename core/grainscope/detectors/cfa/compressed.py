"""The colour-filter pattern in a JPEG, where the phase model would read the compression's own blocks instead.

A pattern that repeats every two pixels makes a block's coefficients of odd and even frequency vary together.
Compression rounds each coefficient on its own, so it can weaken that covariance but never create it.
"""

import cv2
import numpy as np

from grainscope.detectors.cfa.absence import PatternMap
from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, bands, in_parallel
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, Floats, coefficients, on_grid
from grainscope.traces.jpeg.history import history, sample

MIN_STANDARD_SCORE = 4.0
"""Standard scores from which two coefficients count as covarying."""
MIN_INFORMATION = 0.5
"""Information, in squared standard scores, that the typical block must hold for the photo to be testable."""
MOST_CELLS = 25_000
BLOCKS_A_BAND = 4096


def _pairs() -> Floats:
    """(64, 64): the pairs that a pattern makes covary, without those that slanting texture does too."""
    frequencies = np.indices((SIDE, SIDE)).reshape(2, -1)
    down, across = (np.subtract.outer(each, each) for each in frequencies)
    mirrored = np.logical_and(*(abs(np.add.outer(each, each) - SIDE) <= 3 for each in frequencies))
    apart = np.maximum(abs(down), abs(across)) > 3
    pairs = np.triu(((down + across) % 2 == 1) | ((down * across % 2 == 1) & mirrored & apart), 1)
    pairs[0] = False
    return pairs.astype(np.float32)


_PAIRS = _pairs()


def map_covariance(photo: Photo, progress: Progress) -> PatternMap | None:
    """None if compression has left too little of the pattern."""
    past = photo.shared(history)
    if past.last_steps is None or past.survey is None:
        return None
    origin = (0, 0) if past.own_steps is not None else past.origin
    steps = np.maximum(past.last_steps, 1).astype(np.float32)
    sampled = _quantised(sample(photo, origin), steps)
    if len(sampled) < 1000:
        return None
    profile = np.sqrt((sampled**2).mean(axis=0) + 0.3)
    scaled = _scaled(sampled, profile)
    products, variances = scaled.T @ scaled, (scaled**2).T @ scaled**2
    weights = products / (variances + 30) * _PAIRS * (products**2 > MIN_STANDARD_SCORE**2 * (variances + 1))
    if (weights**2 * variances).sum() < MIN_INFORMATION * len(scaled):
        return None

    blocks = on_grid(photo.shared(planes.luma), origin)

    def measure(span: tuple[int, int]) -> Floats:
        values = _quantised(coefficients(blocks[slice(*span)]), steps)
        scaled = _scaled(values, profile)
        squares = scaled**2
        agreement, information = _dot(scaled @ weights, scaled), _dot(squares @ weights**2, squares)
        return np.stack([agreement, information, np.log(_dot(values / profile, values / profile) + 1)], axis=-1)

    spans = bands(len(blocks), max(1, BLOCKS_A_BAND // blocks.shape[1]))
    measured = np.concatenate(in_parallel(measure, spans, progress))
    every = min(int(np.ceil(np.sqrt(measured[..., 0].size / MOST_CELLS))), 3, *measured.shape[:2])
    agreement, information, energy = planes.cell_means(measured, every).transpose(2, 0, 1).copy()
    information = cv2.blur(information, (3, 3))
    grid = BlockMap(agreement, every * SIDE, origin)
    unclipped = planes.around(photo.shared(planes.clipped_share), grid.cell).sample(*grid.centres()) < 0.25
    typical = float(information.mean())
    weight = np.minimum(np.sqrt(information / typical), 1.2) * unclipped
    relative = agreement / np.maximum(information, 0.05 * typical)
    scatter = 1 / (every * np.sqrt(typical))
    return PatternMap(photo, BlockMap(relative, grid.cell, origin), weight, energy, scatter)


def _quantised(values: Floats, steps: Floats) -> Floats:
    """Without the brightness, and without the rounding noise of the pixels."""
    values = np.round(values / steps) * steps
    values[..., 0] = 0
    return values


def _scaled(values: Floats, profile: Floats) -> Floats:
    """Every frequency, and every block, gets about the same weight."""
    values = values / profile
    return (values / np.sqrt(_dot(values, values)[..., None] / SIDE**2 + 0.02)).clip(-2, 2)


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("...i,...i->...", one, other)
