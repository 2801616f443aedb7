"""What every detector must do, whatever it looks for."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grainscope.analysis import Outcome, Settings, analyze, measure
from grainscope.decision.terms import TERMS
from grainscope.errors import Cancelled
from grainscope.evaluation.generated import generate, untouched
from grainscope.model.settings import ZERO_SHOT
from grainscope.photo import Photo
from grainscope.registry import NAMES, detector
from grainscope.results.storage import to_json
from grainscope.selftest.detectors import known_edit
from tests.support import run


@pytest.fixture(scope="module")
def scene():
    return generate((320, 448), 1, "clone-turned")


@pytest.mark.parametrize("name", NAMES)
def test_it_describes_itself(name):
    described = detector(name)
    assert described.name == name
    assert all([described.title, described.method, described.limits, described.references])


@pytest.mark.parametrize("name", NAMES)
def test_its_result_is_well_formed(name, scene):
    analysis = run(scene.photo(), name)
    result = analysis.detectors[name]
    assert result.reason.endswith(".")
    assert (result.outcome is Outcome.UNCALIBRATED) == (not detector(name).calibrated)
    assert (result.outcome is Outcome.INCONSISTENT) == bool(result.findings)
    assert json.dumps(to_json(analysis), allow_nan=False)


@pytest.mark.parametrize("name", ZERO_SHOT)
def test_its_finding_is_well_formed(name):
    analysis = run(known_edit(name).photo(), name)
    result = analysis.detectors[name]
    assert result.outcome is Outcome.INCONSISTENT
    assert result.findings
    assert not result.candidates
    for finding in result.findings:
        assert finding.strength >= 1
        assert finding.rarity.share <= 1 / 1000
        assert finding.innocent_causes
        assert finding.layer in {layer.spec.key for layer in result.layers}


@pytest.mark.parametrize("name", ZERO_SHOT)
def test_it_only_measures_and_gives_every_statistic_that_is_scored(name):
    result = measure(detector(name), known_edit(name).photo())
    assert result.candidates
    assert (result.findings, result.outcome is Outcome.INCONSISTENT) == ((), False)
    for candidate in result.candidates:
        assert TERMS[candidate.kind].keys() <= candidate.statistics.keys()
        assert np.isfinite(list(candidate.statistics.values())).all()


@pytest.mark.parametrize("name", NAMES)
def test_it_can_be_cancelled(name, scene):
    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        analyze(scene.photo(), Settings((name,)), cancel)


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("shape", [(1, 1), (9, 9), (300, 400)])
@pytest.mark.parametrize("quality", [None, 95])
def test_a_tiny_or_blank_photo_is_not_testable(shape, level, quality):
    assert analyze(untouched(np.full((*shape, 3), level, np.uint8)).photo(quality)).outcome is Outcome.NOT_TESTABLE


@settings(max_examples=40)
@given(
    rows=st.integers(1, 320),
    columns=st.integers(1, 448),
    grey=st.booleans(),
    deep=st.booleans(),
    quality=st.sampled_from([None, 60, 97]),
    orientation=st.integers(1, 8),
)
def test_no_crop_or_type_breaks_a_detector(scene, rows, columns, grey, deep, quality, orientation):
    pixels = scene.pixels[:rows, :columns]
    if quality:
        photo = untouched(pixels).photo(quality, orientation)
    else:
        pixels = pixels[..., 1:2] if grey else pixels
        photo = Photo(np.ascontiguousarray(pixels.astype(np.uint16) * 257 if deep else pixels), orientation=orientation)
    analysis = run(photo, *NAMES)
    assert not [result.reason for result in analysis.detectors.values() if result.outcome is Outcome.FAILED]
    assert analysis.mask().shape == photo.upright_shape
