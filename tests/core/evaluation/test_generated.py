import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.evaluation.edits import EDITS
from grainscope.evaluation.generated import generate
from grainscope.evaluation.sensor import MOSAICS, develop_bilinear, sensitivity


@given(st.integers(24, 120), st.integers(24, 120), st.integers(0, 999), st.sampled_from(EDITS))
def test_an_edit_differs_from_its_twin_only_around_its_mask(rows, columns, seed, edit):
    edited, twin = (generate((rows, columns), seed, kind, period=2) for kind in (edit, None))
    changed = (edited.pixels != twin.pixels).any(axis=2)
    around = cv2.dilate(edited.mask.view(np.uint8), np.ones((13, 13), np.uint8)) > 0
    assert changed[edited.mask].any()
    assert not changed[~around].any()
    assert not twin.mask.any()


@pytest.mark.parametrize("period", MOSAICS)
def test_the_noise_repeats_with_the_mosaics_period_and_no_shorter(period):
    noise = develop_bilinear(np.full((360, 360, 3), 90, np.uint8), np.random.default_rng(0), period).astype(float)
    spread = noise[12:-12, 12:-12].reshape(28, 12, 28, 12, 3).std(axis=(0, 2))
    for axis in (0, 1):
        gaps = [np.abs(spread - np.roll(spread, shift, axis)).mean() for shift in range(1, period + 1)]
        assert all(gaps[-1] < gap / 2 for gap in gaps[:-1])


def test_two_shots_of_one_sensor_carry_its_fingerprint():
    fingerprint = sensitivity((96, 128), seed=5, strength=0.03)
    for seed in (0, 1):
        green = generate((96, 128), seed, prnu=fingerprint).pixels[..., 1].astype(np.float32)
        assert np.corrcoef((green - cv2.medianBlur(green, 3)).ravel(), fingerprint.ravel())[0, 1] > 0.1


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_file_stored_turned_is_read_upright(tmp_path, suffix):
    from grainscope.photo import read_photo

    sample = generate((40, 56))
    assert np.array_equal(read_photo(sample.save(tmp_path / f"a{suffix}", orientation=6)).upright(), sample.pixels)
