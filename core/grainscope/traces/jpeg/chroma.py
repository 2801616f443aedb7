"""The lattice that a compression left on the colours, which it stored at half size in blocks of 16x16 pixels.

Editors save colours at full size, in blocks of 8x8. That only blurs the earlier lattice, so it survives even where the
later compression has wiped out the one on the brightness.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
from grainscope.traces.jpeg.blocks import BASIS, SIDE, Floats, Origin, is_plain
from grainscope.traces.jpeg.history import history
from grainscope.traces.jpeg.lattice import Lattice, Steps
from grainscope.traces.jpeg.tables import QUALITIES, standard_table

BLOCK = 2 * SIDE
SMALLEST_SIDE = 128
TILE, TILES = 8 * BLOCK, 5
"""The lattice is sought in at most this many tiles each way."""
MIN_STANDARD_SCORE = 6.0
"""Of one frequency's step, or of a standard table's steps together."""
FEWEST_FREQUENCIES = 5
FINEST_STEP = 3
"""Rounding the pixels' three channels makes finer lattices by itself."""
OWN_IMPRINT = 0.4
"""Of the last compression's first step. Four of its blocks make one at half size, with a lattice up to this fine."""
LEAST_NOISE = 0.3

_COLOURS = np.array([[-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32)
_TRANSFORM = np.ascontiguousarray(np.kron(BASIS, BASIS).T)
_UNDO_INTERPOLATION = (np.sqrt(2) * (np.sqrt(8) - 3) ** np.abs(np.arange(-4, 5))).astype(np.float32)
"""Most decoders interpolate the colours, which after halving is the filter (1, 6, 1) / 8. This is its inverse."""
_LOW = np.flatnonzero(np.indices((SIDE, SIDE)).sum(axis=0).ravel() <= 4)[1:]
"""The frequencies in which the lattice is sought. Higher ones are nearly all zero, and the mean follows the scene."""
_STEPS = np.arange(1, 65)
_BINS_A_UNIT, _BINS = 4, 512


@dataclass(frozen=True, eq=False)
class ChromaLattice:
    origin: Origin
    """Row and column, 0 to 15, of the first whole block."""
    interpolated: bool
    """Whether the decoder interpolated the colours, and did not repeat them."""
    lattice: Lattice


def chroma_lattice(photo: Photo) -> ChromaLattice | None:
    """Ask through `Photo.shared`. None where the last compression halved the colours too, or there is no lattice."""
    past = photo.shared(history)
    full_size = (
        (photo.jpeg.subsampling, photo.jpeg.colour_model) == ((1, 1), "YCbCr") if photo.jpeg else not photo.lossy
    )
    if not full_size or photo.pixels.shape[2] != 3 or min(photo.shape) < SMALLEST_SIDE:
        return None
    if past.lattice and past.lattice.is_exact:  # Nothing came after it, so the brightness tells all.
        return None
    finest = max(FINEST_STEP, 0 if past.last_steps is None else OWN_IMPRINT * past.last_steps[0])
    rows, columns = (_tiled(side) for side in photo.shape)
    colours = colour_planes(photo.pixels[rows].take(columns, axis=1), photo.white)
    grids = dict.fromkeys([(0, 0), past.origin])
    origins = [(top + down, left + across) for top, left in grids for down, across in product((0, SIDE), repeat=2)]
    halves = {origin: halved(colours, origin) for origin in origins}
    origin = max(origins, key=lambda each: _steps(coefficients(halves[each], interpolated=False), finest)[1])
    values = {each: coefficients(halves[origin], interpolated=each) for each in (False, True)}
    fits = {each: _steps(values[each], finest) for each in values}
    interpolated = fits[True][1] > fits[False][1]
    if np.count_nonzero(steps := fits[interpolated][0]) < FEWEST_FREQUENCIES:
        return None
    return ChromaLattice(origin, interpolated, _with_noise(values[interpolated], steps))


def colour_planes(pixels: NDArray[Any], white: int) -> Floats:
    """(rows, columns, 2): Cb and Cr in 8-bit levels, around 0."""
    return cv2.transform(pixels.astype(np.float32), _COLOURS * np.float32(255 / white))


def halved(colours: Floats, origin: Origin) -> Floats:
    """The whole blocks from this origin on, at half size."""
    rows, columns = np.subtract(colours.shape[:2], origin) // BLOCK
    whole = colours[origin[0] :, origin[1] :][: rows * BLOCK, : columns * BLOCK]
    return cv2.resize(whole, (columns * SIDE, rows * SIDE), interpolation=cv2.INTER_LINEAR)


def coefficients(half: Floats, *, interpolated: bool) -> Floats:
    """(rows, columns, 2, 64), from colours at half size."""
    if interpolated:
        half = cv2.sepFilter2D(half, -1, _UNDO_INTERPOLATION, _UNDO_INTERPOLATION, borderType=cv2.BORDER_REFLECT)
    rows, columns = len(half) // SIDE, half.shape[1] // SIDE
    blocks = half.reshape(rows, SIDE, columns, SIDE, 2).transpose(0, 2, 4, 1, 3)
    return (blocks.reshape(-1, SIDE * SIDE) @ _TRANSFORM).reshape(rows, columns, 2, -1)


def _tiled(side: int) -> NDArray[np.intp]:
    if side <= TILE * TILES:
        return np.arange(side)
    return (np.linspace(0, side - TILE, TILES).astype(np.intp)[:, None] // BLOCK * BLOCK + np.arange(TILE)).ravel()


def _steps(values: Floats, finest: float) -> tuple[Steps, float]:
    """(64,) steps, 0 where they cannot be told, and the standard score of the best standard table."""
    places = np.minimum(np.abs(values[~is_plain(values)][:, _LOW]) * _BINS_A_UNIT + 0.5, _BINS - 1).astype(np.intp)
    counts = np.bincount((places + _BINS * np.arange(len(_LOW))).ravel(), minlength=_BINS * len(_LOW))
    sums, totals = counts.reshape(-1, _BINS).astype(np.float32) @ _waves()
    scores, tables = sums / np.sqrt(totals / 2 + 1) * (finest <= _STEPS), _tables()
    own = np.arange(len(_LOW)), tables[:, _LOW].clip(max=_STEPS[-1]) - 1
    together = sums[own].sum(axis=1) / np.sqrt(totals[own].sum(axis=1) / 2 + 1) * (tables[:, 1] >= finest)
    best = int(together.argmax())
    proven = scores.max(axis=1) > MIN_STANDARD_SCORE
    agreed = scores[own][best] > 0.8 * scores.max(axis=1)
    if together[best] > MIN_STANDARD_SCORE and (proven & ~agreed).sum() <= (proven & agreed).sum() / 3 + 1:
        return tables[best], float(together[best])
    steps = np.zeros(SIDE * SIDE, np.int32)
    steps[_LOW] = _STEPS[scores.argmax(axis=1)] * proven * proven[_LOW == SIDE + 1]  # A real one shows there first.
    return steps, float(scores.max(axis=1)[proven].sum() / np.sqrt(len(_LOW)))


def _with_noise(values: Floats, steps: Steps) -> Lattice:
    """The scatter around the multiples, in the busier blocks: a later compression stirs those most.

    It is measured where the blocks around keep to the lattice, so that an edit does not raise it.
    """
    turns = np.abs(values) / steps.clip(1).astype(np.float32)
    waves, counted = np.cos(2 * np.float32(np.pi) * turns), (turns > 0.5) & (steps > 0)
    fit, activity = (waves * counted)[..., 1:].sum(axis=(2, 3)), counted.sum(axis=3)
    fit -= 0.5 * fit.sum() / max(activity.sum(), 1) * activity.sum(axis=2)
    around = cv2.boxFilter(fit, -1, (3, 3), normalize=False) - fit
    intact = around >= min(np.quantile(around, 0.75), 0)
    waves, counted, activity = (each[intact].reshape(-1, *each.shape[3:]) for each in (waves, counted, activity))
    busy = waves[activity >= np.quantile(activity, 0.7)].mean(axis=0)
    coherence = np.minimum(busy, ((waves * counted).sum(axis=0) + 20 * busy) / (counted.sum(axis=0) + 20))
    noise = steps * np.sqrt(-np.log(coherence.clip(0.01, 0.999)) / 2) / np.pi
    return Lattice(steps, np.maximum(noise, LEAST_NOISE).astype(np.float32), np.zeros(len(steps), np.float32))


@cache
def _tables() -> NDArray[np.int32]:
    return np.array([standard_table(quality, 1) for quality in QUALITIES])


@cache
def _waves() -> Floats:
    """(2, bins, steps): a wave that peaks on each step's multiples, and which sizes it counts."""
    sizes = np.arange(_BINS)[:, None] / _BINS_A_UNIT
    counted = (sizes >= _STEPS / 2) & (sizes < sizes[-1])
    return np.array([np.cos(2 * np.pi * sizes / _STEPS) * counted, counted], np.float32)
