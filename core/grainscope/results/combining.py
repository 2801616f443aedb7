"""From each detector's findings and scores to one set of regions and one score."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from grainscope.detectors.blockmap import BlockMap
from grainscope.detectors.contract import Finding, Result

CELL = 8


def combine_findings(results: Mapping[str, Result]) -> tuple[dict[str, Result], tuple[Finding, ...]]:
    """Label the findings; return the results with their labels, and one finding for each region."""
    regions: list[Finding] = []
    labelled = {}
    for name, result in results.items():
        own = [
            replace(finding, detector=name, supported_by=(name,), label=chr(65 + len(regions) + index))
            for index, finding in enumerate(result.findings)
        ]
        regions += own
        labelled[name] = replace(result, findings=tuple(own))
    return labelled, tuple(regions)


def combine_scores(results: Mapping[str, Result], shape: tuple[int, int]) -> BlockMap | None:
    scores = [result.score for result in results.values() if result.score is not None]
    if len(scores) < 2:
        return scores[0] if scores else None
    return BlockMap(np.fmax.reduce([score.on_grid(shape, CELL) for score in scores]), CELL)


def combine_untestable(results: Mapping[str, Result], shape: tuple[int, int]) -> BlockMap | None:
    maps = [result.untestable.on_grid(shape, CELL) for result in results.values() if result.untestable is not None]
    return BlockMap(np.logical_and.reduce(maps), CELL) if maps else None
