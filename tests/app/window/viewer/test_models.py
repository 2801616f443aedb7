import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.model.analysis import MASK, SCORE, UNTESTABLE
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import LayerSpec
from grainscope.model.orientation import upright
from grainscope_app.window.viewer.layers import PHOTO, Group, LayerStack, Looks, ViewLayer
from grainscope_app.window.viewer.sources import InLevels, MapSource, Pyramid
from grainscope_app.window.viewer.viewpoint import Viewpoint

OTHER = LayerSpec("other", "Other", "")
ranges = st.builds(
    lambda start, count, step: range(start, start + count * step, step),
    st.integers(0, 200),
    st.integers(1, 40),
    st.sampled_from([1, 2, 4, 16, 64]),
)


@given(ranges, ranges, st.integers(1, 13), st.tuples(st.integers(-20, 20), st.integers(-20, 20)))
def test_a_map_is_read_as_the_library_samples_it(rows, columns, cell, origin):
    blocks = BlockMap(np.arange(37 * 53).reshape(37, 53), cell, origin)
    assert np.array_equal(MapSource(blocks).read(rows, columns), blocks.sample(np.array(rows), np.array(columns)))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_pyramid_is_exact_up_close_and_averaged_from_afar(orientation):
    down, across = np.mgrid[:601, :1103]
    stored = np.dstack([down * 50, across * 50, (down + across) % 2 * 60000]).astype(np.uint16)
    seen, pyramid = upright(stored, orientation), Pyramid(stored, orientation)
    assert np.array_equal(pyramid.read(range(seen.shape[0]), range(seen.shape[1])), seen)
    afar = pyramid.read(range(2, seen.shape[0], 4), range(2, seen.shape[1], 4)).astype(int)
    assert np.abs(afar - seen[2::4, 2::4])[1:-1, 1:-1, :2].max() <= 1.5 * 50  # Within the square that it stands for.
    assert np.all(afar[..., 2] == 30000)


def test_sixteen_bits_are_read_in_full_and_aids_count_them_in_levels():
    pyramid = Pyramid(np.full((2, 2, 3), 65535, np.uint16))
    assert ViewLayer(PHOTO, Group.PHOTO, pyramid).reading(1, 1) == "65535 65535 65535"
    assert ViewLayer(OTHER, Group.AID, InLevels(pyramid)).reading(1, 1) == "255 255 255"


def test_a_place_without_a_measurement_says_so():
    assert ViewLayer(SCORE, Group.RESULT, MapSource(BlockMap(np.array([[np.nan]])))).reading(0, 0) == "not measured"


@pytest.mark.parametrize("choice", [{"opacity": 1.5}, {"limits": (1, 1)}, {"limits": (0, float("nan"))}])
def test_a_look_that_cannot_be_drawn_is_refused(choice):
    looks = Looks()
    with pytest.raises(ValueError, match=r"Opacity|limit"):
        looks.change(SCORE, **choice)
    assert looks.of(SCORE) == Looks().of(SCORE)


def test_the_layer_last_switched_on_lies_on_top_but_under_the_masks():
    stack = LayerStack(Looks())
    stack.start((1, 1), [ViewLayer(spec, Group.TEST) for spec in (MASK, SCORE, OTHER, PHOTO)])
    for spec in (OTHER, SCORE):
        stack.looks.change(spec, visible=True)
    assert [layer.spec for layer in stack.visible()] == [PHOTO, OTHER, SCORE, MASK]


def test_a_revealed_layer_gives_way_to_the_next_and_can_be_switched_off():
    looks = Looks()
    looks.reveal(OTHER.key)
    assert [looks.of(spec).visible for spec in (OTHER, SCORE, MASK)] == [True, False, False]
    looks.reveal(SCORE.key)
    assert [looks.of(spec).visible for spec in (OTHER, SCORE, MASK)] == [False, True, False]
    looks.change(SCORE, visible=False)
    assert [looks.of(spec).visible for spec in (OTHER, SCORE, MASK)] == [False, False, False]


_SPECS = (PHOTO, OTHER, SCORE, MASK, UNTESTABLE)


@given(st.sampled_from([None, OTHER.key, SCORE.key]), st.lists(st.tuples(st.sampled_from(_SPECS), st.booleans())))
def test_ticking_or_unticking_a_layer_changes_no_other(revealed, ticks):
    looks = Looks()
    looks.reveal(revealed)
    for ticked, visible in ticks:
        before = {spec.key: looks.of(spec).visible for spec in _SPECS}
        looks.change(ticked, visible=visible)
        assert {spec.key: looks.of(spec).visible for spec in _SPECS} == before | {ticked.key: visible}


@given(st.floats(300, 3700), st.floats(300, 2700), st.floats(0.5, 60))
def test_zooming_keeps_the_place_under_the_cursor(x, y, zoom):
    viewpoint, shape, size = Viewpoint(), (3000, 4000), (801, 603)

    def on_screen():
        left, top, width, height = viewpoint.box(shape, size)
        return (x - left) / width * size[0], (y - top) / height * size[1]

    before = on_screen()
    viewpoint.zoom_about(x, y, zoom, shape, size)
    assert on_screen() == pytest.approx(before, abs=1)


def test_a_resized_copy_shows_the_same_part():
    viewpoint = Viewpoint()
    viewpoint.frame((1000, 600, 400, 300), (3000, 4000), (800, 600))
    assert viewpoint.box((750, 1000), (800, 600)) == pytest.approx((250, 150, 100, 75))
