"""What a viewer does to a picture, and a copy then keeps, is no edit."""

import cv2
import numpy as np
import pytest
from imagecodecs import cms_profile

from grainscope.photo import decode_photo
from grainscope.photo.appearance import in_srgb
from grainscope.versions.comparison import compare
from grainscope.versions.grouping import find_groups
from grainscope.versions.result import Ground
from grainscope.versions.signature import Signature
from tests.photo_files import exif, tiff
from tests.shots import BOX, edited, file_of, photo_of, resized, scene, shot

P3 = cms_profile("rgb", whitepoint=(0.3127, 0.329), primaries=(0.68, 0.32, 0.265, 0.69, 0.15, 0.06), gamma=2.2)


def vivid():
    """With patches of colours that sRGB cannot show."""
    light = scene(1)
    ramp = np.linspace(0, 1, 70, dtype=np.float32)[None, :, None]
    light[30:100, 40:110] = (20, 230, 40) + ramp * (130, 0, 0)
    light[240:310, 60:130] = (240, 10, 20) + ramp * (0, 80, 0)
    return shot(light)


@pytest.mark.parametrize("space", ["Display P3", "Adobe RGB without a profile"])
def test_a_copy_that_was_converted_to_srgb_or_lost_its_profile_is_the_same(space):
    pixels, profile = vivid(), P3 if space == "Display P3" else cms_profile("adobergb")
    marks = {"icc_profile": P3} if profile is P3 else {"exif": exif({"ColorSpace": 0xFFFF})}
    source, converted = photo_of(pixels, 95, **marks), in_srgb(pixels, profile)
    assert compare(photo_of(pixels, 95), photo_of(converted)).comparison.ground is Ground.EDIT, "too tame a scene"
    for copy in (photo_of(converted), photo_of(pixels)):
        assert [compare(*pair).comparison.ground for pair in ((source, copy), (copy, source))] == [Ground.COPY] * 2
    [region] = compare(source, photo_of(edited(converted))).comparison.regions
    assert region.outline.box == pytest.approx(BOX, abs=4)


def plan():
    """The opacity of a drawing."""
    ink, random = np.zeros((360, 480), np.uint8), np.random.default_rng(1)
    for number in range(40):
        x, y, width, height = random.integers((10, 20, 15, 15), (400, 290, 70, 60)).tolist()
        cv2.rectangle(ink, (x, y), (x + width, y + height), 255, 1 + number % 2, cv2.LINE_AA)
        cv2.putText(ink, str(number), (x + 3, y + 14), cv2.FONT_HERSHEY_SIMPLEX, 0.4, 255, 1, cv2.LINE_AA)
    return ink


def cut_out():
    return cv2.circle(np.zeros((360, 480), np.uint8), (240, 180), 170, 255, -1)


@pytest.mark.parametrize(
    ("colours", "opacity", "backdrop", "saved"),
    [(0, plan, 255, "PNG"), (0, plan, 225, "TIFF"), (255, plan, 0, "PNG"), (None, cut_out, 0, "PNG")],
)
def test_a_transparent_picture_is_the_same_as_its_copy_on_a_backdrop(colours, opacity, backdrop, saved):
    pixels = shot(scene(1)) if colours is None else np.full((360, 480, 3), colours, np.uint8)
    samples, share = np.dstack([pixels, opacity()]), opacity()[..., None] / 255
    flat = (pixels * share + backdrop * (1 - share)).round().astype(np.uint8)
    source = file_of(samples, None) if saved == "PNG" else tiff(samples, photometric="rgb", extrasamples=["unassalpha"])
    files = [source, file_of(resized(flat, 0.8))]
    signatures = {number: Signature.of(data) for number, data in enumerate(files)}
    assert [group.members for group in find_groups(signatures, files.__getitem__)] == [(0, 1)]
    assert compare(*map(decode_photo, files)).comparison.ground is Ground.COPY
