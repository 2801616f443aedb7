import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from grainscope.decision import error_rates
from grainscope.decision.error_rates import Tally
from grainscope.model.condition import Condition


@given(st.integers(1, 300).flatmap(lambda of: st.tuples(st.integers(0, of), st.just(of))))
def test_the_interval_is_the_exact_one(counts):
    tally = Tally(*counts)
    assert (tally.low, tally.high) == pytest.approx(tuple(binomtest(*counts).proportion_ci()), abs=1e-6)


@pytest.mark.parametrize(
    "condition", [each for each in Condition if each not in (Condition.OTHER, Condition.VIDEO_FRAME)]
)
def test_the_shipped_table_covers_each_condition(condition):
    alarms = error_rates.lookup(condition).false_alarms
    assert f"flagged {alarms.count} of {alarms.of:,} untouched photos" in error_rates.sentence(condition)


def test_it_says_so_where_nothing_was_measured():
    assert error_rates.sentence(Condition.VIDEO_FRAME).startswith("No error rate")
    assert "condition of 2 photos" in error_rates.expected_false_alarms([Condition.VIDEO_FRAME] * 2)


def test_a_batch_scales_the_rate_by_its_size():
    most = 200 * error_rates.lookup(Condition.ONE_JPEG).false_alarms.high
    assert f"to {most:.1f} false alarms" in error_rates.expected_false_alarms([Condition.ONE_JPEG] * 200)


def test_only_the_tests_that_applied_count_towards_the_edits_found():
    def row(found, **found_by):
        return error_rates.Rate(Tally(0, 500), Tally(found, 100), "", "", found_by)

    alone = {(Condition.RESAVED, test): row(found) for test, found in {"jpeg": 45, "clone": 20, "noise": 8}.items()}
    rates = alone | {(Condition.RESAVED, "all"): row(58, jpeg=35, clone=15, noise=3, **{"clone+jpeg+noise": 5})}
    assert error_rates.edits_found(rates, Condition.RESAVED, ["clone", "noise"]) == Tally(23, 100)
    assert error_rates.edits_found(rates, Condition.RESAVED, ["clone", "noise", "jpeg"]) == Tally(58, 100)
    assert error_rates.edits_found(rates, Condition.RESAVED, []) == Tally(0, 100)
    assert error_rates.edits_found(rates, Condition.HEIC, ["clone"]) is None
    older = alone | {(Condition.RESAVED, "all"): row(58)}
    assert error_rates.edits_found(older, Condition.RESAVED, ["clone", "noise"]) == Tally(20, 100)
