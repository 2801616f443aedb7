"""A second search, at full size, for copies that were only moved: a small one is lost in a large photo's overview.

The peaks of a band-pass filter move with the pixels. Each gets short codes from the signs around it, and peaks with
the same code vote for the distance between them.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.candidates import Candidate
from grainscope.runtime.work import Progress, bands, in_parallel, part

BAND_PIXELS = 1_000_000
MARGIN = 24  # rows that the filters and codes need beyond a band
SMALL_PHOTO = 1_000_000  # pixels; up to here the filter and the codes reach half as far
FAINTEST = 30  # in 81sts of a level; flat areas have only the corners of JPEG blocks
BITS = 20  # few enough that re-saving often leaves a code whole
FEWEST_VOTES = 5
NEARBY = 300  # pixels within which the votes must lie
APART = 32  # pixels
MOST = 4

_AROUND = np.array([(y, x) for y in range(-3, 4) for x in range(-3, 4) if 1 < abs(x) + abs(y) < 6])
_OFFSETS = np.stack([_AROUND[0::2], _AROUND[1::2]])
"""(codes, BITS, 2): down and across, in strides."""


def find_moves(grey: NDArray[np.uint8], progress: Progress) -> list[Candidate]:
    rows = max(4 * MARGIN, BAND_PIXELS // grey.shape[1])
    found = in_parallel(lambda band: _peaks(grey, *band), bands(len(grey), rows), part(progress, 0, 0.7))
    places, codes = (np.concatenate(column) for column in zip(*found, strict=True))
    first, second = np.concatenate(in_parallel(_same, codes.T, part(progress, 0.7, 0.9)), axis=1)
    pairs = np.sort(first * len(places) + second)
    first, second = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(len(places), 1))  # both codes may agree
    shifts = places[second] - places[first]
    far = np.abs(shifts).max(axis=1) >= APART
    first, shifts = first[far], shifts[far]
    _, kinds, votes = np.unique(shifts @ (1, 4 * grey.shape[1]), return_inverse=True, return_counts=True)
    progress(1)
    candidates = []
    for kind in np.argsort(-votes, kind="stable")[: 4 * MOST]:
        voters = np.flatnonzero(kinds == kind)
        points = places[first[voters[:: len(voters) // 500 + 1]]].astype(np.float64)
        near = np.abs(points - points[:, None]).max(axis=2) < NEARBY
        points = points[near[near.sum(axis=1).argmax()]]
        if len(points) >= FEWEST_VOTES:
            transform = np.eye(3)
            transform[:2, 2] = shifts[voters[0]]
            candidates.append(Candidate(transform, points, len(points), full_size=True))
    return candidates[:MOST]


def _peaks(grey: NDArray[np.uint8], top: int, bottom: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The places (x, y) and codes of the peaks in a band of rows."""
    start = max(top - MARGIN, 0)
    band = grey[start : bottom + MARGIN]
    stride = 2 if grey.size <= SMALL_PHOTO else 4
    fine, coarse = (
        cv2.boxFilter(band, cv2.CV_16S, (side, side), normalize=False) for side in (stride - 1, 3 * stride - 3)
    )
    response = 9 * fine - coarse if stride == 4 else cv2.GaussianBlur(9 * (9 * fine - coarse), (5, 5), 0)
    highest = cv2.dilate(response, np.ones((3 * stride + 1,) * 2, np.uint8))
    y, x = np.divmod(np.flatnonzero((response == highest) & (response > FAINTEST)), band.shape[1])
    reach = stride * _AROUND.max()
    keep = (y >= max(top - start, reach)) & (y < min(bottom - start, len(band) - reach))
    keep &= (x >= reach) & (x < band.shape[1] - reach)
    # Along a drawn line every pixel ties for the peak.
    keep[np.flatnonzero(keep)[band.size // (3 * stride**2) :]] = False
    y, x = y[keep], x[keep]
    signs = response.ravel().take((y * band.shape[1] + x)[:, None, None] + stride * _OFFSETS @ (band.shape[1], 1)) > 0
    return np.column_stack([x, y + start]), signs @ (1 << np.arange(BITS))


def _same(codes: NDArray[np.int64]) -> NDArray[np.intp]:
    """(2, pairs): the peaks that share a code. Each is paired with three at most, which bounds the work."""
    order = np.argsort(codes, kind="stable")
    pairs = np.concatenate([np.stack([order[:-gap], order[gap:]]) for gap in (1, 2, 3)], axis=1)
    return pairs[:, codes[pairs[0]] == codes[pairs[1]]]
