import numpy as np

from grainscope.decision.fusion import combine_findings, combine_leads, combine_scores, distinct
from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope.model.result import Result

SHAPE = (200, 400)


def square(left, side=60):
    return Outline.of(np.ones((side, side)), 40, left)


def found(outline, strength=2.0, **more):
    return Result(Outcome.INCONSISTENT, "", (Finding(outline, "", "Seen.", strength, "", (), **more),))


def test_two_tests_on_one_region_share_a_label_and_support_each_other():
    results, regions = combine_findings(
        {"a": found(square(10)), "b": found(square(20), 3), "c": found(square(200), 9)}, SHAPE
    )
    assert [(region.label, region.supported_by) for region in regions] == [("A", ("c",)), ("B", ("b", "a"))]
    assert regions[1].outline.box == (10, 40, 70, 60)
    assert results["a"].findings[0].label == "B"


def test_two_sides_of_one_border_are_one_finding_on_the_smaller_side():
    small, large = Outline.of(np.ones((200, 100))), Outline.of(np.ones((200, 295)), 0, 105)
    _, (region,) = combine_findings({"a": found(large, 5), "b": found(small)}, SHAPE)
    assert (region.outline.box, region.undecided, region.supported_by) == (small.box, True, ("a", "b"))


def test_a_copy_that_cannot_be_told_from_its_source_marks_both():
    _, (region,) = combine_findings({"copies": found(square(10), linked=square(200), undecided=True)}, SHAPE)
    assert [outline.box[0] for outline in region.marked] == [10, 200]


def test_a_weaker_outline_of_one_region_is_dropped_and_an_overlapping_one_is_joined():
    regions = distinct(
        found(square(left), strength).findings[0] for left, strength in ((10, 5), (14, 4), (40, 3), (200, 9))
    )
    assert [(region.outline.box[0], region.outline.box[2]) for region in regions] == [(200, 60), (10, 90)]


def test_leads_avoid_findings_and_each_other_and_are_few():
    leads = [found(square(left), 0.9 - left / 1000).findings[0] for left in (12, 80, 84, 150, 220, 290)]
    kept = combine_leads(leads, found(square(10)).findings)
    assert [(lead.label, lead.outline.box[0]) for lead in kept] == [("L1", 80), ("L2", 150), ("L3", 220)]


def test_labels_go_on_past_z():
    many = Result(Outcome.INCONSISTENT, "", tuple(found(square(70 * n)).findings[0] for n in range(28)))
    assert [region.label for region in combine_findings({"a": many}, SHAPE)[1]][-3:] == ["Z", "AA", "AB"]


def test_the_combined_score_passes_one_half_on_findings_only():
    result = Result(Outcome.NOTHING_FOUND, "", score=BlockMap(np.ones((50, 100)), 4))
    score = combine_scores({"a": result}, found(square(20)).findings, SHAPE)
    assert np.array_equal(score.full(SHAPE) > 0.5, square(20).mask_in((0, 0, 400, 200)))
