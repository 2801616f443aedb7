"""Regions in which the fingerprint is absent, with the statistics that tell a paste from a weak place."""

import cv2
import numpy as np

from grainscope.detectors.sensor.contract import Agreement, Floats
from grainscope.detectors.sensor.expectation import Expectation, expectation
from grainscope.traces.regions import MARGIN, Cells, Region, covered, opened, regions_of, tv_denoised

ABSENT, SUSPECT = 0.5, 0.55
"""The share of the expected strength under which a cell speaks for a paste."""
BORDER_COST, LEAST_BORDER_COST = 0.45, 0.2
"""In deviations of chance, and in cells. Weaker signals are smoothed more, so that chance makes few regions."""
GRID_SIGNAL, FEWEST_CELLS = 2.0, 12
"""A cell of the grid shows an intact fingerprint by so many deviations, if that leaves so many cells each way."""
SMALLEST_REGION = 9
LARGEST_SHARE = 0.5
"""Of the photo. With more missing, what is left cannot say what to expect."""
LEAST_SPREAD = 0.1
SHARES = np.geomspace(0.01, 1, 100)
"""What an untouched region might truly keep. Innocent causes weaken a fingerprint by a factor, seldom to nothing."""
CLIPPED = 245
MOST_EXAMINED = 3
ROUNDS = 150


def absent_regions(measured: Agreement) -> tuple[Expectation, list[Region]]:
    """What to expect of the photo, and the regions that fall far short of it.

    A paste of unusual content would teach the fit that such content carries nothing, and so hide itself. So suspects
    are first sought with what phones do in general, and the fit is made without them.
    """
    suspects = _regions(measured, expectation(measured, rounds=0), SUSPECT)[:2]
    expected = expectation(measured, covered((each.grown(1) for each in suspects), measured.observed.shape))
    return expected, _regions(measured, expected, ABSENT)


def statistics(measured: Agreement, region: Region) -> dict[str, float]:
    """Against a fit to the rest of the photo alone. `terms.MEANINGS` says what each one is."""
    inside = region.on(measured.observed.shape)
    expected = expectation(measured, inside)
    weight, share = expected.weight, expected.share(measured.observed)
    reach = int(np.clip(np.sqrt(region.size) / 5, 2, MARGIN))

    def kept(cells: Cells) -> tuple[float, float]:
        total = float(weight[cells].sum()) + 1e-6
        return float((weight * share)[cells].sum()) / total, total**-0.5

    core = region.grown(-1).on(inside.shape)
    (own, error), (around, around_error) = kept(inside), kept(region.ring(0, reach).on(inside.shape))
    rim, rim_error = kept(region.ring(-reach, 0).on(inside.shape))
    level = expected.level[core if core.any() else inside]
    observed = measured.observed[core if core.any() else inside]
    signal = float(np.sqrt(np.square(level).sum())) + 1e-6
    left = float(level @ observed) / signal**2
    mean_weight = float(weight[inside].mean()) + 1e-9
    spread = _spread_elsewhere(weight, share, inside)
    return {
        "shortfall_certainty": (1 - own) / error,
        "beyond_spread": float(np.hypot(np.log(SHARES) / spread, (max(own, 0) - SHARES) / error).min()),
        "fingerprint_left": max(left, 0) + 1 / signal,
        "still_there": left * signal,
        "rim_certainty": (around - rim) / np.hypot(around_error, rim_error),
        "expected_here": mean_weight / float(weight[~inside].mean() + 1e-9),
        "cells": float(region.size),
        "share_of_photo": float(inside.mean()),
        "compactness": 4 * np.pi * region.size / region.perimeter**2,
        "along_frame": (inside[[0, -1]].sum() + inside[:, [0, -1]].sum()) / region.perimeter,
        "clipping": float(np.average(measured.colours[inside].max(axis=1) > CLIPPED, weights=weight[inside] + 1e-9)),
        "finest_part": float(measured.fine),
        "darkness": float(np.average(measured.colours[inside].mean(axis=1), weights=weight[inside] + 1e-9)),
    }


def _regions(measured: Agreement, expected: Expectation, under: float) -> list[Region]:
    """Seek regions on a grid that is coarser the fainter the fingerprint is: a finer outline would trace chance."""
    weight = expected.weight
    typical = float(weight.mean()) + 1e-9
    evidence = (weight / typical * (under - expected.share(measured.observed))).astype(np.float32)
    side = float(np.clip(GRID_SIGNAL / np.sqrt(typical), 1, max(1, min(weight.shape) / FEWEST_CELLS)))
    coarse = cv2.resize(evidence, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)
    coarse = tv_denoised(coarse, max(BORDER_COST / np.sqrt(typical) / side, LEAST_BORDER_COST), ROUNDS)
    cells = cv2.resize(coarse, weight.shape[::-1]) > 0
    regions = regions_of(opened(cells & (weight > 0), 1), SMALLEST_REGION, evidence)
    return [each.filled(weight >= 0) for each in regions if each.size < LARGEST_SHARE * cells.size][:MOST_EXAMINED]


def _spread_elsewhere(weight: Floats, share: Floats, inside: Cells) -> float:
    """How much the share varies beyond chance between other places of about a region's size."""
    side = max(3, int(np.sqrt(inside.sum()) / 1.5))
    others = weight * ~inside
    total, kept = (
        cv2.boxFilter(each, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
        for each in (others, others * share)
    )
    total = np.maximum(total, 1e-6)
    excess = np.square(kept / total - 1) - 1 / total
    return float(np.sqrt(max(0.0, np.average(excess, weights=np.minimum(total, total.mean()) ** 2)) + LEAST_SPREAD**2))
