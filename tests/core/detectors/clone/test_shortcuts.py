"""The quick forms of the search's steps give what the plain forms give."""

import numpy as np
import pytest

from grainscope.detectors.clone.overlay import depth, narrowed, widened
from grainscope.detectors.clone.scene import blurred, stable_order
from grainscope.runtime.vectors import aligned_zeros


@pytest.mark.parametrize("radius", [0.4, 1.5, 3, 6, 9, 10, 10.5, 16])
@pytest.mark.parametrize("level", [0, 0.5, 0.52, 0.55, 1])
def test_widening_and_narrowing_follow_the_distances(radius, level):
    mask = blurred(np.random.default_rng(1).random((90, 120)), 5) > level
    for each in (mask, np.pad(mask, 25)):
        assert np.array_equal(widened(each, radius), depth(~each) <= radius)
        assert np.array_equal(narrowed(each, radius), depth(each) > radius)


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_equal_keys_keep_their_order(count):
    keys = np.random.default_rng(count).integers(-40, 40, count) / 4
    assert np.array_equal(stable_order(keys), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("shape", [(0, 4), (3, 5), (4, 36, 256)])
def test_aligned_arrays_start_on_a_cache_line(shape):
    zeros = aligned_zeros(*shape)
    assert (zeros.shape, zeros.any()) == (shape, False)
    assert not zeros.size or zeros.ctypes.data % 64 == 0
