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
COVERED = 0.7
"""A region of which stronger ones cover this much adds nothing."""
WHOLE = 0.85
"""Of the photo: two regions with this much between them leave no third."""
MOST_LEADS = 3
THRESHOLD = 0.5


def distinct(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """One test's regions, strongest first: without those that repeat stronger ones, and joined where they overlap."""
    kept: list[Finding] = []
    for finding in sorted(
        findings, key=lambda finding: (finding.undecided and bool(finding.linked), -finding.strength)
    ):
        if _is_covered(finding, kept):
            continue
        index = next((index for index, other in enumerate(kept) if _same_region(finding, other)), None)
        if index is None or finding.linked:
            kept.append(finding)
        else:
            kept[index] = replace(kept[index], outline=Outline.union([kept[index].outline, finding.outline]))
    return tuple(sorted(kept, key=lambda finding: -finding.strength))


def combine_findings(
    results: Mapping[str, Result], shape: tuple[int, int]
) -> tuple[dict[str, Result], tuple[Finding, ...]]:
    """Return the results with their findings labelled, and one finding for each region, strongest first."""
    findings = [replace(finding, detector=name) for name, result in results.items() for finding in result.findings]
    groups: list[list[Finding]] = []
    for finding in sorted(findings, key=lambda finding: -finding.strength):
        others = (
            group
            for group in groups
            if any(each.detector != finding.detector and _same_region(finding, each) for each in group)
            or any(_two_sides(finding, each, shape) for each in group)
        )
        if (group := next(others, None)) is None:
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
    return labelled, tuple(_merged(group, shape) for group in groups)


def combine_leads(leads: Iterable[Finding], findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The strongest few that lie neither on a finding nor on each other."""
    taken = list(findings)
    kept: list[Finding] = []
    for lead in sorted(leads, key=lambda lead: -lead.strength):
        if (
            len(kept) < MOST_LEADS
            and not _is_covered(lead, taken)
            and not any(_same_region(lead, each) for each in taken)
        ):
            taken.append(lead)
            kept.append(replace(lead, label=f"L{len(kept) + 1}", supported_by=(lead.detector,)))
    return tuple(kept)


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


def _is_covered(finding: Finding, others: list[Finding]) -> bool:
    """Two copies of one source also repeat each other, which is nothing new."""
    marked = [outline for other in others for outline in other.marked]
    return all(sum(map(own.overlap, marked)) > COVERED * own.area for own in finding.marked)


def _same_region(one: Finding, other: Finding) -> bool:
    return one.outline.overlap(other.outline) > SAME_REGION * min(one.outline.area, other.outline.area)


def _two_sides(one: Finding, other: Finding, shape: tuple[int, int]) -> bool:
    """Whether they divide the photo between them. Both see one border then, and differ on which side is the host."""
    return one.outline.area + other.outline.area > WHOLE * shape[0] * shape[1] and not _same_region(one, other)


def _merged(group: list[Finding], shape: tuple[int, int]) -> Finding:
    """A copy leads, since it says the most; otherwise the strongest finding does."""
    largest = max(group, key=lambda finding: finding.outline.area)
    if smaller := [finding for finding in group if _two_sides(finding, largest, shape)]:
        return replace(_merged(smaller, shape), undecided=True)
    leading = next((finding for finding in group if finding.linked), group[0])
    whole = Outline.union([finding.outline for finding in group])
    if leading.linked and leading.outline.area > SAME_SHAPE * whole.area and not leading.undecided:
        return leading
    return replace(leading, outline=whole)


def _label(index: int) -> str:
    """A to Z, then AA, AB..."""
    return (_label(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]
