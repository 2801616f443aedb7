"""Which of many pictures may show the same thing, found through search trees and not by trying every pair."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo.registration import MIRRORED, Floats, Keypoints
from grainscope.runtime.work import Progress, bands, part
from grainscope.versions.signature import Signature

INDEXED = 120
"""Keypoints of each picture."""
DIMENSIONS = 32
NEIGHBOURS = 8
MAX_DISTANCE = 0.06
"""Squared, between two reduced descriptors of one place."""
MIN_VOTES = 3
ICON_NEIGHBOURS = 4
ICON_FREQUENCIES = 6
_HALF = np.flatnonzero(np.arange(128) < MIRRORED)


def candidate_pairs(signatures: Sequence[Signature], progress: Progress) -> list[tuple[int, int, int]]:
    """Two positions in the list, the lower first, and how many keypoints they share; those with the most come first."""
    count = len(signatures)
    if count < 2:
        return []
    codes, votes = np.unique(_keypoint_votes(signatures, part(progress, 0, 0.9)), return_counts=True)
    found = dict(zip(codes[votes >= MIN_VOTES].tolist(), votes[votes >= MIN_VOTES].tolist(), strict=True))
    icons = np.array([_icon_code(each.icon) for each in signatures])
    for code in _pair_codes(icons, np.arange(count), count, ICON_NEIGHBOURS, part(progress, 0.9, 1)).tolist():
        found.setdefault(code, 0)
    return [(*divmod(code, count), found[code]) for code in sorted(found, key=lambda code: (-found[code], code))]


def _keypoint_votes(signatures: Sequence[Signature], progress: Progress) -> NDArray[np.int64]:
    sizes = [min(INDEXED, len(each.keypoints.places)) for each in signatures]
    sample = np.concatenate([_unmirrored(each.keypoints) for each in signatures[:: len(signatures) // 200 + 1]])
    if len(sample) < 2:
        return np.zeros(0, np.int64)
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, -DIMENSIONS:].astype(np.float32)
    vectors = np.concatenate([_unmirrored(each.keypoints) @ axes for each in signatures])
    return _pair_codes(vectors, np.repeat(np.arange(len(signatures)), sizes), len(signatures), NEIGHBOURS, progress)


def _unmirrored(keypoints: Keypoints) -> Floats:
    """Descriptors that are the same in a mirror image."""
    values = keypoints.unit_descriptors()[:INDEXED]
    first, second = values[:, _HALF], values[:, MIRRORED[_HALF]]
    return np.hstack([first + second, np.abs(first - second)]) * np.float32(np.sqrt(0.5))


def _icon_code(icon: NDArray[np.uint8]) -> Floats:
    """The sizes of an icon's lowest frequencies, which no turn changes."""
    sizes = np.abs(cv2.dct(icon.astype(np.float32)))[:ICON_FREQUENCIES, :ICON_FREQUENCIES]
    code = np.concatenate([(sizes + sizes.T).ravel()[1:], np.abs(sizes - sizes.T).ravel()])
    return code / (np.linalg.norm(code) + np.float32(1e-3))


def _pair_codes(
    vectors: Floats, owners: NDArray[np.intp], count: int, neighbours: int, progress: Progress
) -> NDArray[np.int64]:
    """One number for the two owners of each vector and each of its near neighbours (Muja and Lowe 2009)."""
    cv2.setRNGSeed(0)
    trees = cv2.flann_Index(vectors, {"algorithm": 1, "trees": 2})
    codes = []
    for start, stop in bands(len(vectors), 10_000):
        nearest, distances = trees.knnSearch(
            vectors[start:stop], min(neighbours + 1, len(vectors)), params={"checks": 48}
        )
        own, others = np.broadcast_arrays(
            owners[start:stop, None], np.where(distances < MAX_DISTANCE, owners[nearest], -1)
        )
        others = np.sort(others, axis=1)  # A repeated pattern votes once for each picture.
        kept = (others >= 0) & (others != own) & (np.diff(others, axis=1, prepend=-1) > 0)
        codes.append(np.minimum(own, others)[kept].astype(np.int64) * count + np.maximum(own, others)[kept])
        progress(stop / len(vectors))
    return np.concatenate(codes)
