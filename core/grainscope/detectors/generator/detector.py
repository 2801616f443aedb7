"""The `generator` test: does a region bear a neural decoder's pattern that the rest of the photo lacks?"""

from dataclasses import replace

import numpy as np

from grainscope.detectors.contract import Detector
from grainscope.model.blockmap import BlockMap
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress
from grainscope.traces.generator import PERIOD, generator_pattern
from grainscope.traces.generator_region import BORDER, PatternedRegion, obstacle, patterned_region, usable_blocks
from grainscope.traces.regions import Region, covered, regions_of

MOST_ELSEWHERE = 0.25
"""Where the rest has this share of the pattern's amplitude, the pattern is the whole picture's, and marks no edit."""
NONE_ELSEWHERE = 0.025
"""A wholly generated picture has a much fainter pattern in places. A photo with a strong fill has none elsewhere."""
SMALLEST_PART, SMALLEST_SHARE = 12, 0.1
"""In blocks, and of the largest part's evidence. One pattern is one fill, however many strokes it has."""
SIGNAL_PER_SHAPE = 3.0
"""Standard errors of the region's contrast that count as much as one unit of its weakest colour shape."""

PATTERN = LayerSpec(
    "generator-region",
    "Generated region",
    "Bright where the finest detail repeats every 8 pixels in the way that the photo's most patterned part does. "
    "Faint patches are chance; a generated part shows as a solid bright area.",
    "evidence",
    (0.0, 12.0),
    "inferno",
)
_SEEN = (
    "This region bears a pattern that repeats every 8 pixels, separately in each colour, as the last stage of an image "
    "generator leaves. The rest of the photo lacks it."
)
_INNOCENTLY = (
    "A face or another part that the phone or an app “enhanced” with a neural network.",
    "A montage or a screenshot that shows a generated picture beside other content.",
    "A screen, a print or a fine weave whose period happens to be a whole number of pixels.",
)
_NOTHING = "No region bears a generator's pattern that the rest of the photo lacks."


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    if reason := obstacle(photo):
        return Result(Outcome.NOT_TESTABLE, reason)
    progress(0.1)
    usable = photo.shared(usable_blocks)
    found = patterned_region(photo)
    if photo.shared(generator_pattern).generator_pattern and (not found or found.elsewhere > NONE_ELSEWHERE):
        return Result(Outcome.NOT_TESTABLE, "The picture as a whole bears a generator's pattern.")
    if found and found.elsewhere > MOST_ELSEWHERE:
        found = None
    evidence = found.evidence.values.clip(0) if found else np.zeros(usable.shape, np.float32)
    return Result(
        Outcome.NOTHING_FOUND,
        _NOTHING,
        layers=(Layer(PATTERN, BlockMap(np.where(usable, evidence, np.nan), PERIOD)),),
        score=BlockMap(evidence / (evidence + PATTERN.limits[1]), PERIOD),
        untestable=BlockMap(~usable, PERIOD),
        candidates=_candidates(found, photo) if found else (),
    )


def _candidates(found: PatternedRegion, photo: Photo) -> tuple[Candidate, ...]:
    evidence = found.evidence.values
    parts = list(regions_of(evidence > BORDER, SMALLEST_PART, evidence))
    if not parts:
        return ()
    least = SMALLEST_SHARE * parts[0].values(evidence).sum()
    cells = covered((part for part in parts if part.values(evidence).sum() >= least), evidence.shape)
    outline = Region(np.s_[0 : cells.shape[0], 0 : cells.shape[1]], cells).outline(found.evidence, photo.shape)
    finding = Finding(outline, "generator pattern", _SEEN, 0, PATTERN.key, _INNOCENTLY)
    # A few blocks can be picked to show three shapes, and a JPEG's bias stands out with one: a fill needs both.
    statistics = {
        "pattern": min(found.weakest, found.signal / SIGNAL_PER_SHAPE),
        "block_grid": found.grid,
        "pattern_elsewhere": found.elsewhere,
    }
    trace = replace(found.evidence, values=evidence / np.float32(PATTERN.limits[1]))
    return (Candidate(PATTERN.key, finding, statistics, trace),)


DETECTOR = Detector(
    "generator",
    "Generated region",
    "Programs that fill in or redraw part of a photo build it up from a coarse grid, and leave a faint pattern that "
    "repeats every few pixels, differently in red, green and blue. The test learns such a pattern from the photo "
    "itself, and looks for a region that bears it while the rest of the photo does not.",
    "It needs a colour file saved without loss, at the size at which it was edited: JPEG compression and resizing "
    "erase the pattern. It misses regions under about 100 pixels across, and programs that leave no such pattern.",
    ("A. Odena, V. Dumoulin and C. Olah, Deconvolution and checkerboard artifacts, Distill, 2016.",),
    run,
)
