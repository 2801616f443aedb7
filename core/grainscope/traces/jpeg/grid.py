"""Where 8x8 grids lie. On its own grid, a compressed block has unusually many coefficients near zero."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.runtime.kernel import kernel
from grainscope.runtime.vectors import LANES, aligned_zeros
from grainscope.traces.jpeg.blocks import BASIS, SIDE, Floats, Origin

MOST_SITES = 12_000
"""Sites tried on all 64 origins. A larger photo spaces them further apart."""
NEAR_ZERO = 1.0
"""A coefficient of this size counts half. A hard limit of 0.5 would lose the grid under a later compression."""
NEIGHBOURHOOD = 7
"""Side, in sites, of the squares in which a foreign grid is looked for."""
STANDS_OUT = 4.5
"""Standard scores over the other origins from which a square is worth a closer look."""
IN_LINE, HALFWAY = 0.08, 0.11
"""Shares of the first origin's mark: by which one in line with it must exceed its mirror image, and which the one
halfway gets from the first origin's grid alone."""


@dataclass(frozen=True, eq=False)
class GridSurvey:
    sparsity: Floats
    """(rows, columns, 8, 8): how many coefficients are near zero at each site, for each origin."""
    spacing: int

    def likeliest(self, beside: Origin | None = None) -> list[Origin]:
        """The origin that is most marked over the whole photo; `beside` a known one, one that shares no line with it.

        Half of a known grid's lattice shows on every origin in its row and column, so those cannot be told.
        """
        marks = self.sparsity.mean(axis=(0, 1))
        if beside:
            marks = _peaks(marks)
            marks[beside[0], :] = marks[:, beside[1]] = -np.inf
        return [divmod(int(marks.argmax()), SIDE)]

    def in_line(self) -> list[Origin]:
        """An origin in the row or column of (0, 0) that is more marked than a grid there explains, if there is one.

        It is what a crop along one side leaves. A grid marks the origins on either side of it alike.
        """
        marks = self.sparsity.mean(axis=(0, 1))
        lines = np.array([each[:, 0] - each[:, 1:].mean(axis=1) for each in (marks, marks.T)])
        lines -= np.median(lines[:, 1:], axis=1, keepdims=True)
        own, others = lines[:, :1].clip(0.1), lines[:, 1:]
        explained = np.where(np.arange(1, SIDE) == SIDE // 2, HALFWAY * own, others[:, ::-1])
        excess = (others - explained) / own
        axis, place = divmod(int(excess.argmax()), SIDE - 1)
        return [(0, place + 1) if axis else (place + 1, 0)] if excess.max() > IN_LINE else []

    def local_grids(self, known: list[Origin]) -> Iterator[tuple[Origin, BlockMap]]:
        """Up to three origins that stand out somewhere, each with the sites where it does."""
        marks = _peaks(self.sparsity).reshape(*self.sparsity.shape[:2], -1)
        if known:
            # A grid marks the other origins too, more in some places than in others: take its whole imprint out.
            beside = np.ones((SIDE, SIDE), np.bool_)
            for row, column in known:
                beside[row, :] = beside[:, column] = False
            marks *= beside.ravel()
            imprint = marks.mean(axis=(0, 1))
            imprint /= np.linalg.norm(imprint) + 1e-6
            marks -= (marks @ imprint)[..., None] * imprint
        marks /= np.sqrt((marks**2).mean(axis=2, keepdims=True) + 0.01)
        scores = cv2.blur(marks, (NEIGHBOURHOOD, NEIGHBOURHOOD), borderType=cv2.BORDER_CONSTANT) * NEIGHBOURHOOD
        best = scores.max(axis=(0, 1))
        for index in np.argsort(-best, kind="stable")[:3]:
            if best[index] > STANDS_OUT:
                sites = scores[..., index] > best[index] / 2
                _, labels = cv2.connectedComponents(sites.view(np.uint8))
                peak = labels.flat[scores[..., index].argmax()]
                yield divmod(int(index), SIDE), BlockMap(labels == peak, self.spacing)


def survey_grids(luma: NDArray[np.uint8]) -> GridSurvey:
    """The photo must have at least 15 pixels each way."""
    spacing = SIDE * max(1, int(np.ceil(np.sqrt(luma.size / MOST_SITES) / SIDE)))
    rows, columns = ((side - 2 * SIDE + 1) // spacing + 1 for side in luma.shape)
    sparsity = np.zeros((rows, columns, SIDE, SIDE), np.float32)
    width = columns + -columns % LANES
    _sparsity(
        np.ascontiguousarray(luma),
        spacing,
        BASIS,
        aligned_zeros(15, 15 * width),
        aligned_zeros(15, 8 * width),
        sparsity,
    )
    return GridSurvey(sparsity, spacing)


def _peaks(sparsity: Floats) -> Floats:
    """Less what whole rows and columns of origins share: half an alignment already raises the count."""
    centring = np.eye(SIDE, dtype=np.float32) - 1 / SIDE
    return (sparsity.reshape(-1, SIDE * SIDE) @ np.kron(centring, centring)).reshape(sparsity.shape)


@kernel
def _sparsity(
    luma: NDArray[np.uint8], spacing: int, basis: Floats, pixels: Floats, across: Floats, sparsity: Floats
) -> None:
    """A whole row of sites is worked on at once, so that every inner loop is long.

    For each of the sites' 15 rows, `pixels` has room for their 15 columns and `across` for 8 frequencies.
    """
    columns, width = sparsity.shape[1], across.shape[1] // 8
    counts = np.empty(8 * width, np.float32)
    for row in range(sparsity.shape[0]):
        for y in range(15):
            line = luma[row * spacing + y]
            for x in range(15):
                for column in range(columns):
                    pixels[y, np.uint64(x * width + column)] = line[np.uint64(column * spacing + x)]
        for left in range(8):
            for y in range(15):
                eight = pixels[y, left * width :]
                for u in range(8):
                    out = across[y, u * width :]
                    for column in range(width):
                        total = np.float32(0)
                        for k in range(8):
                            total += basis[u, k] * eight[np.uint64(k * width + column)]
                        out[column] = total
            for top in range(8):
                _count_near_zero(across[top : top + 8], basis, counts)
                for column in range(columns):
                    total = np.float32(0)
                    for u in range(8):
                        total += counts[np.uint64(u * width + column)]
                    sparsity[row, column, top, left] = total


@kernel
def _count_near_zero(lines: Floats, basis: Floats, counts: Floats) -> None:
    """Down each column of eight. Even frequencies need only sums of mirrored values, odd ones differences."""
    half = np.float32(NEAR_ZERO**2)
    for index in range(len(counts)):
        count = np.float32(0)
        for pair in range(4):
            even, odd = np.float32(0), np.float32(0)
            for k in range(4):
                even += basis[2 * pair, k] * (lines[k, index] + lines[7 - k, index])
                odd += basis[2 * pair + 1, k] * (lines[k, index] - lines[7 - k, index])
            even, odd = half + even * even, half + odd * odd
            count += half * (even + odd) / (even * odd)
        counts[index] = count
