import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import fft

from grainscope.camera import wiener
from grainscope.camera.correlation import Products
from grainscope.camera.noise import extract_noise, turned
from grainscope.model.orientation import upright
from grainscope.photo import Photo
from tests.sensors import shot


def plainly_filtered(luma):
    near = np.abs(np.subtract.outer(range(8), range(8))) <= 1
    near = near / near.sum(axis=1, keepdims=True)
    total = np.zeros(luma.shape)
    for top, left in wiener.GRIDS:
        for y, x in np.ndindex(len(luma) // 8 - 1, luma.shape[1] // 8 - 1):
            block = np.s_[top + 8 * y : top + 8 * y + 8, left + 8 * x : left + 8 * x + 8]
            coefficients = fft.dctn(luma[block] - luma[block].mean(), norm="ortho")
            kept = coefficients * 9 / (near @ coefficients**2 @ near.T + 9)
            weight = np.sqrt(luma[block].mean()) / (np.mean(kept**2) + wiener.QUIET_VARIANCE)
            total[block] += fft.idctn(kept, norm="ortho") * weight * wiener.SCALE / len(wiener.GRIDS)
    return (total * ((luma > wiener.DARK) & (luma < wiener.SATURATED)))[8:-8, 8:-8]


def test_the_compiled_filter_is_the_plain_one():
    luma = cv2.resize(shot(1, 0).pixels[:32, :, 1], (wiener.TILE_WIDTH + 16, 32))
    luma[10:14, 50:60] = 255
    noise = np.empty((16, wiener.TILE_WIDTH), np.int8)
    wiener.filter_tile(luma, len(wiener.GRIDS), 9.0, noise)
    assert noise.std() > 5
    assert np.abs(noise - plainly_filtered(luma.astype(float))).max() < 0.51


def test_what_a_model_shares_is_removed():
    rng = np.random.default_rng(0)
    shared = np.tile(rng.normal(0, 1, (16, 16)), (32, 32)) + rng.normal(0, 1, 512) + rng.normal(0, 1, (512, 1))
    one, other = (Photo((128 + shared + rng.normal(0, 2, shared.shape)).astype(np.uint8)[..., None]) for _ in "12")
    assert abs(Products.of(extract_noise(one), extract_noise(other)).pce()) < 15


@settings(max_examples=16)
@given(rows=st.integers(1, 9), columns=st.integers(1, 9), orientation=st.integers(1, 8))
def test_turning_is_that_of_an_exif_orientation(rows, columns, orientation):
    plane = np.arange(rows * columns, dtype=np.int8).reshape(rows, columns)
    assert np.array_equal(turned(plane, orientation), upright(plane, orientation))
