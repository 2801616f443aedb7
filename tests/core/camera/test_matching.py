from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grainscope.camera.correlation import Correlator, Products
from grainscope.camera.fingerprint import Fingerprint
from grainscope.camera.matching import match
from grainscope.camera.results import RESIZED_THRESHOLD
from grainscope.evaluation.generated import untouched
from grainscope.model.orientation import as_stored
from grainscope.photo import Photo
from tests.sensors import fingerprint_of, shot, source


def matched(pixels, body=1):
    return match(source(pixels).load(), fingerprint_of(body))


def test_a_photo_matches_its_own_body_alone():
    own, other = matched(shot(1, 9).pixels), matched(shot(2, 9).pixels)
    assert (own.matched, other.matched) == (True, False)
    assert own.pce > 1000
    assert abs(other.pce) < 20


@pytest.mark.parametrize("turn", range(1, 9))
def test_turned_and_mirrored_photos_match(turn):
    found = matched(as_stored(shot(1, 9).pixels, turn))
    assert (found.matched, found.turn) == (True, turn)


def test_the_words_name_the_turn_that_was_made():
    assert "a quarter anticlockwise" in matched(np.rot90(shot(1, 9).pixels)).reason


@settings(max_examples=12)
@given(top=st.integers(0, 150), left=st.integers(0, 250), turn=st.sampled_from([1, 3, 6, 8]))
def test_a_crop_is_placed(top, left, turn):
    found = matched(as_stored(shot(1, 9).pixels[top : top + 231, left : left + 260], turn))
    assert (found.matched, found.turn, found.corner) == (True, turn, (top, left))


def test_a_photo_larger_than_the_fingerprint():
    partial = replace(fingerprint_of(1), pattern=fingerprint_of(1).pattern[20:300, 30:400])
    found = match(shot(1, 9).photo(), partial, localise=True)
    assert (found.matched, found.corner) == (True, (-20, -30))
    assert np.isnan(found.layer.map.at(370, 500))


def test_depth_and_greyness_do_not_matter():
    pixels = shot(1, 9).pixels
    plain, deep, grey = (
        match(Photo(each), fingerprint_of(1)) for each in (pixels, pixels.astype(np.uint16) * 257, pixels[..., 1:2])
    )
    assert deep.pce == pytest.approx(plain.pce, rel=0.01)
    assert grey.matched


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: shot(2, 9).resized(0.6).pixels, "resized"),
        (lambda: shot(1, 9).resized(1.3).pixels, "resized"),
        (lambda: shot(2, 9).pixels[:300, :300], "no crop lines up"),
        (lambda: np.tile(shot(1, 9).pixels[:100], (1, 2, 1)), "Neither fits"),
        (lambda: shot(1, 9).pixels[:20, :20], "too small"),
        (lambda: np.full_like(shot(1, 9).pixels, 255), "no sensor noise"),
        (lambda: np.full_like(shot(1, 9).pixels, 90), "no sensor noise"),
    ],
)
def test_what_cannot_be_compared_is_never_no_match(make, cause):
    found = matched(make())
    assert (found.matched, found.pce) == (None, None)
    assert cause in found.reason


@pytest.mark.parametrize("turn", [1, 2, 6])
def test_a_shrunk_copy_matches_and_gives_its_scale(turn):
    found = matched(as_stored(shot(1, 9).resized(0.63).pixels, turn))
    assert (found.matched, found.turn, found.scale) == (True, turn, pytest.approx(0.63, abs=0.002))
    assert "resized to 63%" in found.reason


def test_a_strangers_copy_is_no_match_at_the_sizes_that_were_measured():
    fingerprint = Fingerprint(np.random.default_rng(0).normal(size=(768, 1024)).astype(np.float16), ())
    found = match(shot(2, 9).resized(800 / 512).photo(90), fingerprint)
    assert (found.matched, found.threshold, found.scale) == (False, RESIZED_THRESHOLD, 800 / 1024)


def test_a_fingerprint_that_repeats_itself_names_the_model_only():
    pattern = fingerprint_of(1).pattern
    shared = np.tile(np.random.default_rng(0).normal(0, pattern.std(dtype=np.float32) / 3, (96, 128)), (4, 4))
    found = match(shot(1, 9).photo(), Fingerprint((pattern + shared).astype(np.float16), ()))
    assert (found.matched, found.model_only, matched(shot(1, 9).pixels).model_only) == (True, True, False)
    assert "shows the model, not the device" in found.reason


def test_a_pattern_that_repeats_in_another_device_too_is_no_match():
    shape, rng = (768, 1024), np.random.default_rng(0)
    shared = np.tile(rng.normal(0, 1, (24, 40)), (32, 26))[:, : shape[1]]
    own, other = (shared + rng.normal(0, 1, shape) for _ in range(2))
    photos = (Photo((128 + each + rng.normal(0, 6, shape)).astype(np.uint8)[..., None]) for each in (own, other))
    found = [match(each, Fingerprint(own.astype(np.float16), ())) for each in photos]
    assert [(each.matched, each.cause) for each in found] == [(True, "found"), (False, "shared_only")]


def test_a_reference_is_said_to_prove_nothing():
    assert "shows nothing" in matched(shot(1, 0).pixels).reason


@pytest.mark.parametrize(("turn", "orientation"), [(1, 1), (1, 6), (8, 1), (3, 5)])
def test_the_layer_shows_the_pasted_region_upright(turn, orientation):
    sample = shot(1, 9, "splice")
    pixels, mask = (as_stored(each[11:, 21:], turn) for each in (sample.pixels, sample.mask))
    layer = match(untouched(pixels).photo(None, orientation), fingerprint_of(1), localise=True).layer
    marked = layer.map.full(mask.shape) > 0.5
    assert marked[mask].mean() > 0.35
    assert marked[~mask].mean() < 0.01


def test_the_layer_of_an_untouched_photo_is_quiet():
    values = match(shot(1, 9).photo(95), fingerprint_of(1), localise=True).layer.map.values
    assert np.isfinite(values).mean() > 0.5
    assert np.nanmax(values) < 0.5


def test_pce_of_white_noise_is_the_squared_correlation_times_the_pixels():
    one, other = np.random.default_rng(0).normal(size=(2, 203, 307)).astype(np.float32)
    mixed = other + 0.1 * one
    expected = np.corrcoef(one.ravel(), mixed.ravel())[0, 1] ** 2 * one.size
    assert Correlator(one).peak(mixed).pce == pytest.approx(expected, rel=0.05)
    assert Products.of(one, mixed).pce() == pytest.approx(expected, rel=0.15)
    assert Correlator(one).peak(-mixed).pce == pytest.approx(-expected, rel=0.05)
