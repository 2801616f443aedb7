"""The `cfa` test: does the camera's colour-filter pattern run through the whole photo?"""

from dataclasses import replace
from functools import partial

import numpy as np

from grainscope.detectors.cfa.absence import DIVIDE, PatternMap, find_absences
from grainscope.detectors.cfa.compressed import map_covariance
from grainscope.detectors.cfa.own_pattern import own_pattern
from grainscope.detectors.cfa.phase_model import CHANCE, FITTED_QUADS, MIN_SUCCESS, Floats, PhaseModel
from grainscope.detectors.cfa.sampling import Sites
from grainscope.detectors.cfa.sources import TwoSources, find_two_sources
from grainscope.detectors.cfa.weave import weave
from grainscope.detectors.contract import Detector
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope.model.settings import PAPER_BLOCK_SIZE, Settings
from grainscope.photo import Photo
from grainscope.photo.video_frame import is_video_frame
from grainscope.runtime.work import Progress, part
from grainscope.traces.generator import generator_pattern
from grainscope.traces.period import is_block_coded, periodicity
from grainscope.traces.regions import Cells, covered

CELL_SCATTER = 0.16
"""About how much the model's success varies from cell to cell, by chance and content."""
TWO_SOURCES_UNDER = 0.4
"""Where less of one source's model carries over to the other, one model of the whole photo would fit neither."""
FEWEST_CELLS = 400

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
    "Processing in the camera that treats areas differently, such as HDR, portrait blur or noise removal.",
    "A date stamp, watermark or caption.",
    "A local correction in a RAW developer, or a stitched panorama.",
)


def block_size(photo: Photo) -> int:
    """The multiple of the pattern's period that is nearest to the paper's block size."""
    period = photo.shared(periodicity).period or 1
    return round(PAPER_BLOCK_SIZE / period) * period


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    found = photo.shared(periodicity)
    progress(0.05)
    if is_video_frame(photo.data):
        return _untestable("A video's coding erases the pattern, and leaves one of its own.")
    if photo.shared(generator_pattern).generator_pattern:
        return _untestable("The picture's fine pattern is that of a generator, and no camera's.")
    if is_block_coded(photo):
        pattern = map_covariance(photo, progress) if found.period == 2 else None
        lost = "Too little of the pattern is left in this compressed file."
        result = _absences(pattern) if pattern else _untestable(lost)
    elif found.period:
        result = _uncompressed(photo, found.period, progress)
    else:
        cause = "Resizing removes it." if found.resampled else "Resizing or noise removal can erase it."
        result = _untestable(f"No colour-filter pattern was found. {cause}")
    facts = {"period": found.period, "phase": found.phase, "block_size": settings.block_size or block_size(photo)}
    return replace(result, measurements=facts)


def _uncompressed(photo: Photo, period: int, progress: Progress) -> Result:
    cells = Sites.cells(photo, period)
    testable = hosts = cells.testable()
    if testable.sum() < FEWEST_CELLS:
        return _untestable("Too little of the photo is neither flat nor clipped.")
    two = find_two_sources(cells, testable, period, part(progress, 0.05, 0.6))
    if two and two.regions and two.statistics["carried_over"] < TWO_SOURCES_UNDER:
        model = two.host
        hosts = testable & ~covered((region.grown(2) for region in two.regions), cells.shape)
    else:
        sample = cells.sample(testable, FITTED_QUADS)
        model = PhaseModel.fit(np.concatenate([sample[0::4], sample[1::4], sample[2::4]]))
        if model.success(sample[3::4]).mean() < CHANCE + MIN_SUCCESS:
            faint = _untestable("The colour-filter pattern is too faint to test.")
            return _with_second_source(faint, two, cells, testable)
    result = _absences(_map_phase(cells, period, model, hosts, part(progress, 0.6, 1.0)))
    return _with_second_source(result, two, cells, testable)


