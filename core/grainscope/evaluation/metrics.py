"""How well one mask and one score map match the truth, pixel by pixel."""

from math import sqrt

import numpy as np
from numpy.typing import NDArray

METRICS = ("precision", "recall", "f1", "accuracy", "iou", "mcc", "auc")
BALANCED = tuple(f"balanced_{name}" for name in METRICS)
"""The same with edited and untouched pixels weighted equally, which leaves recall and AUC as they are."""
FOUND_MCC = 0.2
"""A mask lies on the edit if its MCC is above this."""


def pixel_metrics(mask: NDArray[np.bool_], score: NDArray[np.uint8], truth: NDArray[np.bool_]) -> dict[str, float]:
    """`truth` must have both kinds of pixel. No border is ignored, and no map is inverted."""
    tp, fp, fn, tn = _counts(mask, truth)
    area = _auc(score, truth)
    balanced = _from_counts(tp / (tp + fn), fp / (fp + tn), fn / (tp + fn), tn / (fp + tn))
    return dict(zip(METRICS + BALANCED, (*_from_counts(tp, fp, fn, tn), area, *balanced, area), strict=True))


def mcc(mask: NDArray[np.bool_], truth: NDArray[np.bool_]) -> float:
    return _from_counts(*_counts(mask, truth))[METRICS.index("mcc")]


def _counts(mask: NDArray[np.bool_], truth: NDArray[np.bool_]) -> tuple[int, int, int, int]:
    """True and false positives, false and true negatives."""
    edited, marked, hits = (int(np.count_nonzero(pixels)) for pixels in (truth, mask, mask & truth))
    return hits, marked - hits, edited - hits, truth.size - edited - marked + hits


def _from_counts(tp: float, fp: float, fn: float, tn: float) -> tuple[float, ...]:
    scale = sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return (
        tp / (tp + fp) if tp else 0.0,
        tp / (tp + fn),
        2 * tp / (2 * tp + fp + fn),
        (tp + tn) / (tp + fp + fn + tn),
        tp / (tp + fp + fn),
        (tp * tn - fp * fn) / scale if scale else 0.0,
    )


def _auc(score: NDArray[np.uint8], truth: NDArray[np.bool_]) -> float:
    """The chance that an edited pixel scores above an untouched one, a tie counting half."""
    edited, untouched = (np.bincount(values, minlength=256) / len(values) for values in (score[truth], score[~truth]))
    return float(edited @ (np.cumsum(untouched) - untouched / 2))
