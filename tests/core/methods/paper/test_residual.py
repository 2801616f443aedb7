import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.restoration import denoise_bilateral, denoise_tv_chambolle, denoise_wavelet

from grainscope.evaluation.generated import generate
from grainscope.methods.paper import total_variation
from grainscope.methods.paper.denoisers import WAVELET_FAMILIES, parse_denoiser
from grainscope.methods.paper.residual import residual


@pytest.fixture(scope="module")
def tall():
    """Several bands high, with odd sides."""
    return generate((701, 45), period=2).pixels


def ours(pixels, denoiser, channel=0):
    return residual(pixels, channel, parse_denoiser(denoiser), np.full(pixels.shape[:2], np.nan, np.float32)) / 255


def scikit_tv(plane, weight):
    return plane - denoise_tv_chambolle(plane, weight=weight, eps=0.001)


@pytest.mark.parametrize("weight", [0.0005, 0.002, 0.05, 0.5])
@pytest.mark.parametrize("channel", [0, 2])
def test_tv_equals_scikit_image(tall, weight, channel):
    expected = scikit_tv(tall[..., channel] / 255, weight)
    np.testing.assert_allclose(ours(tall, f"tv:weight={weight}", channel), expected, atol=1e-6)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 99), st.sampled_from([np.uint8, np.uint16]))
def test_tv_equals_scikit_image_at_any_size_and_depth(rows, columns, seed, dtype):
    white = np.iinfo(dtype).max
    pixels = np.random.default_rng(seed).integers(white // 3, white // 2, (rows, columns, 1)).astype(dtype)
    np.testing.assert_allclose(ours(pixels, "tv:weight=0.01"), scikit_tv(pixels[..., 0] / white, 0.01), atol=1e-6)


@pytest.mark.parametrize("sampled_spread", [0, 2, 100])
def test_tv_is_exact_when_its_sample_misleads(sampled_spread):
    rng = np.random.default_rng(0)
    pixels = rng.integers(100, 112, (256, 30, 1)).astype(np.uint8)
    around = slice(120, 136 + total_variation.SAMPLE_ROWS)
    pixels[around] = 100 + rng.integers(0, sampled_spread + 1, pixels[around].shape)
    np.testing.assert_allclose(ours(pixels, "tv:weight=0.02"), scikit_tv(pixels[..., 0] / 255, 0.02), atol=1e-6)


@pytest.mark.filterwarnings("ignore:Wavelet thresholding was designed", "ignore:Level value")
@pytest.mark.parametrize("family", WAVELET_FAMILIES)
@pytest.mark.parametrize(("levels", "sigma"), [(1, 0.034), (3, 0.005), (5, 0.01)])
def test_wavelet_equals_scikit_image(tall, family, levels, sigma):
    plane = tall[..., 0] / 255
    expected = plane - denoise_wavelet(plane, sigma, family, wavelet_levels=levels)
    np.testing.assert_allclose(
        ours(tall, f"wavelet:family={family},levels={levels},sigma={sigma}"), expected, atol=1e-5
    )


def test_bilateral_bands_leave_no_seams(tall, monkeypatch):
    monkeypatch.setattr("grainscope.methods.paper.residual.BILATERAL_BAND_PIXELS", 2000)
    plane = tall[..., 0] / 255
    expected = plane - denoise_bilateral(plane, 5, 0.02, mode="edge")
    # scikit-image rounds its weights to a table that follows the brightest pixel, which differs from band to band.
    np.testing.assert_allclose(ours(tall, "bilateral:window=5,sigma=0.02"), expected, atol=0.1 / 255)
