"""Where a photo bears a neural decoder's pattern that the rest of it lacks, as after a generative fill.

The pattern is learnt from the photo itself. Starting where neighbouring blocks agree most, two steps take turns: the
mean block of the region is the pattern, and the blocks that correlate with it are the region. No block is compared
with a pattern that it or a neighbour helped to make.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.runtime.work import bands
from grainscope.traces import planes
from grainscope.traces.generator import PERIOD, fine_detail, grid_contrast, opponent

MIN_BLOCKS = 24
"""Each way."""
MIN_USABLE_SHARE = 0.6
"""A picture with more lettering and blank ground is a screen or a page, whose icons repeat of their own accord."""
BAND = 32
SEED_CELL, SEED_SHARE = 3, 0.15
ROUNDS = 6
SMOOTHING = 2.0
"""In blocks: the deviation of the Gaussian window over which evidence is summed."""
MAX_AMPLITUDE, EXTENT_AMPLITUDE = 1.0, 0.65
"""In deviations of a block's noise. The pattern is learnt where it is this strong, and then followed into the busy
parts of the fill, which show less of it."""
BORDER = 2.0
"""The summed log-likelihood ratio at which a place is as likely in the region as out of it."""

Floats = NDArray[np.float32]


class PatternedRegion(NamedTuple):
    evidence: BlockMap
    """For each block, the log-likelihood ratio for the pattern, summed over its surroundings. `BORDER` divides it."""
    signal: float
    """By how many standard errors the region's blocks follow the pattern more closely than the others do."""
    elsewhere: float
    """The pattern's amplitude outside the region, as a share of that inside."""
    weakest: float
    """The power of the weakest of the pattern's three colour shapes, over chance: see `generator.Pattern`."""
    strongest: float
    grid: float
    """How much the region's noise varies with the place in a block. A JPEG's own bias comes with about 0.4."""


def usable_blocks(photo: Photo) -> NDArray[np.bool_]:
    """Ask through `Photo.shared`. Lettering repeats too, and lies on a ground without any noise."""
    return cv2.dilate(photo.shared(planes.drawn).view(np.uint8), np.ones((3, 3), np.uint8)) == 0


def obstacle(photo: Photo) -> str:
    """Why no region can be looked for; empty if one can."""
    if photo.lossy or photo.jpeg:
        return f"{photo.format} compression erases a generator's pattern."
    if min(photo.shape) < MIN_BLOCKS * PERIOD:
        return f"The photo has fewer than {MIN_BLOCKS * PERIOD} pixels on one side."
    if photo.pixels.shape[2] == 1 or photo.shared(planes.colourless):
        return "A generator's pattern lies in the colours, and the photo has next to none."
    if photo.shared(usable_blocks).mean() < MIN_USABLE_SHARE:
        return "Much of the picture is blank or lettering, as on a screen or a page."
    return ""


def patterned_region(photo: Photo) -> PatternedRegion | None:
    """Of a photo with no `obstacle`. None if no region holds together, or if the whole photo has the pattern."""
    usable = photo.shared(usable_blocks)
    details = _details(photo)
    details[~usable] = 0
    blocks = _whitened(details)
    neighbours = _neighbour_products(blocks)
    weights = _seed(blocks) * usable
    for _ in range(ROUNDS):
        fits = _fits(blocks, neighbours, weights)
        if not 1 < weights.sum() < 0.98 * usable.sum():
            return None
        inside, outside = (float(np.average(fits, weights=each)) for each in (weights, usable - weights))
        if (contrast := min(inside, MAX_AMPLITUDE)) <= 0:
            return None
        evidence, own = _evidence(fits, contrast)
        # A block has no say in its own weight, or chance would feed on itself until noise showed a pattern.
        weights = (0.5 + 0.5 * np.tanh((evidence - own - BORDER) / 4)).astype(np.float32) * usable
    region = weights > 0.5
    if np.count_nonzero(region) < MIN_BLOCKS:
        return None
    signal = (inside - outside) * float(np.sqrt(weights.sum() * (1 - weights.sum() / usable.sum())))
    return PatternedRegion(
        BlockMap(_evidence(fits, min(inside, EXTENT_AMPLITUDE))[0], PERIOD),
        signal,
        outside / inside,
        *_shapes(details[region]),
    )


def _evidence(fits: Floats, amplitude: float) -> tuple[Floats, Floats]:
    """The log-likelihood ratios for a pattern of this amplitude, summed around each block; and the block's own part."""
    own = 2 * amplitude * (fits - amplitude / 2)
    mean = cv2.GaussianBlur(own, (0, 0), SMOOTHING, borderType=cv2.BORDER_CONSTANT)
    return mean * np.float32(2 * np.pi * SMOOTHING**2), own


