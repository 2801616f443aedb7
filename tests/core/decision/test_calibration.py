import ast
import json
from importlib.resources import files

import numpy as np
import pytest

from grainscope.decision.calibration import FINDING_RATE, LEAD_RATE, shipped
from grainscope.decision.terms import MEANINGS, TERMS
from grainscope.evaluation.rebuild import digest
from grainscope.model.condition import Condition

REBUILD = "Run packaging/calibrate.py: see docs/accuracy.md."


def test_the_shipped_calibration_was_measured_with_todays_detectors():
    assert shipped().measured_by == digest.whole_digest(), REBUILD


def test_the_shipped_error_rates_are_those_of_the_shipped_calibration():
    table = json.loads(files("grainscope_resources").joinpath("error_rates.json").read_bytes())
    assert table["calibration"] == shipped().identity, REBUILD


def test_a_changed_number_changes_the_digest_and_changed_wording_does_not():
    first, reworded, changed = (
        list(digest.arithmetic(ast.parse(source)))
        for source in ('LIMIT = 0.5\n"""Why."""\nf(x, "a")', 'LIMIT = 0.5  # why\nf(x, "b")', 'LIMIT = 0.6\nf(x, "a")')
    )
    assert first == reworded != changed


@pytest.mark.parametrize("condition", Condition)
def test_the_thresholds_keep_the_promised_rates(condition):
    reference = shipped().reference(condition)
    scores = np.array(reference.scores)
    assert (scores > reference.finding_threshold).sum() <= FINDING_RATE * reference.photos
    assert (scores > reference.lead_threshold).sum() <= LEAD_RATE * reference.photos


@pytest.mark.parametrize("kind", TERMS)
def test_each_term_is_explained_and_counts_the_way_that_it_should(kind):
    for name, term in shipped().models[kind].terms.items():
        assert MEANINGS[name]
        assert (np.diff(term.knots) > 0).all()
        assert ((TERMS[kind][name].end - TERMS[kind][name].start) * np.diff(term.values) >= 0).all()
