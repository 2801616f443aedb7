"""The decision, under a calibration small enough to work out by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.decision.calibration import Calibration, Reference
from grainscope.decision.deciding import decide
from grainscope.decision.scoring import AdditiveModel, Term
from grainscope.model.blockmap import BlockMap
from grainscope.model.candidate import Candidate
from grainscope.model.condition import Condition
from grainscope.model.finding import Finding
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope.model.rarity import Rarity
from grainscope.model.result import Result

SAME = Term((-10.0, 10.0), (-10.0, 10.0))
CALIBRATION = Calibration(
    {"kind": AdditiveModel(0, {"x": SAME})},
    AdditiveModel(0, {"derived": SAME, "jpeg": Term((-1.0, 1.0), (-5.0, 5.0))}),
    2.0,
    (
        Reference((Condition.ONE_JPEG, Condition.VIDEO_FRAME), 1000, 5.0, 1.0, (0.0, 1.0, 2.0, 3.0, 5.0)),
        Reference((Condition.RESAVED,), 2000, 8.0, 4.0, (4.0, 7.0, 8.0)),
    ),
)


def square(left):
    return Outline.of(np.ones((60, 60)), 40, left)


def candidate(x, left=10, linked=None, derived=0.0):
    finding = Finding(square(left), "trace", "Forth.", 0, "layer", (), linked and square(linked), bool(linked))
    return Candidate("kind", finding, {"x": x, "derived": derived}, reverse_statement="Back.")


def decided(*candidates, condition=Condition.ONE_JPEG, outcome=Outcome.NOTHING_FOUND, **others):
    return decide(
        {"test": Result(outcome, "Quiet.", candidates=candidates), **others}, (200, 400), condition, CALIBRATION
    )


def test_a_lead_never_changes_the_outcome():
    decision = decided(candidate(2.5), candidate(0.5, 200))
    assert (decision.results["test"].outcome, decision.findings) == (Outcome.NOTHING_FOUND, ())
    [lead] = decision.leads
    assert (lead.label, lead.rarity, lead.strength < 1) == ("L1", Rarity(2, 1000), True)


def test_a_finding_is_rarer_than_anything_counted_and_stronger_than_one():
    decision = decided(candidate(6))
    [finding] = decision.findings
    assert decision.results["test"].outcome is Outcome.INCONSISTENT
    assert (finding.rarity.words, finding.strength > 1, decision.rarity) == ("none of 1,000", True, finding.rarity)


def test_the_condition_chooses_the_thresholds():
    decision = decided(candidate(6), condition=Condition.RESAVED)
    assert (decision.findings, decision.leads[0].rarity) == ((), Rarity(2, 2000))


def test_a_quiet_photo_has_the_commonest_rarity_and_an_untested_one_has_none():
    assert decided().rarity.share == 1
    assert decided(outcome=Outcome.NOT_TESTABLE).rarity is None


def test_a_video_frame_is_given_no_rarity():
    decision = decided(candidate(6), condition=Condition.VIDEO_FRAME)
    assert (decision.rarity, decision.findings[0].rarity) == (None, None)


@given(st.floats(-12, 12), st.floats(0, 5))
def test_a_higher_score_is_never_commoner(score, more):
    assert decided(candidate(score + more)).rarity.share <= decided(candidate(score)).rarity.share


@pytest.mark.parametrize(
    ("derived", "marked", "words"), [(3, [10], "Forth"), (-3, [200], "Back"), (1, [10, 200], "cannot")]
)
def test_the_copy_is_named_only_on_strong_signs(derived, marked, words):
    [finding] = decided(candidate(6, linked=200, derived=derived)).findings
    assert [outline.box[0] for outline in finding.marked] == marked
    assert words in finding.statement


def test_another_tests_map_can_tell_the_copy():
    score = np.full((25, 50), 0.2)
    score[:, 24:] = 0.8
    [finding] = decided(
        candidate(6, linked=200), jpeg=Result(Outcome.NOTHING_FOUND, "", score=BlockMap(score, 8))
    ).findings
    assert (finding.outline.box[0], finding.undecided) == (200, False)
    assert "compression marks" in finding.statement
