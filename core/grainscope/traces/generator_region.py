"""Where a photo bears a neural decoder's pattern that the rest of it lacks, as after a generative fill.

The pattern is learnt from the photo itself. Starting where neighbouring blocks agree most, two steps take turns: the
mean block of the region is the pattern, and the blocks that correlate with it are the region. No block is compared
with a pattern that it or a neighbour helped to make.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.runtime.kernel import kernel
from grainscope.runtime.work import bands, in_parallel
from grainscope.traces import planes
from grainscope.traces.generator import PERIOD, fine_detail, grid_contrast, opponent

MIN_BLOCKS = 24
"""Each way."""
MIN_USABLE_SHARE = 0.6
"""A picture with more lettering and blank ground is a screen or a page, whose icons repeat of their own accord."""
BAND = 2048
"""Blocks that are worked on at a time."""
MARGIN = 3
"""Pixels around a block on which its detail depends."""
STEPS = 10
"""To a deviation of a block's noise. With these, any whitened value fits into a byte."""
WHITENING_BLOCKS, SHAPE_BLOCKS = 20_000, 16_384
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
Blocks = NDArray[np.int8]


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
    blocks = _whitened(photo)
    own_products, neighbours = _products(blocks, 0, 0), _neighbour_products(blocks)
    weights = _seed(blocks) * usable
    for _ in range(ROUNDS):
        fits = _fits(blocks, own_products, neighbours, weights)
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
        *_shapes(_sample(photo, region, SHAPE_BLOCKS)),
    )


def _evidence(fits: Floats, amplitude: float) -> tuple[Floats, Floats]:
    """The log-likelihood ratios for a pattern of this amplitude, summed around each block; and the block's own part."""
    own = 2 * amplitude * (fits - amplitude / 2)
    mean = cv2.GaussianBlur(own, (0, 0), SMOOTHING, borderType=cv2.BORDER_CONSTANT)
    return mean * np.float32(2 * np.pi * SMOOTHING**2), own


def _details(photo: Photo, top: int, bottom: int) -> Floats:
    """Of these rows of blocks: (rows, columns, 8, 8, 3), and zero where a block is not usable."""
    usable, above = photo.shared(usable_blocks)[top:bottom], min(top, 1) * MARGIN
    window = np.s_[top * PERIOD - above : bottom * PERIOD + MARGIN, : usable.shape[1] * PERIOD]
    band = fine_detail(opponent(photo, window), 5)[above : above + len(usable) * PERIOD]
    details = np.ascontiguousarray(band.reshape(len(usable), PERIOD, -1, PERIOD, 3).swapaxes(1, 2))
    details[~usable] = 0
    return details


