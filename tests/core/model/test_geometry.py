import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageOps

from grainscope.model.blockmap import BlockMap
from grainscope.model.orientation import as_stored, upright
from grainscope.model.outline import Outline
from grainscope.traces.regions import regions_of, tv_denoised

orientations = st.integers(1, 8)
masks = arrays(bool, st.tuples(st.integers(1, 14), st.integers(1, 14)))


@given(orientations)
def test_turning_agrees_with_pillow(orientation):
    stored = np.arange(12, dtype=np.uint8).reshape(3, 4)
    image = Image.fromarray(stored)
    image.getexif()[0x0112] = orientation
    assert np.array_equal(upright(stored, orientation), ImageOps.exif_transpose(image))
    assert np.array_equal(as_stored(upright(stored, orientation), orientation), stored)


@given(orientations, st.integers(1, 9), st.tuples(*[st.integers(-4, 8)] * 2), st.tuples(*[st.integers(1, 40)] * 2))
def test_a_turned_map_stays_on_its_pixels(orientation, cell, origin, shape):
    stored = BlockMap(np.arange(12).reshape(3, 4), cell, origin)
    expected = upright(stored.full(shape), orientation)
    assert np.array_equal(stored.upright(shape, orientation).full(expected.shape), expected)


@given(masks, orientations)
def test_an_outline_gives_back_its_mask_holes_and_all(mask, orientation):
    assume(mask.any())
    expected = upright(mask, orientation)
    outline = Outline.from_json(Outline.of(mask).upright(mask.shape, orientation).to_json())
    assert np.array_equal(outline.mask_in((0, 0, *expected.shape[::-1])), expected)
    assert outline.area == mask.sum()


@given(masks, st.integers(1, 4))
def test_an_outlines_cells_are_those_whose_centres_it_holds(mask, cell):
    assume(mask.any())
    assert np.array_equal(Outline.of(mask).cells(cell), np.nonzero(mask[cell // 2 :: cell, cell // 2 :: cell]))


def test_flattening_keeps_a_faint_region_and_drops_the_scatter():
    truth = np.zeros((80, 100), bool)
    truth[20:60, 30:70] = True
    evidence = np.where(truth, 0.5, -0.5) + np.random.default_rng(0).normal(0, 1, truth.shape)
    (region,) = regions_of(tv_denoised(evidence, 1.0) > 0, 10)
    assert (region.on(truth.shape) != truth).mean() < 0.01
