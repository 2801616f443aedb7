"""Which of many pictures may show the same thing, found through search trees and not by trying every pair."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.photo.registration import MIRRORED, Floats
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
FEW_QUERIES = 800
"""Up to this many vectors are set against every other, which is then quicker than building the trees."""
_HALF = np.flatnonzero(np.arange(128) < MIRRORED)
_ROOTS = np.sqrt(np.arange(256, dtype=np.float32))


def candidate_pairs(
    signatures: Sequence[Signature], new: NDArray[np.bool_], progress: Progress
) -> list[tuple[int, int, int]]:
    """Two positions in the list, the lower first, and how many keypoints they share; those with the most come first.

    Only the pictures that are `new` are looked up.
    """
    count = len(signatures)
    if count < 2:
        return []
    codes, votes = np.unique(_keypoint_votes(signatures, new, part(progress, 0, 0.9)), return_counts=True)
    votes *= 2 - (new[codes // count] & new[codes % count])  # Two new pictures have both voted.
    found = dict(zip(codes[votes >= MIN_VOTES].tolist(), votes[votes >= MIN_VOTES].tolist(), strict=True))
    icons = np.array([_icon_code(each.icon) for each in signatures])
    for code in _pair_codes(icons, np.arange(count), new, ICON_NEIGHBOURS, part(progress, 0.9, 1)).tolist():
        found.setdefault(code, 0)
    return [(*divmod(code, count), found[code]) for code in sorted(found, key=lambda code: (-found[code], code))]


def _keypoint_votes(signatures: Sequence[Signature], new: NDArray[np.bool_], progress: Progress) -> NDArray[np.int64]:
    indexed = [each.keypoints.descriptors[:INDEXED] for each in signatures]
    if len(sample := np.concatenate(indexed[:: len(indexed) // 200 + 1])) < 2:
        return np.zeros(0, np.int64)
    axes = np.linalg.eigh(np.cov(_unmirrored(sample).T))[1][:, -DIMENSIONS:].astype(np.float32)
    descriptors = np.concatenate(indexed)
    vectors = [_unmirrored(descriptors[start:stop]) @ axes for start, stop in bands(len(descriptors), 2048)]
    owners = np.repeat(np.arange(len(indexed)), [*map(len, indexed)])
    return _pair_codes(np.concatenate(vectors), owners, new, NEIGHBOURS, progress)


def _unmirrored(descriptors: NDArray[np.uint8]) -> Floats:
    """Unit descriptors, in a form that is the same for a mirror image."""
    first, second = (cv2.LUT(descriptors.take(half, axis=1), _ROOTS) for half in (_HALF, MIRRORED[_HALF]))
    joined = cv2.hconcat([first + second, cv2.absdiff(first, second)])
    joined /= np.sqrt(2 * cv2.reduce(descriptors, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32F).clip(1))
    return joined


def _icon_code(icon: NDArray[np.uint8]) -> Floats:
    """The sizes of an icon's lowest frequencies, which no turn changes."""
    sizes = np.abs(cv2.dct(icon.astype(np.float32)))[:ICON_FREQUENCIES, :ICON_FREQUENCIES]
    code = np.concatenate([(sizes + sizes.T).ravel()[1:], np.abs(sizes - sizes.T).ravel()])
    return code / (np.linalg.norm(code) + np.float32(1e-3))


def _pair_codes(
    vectors: Floats, owners: NDArray[np.intp], new: NDArray[np.bool_], neighbours: int, progress: Progress
) -> NDArray[np.int64]:
    """One number for the two owners of each new vector and each of its near neighbours (Muja and Lowe 2009)."""
    queries, count, wanted = np.flatnonzero(new[owners]), len(new), min(neighbours + 1, len(vectors))
    cv2.setRNGSeed(0)
    trees = cv2.flann_Index(vectors, {"algorithm": 1, "trees": 2}) if len(queries) > FEW_QUERIES else None
    codes = [np.zeros(0, np.int64)]
    for start, stop in bands(len(queries), 10_000):
        asked = queries[start:stop]
        if trees:
            nearest, distances = trees.knnSearch(vectors[asked], wanted, params={"checks": 48})
        else:
            distances, nearest = cv2.batchDistance(
                vectors[asked], vectors, cv2.CV_32F, normType=cv2.NORM_L2SQR, K=wanted
            )
        own, others = np.broadcast_arrays(owners[asked, None], np.where(distances < MAX_DISTANCE, owners[nearest], -1))
        others = np.sort(others, axis=1)  # A repeated pattern votes once for each picture.
        kept = (others >= 0) & (others != own) & (np.diff(others, axis=1, prepend=-1) > 0)
        codes.append(np.minimum(own, others)[kept].astype(np.int64) * count + np.maximum(own, others)[kept])
        progress(stop / len(queries))
    return np.concatenate(codes)
