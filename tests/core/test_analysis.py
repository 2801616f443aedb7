import hashlib
from dataclasses import replace

import numpy as np
import pytest

from grainscope.analysis import Outcome, Settings, analyze, analyze_file
from grainscope.detectors.noise import detector as noise
from grainscope.errors import SettingsError
from grainscope.evaluation.generated import generate
from grainscope.model.condition import Condition
from grainscope.photo import decode_photo
from grainscope.results.storage import from_stored, pack_maps, to_json
from grainscope.runtime import work
from tests.support import mcc, run

SHAPE = (413, 541)


@pytest.mark.parametrize("camera_quality", [None, 92])
def test_all_eight_orientations_give_the_same_upright_mask(camera_quality):
    edited = generate(SHAPE, 1, "splice-scaled", camera_quality=camera_quality)
    masks = [analyze(edited.photo(orientation=orientation)).mask() > 0 for orientation in range(1, 9)]
    assert mcc(masks[0], edited.mask) > 0.85
    assert min((mask & masks[0]).sum() / (mask | masks[0]).sum() for mask in masks) >= 0.9


def test_the_result_does_not_depend_on_the_number_of_threads(monkeypatch):
    edited = generate(SHAPE, 1, "clone-turned")
    results = []
    for cores in (1, 5):
        monkeypatch.setattr(work, "CORES", cores)
        analysis = analyze(edited.photo())
        results.append((to_json(analysis), pack_maps(analysis)))
    assert results[0] == results[1]


def test_a_stored_analysis_comes_back_whole():
    analysis = analyze(generate(SHAPE, 1, "clone-turned").photo(orientation=6))
    restored = from_stored(to_json(analysis), pack_maps(analysis))
    assert analysis.findings
    assert (to_json(restored), pack_maps(restored)) == (to_json(analysis), pack_maps(analysis))
    assert np.array_equal(restored.mask(), analysis.mask())


def test_comparison_methods_never_change_the_outcome():
    photo = generate(SHAPE, 2).photo()
    both, alone = run(photo, "cfa", "published"), run(photo, "published")
    assert (both.outcome, both.mask().any(), both.tests_applied) == (Outcome.NOTHING_FOUND, False, (1, 1))
    assert (alone.outcome, alone.mask().any(), alone.findings) == (Outcome.UNCALIBRATED, True, ())


def test_a_broken_detector_fails_alone(monkeypatch):
    monkeypatch.setattr(noise, "DETECTOR", replace(noise.DETECTOR, run=lambda *_: 1 / 0))
    analysis = analyze(generate(SHAPE, 2).photo())
    assert analysis.outcome is Outcome.FAILED
    assert "ZeroDivisionError" in analysis.reason
    assert analysis.detectors["cfa"].outcome is Outcome.NOTHING_FOUND


def test_an_unreadable_file_fails_with_its_hash(tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"no photo")
    analysis = analyze_file(tmp_path / "a.jpg")
    assert (analysis.outcome, analysis.sha256) == (Outcome.FAILED, hashlib.sha256(b"no photo").hexdigest())


@pytest.mark.parametrize("settings", [Settings(("nonesuch",)), Settings(denoiser="nonesuch")])
def test_unusable_settings_are_refused(settings):
    with pytest.raises(SettingsError, match="nonesuch"):
        analyze(generate().photo(), settings)


def test_the_missing_part_of_a_cut_off_jpeg_is_untestable():
    data = generate(SHAPE, 2, camera_quality=85).encoded(95)
    analysis = analyze(decode_photo(data[: len(data) * 2 // 3]))
    assert analysis.outcome is Outcome.NOTHING_FOUND
    assert analysis.remarks
    assert analysis.untestable.at(SHAPE[0] - 10, 200)
    assert not analysis.untestable.full(SHAPE)[:200].all()


@pytest.mark.parametrize(
    ("life", "condition"),
    [
        (lambda sample: sample.photo(), Condition.NEVER_COMPRESSED),
        (lambda sample: sample.photo(95), Condition.ONE_JPEG),
        (lambda sample: sample.compressed(90).photo(), Condition.DECOMPRESSED),
        (lambda sample: sample.compressed(80).photo(95), Condition.RESAVED),
        (lambda sample: sample.resized(0.7).photo(), Condition.RESIZED),
        (lambda sample: sample.compressed(95).resized(0.8).photo(75), Condition.RESIZED),
    ],
)
def test_the_condition_is_measured_and_is_no_finding(life, condition):
    analysis = analyze(life(generate(SHAPE, 3)))
    assert (analysis.condition, analysis.outcome) == (condition, Outcome.NOTHING_FOUND)
    assert analysis.history
