from grainscope.decision.error_rates import ALL, Tally
from grainscope.evaluation.measuring import Measurement, Observation
from grainscope.model.condition import Condition
from grainscope.model.settings import ZERO_SHOT


def seen(source, edited, fired, condition=Condition.RESAVED):
    return Observation("file", source, edited, condition, fired, (1, 1))


def rates(*observations):
    return Measurement("corpus", list(observations), [], []).rates()


def test_a_source_counts_once_in_each_condition():
    found = rates(
        seen("a", False, {ALL: False}),
        seen("a", False, {ALL: True}),
        seen("b", False, {ALL: False}),
        seen("b", False, {ALL: False}),
        seen("a", False, {ALL: False}, Condition.ONE_JPEG),
    )
    assert found[Condition.RESAVED, ALL][0] == Tally(1, 2)
    assert found[Condition.ONE_JPEG, ALL][0] == Tally(0, 1)


def test_only_the_first_forgery_of_a_source_counts():
    missed, found = (dict.fromkeys((ALL, *ZERO_SHOT), fired) for fired in (False, True))
    table = rates(seen("a", True, missed), seen("a", True, found), seen("b", True, found))
    assert table[Condition.RESAVED, ALL][1] == Tally(1, 2)


def test_a_test_that_did_not_apply_earns_no_credit():
    table = rates(seen("a", False, {ALL: False, "clone": False}), seen("b", False, {}))
    assert [table[Condition.RESAVED, name][0].of for name in (ALL, "clone", "cfa")] == [1, 1, 0]
