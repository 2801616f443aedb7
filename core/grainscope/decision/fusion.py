"""From each detector's findings and scores to one set of regions and one score."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.outline import Outline
from grainscope.model.result import Result

CELL = 4
SAME_REGION = 0.4
"""Two findings are about one region if they share this much of the smaller one."""
SAME_SHAPE = 0.6
"""From this overlap (intersection over union) on, a copy's outline, traced pixel by pixel, stands for both."""
SCORE_LEAD = 0.12
"""How much more suspect one of two linked regions must be to the other tests, for it to be taken as the copy."""
THRESHOLD = 0.5


def combine_findings(results: Mapping[str, Result]) -> tuple[dict[str, Result], tuple[Finding, ...]]:
    """Return the results with their findings labelled, and one finding for each region, strongest first."""
    findings = [
        _settled(replace(finding, detector=name), {other: each for other, each in results.items() if other != name})
        for name, result in results.items()
        for finding in result.findings
    ]
    groups: list[list[Finding]] = []
    for finding in sorted(findings, key=lambda finding: -finding.strength):
        group = next((group for group in groups if any(_same_region(finding, other) for other in group)), None)
        if group is None:
            groups.append([finding])
        else:
            group.append(finding)
    for index, group in enumerate(groups):
        support = tuple(dict.fromkeys(finding.detector for finding in group))
        group[:] = [replace(finding, label=_label(index), supported_by=support) for finding in group]
    labelled = {
        name: replace(result, findings=tuple(each for group in groups for each in group if each.detector == name))
        for name, result in results.items()
    }
    return labelled, tuple(map(_merged, groups))


def combine_scores(
    results: Mapping[str, Result], findings: Iterable[Finding], shape: tuple[int, int]
) -> BlockMap | None:
    """The calibrated tests' highest score, above one half on findings only; else the comparison methods' mean."""
    scored = [result for result in results.values() if result.score is not None]
    tests = [result.score for result in scored if result.score and result.mask is None]
    if not tests:
        scores = [result.score for result in scored if result.score]
        if len(scores) < 2:
            return scores[0] if scores else None
        return BlockMap(np.mean([np.nan_to_num(score.on_grid(shape, CELL)) for score in scores], axis=0), CELL)
    cell = min(max(score.cell, CELL) for score in tests)
    highest = np.nan_to_num(np.fmax.reduce([score.on_grid(shape, cell).astype(np.float32) for score in tests]))
    combined = highest.clip(0, 1) * np.float32(0.98 * THRESHOLD)
    for finding in findings:
        for outline in finding.marked:
            rows, columns = outline.cells(cell)
            combined[rows, columns] = THRESHOLD + (1 - THRESHOLD) * finding.strength / (finding.strength + 2)
    return BlockMap(combined.astype(np.float16), cell)


def combine_untestable(results: Mapping[str, Result], shape: tuple[int, int]) -> BlockMap | None:
    """Where none of the tests that applied could test."""
    maps = [result.untestable for result in results.values() if result.untestable is not None]
    if not maps:
        return None
    cell = max(min(each.cell for each in maps), 2 * CELL)
    return BlockMap(np.logical_and.reduce([each.on_grid(shape, cell) for each in maps]), cell)


def _settled(finding: Finding, others: Mapping[str, Result]) -> Finding:
    """Let the other tests tell which of two linked regions is the copy: only the copy has lost their traces."""
    if finding.linked is None:
        return finding
    sides = finding.outline, finding.linked
    flagged = [other.outline for result in others.values() for other in result.findings]
    first, second = (any(side.overlap(other) > SAME_REGION * side.area for other in flagged) for side in sides)
    if first == second and finding.undecided:
        scores = [[_mean(result.score, side) for side in sides] for result in others.values() if result.score]
        first = any(one > max(THRESHOLD, other + SCORE_LEAD) for one, other in scores)
        second = any(other > max(THRESHOLD, one + SCORE_LEAD) for one, other in scores)
    if first == second or (first and not finding.undecided):
        return finding
    copy, source = sides if first else sides[::-1]
    statement = f"{finding.statement} Another trace is disturbed here and not there, so this is the copy."
    return replace(finding, outline=copy, linked=source, undecided=False, statement=statement)


def _mean(score: BlockMap, outline: Outline) -> float:
    rows, columns = outline.cells(score.cell)
    down, across = np.unique(rows, return_inverse=True), np.unique(columns, return_inverse=True)
    values = score.sample(*(cells * score.cell + score.cell // 2 for cells, _ in (down, across)))
    return float(np.nan_to_num(values[down[1], across[1]].astype(np.float32)).mean()) if len(rows) else 0.0


def _same_region(one: Finding, other: Finding) -> bool:
    if one.detector == other.detector:
        return False
    return one.outline.overlap(other.outline) > SAME_REGION * min(one.outline.area, other.outline.area)


def _merged(group: list[Finding]) -> Finding:
    """A copy leads, since it says the most; otherwise the strongest finding does."""
    leading = next((finding for finding in group if finding.linked), group[0])
    whole = Outline.union([finding.outline for finding in group])
    if leading.linked and leading.outline.area > SAME_SHAPE * whole.area and not leading.undecided:
        return leading
    return replace(leading, outline=whole)


def _label(index: int) -> str:
    """A to Z, then AA, AB..."""
    return (_label(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]
