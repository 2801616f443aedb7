"""A Wiener filter on overlapping 8x8 DCT blocks, as a compiled loop.

On compressed scenes it keeps more of a fingerprint than the customary wavelet filter does. A row of blocks is laid out
as [row in the block][column in the block][block], so that every loop runs along blocks and becomes vector code.
"""

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel

BLOCK = 8
LANES = 64
"""Blocks side by side in one tile."""
TILE_WIDTH = (LANES - 1) * BLOCK
"""What is left of a tile's blocks when they have been shifted."""
GRIDS = ((1, 3), (3, 7), (5, 1), (7, 5), (0, 6), (2, 2), (4, 4), (6, 0))
"""Origins of the block grids that are averaged. None is a JPEG's own, and the first four are evenly spread too."""
QUIET_VARIANCE = np.float32(2)
"""Rounding and compression leave this much doubt even where the residual is smooth."""
DARK, SATURATED = 8, 250
"""Outside these levels a pixel does not respond to light in proportion, so it carries no fingerprint."""
SCALE = 6
"""Fills the range of a byte."""

Floats = NDArray[np.float32]

_GRIDS = np.array(GRIDS)
_ROW = BLOCK * LANES
_PITCH = LANES + 1
_C1, _C2, _C3, _C4, _C5, _C6, _C7 = (np.cos(np.arange(1, 8) * np.pi / 16) / 2).astype(np.float32)


@kernel
def filter_tile(luma: NDArray[np.uint8], grids: int, variance: float, noise: NDArray[np.int8]) -> None:
    """Write what a filter for noise of this `variance` removes, weighted by how well each block shows a fingerprint.

    The weight is the root of the block's brightness over its residual's variance: a tone curve flattens the bright end.
    `noise` has whole blocks of rows, and `TILE_WIDTH` columns. `luma` has one more block on every side.
    """
    rows = len(luma)
    levels, total = np.empty((rows, BLOCK, _PITCH), np.float32), np.zeros((rows, BLOCK, _PITCH), np.float32)
    for y in range(rows):
        line = luma[y]
        for x in range(BLOCK):
            for lane in range(_PITCH):
                levels[y, x, lane] = line[lane * BLOCK + x]
    blocks, spare = np.empty(BLOCK * _ROW, np.float32), np.empty(BLOCK * _ROW, np.float32)
    power, gains = np.empty(BLOCK * _ROW, np.float32), np.empty(2 * LANES, np.float32)
    flat_levels, flat_total = levels.reshape(-1), total.reshape(-1)
    for first, left in _GRIDS[:grids]:
        for top in range(first, rows - BLOCK, BLOCK):
            for place in range(BLOCK * BLOCK):
                at = _offset(top, left, place)
                for lane in range(LANES):
                    blocks[place * LANES + lane] = flat_levels[at + np.uint64(lane)]
            _forward(blocks, spare)
            _forward(spare, blocks)
            _shrink(blocks, spare, power, gains, np.float32(variance), np.float32(SCALE / grids))
            _inverse(blocks, spare)
            _inverse(spare, blocks)
            for place in range(BLOCK * BLOCK):
                at = _offset(top, left, place)
                for lane in range(LANES):
                    flat_total[at + np.uint64(lane)] += blocks[place * LANES + lane] * gains[lane]
    joined, most = np.empty(TILE_WIDTH, np.float32), np.float32(127)
    for y in range(len(noise)):
        out, line, at = noise[y], luma[y + BLOCK, BLOCK:], np.uint64((y + BLOCK) * BLOCK * _PITCH + 1)
        for lane in range(LANES - 1):
            for x in range(BLOCK):
                joined[lane * BLOCK + x] = flat_total[at + np.uint64(x * _PITCH + lane)]
        for x in range(TILE_WIDTH):
            out[x] = np.int32(np.rint(min(max(joined[x], -most), most))) * ((line[x] > DARK) & (line[x] < SATURATED))


