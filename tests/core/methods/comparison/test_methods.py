from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from grainscope.analysis import Outcome, Settings, analyze
from grainscope.evaluation.generated import generate
from grainscope.methods.comparison import lattices, park
from grainscope.photo import Photo
from grainscope.results.files import score_picture

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
every_method = pytest.mark.parametrize("name", ["published", "ferrara", "gonzalez", "park"])


def run(name, photo):
    return analyze(photo, Settings((name,)))


@every_method
@pytest.mark.parametrize(("seed", "shift"), [(0, 0), (1, 1)])
def test_a_blurred_region_scores_high_on_either_lattice(name, seed, shift):
    sample = generate(seed=seed, edit="retouch", period=2)
    analysis = run(name, Photo(sample.pixels[:, shift:].copy()))
    truth = sample.mask[:, shift:]
    assert (analysis.outcome, analysis.findings) == (Outcome.UNCALIBRATED, ())
    assert roc_auc_score(truth[::3, ::3].ravel(), score_picture(analysis)[::3, ::3].ravel()) >= 0.85
    assert analysis.mask()[truth].mean() > 3 * analysis.mask()[~truth].mean()
    assert analysis.detectors[name].layers


@every_method
@pytest.mark.parametrize("shape", [(1, 1, 3), (5, 300, 1), (90, 90, 3)])
def test_a_tiny_or_blank_photo_is_not_testable(name, shape):
    assert run(name, Photo(np.full(shape, 90, np.uint8))).outcome is Outcome.NOT_TESTABLE


@every_method
@pytest.mark.parametrize("shape", [(17, 33, 1), (131, 16, 3), (25, 400, 3)])
def test_a_small_photo_of_noise_does_not_break_it(name, shape):
    pixels = np.random.default_rng(0).integers(0, 65536, shape).astype(np.uint16)
    assert run(name, Photo(pixels)).outcome is Outcome.UNCALIBRATED


@every_method
def test_a_missing_part_is_untestable_and_never_marked(name):
    photo = generate((192, 256), period=2).photo()
    missing = np.zeros(photo.shape, bool)
    missing[96:] = True
    analysis = run(name, replace(photo, missing=missing))
    assert not analysis.mask()[missing].any()
    assert analysis.detectors[name].untestable.full(photo.shape)[missing].all()


@pytest.mark.parametrize("name", ["ferrara", "gonzalez", "park"])
def test_bands_leave_no_seams(name, monkeypatch):
    photo = generate((300, 128), edit="retouch", period=2).photo()
    banded = run(name, photo).score.values
    monkeypatch.setattr(lattices, "BAND_ROWS", 1024)
    np.testing.assert_allclose(run(name, photo).score.values, banded, atol=0.01)


def test_parks_residue_is_what_the_largest_singular_component_leaves():
    plane = generate((32, 32), period=2).pixels[..., 1].astype(np.float32)
    patches = np.lib.stride_tricks.sliding_window_view(plane.astype(float), (3, 3))
    left, values, right = np.linalg.svd(patches)
    expected = patches[..., 1, 1] - values[..., 0] * left[..., 1, 0] * right[..., 0, 1]
    np.testing.assert_allclose(park.residue(plane)[1:-1, 1:-1], expected, atol=1e-3)
