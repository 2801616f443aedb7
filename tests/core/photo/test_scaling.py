"""Samples that do not fill their type must give the photo that they stand for."""

import imagecodecs
import numpy as np
import pytest

from grainscope.photo import decode_photo
from tests.photo_files import picture, tiff

PIXELS = picture(shape=(48, 80))
ENCODERS = pytest.mark.parametrize("encode", [imagecodecs.png_encode, tiff], ids=["PNG", "TIFF"])


def levels(photo):
    return photo.pixels * (255 / photo.white)


@ENCODERS
@pytest.mark.parametrize("bits", [8, 10, 12, 14])
@pytest.mark.parametrize("hot_pixel", [False, True])
def test_fewer_bits_in_sixteen_fill_the_range(encode, bits, hot_pixel):
    samples = np.round(PIXELS * ((2**bits - 1) / 255)).astype(np.uint16)
    samples[0, 0] = 65535 if hot_pixel else 0
    photo = decode_photo(encode(samples))
    assert np.abs(levels(photo) - PIXELS)[1:].max() < 0.2
    assert photo.bit_depth == 16
    assert f"only {bits} bits" in photo.remarks[0]
    assert len(photo.remarks) == 1 + hot_pixel


def test_opacity_has_no_say_in_the_scale():
    samples = np.dstack([PIXELS * np.uint16(16), np.full(PIXELS.shape[:2], 65535, np.uint16)])
    for data in (imagecodecs.png_encode(samples), tiff(samples, photometric="rgb", extrasamples=["unassalpha"])):
        assert np.abs(levels(decode_photo(data)) - PIXELS).max() < 1


@ENCODERS
def test_a_dark_eight_bit_photo_that_was_widened_stays_dark(encode):
    samples = PIXELS // 8 * np.uint16(257)
    photo = decode_photo(encode(samples))
    assert np.array_equal(photo.pixels, samples)
    assert photo.remarks == ()


@pytest.mark.parametrize(
    ("kind", "white"), [("f4", 1), ("f2", 1), ("f4", 255), ("f8", 65535), ("u4", 4095), ("i4", 255), ("i2", 4095)]
)
def test_one_bright_pixel_does_not_darken_the_rest(kind, white):
    samples = (PIXELS * (white / 255)).astype(kind)
    samples[0, 0] = 30_000 if white < 30_000 else 10**6
    assert np.abs(levels(decode_photo(tiff(samples, photometric="rgb"))) - PIXELS)[1:].max() < 1


def test_highlights_above_one_count_as_white():
    samples = PIXELS.astype(np.float32) / 255
    samples[:2] = 80
    photo = decode_photo(tiff(samples, photometric="rgb"))
    assert np.abs(levels(photo) - PIXELS)[2:].max() < 0.01
    assert photo.remarks[1].startswith("4% of the picture is brighter")
