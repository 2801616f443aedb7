import cv2
import numpy as np
import pytest

from grainscope.errors import Cancelled
from grainscope.model.orientation import as_stored, upright
from grainscope.photo import Photo
from grainscope.render.aids import AIDS, ERROR_LEVEL_QUALITY, channel, error_level, luminance_gradient
from grainscope.runtime.work import unwatched


def noise(shape, dtype=np.uint8):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype)


@pytest.mark.parametrize("aid", AIDS, ids=lambda aid: aid.spec.key)
@pytest.mark.parametrize("pixels", [noise((1, 1, 3)), noise((9, 17, 1)), noise((17, 9, 3), np.uint16)])
def test_every_aid_covers_any_photo_and_says_that_it_is_no_test(aid, pixels):
    values = aid.compute(Photo(pixels), unwatched)
    assert values.shape[:2] == pixels.shape[:2]
    assert values.ndim == (3 if aid.spec.kind == "picture" else 2)
    assert "not a test" in aid.spec.caption


def test_a_channel_keeps_its_depth():
    pixels = noise((4, 5, 3), np.uint16)
    assert np.array_equal(channel(2, Photo(pixels)), pixels[..., 2])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_gradient_points_as_the_photo_is_seen(orientation):
    down, across = np.mgrid[:20, :30]
    seen = (100 + 4 * across - down).astype(np.uint8)[..., None]
    photo = Photo(np.ascontiguousarray(as_stored(seen, orientation)), orientation=orientation)
    inner = upright(luminance_gradient(photo), orientation)[1:-1, 1:-1]
    assert np.all(inner == (128 + 2 * 24, 128 - 24, 128))


def test_the_error_level_in_pieces_is_that_of_the_whole():
    pixels = noise((1061, 1043, 3))
    coded = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, ERROR_LEVEL_QUALITY])[1]
    expected = cv2.absdiff(pixels, cv2.imdecode(coded, cv2.IMREAD_COLOR_RGB)).max(axis=2)
    assert np.array_equal(error_level(Photo(pixels)), expected)


def test_an_aid_can_be_cancelled():
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        error_level(Photo(noise((8, 8, 3))), cancel)
