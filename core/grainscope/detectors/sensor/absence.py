"""Regions in which the fingerprint is absent, with the statistics that tell a paste from a weak place."""

import cv2
import numpy as np

from grainscope.detectors.sensor.contract import Agreement, Floats
from grainscope.detectors.sensor.expectation import Expectation, expectation
from grainscope.traces.regions import Cells, Region, covered, opened, regions_of, tv_denoised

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
    kept, error = _kept(weight[inside], share[inside])
    core = region.grown(-1).on(inside.shape)
    left, left_error = _kept(weight[core], share[core]) if core.any() else (kept, error)
    spread = _spread_elsewhere(weight, share, inside)
    return {
        "absence": float(np.hypot(np.log(SHARES) / spread, (max(kept, 0) - SHARES) / error).min()),
        "fingerprint_left": max(left, 0) + left_error,
        "share_of_photo": float(inside.mean()),
        "compactness": 4 * np.pi * region.size / region.perimeter**2,
        "along_frame": (inside[[0, -1]].sum() + inside[:, [0, -1]].sum()) / region.perimeter,
        "clipping": float(np.average(measured.colours[inside].max(axis=1) > CLIPPED, weights=weight[inside] + 1e-9)),
        "finest_part": float(measured.fine),
        "darkness": float(np.average(measured.colours[inside].mean(axis=1), weights=weight[inside] + 1e-9)),
    }


def _kept(weight: Floats, share: Floats) -> tuple[float, float]:
    """The share of the expected strength that some cells have together, and its standard error."""
    total = float(weight.sum()) + 1e-6
    return float(weight @ share) / total, total**-0.5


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
