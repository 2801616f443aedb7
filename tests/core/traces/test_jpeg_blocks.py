"""What a case's replay on another processor rests on: no result may depend on the order of a sum."""

import numpy as np
import pytest
from scipy.fft import dctn

from grainscope.evaluation.generated import Sample
from grainscope.traces.jpeg.blocks import coefficients
from grainscope.traces.jpeg.history import sample


def blocks(seed):
    random = np.random.default_rng(seed)
    return np.concatenate([random.integers(0, 256, (300, 8, 8)), 255 * random.integers(0, 2, (300, 8, 8))]).astype("u1")


@pytest.mark.parametrize("seed", range(3))
def test_coefficients_are_the_cosine_transform(seed):
    exact = dctn(blocks(seed) - 128.0, axes=(1, 2), norm="ortho").reshape(-1, 64)
    assert np.abs(coefficients(blocks(seed)) - exact).max() < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_mirrored_block_has_the_same_sizes_to_the_last_bit(seed):
    assert np.array_equal(np.abs(coefficients(blocks(seed))), np.abs(coefficients(blocks(seed)[:, ::-1, ::-1])))


def test_a_sample_holds_each_different_block_once():
    wave = np.outer([0, 0, 1, -1, -1, 1, 0, 0], np.ones(8, int))  # It leaves the lowest frequencies alone.
    row = np.hstack([128 + size * wave for size in range(16)])
    grey = np.vstack([np.tile(row, (6, 1)), np.full_like(row, 0), np.full_like(row, 255)]).astype(np.uint8)
    assert len(sample(Sample(np.dstack([grey] * 3), grey < 0).photo(), (0, 0))) == 16
