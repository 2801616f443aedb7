"""The parts of the studies, on generated photos and made-up statistics."""

from importlib import import_module

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.decision.calibration import shipped
from grainscope.decision.terms import Span
from grainscope.evaluation.generated import generate
from grainscope.evaluation.lifelike import LIFELIKE, lifelike
from grainscope.evaluation.lives import LIVES, dated, lived
from grainscope.evaluation.studies.calibration import behaviour, measurements, trials
from grainscope.evaluation.studies.calibration.fitting import fit_direction, fit_scores
from grainscope.evaluation.studies.calibration.labels import Example, examples
from grainscope.evaluation.studies.calibration.measurements import measured
from grainscope.evaluation.studies.calibration.validation import validate
from grainscope.evaluation.studies.collection import FOLDS, Collection, folds_of
from grainscope.evaluation.studies.contract import STUDIES
from grainscope.photo import Photo, decode_photo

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


def test_measurements_are_kept_while_a_detector_behaves_alike(tmp_path, monkeypatch):
    def folder(statistics):
        monkeypatch.setattr(measurements, "statistics", lambda _: statistics)
        return measurements.folder_of.__wrapped__("clone", tmp_path)

    first = folder({"grain": 0.5})
    assert folder({"grain": 0.5001}) == first
    assert len({first, folder({"grain": 0.6}), folder({"grain": 0.5, "new": 1})}) == 3
    assert folder({"grain": 0.5}) == first


def test_the_guard_notices_raw_files_being_developed_brighter(monkeypatch):
    before = behaviour.statistics("clone")
    photo = behaviour.PHOTOS["dim RAW file"]()
    result = behaviour.measure(behaviour.detector("clone"), Photo(photo.pixels * np.uint16(2), photo.bit_depth))
    measured = behaviour._measured
    monkeypatch.setattr(behaviour, "_measured", lambda name, part: result if "RAW" in name else measured(name, part))
    assert behaviour.differences(before, behaviour.statistics("clone"), behaviour.STATISTIC_TOLERANCE)


@given(st.lists(st.lists(st.integers(0, 40).map(str), min_size=1, max_size=2), max_size=30))
def test_files_that_share_a_name_share_a_fold(links):
    links += [[f"apart {number}"] for number in range(FOLDS)]
    folds = folds_of(links)
    assert set(folds) == set(range(FOLDS))
    for name in {name for names in links for name in names}:
        assert len({fold for fold, names in zip(folds, links, strict=True) if name in names}) == 1


def test_one_owners_files_and_one_photos_edits_stay_together(tmp_path):
    sources = {
        "phones/authentic/a.jpg": "ann/holiday",
        "routes/telegram/b.jpg": "ann/shop",
        "comofod/forged/008.png": "sets/comofod",
        "comofod/masks/008.png": "sets/comofod",
        "otmfd/forged/008_F_1to2.png": "other/otmfd",
        **{f"comofod/authentic/{number}.png": "sets/comofod" for number in range(20, 30)},
    }
    rows = [f"{path}\t{source}\tfirst/name.jpg" for path, source in sources.items()]
    (tmp_path / "corpus.tsv").write_text("\n".join(["path\tsource\tsource_path", *rows]))
    collection = Collection(tmp_path, tmp_path / "corpus", tmp_path / "cache")
    for together in ("phones", "routes"), ("comofod/forged", "otmfd"):
        one, other = collection.files(*together)
        assert one.fold == other.fold
    assert len({each.fold for each in collection.files("comofod/authentic")}) > 2
    assert collection.files("comofod/masks") == []


@pytest.mark.parametrize("name", STUDIES)
def test_each_study_can_be_run(name):
    assert callable(import_module(f"grainscope.evaluation.studies.{STUDIES[name]}").run)


def test_a_date_is_printed_in_a_corner_only():
    change = np.abs(decode_photo(dated(HOST, np.random.default_rng(0))).pixels.astype(int) - HOST).max(axis=2)
    assert change[:160].max() < 50 < change[160:].max()
