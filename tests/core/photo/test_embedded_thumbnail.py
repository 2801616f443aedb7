import cv2
import numpy as np
import pytest

from grainscope.photo import decode_photo
from grainscope.photo.summary import describe
from tests.photo_files import encoded, exif_with_thumbnail, picture

SCENE = picture(shape=(400, 600))
PASTED = SCENE.copy()
PASTED[150:220, 300:380] = ~SCENE[150:220, 300:380]


def small(pixels, size=(160, 106)):
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def details(pixels, thumbnail):
    return describe(decode_photo(encoded(pixels, exif=exif_with_thumbnail(thumbnail))))


@pytest.mark.parametrize(
    "thumbnail",
    [
        small(SCENE),
        small(SCENE, (160, 120)),
        np.pad(small(SCENE), ((7, 7), (0, 0), (0, 0))),
        np.pad(small(SCENE), ((7, 7), (0, 0), (0, 0)), constant_values=255),
        np.pad(small(SCENE), ((14, 0), (0, 0), (0, 0))),
        np.pad(small(SCENE, (152, 100)), ((8, 12), (4, 4), (0, 0))),
        small(SCENE[:, 33:567], (160, 120)),
        small(SCENE[10:370, 30:570]),
        np.rot90(small(SCENE)),
        (small(SCENE) * 0.9).astype(np.uint8) + 5,
    ],
    ids=[
        "plain",
        "stretched",
        "black bars",
        "white bars",
        "one bar",
        "frame",
        "middle",
        "zoomed",
        "turned",
        "other tones",
    ],
)
def test_the_ways_in_which_cameras_make_thumbnails_are_no_mismatch(thumbnail):
    assert not details(SCENE, thumbnail).thumbnail.differs


@pytest.mark.parametrize(
    "pixels", [PASTED, SCENE[60:, 90:], SCENE[50:-50], picture(1, (400, 600))], ids=["paste", "crop", "wide", "other"]
)
def test_an_old_thumbnail_shows_something_else(pixels):
    assert details(pixels, small(SCENE)).summary.observations[0].title == "Thumbnail shows something else"


def test_other_light_is_no_mismatch_but_another_colour_is():
    glow = cv2.GaussianBlur(cv2.circle(np.zeros((400, 600), np.float32), (300, 200), 70, 1, -1), (0, 0), 30)[..., None]
    dim = SCENE // 2 + 20
    lit, tinted = (details((dim + glow * levels).astype(np.uint8), small(dim)).thumbnail for levels in (80, (80, 0, 0)))
    assert lit.difference.max() > 40
    assert (lit.differs, tinted.differs) == (False, True)


def test_the_difference_shows_where():
    difference = details(PASTED, small(SCENE)).thumbnail.difference
    row, column = np.unravel_index(difference.argmax(), difference.shape)
    assert 150 <= row * 3.75 <= 220
    assert 300 <= column * 3.75 <= 380


def test_a_blank_thumbnail_or_a_cut_photo_is_no_mismatch():
    assert details(SCENE, np.zeros((120, 160, 3), np.uint8)).thumbnail is None
    data = encoded(SCENE, exif=exif_with_thumbnail(small(SCENE)))
    for share in (0.4, 0.6, 0.8):
        found = describe(decode_photo(data[: int(share * len(data))]))
        assert "thumbnail" not in [each.key for each in found.summary.observations]
