"""The reference pattern (Eq. 6 to 8), and each block's correlation with it (Eq. 9)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.kernel import kernel
from grainscope.runtime.work import Progress, bands, in_parallel, part, unwatched

Plane = NDArray[np.float32]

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


class Correlator:
    """Takes the residual a channel at a time, and keeps only sums for each block, so that one plane is enough."""

    def __init__(self, shape: tuple[int, int], size: int) -> None:
        self._size = size
        self._down, self._across = shape[0] // size, shape[1] // size
        self._spans = bands(self._down if self._across else 0, max(BAND_ROWS // size, 1))
        self._channels: list[tuple[NDArray[np.float64], bool]] = []
        self._moments = np.zeros((3, self._down, self._across))

    def add(self, residual: Plane, progress: Progress = unwatched) -> None:
        """Average a channel's whole blocks, in the form that is more periodic, and compare each block with that."""
        size = self._size
        if not self._spans:
            self._channels.append((np.zeros((size, size)), False))
            return
        sums = in_parallel(lambda span: _block_sums(residual, size, *span), self._spans, part(progress, 0, 0.5))
        signed, magnitudes = np.sum(sums, axis=0) / (self._down * self._across)
        absolute = _periodicity(magnitudes) > _periodicity(signed)
        pattern = magnitudes if absolute else signed
        self._channels.append((pattern, absolute))
        level = float(pattern.mean())
        tiled = np.tile((pattern - level).astype(np.float32), self._across)
        in_parallel(
            lambda span: _add_moments(residual, tiled, level, absolute, *span, self._moments),
            self._spans,
            part(progress, 0.5, 1),
        )

    def pattern(self) -> Pattern:
        patterns, absolute = zip(*self._channels, strict=True)
        return Pattern(np.stack(patterns, axis=-1), absolute)

    def correlation(self) -> Plane:
        """Pearson's coefficient for each whole block, over all channels together; 0 where the block is constant."""
        pattern = self.pattern().values
        sums, squares, products = self._moments
        spread = squares - sums * sums / pattern.size
        scale = np.sqrt(spread.clip(0) * pattern.var() * pattern.size)
        varied = (spread > CONSTANT_BLOCK * squares) & (scale > 0)
        found = np.divide(products - pattern.mean() * sums, scale, out=np.zeros_like(scale), where=varied)
        return found.astype(np.float32).clip(-1, 1)


def _periodicity(pattern: NDArray[np.float64]) -> float:
    """The summed magnitudes of the orthonormal DCT, without its first coefficient."""
    size = len(pattern)
    basis = np.cos(np.pi / size * np.outer(np.arange(size), np.arange(size) + 0.5))
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    return float(np.abs(basis @ pattern @ basis.T).ravel()[1:].sum())


@kernel
def _block_sums(residual: Plane, size: int, start: int, stop: int) -> NDArray[np.float64]:
    """The signed and the absolute sum of the blocks in these rows of blocks."""
    across = residual.shape[1] // size
    sums = np.zeros((2, size, size))
    for y in range(size):
        signed, magnitudes = np.zeros(across * size, np.float32), np.zeros(across * size, np.float32)
        for block_row in range(start, stop):
            row = residual[block_row * size + y]
            for column in range(len(signed)):
                signed[column] += row[column]
                magnitudes[column] += abs(row[column])
        for block in range(across):
            for x in range(size):
                sums[0, y, x] += signed[block * size + x]
                sums[1, y, x] += magnitudes[block * size + x]
    return sums


@kernel
def _add_moments(
    residual: Plane, tiled: Plane, level: float, absolute: bool, start: int, stop: int, moments: NDArray[np.float64]
) -> None:
    """Add each block's sum, sum of squares, and product with the pattern, which is `tiled` plus `level`."""
    size, width = tiled.shape
    for block_row in range(start, stop):
        sums, squares, products = np.zeros(width, np.float32), np.zeros(width, np.float32), np.zeros(width, np.float32)
        for y in range(size):
            row, reference = residual[block_row * size + y], tiled[y]
            for column in range(width):
                value = abs(row[column]) if absolute else row[column]
                sums[column] += value
                squares[column] += value * value
                products[column] += value * reference[column]
        for block in range(width // size):
            total = square = product = 0.0
            for column in range(block * size, (block + 1) * size):
                total += sums[column]
                square += squares[column]
                product += products[column]
            moments[0, block_row, block] += total
            moments[1, block_row, block] += square
            moments[2, block_row, block] += product + level * total