def _sample(photo: Photo, chosen: NDArray[np.bool_], most: int) -> Floats:
    """The details of the chosen blocks, (blocks, 8, 8, 3). Of more than `most`, only those in evenly spaced rows."""
    rows = np.flatnonzero(chosen.any(axis=1))[:: np.count_nonzero(chosen) // most + 1]
    return np.concatenate([_details(photo, row, row + 1)[0, chosen[row]] for row in rows.tolist()])


def _basis() -> Floats:
    """(64, 48), orthonormal: the shapes of a block that are neither stripes, as JPEG's edges are, nor of period 2.

    They are Hartley's waves. Blocks are rounded in this basis, so it must be the same on every system.
    """
    places = np.indices((PERIOD, PERIOD)).reshape(2, -1)
    frequencies = places[:, places.all(axis=0) & (places != PERIOD // 2).any(axis=0)]
    angles = 2 * np.pi * places.T @ frequencies / PERIOD
    return ((np.cos(angles) + np.sin(angles)) / PERIOD).astype(np.float32)


def _whitening(vectors: Floats) -> Floats:
    values, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    return (axes / np.sqrt(values.clip(0) + 0.02 * values.mean() + 1e-9)) @ axes.T


def _whitened(photo: Photo) -> Blocks:
    """(rows, columns, 144), in `STEPS`: each block as white noise of a mean square near 1, or less if it is blank."""
    usable = photo.shared(usable_blocks)
    basis = np.kron(_basis(), np.eye(3, dtype=np.float32))
    sample = _sample(photo, np.ones_like(usable), WHITENING_BLOCKS)
    transform = basis @ _whitening(sample.reshape(len(sample), -1) @ basis)
    blocks = np.empty((*usable.shape, transform.shape[1]), np.int8)

    def whiten(rows: tuple[int, int]) -> None:
        band = _details(photo, *rows).reshape(-1, len(basis)) @ transform
        band *= STEPS / np.sqrt(np.einsum("ij,ij->i", band, band) / band.shape[1] + 0.05)[:, None]
        blocks[slice(*rows)] = np.rint(band, out=band).reshape(-1, *blocks.shape[1:])

    in_parallel(whiten, bands(len(blocks), max(BAND // blocks.shape[1], 4)))
    return blocks


_Pair = tuple[tuple[slice, slice], tuple[slice, slice], Floats]


def _neighbour_products(blocks: NDArray[Any]) -> list[_Pair]:
    """For each of the four directions: where the two blocks of a pair lie, and their products."""
    pairs = {
        (0, 1): (np.s_[:, :-1], np.s_[:, 1:]),
        (1, 0): (np.s_[:-1, :], np.s_[1:, :]),
        (1, 1): (np.s_[:-1, :-1], np.s_[1:, 1:]),
        (1, -1): (np.s_[:-1, 1:], np.s_[1:, :-1]),
    }
    products = in_parallel(lambda step: _products(blocks, *step), pairs)
    return [(one, other, each[one]) for (one, other), each in zip(pairs.values(), products, strict=True)]


def _seed(blocks: Blocks) -> Floats:
    """1 where cells of a few blocks agree best with the cells around them."""
    rows, columns = (length // SEED_CELL for length in blocks.shape[:2])
    whole = blocks[: rows * SEED_CELL, : columns * SEED_CELL]
    cells = whole.reshape(rows, SEED_CELL, columns, SEED_CELL, -1).sum(axis=(1, 3), dtype=np.int16)
    agreement = np.zeros((rows, columns), np.float32)
    for one, other, products in _neighbour_products(cells):
        agreement[one] += products
        agreement[other] += products
    agreement = cv2.resize(cv2.GaussianBlur(agreement, (0, 0), 1), blocks.shape[1::-1])
    return (agreement > np.quantile(agreement, 1 - SEED_SHARE)).astype(np.float32)


def _fits(blocks: Blocks, own_products: Floats, neighbours: list[_Pair], weights: Floats) -> Floats:
    """Each block's correlation with the weighted sum of all but itself and its neighbours, in deviations of chance."""
    parts = [slice(*rows) for rows in bands(len(blocks), 64)]
    total = np.sum(in_parallel(lambda rows: _weighted_sum(blocks[rows], weights[rows]), parts), axis=0)
    fits = np.vstack(in_parallel(lambda rows: _products_with(blocks[rows], total), parts)) - weights * own_products
    for one, other, products in neighbours:
        fits[one] -= weights[other] * products
        fits[other] -= weights[one] * products
    return (fits / (STEPS * np.linalg.norm(total) + 1e-9)).astype(np.float32)


def _shapes(sample: Floats) -> tuple[float, float, float]:
    """Of the region's blocks: the weakest and the strongest colour shape, and the contrast of the grid."""
    vectors = (_basis().T @ sample.reshape(len(sample), -1, 3)).reshape(len(sample), -1)
    mean = vectors.mean(axis=0)
    pattern = (mean @ _whitening(vectors - mean)).reshape(-1, 3)
    powers = np.linalg.eigvalsh(pattern.T @ pattern) * len(sample) / len(pattern)
    return float(powers[0]), float(powers[-1]), grid_contrast(sample.var(axis=0))


@kernel
def _products(blocks: NDArray[Any], down: int, right: int) -> Floats:
    """Of each block with the one so far from it, or zero if there is none."""
    rows, columns, length = blocks.shape
    products = np.zeros((rows, columns), np.float32)
    for row in range(rows - down):
        for column in range(max(-right, 0), columns - max(right, 0)):
            one, other, total = blocks[row, column], blocks[row + down, column + right], np.float32(0)
            for at in range(length):
                total += np.float32(one[at]) * np.float32(other[at])
            products[row, column] = total
    return products


@kernel
def _weighted_sum(blocks: Blocks, weights: Floats) -> Floats:
    total = np.zeros(blocks.shape[2], np.float32)
    for row, column in np.ndindex(weights.shape):
        block, weight = blocks[row, column], weights[row, column]
        for at in range(len(total)):
            total[at] += weight * np.float32(block[at])
    return total


@kernel
def _products_with(blocks: Blocks, pattern: Floats) -> Floats:
    products = np.empty(blocks.shape[:2], np.float32)
    for row, column in np.ndindex(products.shape):
        block, total = blocks[row, column], np.float32(0)
        for at in range(len(pattern)):
            total += np.float32(block[at]) * pattern[at]
        products[row, column] = total
    return products
