"""The `noise` test: has a region lost the fine noise and detail that the rest of the photo has?"""

import numpy as np

from grainscope.detectors.contract import Detector
from grainscope.detectors.noise.smoothing import BORDER_COST, SMALLEST_REGION, smooth_regions
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress
from grainscope.traces import planes
from grainscope.traces.detail import FLOOR, detail
from grainscope.traces.regions import tv_denoised

SMALLEST_SIDE = 128
LEAST_DETAIL = 0.3
"""Above the floor. Where compression has left less, there is nothing that an edit could take away."""
MOST_DRAWN = 0.5
"""A picture with more flat and drawn cells than this share of the unclipped ones is a graphic, or as good as one."""
FAINTEST_SEAM = 1.2
"""A region with a fainter one is not measured further: the weakest that ever became a finding had 1.8."""

LEVEL = LayerSpec(
    "noise-level",
    "Fine detail and noise",
    "How much fine detail and noise each place has. Smooth things are dark by themselves; "
    "an edit shows as a dark area whose border ignores the scene.",
    "log energy",
    (0.0, 3.0),
)
_LOST = "This region lacks the fine noise and detail around it, along a border that the scene does not explain."
_LOST_INNOCENTLY = (
    "Portrait mode, beauty filters or local noise removal in the camera.",
    "A face or number plate blurred for privacy.",
    "A smooth or out-of-focus object of the same colour as its surroundings, or a drop or smear on the lens.",
)


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    if min(photo.shape) < SMALLEST_SIDE:
        return Result(Outcome.NOT_TESTABLE, f"The photo has fewer than {SMALLEST_SIDE} pixels on one side.")
    unclipped = photo.shared(planes.clipped_share) < 0.25
    if not unclipped.any() or photo.shared(planes.drawn)[unclipped].mean() > MOST_DRAWN:
        return Result(Outcome.NOT_TESTABLE, "Most of the picture is flat or clipped, and has no noise to compare.")
    measured = photo.shared(detail)
    progress(0.3)
    level = tv_denoised(measured.fine, BORDER_COST, rounds=50) - np.float32(np.log(FLOOR))
    has_detail = measured.testable & (level > LEAST_DETAIL)
    if has_detail.sum() < max(2 * SMALLEST_REGION, 0.1 * level.size):
        return Result(Outcome.NOT_TESTABLE, "Compression or noise removal has left too little noise to compare.")

    lack = measured.as_map(np.where(measured.testable, -measured.fine, np.nan))
    score, candidates = np.zeros_like(level), []
    for region, seam in smooth_regions(measured):
        score[region.window][region.cells] = np.maximum(region.values(score), seam / (2 + seam))
        if seam < FAINTEST_SEAM:
            continue
        finding = Finding(region.outline(lack, photo.shape), "noise level", _LOST, 0, LEVEL.key, _LOST_INNOCENTLY)
        statistics = {"seam": seam, "noise_around": float(region.ring(1, 4).values(level).mean())}
        candidates.append(Candidate(LEVEL.key, finding, statistics, lack))
    progress(1)
    return Result(
        Outcome.NOTHING_FOUND,
        "No region clearly lacks the fine noise and detail that surround it.",
        layers=(Layer(LEVEL, measured.as_map(level)),),
        score=measured.as_map(score),
        untestable=measured.as_map(~has_detail),
        candidates=tuple(candidates),
    )


DETECTOR = Detector(
    "noise",
    "Noise and fine detail",
    "Every photo is covered in faint noise and fine detail. Blurring, filling in and redrawing remove them. The test "
    "measures them in small squares, and looks for a region where they stop along a sharp line while colours and "
    "shapes carry on across it, and which is smoother than similar content elsewhere in the photo.",
    "It needs noise or texture around the edit, so it cannot test areas that compression has left smooth. It misses "
    "small or ragged regions, edits that follow an object's outline, and fills to which matching noise was added.",
    ("M. Gardella and others, Noisesniffer, International Workshop on Biometrics and Forensics, 2021 (noise levels).",),
    run,
)
