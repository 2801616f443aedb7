"""The `cfa` test: does the camera's colour-filter pattern run through the whole photo?"""

import numpy as np

from grainscope.detectors.cfa.absence import DIVIDE, find_absences, map_phase
from grainscope.detectors.cfa.period import is_block_coded, periodicity
from grainscope.detectors.cfa.phase_model import CHANCE, PhaseModel
from grainscope.detectors.cfa.sampling import Sites
from grainscope.detectors.cfa.sources import find_two_sources
from grainscope.detectors.contract import Detector, Finding, Layer, LayerSpec, Result
from grainscope.outcome import Outcome
from grainscope.photo import Photo
from grainscope.settings import PAPER_BLOCK_SIZE, Settings
from grainscope.text import counted
from grainscope.work import Progress, part

FITTED_QUADS = 9000
FEWEST_CELLS = 400
FAINTEST = 0.07
"""How far above chance the model must be on parts of the photo that it was not fitted to."""

STRENGTH = LayerSpec(
    "cfa-strength",
    "Colour-filter pattern",
    "How well the camera's pattern can be read in each place, beside what is usual in this photo. "
    "At 0 it is absent; below 0 it is shifted. Busy or vividly coloured areas weaken it by themselves.",
    "× usual",
    (-0.4, 1.2),
)
SOURCE = LayerSpec(
    "cfa-source",
    "Colour-filter source",
    "Which of two different colour-filter patterns each place has: above 0 that of the smaller area.",
    "preference",
    (-1.0, 1.0),
    "inferno",
)
_TRACE = "colour-filter pattern"
_INNOCENT = (
    "processing in the camera that treats areas differently, such as HDR, portrait blur or noise removal",
    "a date stamp, watermark or caption",
    "a local correction in a RAW developer, or a stitched panorama",
)


def block_size(photo: Photo) -> int:
    """The multiple of the pattern's period that is nearest to the paper's block size."""
    period = photo.shared(periodicity).period or 1
    return round(PAPER_BLOCK_SIZE / period) * period


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    found = photo.shared(periodicity)
    facts = {"period": found.period, "phase": found.phase, "block_size": settings.block_size or block_size(photo)}
    progress(0.05)
    if found.period is None:
        cause = "Resizing removes it." if found.resampled else "Resizing, compression or noise removal can erase it."
        return Result(Outcome.NOT_TESTABLE, f"No colour-filter pattern was found. {cause}", measurements=facts)
    if is_block_coded(photo):
        return Result(Outcome.NOT_TESTABLE, "Compression has left too little of the pattern.", measurements=facts)
    cells = Sites.cells(photo, found.period)
    testable = cells.testable()
    if testable.sum() < FEWEST_CELLS:
        return Result(Outcome.NOT_TESTABLE, "Too little of the photo is neither flat nor clipped.", measurements=facts)
    sample = cells.sample(testable, FITTED_QUADS)
    model = PhaseModel.fit(np.concatenate([sample[0::4], sample[1::4], sample[2::4]]))
    two = find_two_sources(cells, testable, found.period, part(progress, 0.1, 0.6))
    if two is None and model.success(sample[3::4]).mean() < CHANCE + FAINTEST:
        return Result(Outcome.NOT_TESTABLE, "The colour-filter pattern is too faint to test.", measurements=facts)

    findings, layers = [], []
    if two:
        model = two.host
        layers.append(Layer(SOURCE, cells.as_map(two.preference)))
        for region in two.regions:
            statement = "This region has another colour-filter pattern than the rest, as if from a second source."
            outline = region.outline(layers[0].map, photo.shape)
            findings.append(Finding(outline, _TRACE, statement, two.strength, SOURCE.key, _INNOCENT, undecided=True))
    explained = np.logical_or.reduce([region.grown(2).on(cells.shape) for region in two.regions]) if findings else False
    phases = map_phase(cells, model, testable, part(progress, 0.6, 1.0))
    strength, absences = find_absences(phases, testable & ~np.asarray(explained))
    layers.insert(0, Layer(STRENGTH, cells.as_map(np.where(testable, strength, np.nan))))
    for region, shortfall in absences:
        statement = "In this region the camera's colour-filter pattern is absent, or out of step with the rest."
        outline = region.outline(layers[0].map, photo.shape)
        findings.append(Finding(outline, _TRACE, statement, shortfall, STRENGTH.key, _INNOCENT))

    score = 0.5 + 0.5 * (two.preference if two else np.where(testable, DIVIDE - strength, -0.5))
    pattern = f"The {found.period}×{found.period} colour-filter pattern"
    return Result(
        Outcome.INCONSISTENT if findings else Outcome.NOTHING_FOUND,
        f"{pattern} is absent or different in {counted(len(findings), 'region')}."
        if findings
        else f"{pattern} is present, and no region lacks it.",
        tuple(findings),
        tuple(layers),
        score=cells.as_map(score.clip(0, 1)),
        untestable=cells.as_map(~testable),
        measurements=facts,
    )


DETECTOR = Detector(
    "cfa",
    "Colour-filter pattern",
    "A camera's sensor measures only one colour at each pixel and calculates the other two from its neighbours. This "
    "leaves a faint pattern that repeats every few pixels. The test learns that pattern from the photo itself, and "
    "looks for regions where it is absent or shifted although similar content elsewhere has it, and for a region "
    "that has a different pattern.",
    "Resizing, strong compression and strong noise removal erase the pattern, so most phone and messenger photos "
    "cannot be tested. It cannot test clipped or flat areas, and it misses a paste from the same kind of camera whose "
    "pattern happens to line up.",
    (
        "Zero-Shot Color Image Manipulation Localization via Noise Residual Artifact Pattern Analysis (the stages).",
    ),
    run,
)
