"""The reference pattern (Eq. 6 to 8), and each block's correlation with it (Eq. 9)."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from grainscope.work import Progress, bands, in_parallel, unwatched

Planes = NDArray[np.float32]

BAND_ROWS = 256
CONSTANT_BLOCK = 1e-6  # A variance below this share of the mean square is the rounding of 32-bit sums.


@dataclass(frozen=True, eq=False)
class Pattern:
    values: NDArray[np.float64]
    """(block size, block size, channels): the mean block of the residual, in 8-bit levels."""
    absolute: tuple[bool, ...]
    """For each channel, whether magnitudes were averaged (Eq. 7), and not signed values (Eq. 6)."""

    @property
    def channels(self) -> tuple[str, ...]:
        return ("red", "green", "blue") if len(self.absolute) == 3 else ("grey",)

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple("absolute" if absolute else "signed" for absolute in self.absolute)

    @property
    def centred(self) -> NDArray[np.float64]:
        """Each channel less its mean, so that signed and absolute patterns can share one scale."""
        return self.values - self.values.mean((0, 1))


def estimate_pattern(residual: Planes, size: int, progress: Progress = unwatched) -> Pattern:
    """Average the whole blocks of a (channels, rows, columns) residual, in the form that is more periodic."""
    channels, rows, columns = residual.shape
    if rows < size or columns < size:
        return Pattern(np.zeros((size, size, channels)), (False,) * channels)
    sums = in_parallel(lambda span: _block_sums(residual, size, *span), _spans(rows, size), progress)
    signed, magnitudes = np.sum(sums, axis=0) / ((rows // size) * (columns // size))
    absolute = _periodicity(magnitudes) > _periodicity(signed)
    chosen = np.where(absolute[:, None, None], magnitudes, signed)
    return Pattern(np.moveaxis(chosen, 0, -1), tuple(absolute.tolist()))


def correlate(residual: Planes, pattern: Pattern, progress: Progress = unwatched) -> NDArray[np.float32]:
    """Pearson's coefficient for each whole block, over all channels together; 0 where the block is constant."""
    size = len(pattern.values)
    centred = np.moveaxis(pattern.values - pattern.values.mean(), -1, 0)
    unit = centred / (np.linalg.norm(centred) or 1)
    tiled = np.ascontiguousarray(np.tile(unit, residual.shape[2] // size), np.float32)
    absolute = np.array(pattern.absolute)
    spans = _spans(residual.shape[1], size)
    return np.concatenate(in_parallel(lambda span: _correlations(residual, tiled, absolute, *span), spans, progress))


def _spans(rows: int, size: int) -> list[tuple[int, int]]:
    """In rows of blocks."""
    return bands(rows // size, max(BAND_ROWS // size, 1))


def _periodicity(patterns: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each channel, the summed magnitudes of the orthonormal DCT without its first coefficient."""
    size = patterns.shape[-1]
    basis = np.cos(np.pi / size * np.outer(np.arange(size), np.arange(size) + 0.5))
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    return np.abs(basis @ patterns @ basis.T).reshape(len(patterns), -1)[:, 1:].sum(axis=1)


@njit(nogil=True, cache=True, fastmath=True)
def _block_sums(residual: Planes, size: int, start: int, stop: int) -> NDArray[np.float64]:
    """(signed or absolute, channels, size, size)."""
    across = residual.shape[2] // size
    sums = np.zeros((2, len(residual), size, size))
    for channel in range(len(residual)):
        for y in range(size):
            signed, magnitudes = np.zeros(across * size, np.float32), np.zeros(across * size, np.float32)
            for block_row in range(start, stop):
                row = residual[channel, block_row * size + y]
                for column in range(len(signed)):
                    signed[column] += row[column]
                    magnitudes[column] += abs(row[column])
            for block in range(across):
                for x in range(size):
                    sums[0, channel, y, x] += signed[block * size + x]
                    sums[1, channel, y, x] += magnitudes[block * size + x]
    return sums


@njit(nogil=True, cache=True, fastmath=True)
def _correlations(residual: Planes, tiled: Planes, absolute: NDArray[np.bool_], start: int, stop: int) -> Planes:
    """`tiled` is the centred pattern of length one, repeated along a row of blocks."""
    channels, size, width = tiled.shape
    found = np.zeros((stop - start, width // size), np.float32)
    for block_row in range(start, stop):
        sums, squares, products = np.zeros(width, np.float32), np.zeros(width, np.float32), np.zeros(width, np.float32)
        for channel in range(channels):
            fold = absolute[channel]
            for y in range(size):
                row, reference = residual[channel, block_row * size + y], tiled[channel, y]
                for column in range(width):
                    value = abs(row[column]) if fold else row[column]
                    sums[column] += value
                    squares[column] += value * value
                    products[column] += value * reference[column]
        for block in range(width // size):
            total = square = product = 0.0
            for column in range(block * size, (block + 1) * size):
                total += sums[column]
                square += squares[column]
                product += products[column]
            spread = square - total * total / (channels * size * size)
            if spread > CONSTANT_BLOCK * square:
                found[block_row - start, block] = min(max(product / np.sqrt(spread), -1.0), 1.0)
    return found