@kernel
def _offset(top: int, left: int, place: int) -> np.uint64:
    y, x = top + place // BLOCK, left + place % BLOCK
    return np.uint64((y * BLOCK + x % BLOCK) * _PITCH + x // BLOCK)


@kernel
def _shrink(blocks: Floats, spare: Floats, power: Floats, gains: Floats, noise: np.float32, scale: np.float32) -> None:
    """Leave each coefficient's share of noise, its variance taken from its neighbours, and each block's weight."""
    for lane in range(LANES):
        gains[lane], gains[LANES + lane], blocks[lane] = blocks[lane], 0, 0
    for at in range(BLOCK * _ROW):
        power[at] = blocks[at] * blocks[at]
    _neighbours(power, spare)
    _neighbours(spare, power)
    for place in range(BLOCK * BLOCK):
        for lane in range(LANES):
            kept = blocks[place * LANES + lane] * noise / (power[place * LANES + lane] + noise)
            blocks[place * LANES + lane] = kept
            gains[LANES + lane] += kept * kept
    for lane in range(LANES):
        brightness, variance = gains[lane] / np.float32(BLOCK), gains[LANES + lane] / np.float32(BLOCK**2)
        gains[lane] = scale * np.sqrt(brightness) / (variance + QUIET_VARIANCE)


# Each of the next three works down the blocks and transposes them, so that twice makes it two-dimensional.


@kernel
def _forward(source: Floats, target: Floats) -> None:
    for column in range(BLOCK):
        for lane in range(LANES):
            x0, x1, x2, x3, x4, x5, x6, x7 = _load(source, column * LANES + lane)
            s0, s1, s2, s3, d0, d1, d2, d3 = x0 + x7, x1 + x6, x2 + x5, x3 + x4, x0 - x7, x1 - x6, x2 - x5, x3 - x4
            y0, y4 = _C4 * (s0 + s3 + (s1 + s2)), _C4 * (s0 + s3 - (s1 + s2))
            y2, y6 = _C2 * (s0 - s3) + _C6 * (s1 - s2), _C6 * (s0 - s3) - _C2 * (s1 - s2)
            y1, y3, y5, y7 = _odd(d0, d1, d2, d3)
            _store(target, column * _ROW + lane, (y0, y1, y2, y3, y4, y5, y6, y7))


@kernel
def _inverse(source: Floats, target: Floats) -> None:
    for column in range(BLOCK):
        for lane in range(LANES):
            y0, y1, y2, y3, y4, y5, y6, y7 = _load(source, column * LANES + lane)
            p, q, r, t = _C4 * (y0 + y4), _C4 * (y0 - y4), _C2 * y2 + _C6 * y6, _C6 * y2 - _C2 * y6
            s0, s1, s2, s3 = p + r, q + t, q - t, p - r
            d0, d1, d2, d3 = _odd(y1, y3, y5, y7)
            values = s0 + d0, s1 + d1, s2 + d2, s3 + d3, s3 - d3, s2 - d2, s1 - d1, s0 - d0
            _store(target, column * _ROW + lane, values)


@kernel
def _neighbours(source: Floats, target: Floats) -> None:
    half, third = np.float32(1 / 2), np.float32(1 / 3)
    for column in range(BLOCK):
        for lane in range(LANES):
            a, b, c, d, e, f, g, h = _load(source, column * LANES + lane)
            first = (a + b) * half, (a + b + c) * third, (b + c + d) * third, (c + d + e) * third
            last = (d + e + f) * third, (e + f + g) * third, (f + g + h) * third, (g + h) * half
            _store(target, column * _ROW + lane, first + last)


@kernel
def _odd(a: np.float32, b: np.float32, c: np.float32, d: np.float32) -> tuple[np.float32, ...]:
    """The odd half of the transform, which is its own transpose."""
    return (
        _C1 * a + _C3 * b + _C5 * c + _C7 * d,
        _C3 * a - _C7 * b - _C1 * c - _C5 * d,
        _C5 * a - _C1 * b + _C7 * c + _C3 * d,
        _C7 * a - _C5 * b + _C3 * c - _C1 * d,
    )


@kernel
def _load(source: Floats, at: int) -> tuple[np.float32, ...]:
    first = source[at], source[at + _ROW], source[at + 2 * _ROW], source[at + 3 * _ROW]
    return (*first, source[at + 4 * _ROW], source[at + 5 * _ROW], source[at + 6 * _ROW], source[at + 7 * _ROW])


@kernel
def _store(target: Floats, at: int, values: tuple[np.float32, ...]) -> None:
    for row in range(BLOCK):
        target[at + row * LANES] = values[row]
