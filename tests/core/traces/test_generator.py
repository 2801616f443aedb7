import io
import json
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
import pytest
from PIL import Image

from grainscope.evaluation.generated import generate
from grainscope.model.orientation import as_stored
from grainscope.model.whole_picture import GENERATOR_THRESHOLD
from grainscope.photo import Photo, decode_photo
from grainscope.traces import generator
from grainscope.traces.generator import generator_pattern
from grainscope.traces.generator_region import BORDER, obstacle, patterned_region

SHAPE = (512, 512)
FILL = np.s_[160:384, 96:320]


@cache
def scene():
    """With no camera's traces, and a little noise."""
    smooth = cv2.GaussianBlur(generate(SHAPE, 5, None).pixels.astype(np.float32), (0, 0), 1.5)
    return 30 + 0.75 * smooth + np.random.default_rng(0).normal(0, 1.5, (*SHAPE, 3))


def rounded(levels):
    return np.rint(levels).clip(0, 255).astype(np.uint8)


def repeated(shapes, amplitude=0.2):
    """An 8x8 pattern with this many independent shapes among its three colours."""
    random = np.random.default_rng(1)
    mixture = np.linalg.qr(random.normal(size=(3, 3)))[0][:shapes]
    return np.tile(amplitude * random.normal(size=(8, 8, shapes)) @ mixture, (SHAPE[0] // 8, SHAPE[1] // 8, 1))


def seen(pixels):
    return generator_pattern(Photo(np.ascontiguousarray(pixels))).generator_pattern


def as_jpeg(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=85)
    return decode_photo(file.getvalue())


def test_a_faint_pattern_in_three_colours_is_seen_however_it_is_stored():
    pixels = rounded(scene() + repeated(3))
    variants = [pixels, pixels[3:, 5:], as_stored(pixels, 6), pixels.astype(np.uint16) * 257]
    assert [seen(each) for each in variants] == [True] * 4


@pytest.mark.parametrize("shapes", [0, 1])
def test_a_far_stronger_pattern_that_all_colours_share_is_not(shapes):
    assert seen(rounded(scene() + repeated(shapes, 0.8))) is False


def test_an_encoders_bias_under_grain_is_not():
    bias = np.zeros((*SHAPE, 3))
    bias[::8, ::8] -= 2
    for row, column in np.ndindex(2, 2):
        bias[row::16, column::16] -= 1.4, -1.06, 1.77  # One level less of Cb and of Cr.
    assert seen(rounded(scene() + bias)) is False


def test_a_colour_filter_pattern_is_not():
    assert not seen(generate(SHAPE, 5, None, period=2).pixels)


def test_one_column_of_repeating_icons_is_not():
    levels = scene().copy()
    levels[:, 64:96] += repeated(3, 3)[:, :32]
    assert not seen(rounded(levels))


def test_compression_makes_it_not_testable_and_never_absent(monkeypatch):
    photo = as_jpeg(rounded(scene() + repeated(3)))
    assert seen(photo.pixels) is None
    assert seen(rounded(255 * (photo.pixels / 255) ** 0.8)) is None
    monkeypatch.setattr(generator, "measure", None)
    assert "JPEG compression erases it" in generator_pattern(photo).reason


@pytest.mark.parametrize(
    "make",
    [
        lambda pixels: pixels[:100, :100],
        lambda pixels: pixels[:1],
        lambda pixels: pixels[..., :1],
        lambda pixels: pixels[..., [0, 0, 0]],
        lambda pixels: np.full_like(pixels, 200),
    ],
)
def test_small_grey_and_blank_pictures_are_not_testable(make):
    pixels = make(rounded(scene() + repeated(3)))
    assert seen(pixels) is None
    assert obstacle(Photo(np.ascontiguousarray(pixels)))


def test_a_large_picture_is_sampled_all_over():
    corners = np.array(generator._corners((4096, 4096)))
    assert len(np.unique(corners, axis=0)) == generator.MAX_PATCHES
    assert min(len(set(corners[:, 0])), len(set(corners[:, 1]))) == 32


def test_the_shipped_rates_are_for_this_threshold():
    table = json.loads(files("grainscope_resources").joinpath("generator_rates.json").read_bytes())
    assert table["threshold"] == GENERATOR_THRESHOLD


def test_a_fill_is_located():
    mask = np.zeros(SHAPE, bool)
    mask[FILL] = True
    found = patterned_region(Photo(rounded(scene() + repeated(3, 0.25) * mask[..., None])))
    marked = found.evidence.full(SHAPE) > BORDER
    assert (marked & mask).sum() / (marked | mask).sum() > 0.8
    assert found.weakest > 3
    assert found.elsewhere < 0.1


@pytest.mark.parametrize("amplitude", [0, 0.25])
def test_a_picture_that_is_alike_everywhere_has_no_region_of_its_own(amplitude):
    found = patterned_region(Photo(rounded(scene() + repeated(3, amplitude))))
    assert found is None or found.elsewhere > 0.25
