from dataclasses import replace

import numpy as np
import pytest

from grainscope.decision.calibration import FINDING_RATE, LEAD_RATE, shipped
from grainscope.decision.terms import MEANINGS, TERMS
from grainscope.evaluation.studies.calibration import behaviour
from grainscope.evaluation.studies.calibration.fitting import knots_of
from grainscope.evaluation.studies.calibration.thresholds import reference_of
from grainscope.model.condition import Condition
from grainscope.model.settings import ZERO_SHOT
from grainscope.runtime.shipped import shipped_table

REBUILD = "Run the study `calibration`: see docs/accuracy.md."


def changes(calibration):
    known = shipped_table("calibration")["known_scores"]
    return behaviour.differences(known, behaviour.scores(calibration), behaviour.SCORE_TOLERANCE)


def test_todays_detectors_behave_as_those_that_were_calibrated():
    assert changes(shipped()) == [], REBUILD


@pytest.mark.parametrize("name", ZERO_SHOT)
def test_a_change_of_one_in_any_tests_scores_is_noticed(name):
    models = {
        kind: replace(model, intercept=model.intercept + kind.startswith(name))
        for kind, model in shipped().models.items()
    }
    assert changes(replace(shipped(), models=models))


def test_the_shipped_error_rates_are_those_of_the_shipped_calibration():
    assert shipped_table("error_rates")["calibration"] == shipped().identity, REBUILD


@pytest.mark.parametrize("law", ["normal", "gumbel", "logistic"])
def test_thresholds_keep_the_promised_rates_on_photos_that_they_were_not_set_on(law):
    draw = getattr(np.random.default_rng(0), law)
    references = [reference_of((Condition.OTHER,), draw(0, 2, 1200)) for _ in range(20)]
    others = draw(0, 2, 200_000)
    assert 0.1 * FINDING_RATE < np.mean([others > each.finding_threshold for each in references]) < 1.5 * FINDING_RATE
    assert 0.3 * LEAD_RATE < np.mean([others > each.lead_threshold for each in references]) < LEAD_RATE


def test_the_measured_false_alarms_keep_the_promise():
    rows = [row["false_alarms"] for row in shipped_table("error_rates")["rows"] if row["detector"] == "all"]
    flagged, photos = np.sum(rows, axis=0)
    assert photos > 4000
    assert flagged <= 2 * FINDING_RATE * photos


@pytest.mark.parametrize("kind", TERMS)
def test_each_term_is_explained_and_counts_the_way_that_it_should(kind):
    terms = shipped().models[kind].terms
    assert terms.keys() == TERMS[kind].keys(), REBUILD
    for name, span in TERMS[kind].items():
        assert MEANINGS[name]
        assert list(terms[name].knots) == sorted(knots_of(span)), REBUILD
        assert ((span.end - span.start) * np.diff(terms[name].values) >= 0).all()
