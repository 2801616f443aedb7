import numpy as np

from grainscope.decision.fusion import combine_findings, combine_scores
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
    results, regions = combine_findings({"a": found(square(10)), "b": found(square(20), 3), "c": found(square(200), 9)})
    assert [(region.label, region.supported_by) for region in regions] == [("A", ("c",)), ("B", ("b", "a"))]
    assert regions[1].outline.box == (10, 40, 70, 60)
    assert results["a"].findings[0].label == "B"


def test_a_copy_that_cannot_be_told_from_its_source_marks_both():
    _, (region,) = combine_findings({"copies": found(square(10), linked=square(200), undecided=True)})
    assert [outline.box[0] for outline in region.marked] == [10, 200]


def test_another_finding_tells_the_copy_from_its_source():
    pair = found(square(10), linked=square(200), undecided=True)
    _, (region,) = combine_findings({"copies": pair, "other": found(square(198, 64))})
    assert ([outline.box for outline in region.marked], region.linked.box[0]) == ([(200, 40, 60, 60)], 10)


def test_a_score_under_the_threshold_for_a_finding_can_tell_it_too():
    score = np.full((25, 50), 0.3)
    score[:, 24:] = 0.6
    hint = Result(Outcome.NOTHING_FOUND, "", score=BlockMap(score, 8))
    _, (region,) = combine_findings({"copies": found(square(10), linked=square(200), undecided=True), "other": hint})
    assert (region.outline.box[0], region.undecided, region.supported_by) == (200, False, ("copies",))


def test_labels_go_on_past_z():
    many = Result(Outcome.INCONSISTENT, "", tuple(found(square(70 * n)).findings[0] for n in range(28)))
    assert [region.label for region in combine_findings({"a": many})[1]][-3:] == ["Z", "AA", "AB"]


def test_the_combined_score_passes_one_half_on_findings_only():
    result = Result(Outcome.NOTHING_FOUND, "", score=BlockMap(np.ones((50, 100)), 4))
    score = combine_scores({"a": result}, found(square(20)).findings, SHAPE)
    assert np.array_equal(score.full(SHAPE) > 0.5, square(20).mask_in((0, 0, 400, 200)))
