"""Each keypoint's closest likenesses elsewhere in the photo."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.keypoints import EVEN, LENGTH, Keypoints
from grainscope.detectors.clone.scene import Floats, stable_order
from grainscope.runtime.kernel import kernel
from grainscope.runtime.vectors import aligned_zeros
from grainscope.runtime.work import Progress, in_parallel

NEAREST = 7
"""Likenesses kept. The last is the yardstick: what has this many equally good ones is a pattern, not a copy."""
CLEARLY_CLOSER = 0.8  # squared distance to a match, over that to the yardstick
ALIKE = 0.02  # squared distances below this are all as good as zero
APART = 20.0  # overview pixels; closer keypoints describe the same thing
UNLIKE = 0.7  # a correlation below this is never a match
UNIT = 2048  # descriptions are rounded to whole numbers, whose sums are exact in any order and on any thread count
BLOCK = 256
REACH = 0.215
"""Keypoints are put in a row in which likenesses lie near each other, and compared within this share of it."""
FEWEST_BLOCKS = 2


class Matches(NamedTuple):
    """The second half repeats the first with `here` and `there` swapped."""

    here: NDArray[np.complex128]
    there: NDArray[np.complex128]
    turn: NDArray[np.complex128]
    """A small step d here is the step `turn` * d there; if mirrored, `turn` * conjugate(d)."""
    mirrored: NDArray[np.bool_]
    weight: NDArray[np.float64]
    """0 to 1: how far the match stands out from the keypoint's other likenesses."""


def match(keypoints: Keypoints, progress: Progress) -> Matches:
    groups = [np.flatnonzero(keypoints.bright == bright) for bright in (False, True)]
    found = in_parallel(lambda group: _pairs(keypoints, group), groups, progress)
    first, second, weight = (np.concatenate(column) for column in zip(*found, strict=True))
    _, once = np.unique(
        np.minimum(first, second) * len(keypoints.places) + np.maximum(first, second), return_index=True
    )
    first, second = np.r_[first[once], second[once]], np.r_[second[once], first[once]]
    odd = keypoints.descriptions[:, EVEN:].copy()
    mirrored = np.einsum("ij,ij->i", odd.take(first, axis=0), odd.take(second, axis=0)) < 0
    frames = keypoints.frames
    turn = frames[second] / np.where(mirrored, frames[first].conj(), frames[first])
    return Matches(keypoints.places[first], keypoints.places[second], turn, mirrored, np.tile(weight[once], 2))


def _pairs(keypoints: Keypoints, group: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Compare the group's pairs once, plain and mirrored together."""
    reach = max(round(REACH * len(group) / BLOCK), FEWEST_BLOCKS)
    whole = np.zeros((size := -(-len(group) // BLOCK) * BLOCK, LENGTH), np.float32)
    rounded = np.rint(keypoints.descriptions.take(group, axis=0) * UNIT)
    order = _in_a_row(rounded[:, :EVEN].astype(np.float64)) if len(group) > reach * BLOCK else np.arange(len(group))
    group, whole[: len(order)] = group[order], rounded.take(order, axis=0)
    blocks = aligned_zeros(size // BLOCK, LENGTH, BLOCK)
    blocks[:] = whole.reshape(-1, BLOCK, LENGTH).swapaxes(1, 2)
    likeness = np.full((size, NEAREST), UNLIKE * UNIT**2, np.float32)
    least, partners, places = likeness[:, 0].copy(), np.zeros(likeness.shape, np.intp), keypoints.places[group]
    _compare_blocks(whole, blocks.reshape(-1, LENGTH * BLOCK), reach, places, least, likeness, partners)
    distance = np.maximum(2 - 2 * likeness / UNIT**2, 0) + ALIKE
    ratio = distance / distance[:, -1:]
    first, rank = np.nonzero(ratio < CLEARLY_CLOSER)
    return group[first], group[partners[first, rank]], 1 - ratio[first, rank]


def _in_a_row(descriptions: NDArray[np.float64]) -> NDArray[np.intp]:
    """Their order along the axis on which they vary most. It is rounded, so that every machine finds the same."""
    axis = np.linalg.eigh(np.cov(descriptions.T))[1][:, -1]
    return stable_order((descriptions @ np.rint(8 * axis * np.sign(axis[np.abs(axis).argmax()]))).astype(np.int64))


@kernel
def _compare_blocks(
    descriptions: Floats,
    blocks: Floats,
    reach: int,
    places: NDArray[np.complex128],
    least: Floats,
    likeness: Floats,
    partners: NDArray[np.intp],
) -> None:
    """The closest blocks first: they hold the best likenesses, so that few of the others need be kept for a while."""
    for gap in range(reach + 1):
        for block in range(gap, len(blocks)):
            top, left = (block - gap) * BLOCK, block * BLOCK
            _keep_nearest(descriptions, blocks[block], top, left, places, least, likeness, partners)


@kernel
def _keep_nearest(
    descriptions: Floats,
    block: Floats,
    top: int,
    left: int,
    places: NDArray[np.complex128],
    least: Floats,
    likeness: Floats,
    partners: NDArray[np.intp],
) -> None:
    """Compare the descriptions from `top` on with the block from `left` on, which is flattened number by number.

    The rows of `likeness` stay in falling order, and end with `least`.
    """
    scores, better = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.bool_)
    eights = better.view(np.uint64)  # few are better, so they are looked for eight at a time
    bars = least[left : left + BLOCK]
    for row in range(BLOCK):
        one, bar = top + row, least[top + row]
        own = descriptions[one]
        for column in range(BLOCK):
            even = np.float32(0)
            for at in range(EVEN):
                even += own[at] * block[at * BLOCK + column]
            scores[column] = even
        for column in range(BLOCK):
            odd = np.float32(0)
            for at in range(EVEN, LENGTH):
                odd += own[at] * block[at * BLOCK + column]
            scores[column] += abs(odd)
        for column in range(len(bars)):
            better[column] = (scores[column] > min(bar, bars[column])) & (column > one - left)
        for eight in range(BLOCK // 8):
            if not eights[eight]:
                continue
            for column in range(8 * eight, 8 * eight + 8):
                other = left + column
                if not better[column]:
                    continue
                gap, score = places[one] - places[other], scores[column]
                for owner, partner in ((one, other), (other, one)):
                    if score <= least[owner] or gap.real**2 + gap.imag**2 < APART**2:
                        continue
                    rank = NEAREST - 1
                    while rank and likeness[owner, rank - 1] < score:
                        likeness[owner, rank] = likeness[owner, rank - 1]
                        partners[owner, rank] = partners[owner, rank - 1]
                        rank -= 1
                    likeness[owner, rank], partners[owner, rank] = score, partner
                    least[owner] = likeness[owner, NEAREST - 1]
