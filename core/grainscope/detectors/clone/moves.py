"""A second search, at full size, for copies that were only moved: a small one is lost in a large photo's overview.

The peaks of a band-pass filter move with the pixels. Each gets short codes from the signs around it, and peaks with
the same code vote for the distance between them.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.candidates import Candidate
from grainscope.runtime.kernel import kernel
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
    far = np.maximum(*np.abs(shifts).T) >= APART
    first, shifts = first[far], shifts[far]
    _, kinds, votes = np.unique(shifts @ (1, 4 * grey.shape[1]), return_inverse=True, return_counts=True)
    progress(1)
    candidates = []
    for kind in np.argsort(-votes, kind="stable")[: 4 * MOST]:
        voters = np.flatnonzero(kinds == kind)
        points = places[first[voters[:: len(voters) // 500 + 1]]].astype(np.float64)
        near = np.logical_and(*(np.abs(each - each[:, None]) < NEARBY for each in points.T.astype(np.int32)))
        points = points[near[near.sum(axis=1).argmax()]]
        if len(points) >= FEWEST_VOTES:
            transform = np.eye(3)
            transform[:2, 2] = shifts[voters[0]]
            candidates.append(Candidate(transform, points, len(points), full_size=True))
        if len(candidates) == MOST:
            break
    return candidates


def _peaks(grey: NDArray[np.uint8], top: int, bottom: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The places (x, y) and codes of the peaks in a band of rows."""
    start = max(top - MARGIN, 0)
    band = grey[start : bottom + MARGIN]
    stride = 2 if grey.size <= SMALL_PHOTO else 4
    padded = cv2.copyMakeBorder(band, *[3 * stride // 2 - 2] * 4, cv2.BORDER_REFLECT_101).astype(np.int16)
    if stride == 4:
        response = _nines(_nines(padded, 1, 0, 1), 3, 9, -1)
    else:
        response = cv2.GaussianBlur(_nines(padded, 1, 81, -9), (5, 5), 0)
    reach = stride * int(_AROUND.max())
    # Along a drawn line every pixel ties for the peak, so their number is bounded.
    found = np.empty((band.size // (3 * stride**2), 2 + len(_OFFSETS)), np.int64)
    rows = max(top - start, reach), min(bottom - start, len(band) - reach)
    found = found[
        : _coded_peaks(response, *rows, reach, 3 * stride // 2, stride * _OFFSETS @ (grey.shape[1], 1), found)
    ]
    return found[:, :2] + (0, start), found[:, 2:]


@kernel
def _nines(values: NDArray[np.int16], gap: int, middle: int, each: int) -> NDArray[np.int16]:
    """For every 3 by 3 values that lie `gap` apart: `each` times their sum, and `middle` times the middle one."""
    sums = np.empty((len(values) - 2 * gap, values.shape[1] - 2 * gap), np.int16)
    columns = np.empty(values.shape[1], np.int16)
    for y in range(len(sums)):
        above, line, below, out = values[y], values[y + gap], values[y + 2 * gap], sums[y]
        for x in range(len(columns)):
            columns[x] = above[x] + line[x] + below[x]
        own, centre, right = line[gap:], columns[gap:], columns[2 * gap :]
        for x in range(len(out)):
            out[x] = each * (columns[x] + centre[x] + right[x]) + middle * own[x]
    return sums


@kernel
def _coded_peaks(
    response: NDArray[np.int16],
    top: int,
    bottom: int,
    margin: int,
    radius: int,
    offsets: NDArray[np.int64],
    found: NDArray[np.int64],
) -> int:
    """Fill `found` with x, y and the codes of each place that is the highest within `radius`; return their number.

    `offsets` are steps in the flattened response.
    """
    count, width = 0, response.shape[1]
    highest, peaks = np.empty(width, np.int16), np.zeros(width // 8 * 8 + 8, np.bool_)
    eights, flat = peaks.view(np.uint64), response.ravel()
    for y in range(top, bottom):
        line = response[y]
        for x in range(width):
            highest[x] = max(line[x], np.int16(FAINTEST + 1))
        for gap in range(1, radius + 1):
            above, below = response[y - gap], response[y + gap]
            for x in range(width):
                highest[x] = max(highest[x], above[x], below[x])
        line, inner, own = line[margin : width - margin], peaks[margin:], highest[margin:]
        for x in range(len(line)):
            inner[x] = line[x] >= own[x]
        for gap in range(1, radius + 1):
            before, after = highest[margin - gap :], highest[margin + gap :]
            for x in range(len(line)):
                inner[x] &= line[x] >= max(before[x], after[x])
        for eight in range(len(eights)):
            if not eights[eight]:
                continue
            for x in range(8 * eight, 8 * eight + 8):
                if peaks[np.uint64(x)] and count < len(found):
                    found[count, 0], found[count, 1] = x, y
                    for code in range(len(offsets)):
                        bits = 0
                        for bit in range(BITS):
                            bits |= int(flat[np.uint64(y * width + x + offsets[code, bit])] > 0) << bit
                        found[count, 2 + code] = bits
                    count += 1
    return count


def _same(codes: NDArray[np.int64]) -> NDArray[np.intp]:
    """(2, pairs): the peaks that share a code. Each is paired with three at most, which bounds the work."""
    codes, order = np.divmod(np.sort(codes * len(codes) + np.arange(len(codes))), max(len(codes), 1))
    firsts = {gap: np.flatnonzero(codes[:-gap] == codes[gap:]) for gap in (1, 2, 3)}
    return np.concatenate([np.stack([order[first], order[first + gap]]) for gap, first in firsts.items()], axis=1)