def _map_phase(cells: Sites, period: int, model: PhaseModel, testable: Cells, progress: Progress) -> PatternMap:
    def measure(quads: Floats, energies: Floats) -> Floats:
        return np.stack([model.success(quads).mean(axis=(1, 2)), np.log(energies + 0.05).mean(axis=(1, 2))], axis=1)

    success, energy = cells.measure(measure, progress).transpose(2, 0, 1).copy()
    usual = max(float(np.median(success[testable])) - CHANCE, MIN_SUCCESS) if testable.any() else 1.0
    strength = cells.as_map((success - CHANCE) / usual)
    own = partial(own_pattern, cells, period, usual)
    return PatternMap(cells.photo, strength, testable.astype(np.float32), energy, CELL_SCATTER / usual, own)


def _absences(pattern: PatternMap) -> Result:
    strength, absences = find_absences(pattern)
    grid, testable = pattern.strength, pattern.testable
    lack = replace(grid, values=np.where(testable, 1 - grid.values, np.nan))
    statement = "In this region the camera's colour-filter pattern is absent, or out of step with the rest."
    candidates = tuple(
        Candidate(
            "cfa-absent",
            Finding(region.outline(grid, pattern.photo.shape), _TRACE, statement, 0, STRENGTH.key, _INNOCENT),
            statistics | {"weave": weave(pattern.photo, region, grid), "compressed": is_block_coded(pattern.photo)},
            lack,
        )
        for region, statistics in absences
    )
    applied = np.count_nonzero(strength[testable] > DIVIDE) > testable.sum() / 2
    return Result(
        Outcome.NOTHING_FOUND if applied else Outcome.NOT_TESTABLE,
        "The colour-filter pattern is present, and no region clearly lacks it."
        if applied
        else "Most of the photo lacks the pattern, as after a lens correction or a slight turn.",
        layers=(Layer(STRENGTH, replace(grid, values=np.where(testable, strength, np.nan))),),
        score=replace(grid, values=np.where(testable, 0.5 + 0.5 * (DIVIDE - strength), 0.25).clip(0, 1)),
        untestable=replace(grid, values=~testable) if applied else None,
        candidates=candidates,
    )


def _with_second_source(result: Result, two: TwoSources | None, cells: Sites, testable: Cells) -> Result:
    if not two or not two.regions:
        return result
    preference, unsmoothed = cells.as_map(two.preference), cells.as_map(np.where(testable, two.unsmoothed, np.nan))
    statement = "This region has another colour-filter pattern than the rest, as if from a second source."
    candidates = [
        Candidate(
            SOURCE.key,
            Finding(
                region.outline(preference, cells.photo.shape),
                _TRACE,
                statement,
                0,
                SOURCE.key,
                _INNOCENT,
                undecided=True,
            ),
            two.statistics | {"weave": weave(cells.photo, region, preference)},
            unsmoothed,
        )
        for region in two.regions
    ]
    if two.statistics["carried_over"] < TWO_SOURCES_UNDER:
        result = replace(
            result,
            score=cells.as_map((0.5 + 0.5 * two.preference).clip(0, 1)),
            untestable=cells.as_map(~testable),
        )
    return replace(
        result, layers=(*result.layers, Layer(SOURCE, preference)), candidates=(*candidates, *result.candidates)
    )


def _untestable(reason: str) -> Result:
    return Result(Outcome.NOT_TESTABLE, reason)


DETECTOR = Detector(
    "cfa",
    "Colour-filter pattern",
    "A camera's sensor measures only one colour at each pixel and calculates the other two from its neighbours. This "
    "leaves a faint pattern that repeats every few pixels. The test learns that pattern from the photo itself, and "
    "looks for regions where it is absent or shifted although similar content elsewhere has it, and for a region "
    "that has a different pattern.",
    "Resizing, strong compression and strong noise removal erase the pattern, so most phone and messenger photos "
    "cannot be tested. It cannot test clipped or flat areas, and it misses a paste from the same kind of camera whose "
    "pattern happens to line up. In a grey photo it finds only regions that have no pattern at all.",
    ("Zero-Shot Color Image Manipulation Localization via Noise Residual Artifact Pattern Analysis (the stages).",),
    run,
)
