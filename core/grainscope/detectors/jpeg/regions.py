"""The regions whose blocks misfit, and what tells an edit from wear.

An edit wipes the quantisation artefacts out on one side of a line, and leaves them whole on the other. A tone curve,
sharpening, a vignette or a lens correction wears them down by degrees, and all over the photo.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from grainscope.detectors.jpeg.misfits import Misfits
from grainscope.traces.regions import Floats, Region, covered, regions_of, tv_denoised

DOUBT = 0.04
"""Taken from every block, in units of the evidence's spread, so that areas that say nothing are not drawn in."""
BLURRED_UNDER = 1.2
"""A spread under which single blocks say too little, and the evidence is first blurred."""
BORDER_COST = 0.45
"""For each block of border, in units of the spread, up to `DEAREST_BORDER`."""
DEAREST_BORDER = 1.5
SMALL_BORDER_COST = 0.35
"""Of that cost, in a second search for a digit or a word."""
SMALLEST_REGION = 3
MOST = 8


@dataclass(frozen=True, eq=False)
class Proposal:
    region: Region
    statistics: dict[str, float]


def propose(misfits: Misfits) -> tuple[Floats, list[Proposal]]:
    """The evidence with its scatter smoothed away, and the regions with the most of it."""
    spread = misfits.spread
    cost = min(BORDER_COST * spread, DEAREST_BORDER)
    evidence = misfits.evidence - np.float32(DOUBT * min(spread, 2))
    smoothed = tv_denoised(cv2.GaussianBlur(evidence, (0, 0), 1.2) if spread < BLURRED_UNDER else evidence, cost, 120)
    cores = list(regions_of(smoothed > 0, SMALLEST_REGION, evidence))[:MOST]
    found = covered(cores, evidence.shape)
    small = regions_of(tv_denoised(evidence, SMALL_BORDER_COST * cost, 30) > 0, SMALLEST_REGION, evidence)
    cores += [region for region in small if region.values(found).mean() < 0.5][: MOST // 2]
    if not cores:
        return smoothed, []
    allowance = max(-0.25 * float(np.median(smoothed[~found])), 0) if not found.all() else 0.0
    unrefuted = cv2.connectedComponents(
        ((tv_denoised(evidence + np.float32(allowance), cost, 50) > 0) | found).view(np.uint8), None, 4
    )[1]
    # Everything that misfits outside these regions is scatter, which an intact photo has little of.
    rest = ~misfits.untestable & ~covered((core.grown(1) for core in cores), evidence.shape)
    misfitting = evidence[rest] > min(spread, 3)
    common = {"spread": spread, "strays": (np.count_nonzero(misfitting) + 0.5) / (len(misfitting) + 20)}
    sides = [_artefacts(core, misfits) for core in cores]
    totals = np.array([float(core.values(evidence).sum()) for core in cores])
    fading = float(
        totals.clip(0) @ [np.clip(each["kept_inside"] + 1 - each["kept_outside"] - 0.3, 0, 0.5) * 2 for each in sides]
    )
    proposals = []
    for core, total, artefacts in zip(cores, totals, sides, strict=True):
        own = {
            "evidence": total - cost * core.perimeter,
            "clean_evidence": float(core.within(~misfits.clipped_or_drawn).values(evidence).sum())
            - cost * core.perimeter,
            # Where faint artefacts are turned round, a change of contrast has moved them. Strong ones can seem so.
            "turned_round": max(-artefacts["kept_inside"], 0) / (1 + spread**4),
            "evidence_a_block": total / max(core.within(~misfits.untestable).size, 1) / spread,
            "fading": fading / (abs(total) + 5),
            "excused": float(core.values(misfits.clipped_or_drawn).mean()),
        }
        proposals.append(Proposal(_completed(core, smoothed > 0, unrefuted, evidence), common | artefacts | own))
    return smoothed, proposals


def _artefacts(region: Region, misfits: Misfits) -> dict[str, float]:
    """The share of the artefacts left just inside the border and just outside it; for a donor's, the reverse."""
    inside = region.ring(-4, -1) if region.grown(-1).size >= 8 else region
    sides = misfits.kept(inside), misfits.kept(region.ring(1, 4))
    (wiped, wiped_error), (whole, whole_error) = sides[::-1] if misfits.is_donors else sides
    return {
        "kept_inside": wiped,
        "kept_outside": whole,
        "artefact_step": min(whole + whole_error, 1) - max(wiped - wiped_error, 0),
        "step_certainty": (whole - max(wiped, 0)) / float(np.hypot(wiped_error, whole_error)),
    }


def _completed(core: Region, misfitting: np.ndarray, unrefuted: np.ndarray, evidence: Floats) -> Region:
    """Joined to other misfits, and widened, across blocks that say nothing either way and that misfits enclose."""
    label = np.bincount(core.values(unrefuted)).argmax()
    whole = core.on(evidence.shape)
    if label and core.values(misfitting).any():
        wide = next(regions_of(unrefuted == label, 1))
        if 3 * core.size > wide.within(misfitting).size:
            whole[wide.window] |= wide.cells & wide.within(misfitting).hull().cells
    return next(regions_of(whole, 1, core.on(evidence.shape).astype(np.float32))).filled(evidence > -1)
