from dataclasses import replace

import numpy as np
import pytest
from scipy.fft import dctn
from skimage.restoration import denoise_tv_chambolle

from grainscope.errors import Cancelled
from grainscope.evaluation.generated import generate
from grainscope.methods.paper.denoisers import CHOICES
from grainscope.methods.paper.stages import compute_stages
from grainscope.model.orientation import upright
from grainscope.photo import Photo


@pytest.fixture(scope="module")
def photo():
    return Photo(generate((203, 151), edit="retouch", period=2).pixels)


def plain_correlation(pixels, size):
    """Eq. 5 to 9, written the plain way."""
    image = pixels / 255
    residual = image - denoise_tv_chambolle(image, weight=0.002, eps=0.001, channel_axis=-1)
    down, across = image.shape[0] // size, image.shape[1] // size
    blocks = residual[: down * size, : across * size].reshape(down, size, across, size, -1).swapaxes(1, 2).copy()
    for channel in np.moveaxis(blocks, -1, 0):
        signed, absolute = (
            np.abs(dctn(x.mean((0, 1)), norm="ortho")).ravel()[1:].sum() for x in (channel, abs(channel))
        )
        if absolute > signed:
            np.abs(channel, out=channel)
    pattern = blocks.mean((0, 1)).ravel()
    return np.array([[np.corrcoef(block.ravel(), pattern)[0, 1] for block in row] for row in blocks])


@pytest.mark.parametrize("size", [2, 7, 12])
def test_correlation_follows_the_papers_equations(photo, size):
    pixels = photo.pixels.copy()
    pixels[::2, ::2, 0] += 3  # Red then has a signed pattern, and the others an absolute one.
    stages = compute_stages(Photo(pixels), size, "tv")
    np.testing.assert_allclose(stages.correlation.values, plain_correlation(pixels, size), atol=1e-4)
    assert size % 2 or stages.pattern.forms == ("signed", "absolute", "absolute")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_everything_is_upright(photo, orientation):
    stored, turned = compute_stages(photo, 12, "tv"), replace(photo, orientation=orientation)
    seen = compute_stages(turned, 12, "tv")
    pairs = zip([*stored.layers(), stored.pattern_layer()], [*seen.layers(), seen.pattern_layer()], strict=True)
    for one, other in pairs:
        expected = upright(one.map.full(photo.shape), orientation)
        np.testing.assert_allclose(other.map.full(turned.upright_shape), expected, rtol=1e-5, atol=1e-6)
    whole = seen.region_pattern((-5, -5, 999, 999))
    np.testing.assert_allclose(whole.values, seen.pattern.values, atol=1e-3)


def test_a_blurred_region_has_a_weaker_pattern():
    sample = generate(edit="retouch", period=2)
    stages = compute_stages(sample.photo(), 12, "tv")
    y, x = np.argwhere(sample.mask).mean(axis=0).astype(int)
    region = stages.region_pattern((x - 40, y - 40, 80, 80))
    assert np.sum(region.centred * stages.pattern.centred) < 0.2 * np.sum(stages.pattern.centred**2)
    assert stages.region_pattern((1, 1, 20, 20)) is None


def test_depth_and_grey_change_nothing(photo):
    grey = photo.pixels[..., 1:2].copy()
    expected = compute_stages(Photo(grey.repeat(3, axis=2)), 12, "tv").correlation.values
    for pixels in (grey, grey * np.uint16(257)):
        stages = compute_stages(Photo(pixels), 12, "tv")
        np.testing.assert_allclose(stages.correlation.values, expected, atol=1e-4)
        assert stages.pattern.channels == ("grey",)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("denoiser", CHOICES)
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 50, 3), (50, 1, 3), (70, 70, 3)])
@pytest.mark.parametrize("level", [0, 77])
def test_tiny_and_blank_photos_have_layers_but_no_mixture(denoiser, shape, level):
    stages = compute_stages(Photo(np.full(shape, level, np.uint8)), 12, denoiser)
    assert stages.mixture is None
    assert all(layer.map.full(shape[:2]).shape[:2] == shape[:2] for layer in stages.layers())
    assert np.isnan(stages.score.values).all()


def test_a_missing_part_is_not_scored(photo):
    missing = np.zeros(photo.shape, bool)
    missing[100:] = True
    score = compute_stages(replace(photo, missing=missing), 12, "tv").score.full(photo.shape)
    assert np.isnan(score[96:]).all()
    assert not np.isnan(score[:96]).any()


def test_the_number_of_threads_changes_nothing(monkeypatch):
    photo = Photo(generate((900, 60), period=2).pixels)
    scores = []
    for cores in (1, 3):
        monkeypatch.setattr("grainscope.runtime.work.CORES", cores)
        scores.append(compute_stages(photo, 12, "tv").score.values)
    np.testing.assert_allclose(*scores, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("denoiser", ["tv", "wavelet", "bilateral"])
def test_progress_rises_to_one_and_can_cancel(photo, denoiser):
    shares = []
    compute_stages(photo, 12, denoiser, shares.append)
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == 1

    def cancel(share):
        raise Cancelled

    with pytest.raises(Cancelled):
        compute_stages(photo, 12, denoiser, cancel)
