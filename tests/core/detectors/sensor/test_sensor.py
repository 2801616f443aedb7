from functools import cache

import numpy as np
import pytest

from grainscope.analysis import Outcome, Settings, analyze
from grainscope.camera.sorting import Cameras, sort_kind
from grainscope.decision.calibration import FINDING_RATE, sensor_calibration
from grainscope.detectors.sensor.terms import MEANINGS, SPANS
from grainscope.evaluation.generated import generate, untouched
from grainscope.evaluation.sensor import sensitivity
from grainscope.model.orientation import as_stored
from grainscope.runtime.shipped import shipped_table
from tests.sensors import SHAPE, shot, source
from tests.support import mcc


@cache
def references():
    """Two bodies of one model, mixed and in any turn."""
    return [source(np.rot90(shot(body, seed).pixels, seed), f"{body}-{seed}") for seed in range(8) for body in (1, 2)]


@cache
def cameras():
    return Cameras.of(sort_kind(references()))


def examined(photo, known=None):
    return analyze(photo, Settings(("sensor",)), references=known or cameras())


def used(analysis):
    return {each["name"] for each in analysis.detectors["sensor"].measurements["references"]}


@pytest.mark.parametrize(("turn", "orientation"), [(1, 1), (8, 1), (1, 6), (2, 3)])
def test_a_paste_is_found_however_the_photo_is_stored(turn, orientation):
    sample = shot(1, 20, "splice")
    analysis = examined(untouched(as_stored(sample.pixels, turn)).photo(92, orientation))
    assert mcc(analysis.mask() > 0, as_stored(sample.mask, turn)) > 0.7
    assert analysis.findings[0].rarity.share <= FINDING_RATE
    assert used(analysis) == {f"1-{seed}" for seed in range(8)}


@pytest.mark.parametrize("seed", range(20, 24))
def test_an_untouched_photo_is_quiet(seed):
    analysis = examined(shot(2, seed).photo(90))
    assert analysis.outcome is Outcome.NOTHING_FOUND
    assert np.nanquantile(analysis.detectors["sensor"].layers[0].map.values, 0.95) < 0.5


def test_a_clipped_area_is_clear_and_no_finding():
    pixels = shot(1, 20).pixels.copy()
    pixels[100:260, 150:350] = 255
    result = examined(untouched(pixels).photo(92)).detectors["sensor"]
    assert result.outcome is Outcome.NOTHING_FOUND
    assert np.isnan(result.layers[0].map.at(250, 180))


def test_a_photo_and_its_versions_are_left_out_of_its_fingerprint():
    for photo in (references()[2].load(), shot(1, 1, "splice").photo(88)):
        assert used(examined(photo)) == {f"1-{seed}" for seed in range(8)} - {"1-1"}


def test_leaving_out_is_as_if_it_had_never_been_there():
    own = references()[::2]
    photo = own[3].load()
    with_it, without = (examined(photo, Cameras.of(sort_kind(each))) for each in (own, own[:3] + own[4:]))
    pces = [each.detectors["sensor"].measurements["match"]["best_pce"] for each in (with_it, without)]
    assert pces[0] == pytest.approx(pces[1], rel=1e-4)


def test_versions_of_one_photo_make_no_camera():
    assert sort_kind([source(shot(1, 0).pixels, quality=quality) for quality in (80, 85, 90, 95)]) == []


def test_two_devices_whose_model_shares_a_pattern_stay_apart():
    shared = sensitivity(SHAPE, 9, 0.008) - sensitivity(SHAPE, 9, 0)
    photos = [
        source(generate(SHAPE, 10 * body + seed, prnu=sensitivity(SHAPE, body, 0.02) + shared).pixels, f"{body}")
        for body in (1, 2)
        for seed in range(4)
    ]
    assert [{each.name for each in camera.references} for camera in sort_kind(photos)] == [{"1"}, {"2"}]


def test_an_edited_reference_does_not_matter():
    known = Cameras.of(sort_kind([*references()[::2], source(shot(1, 21, "splice").pixels)]))
    assert examined(shot(1, 20).photo(92), known).outcome is Outcome.NOTHING_FOUND


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: shot(3, 20).photo(92), "matches none of the 2 fingerprints"),
        (lambda: untouched(shot(1, 20).pixels[:300]).photo(92), "No fingerprint fits its size"),
    ],
)
def test_without_a_usable_fingerprint_it_says_what_would_help(make, words):
    result = examined(make()).detectors["sensor"]
    assert result.outcome is Outcome.NOT_TESTABLE
    assert words in result.reason
    assert "More originals" in result.reason


def test_the_shipped_model_is_of_these_statistics_and_keeps_the_promise():
    terms = sensor_calibration()[0].terms
    assert terms.keys() == SPANS.keys() == MEANINGS.keys(), "Run the study `sensor`."
    assert all({terms[name].knots[0], terms[name].knots[-1]} == set(span[:2]) for name, span in SPANS.items())
    assert sum(row["false_alarms"][0] for row in shipped_table("sensor_calibration")["rows"]) <= 1
