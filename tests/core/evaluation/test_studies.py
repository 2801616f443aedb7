"""The parts of the studies, on generated photos and made-up statistics."""

import numpy as np
import pytest

from grainscope.decision.calibration import shipped
from grainscope.decision.terms import Span
from grainscope.evaluation.generated import generate
from grainscope.evaluation.lifelike import LIFELIKE, lifelike
from grainscope.evaluation.lives import LIVES, lived
from grainscope.evaluation.studies.calibration import trials
from grainscope.evaluation.studies.calibration.fitting import fit_direction, fit_scores
from grainscope.evaluation.studies.calibration.labels import Example, examples
from grainscope.evaluation.studies.calibration.measurements import measured
from grainscope.evaluation.studies.calibration.validation import validate
from grainscope.photo import decode_photo

HOST, DONOR = (generate((240, 320), seed).pixels for seed in (1, 2))


@pytest.mark.parametrize("life", LIVES)
def test_a_life_is_a_photo_that_its_seed_decides(life):
    first, again = (lived(life, HOST, np.random.default_rng(3)) for _ in range(2))
    assert first == again
    assert min(decode_photo(first).shape) > 150


@pytest.mark.parametrize("edit", LIFELIKE)
def test_a_lifelike_edit_changes_what_its_mask_marks(edit):
    sample = lifelike(edit, HOST, DONOR, np.random.default_rng(3))
    change = np.abs(sample.pixels.astype(int) - HOST).mean(axis=2)
    assert 0 < sample.mask.mean() < 0.9
    assert change[sample.mask].mean() > 1
    assert np.median(change[~sample.mask]) == 0


def test_a_fit_follows_the_signs_and_ignores_what_says_nothing():
    rng = np.random.default_rng(0)
    made = [
        Example(
            "kind",
            {"up": rng.normal(3 * positive), "down": rng.normal(-3 * positive), "idle": rng.normal()},
            positive,
            1,
            0,
        )
        for positive in [True] * 300 + [False] * 900
    ]
    model = fit_scores(made, {"up": Span(-1, 4), "down": Span(1, -4), "idle": Span(-2, 2)})
    assert model.score({"up": 3, "down": -3, "idle": 0}) > 4 > -4 > model.score({"up": 0, "down": 0, "idle": 3})
    assert model.score({"up": 99, "down": -99, "idle": 0}) == model.score({"up": 9, "down": -9, "idle": 0})


def test_swapping_two_regions_turns_the_direction_round():
    signs = np.random.default_rng(0).normal(size=200)
    model = fit_direction([Example("direction", {"sign": sign}, sign > 0, 1, 0) for sign in signs], ["sign"])
    assert model.score({"sign": 1}) == -model.score({"sign": -1}) > 2


def test_an_edit_is_made_measured_once_labelled_and_found(tmp_path, monkeypatch):
    photos = [
        trials.Trial("set", generate((320, 448), seed).save(tmp_path / f"{seed}.jpg", 85), str(seed), 0)
        for seed in (1, 2)
    ]
    [trial] = trials.edits("lossless", photos[:1], photos, tmp_path / "scripted")
    first = measured(trial, tmp_path / "cache")
    monkeypatch.setattr("grainscope.evaluation.studies.calibration.measurements.read_photo", None)
    again = measured(trial, tmp_path / "cache")
    assert [each.statistics for each in again.candidates] == [each.statistics for each in first.candidates]
    assert ("jpeg-lattice", True) in {(each.kind, each.positive) for each in examples(again)}
    assert validate(again, shipped()).mcc > 0.7