def _details(photo: Photo) -> NDArray[np.float16]:
    """(rows, columns, 8, 8, 3)."""
    rows, columns = (length // PERIOD for length in photo.shape)
    details = np.empty((rows, columns, PERIOD, PERIOD, 3), np.float16)
    for top, bottom in bands(rows, BAND):
        above = min(top, 1) * PERIOD
        band = fine_detail(opponent(photo, np.s_[top * PERIOD - above : (bottom + 1) * PERIOD, : columns * PERIOD]), 5)
        band = band[above : above + (bottom - top) * PERIOD]
        details[top:bottom] = band.reshape(-1, PERIOD, columns, PERIOD, 3).swapaxes(1, 2)
    return details


def _basis() -> Floats:
    """(64, 48), orthonormal: the shapes of a block that are neither stripes, as JPEG's edges are, nor of period 2."""
    shapes = np.eye(PERIOD**2).reshape(-1, PERIOD, PERIOD)
    shapes -= shapes.mean(axis=1, keepdims=True)
    shapes -= shapes.mean(axis=2, keepdims=True)
    mosaic = (-1.0) ** np.indices((PERIOD, PERIOD)).sum(axis=0).ravel() / PERIOD
    values, vectors = np.linalg.eigh(shapes.reshape(PERIOD**2, -1) - np.outer(mosaic, mosaic))
    return vectors[:, values > 0.5].astype(np.float32)


def _whitening(vectors: Floats) -> Floats:
    values, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return (axes / np.sqrt(values.clip(0) + 0.02 * values.mean() + 1e-9)) @ axes.T


def _whitened(details: NDArray[np.float16]) -> Floats:
    """(rows, columns, 144): each block as white noise of a mean square near 1, or less where it is blank."""
    basis = np.kron(_basis(), np.eye(3, dtype=np.float32))
    flat = details.reshape(-1, len(basis))
    transform = basis @ _whitening(flat[:: len(flat) // 20_000 + 1].astype(np.float32) @ basis)
    blocks = np.empty((len(flat), transform.shape[1]), np.float32)
    for start, stop in bands(len(flat), 8192):
        band = flat[start:stop].astype(np.float32) @ transform
        blocks[start:stop] = band / np.sqrt(np.square(band).mean(axis=1, keepdims=True) + 0.05)
    return blocks.reshape(*details.shape[:2], -1)


_Pair = tuple[tuple[slice, slice], tuple[slice, slice], Floats]


def _neighbour_products(blocks: Floats) -> list[_Pair]:
    """For each of the four directions: where the two blocks of a pair lie, and their products."""
    pairs = [
        (np.s_[:, :-1], np.s_[:, 1:]),
        (np.s_[:-1, :], np.s_[1:, :]),
        (np.s_[:-1, :-1], np.s_[1:, 1:]),
        (np.s_[:-1, 1:], np.s_[1:, :-1]),
    ]
    return [(one, other, np.einsum("ijk,ijk->ij", blocks[one], blocks[other])) for one, other in pairs]


def _seed(blocks: Floats) -> Floats:
    """1 where cells of a few blocks agree best with the cells around them."""
    rows, columns = (length // SEED_CELL for length in blocks.shape[:2])
    whole = blocks[: rows * SEED_CELL, : columns * SEED_CELL]
    cells = sum(whole[top::SEED_CELL, left::SEED_CELL] for top, left in np.ndindex(SEED_CELL, SEED_CELL))
    agreement = np.zeros((rows, columns), np.float32)
    for one, other, products in _neighbour_products(np.asarray(cells)):
        agreement[one] += products
        agreement[other] += products
    agreement = cv2.resize(cv2.GaussianBlur(agreement, (0, 0), 1), blocks.shape[1::-1])
    return (agreement > np.quantile(agreement, 1 - SEED_SHARE)).astype(np.float32)


def _fits(blocks: Floats, neighbours: list[_Pair], weights: Floats) -> Floats:
    """Each block's correlation with the weighted sum of all but itself and its neighbours, in deviations of chance."""
    total = np.tensordot(weights, blocks, 2)
    fits = blocks @ total - weights * np.einsum("ijk,ijk->ij", blocks, blocks)
    for one, other, products in neighbours:
        fits[one] -= weights[other] * products
        fits[other] -= weights[one] * products
    return (fits / (np.linalg.norm(total) + 1e-9)).astype(np.float32)


def _shapes(details: NDArray[np.float16]) -> tuple[float, float, float]:
    """Of the region's blocks: the weakest and the strongest colour shape, and the contrast of the grid."""
    sample = details[:: len(details) // 16_384 + 1].astype(np.float32)
    vectors = (_basis().T @ sample.reshape(len(sample), -1, 3)).reshape(len(sample), -1)
    mean = vectors.mean(axis=0)
    pattern = (mean @ _whitening(vectors - mean)).reshape(-1, 3)
    powers = np.linalg.eigvalsh(pattern.T @ pattern) * len(sample) / len(pattern)
    return float(powers[0]), float(powers[-1]), grid_contrast(sample.var(axis=0))
