"""The decoder's pattern is simulated here. The calibration measures the test on real fills."""

import numpy as np
import pytest

from grainscope.analysis import Outcome, analyze
from grainscope.evaluation.edits import replacement
from grainscope.evaluation.generated import generate, untouched
from grainscope.model.condition import Condition
from grainscope.traces.generator_region import patterned_region
from tests.support import mcc, run

SHAPE = (384, 512)


def test_a_region_with_the_pattern_is_found():
    edited = generate((768, 1024), 1, "generated")
    assert mcc(run(edited.photo(), "generator").mask(), edited.mask) > 0.8


def test_the_evidence_is_the_same_with_another_systems_eigenvectors(monkeypatch):
    edited, eigh = generate(SHAPE, 1, "generated"), np.linalg.eigh

    def other_eigh(matrix):
        turn = np.linalg.qr(np.random.default_rng(0).normal(size=matrix.shape))[0]
        values, vectors = eigh(turn @ matrix @ turn.T)
        return values.astype(matrix.dtype), (turn.T @ vectors).astype(matrix.dtype)

    here = patterned_region(edited.photo()).evidence.values
    monkeypatch.setattr(np.linalg, "eigh", other_eigh)
    assert np.abs(patterned_region(edited.photo()).evidence.values - here).mean() < 0.005


@pytest.mark.parametrize(("quality", "outcome"), [(None, Outcome.NOTHING_FOUND), (95, Outcome.NOT_TESTABLE)])
def test_an_untouched_photo_is_quiet_and_a_jpeg_is_not_testable(quality, outcome):
    assert run(generate(SHAPE, 1).photo(quality), "generator").outcome is outcome


def test_a_wholly_generated_picture_is_no_finding_and_has_no_cameras_pattern():
    pixels = generate((768, 1024), 1).resized(0.5).pixels
    patterned = replacement("generated", pixels, pixels, pixels[..., 0], np.random.default_rng(0))
    analysis = analyze(untouched(patterned.round().astype(np.uint8)).photo())
    assert (analysis.whole_picture.generator_pattern, analysis.outcome) == (True, Outcome.NOTHING_FOUND)
    assert analysis.detectors["generator"].outcome is Outcome.NOT_TESTABLE
    assert (analysis.detectors["cfa"].outcome, analysis.condition) == (Outcome.NOT_TESTABLE, Condition.OTHER)
