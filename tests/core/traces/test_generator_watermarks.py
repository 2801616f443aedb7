import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grainscope.analysis import analyze
from grainscope.evaluation.generated import untouched
from grainscope.evaluation.scenes import scene
from grainscope.evaluation.watermarks import with_open_watermark, with_sparkle
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.results.storage import from_stored, to_json
from grainscope.traces.generator_sparkle import sparkle_box
from grainscope.traces.generator_watermark import MESSAGES, open_watermark

PICTURE = scene((512, 640), np.random.default_rng(1))


@pytest.mark.parametrize("whole_levels", [True, False])
@pytest.mark.parametrize(("key", "bits"), MESSAGES)
def test_each_message_is_read_in_either_order_of_colours(key, bits, whole_levels):
    marked = with_open_watermark(PICTURE, bits, whole_levels=whole_levels)
    assert open_watermark(Photo(marked)) == key
    assert open_watermark(Photo(marked[..., ::-1] * np.uint16(257))) == key


def test_another_message_names_no_generator():
    bits = np.random.default_rng(2).integers(2, size=48, dtype=np.int8)
    assert open_watermark(Photo(with_open_watermark(PICTURE, bits))) is None


@pytest.mark.parametrize(("side", "margin"), [(48, 32), (96, 64), (96, 192)])
@pytest.mark.parametrize("orientation", [1, 6])
def test_the_sparkle_is_found_in_the_upright_corner(side, margin, orientation):
    box = sparkle_box(untouched(with_sparkle(PICTURE, side, margin)).photo(80, orientation))
    assert box == pytest.approx([640 - margin - side, 512 - margin - side, side, side], abs=4)


def test_the_sparkle_outlives_a_messenger_and_turning_grey():
    sent = untouched(with_sparkle(PICTURE)).resized(0.6).photo(70)
    assert sparkle_box(sent)
    assert sparkle_box(Photo(sent.pixels[..., 1:2].copy()))


def test_an_opaque_star_is_an_icon():
    assert sparkle_box(Photo(with_sparkle(PICTURE, opacity=1))) is None


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 512), st.sampled_from([1, 8, 89, 90, 256, 384, 640]), st.sampled_from([0, 1]))
def test_no_part_of_an_unmarked_picture_has_a_watermark(rows, columns, gain):
    photo = Photo(PICTURE[:rows, :columns] * np.uint8(gain))
    assert (sparkle_box(photo), open_watermark(photo)) == (None, None)


def test_a_watermark_is_stored_with_the_result():
    analysis = analyze(untouched(with_sparkle(PICTURE)).photo(80), Settings(("generator",)))
    record = to_json(analysis)
    assert record["whole_picture"]["watermark"] == "gemini"
    assert from_stored(record).whole_picture == analysis.whole_picture
