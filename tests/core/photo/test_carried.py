import io
from base64 import b64encode
from contextlib import suppress

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from PIL import Image

from grainscope.photo import UnreadablePhoto, decode_photo
from grainscope.photo.carried import Kind, carried
from grainscope.photo.evidence import read_evidence
from tests.photo_files import (
    CLIP,
    encoded,
    exif_with_thumbnail,
    mutations,
    observed,
    picture,
    samsung_trailer,
    with_mpf,
    xmp,
)

PIXELS, OTHER_PIXELS = picture(shape=(64, 96)), picture(1, (32, 48))
PLAIN, OTHER, GREY = encoded(PIXELS), encoded(OTHER_PIXELS), encoded(OTHER_PIXELS[..., 0])


def contents(data):
    return [(each.kind, each.read()) for each in carried(data)]


def test_a_gain_map_and_then_a_video():
    data = with_mpf(PLAIN, (0, GREY)) + CLIP
    assert contents(data) == [(Kind.GAIN_MAP, GREY), (Kind.CLIP, CLIP)]
    assert "a gain map, then a video" in observed(data)["trailer"].statement


@pytest.mark.parametrize("extra", [OTHER, encoded(OTHER_PIXELS, "PNG")], ids=["JPEG", "PNG"])
def test_a_picture_that_the_index_does_not_list(extra):
    listed = with_mpf(PLAIN, (0x050000, GREY), (0x010001, PLAIN))
    assert "trailer" not in observed(listed + bytes(30) + samsung_trailer(MCC_Data=b"262"))
    assert contents(listed + extra) == [(Kind.GAIN_MAP, GREY), (Kind.PREVIEW, PLAIN), (Kind.UNLISTED, extra)]
    assert observed(listed + extra)["trailer"].title == "Carries an unlisted picture"


def test_googles_container_names_its_items():
    items = "".join(
        f'<rdf:li><a:Item a:Semantic="{role}" a:Length="{len(data)}"/></rdf:li>'
        for role, data in (("Primary", b""), ("Original", OTHER), ("Depth", GREY))
    )
    data = encoded(PIXELS, xmp=xmp(elements=f"<a:Directory><rdf:Seq>{items}</rdf:Seq></a:Directory>")) + OTHER + GREY
    assert contents(data) == [(Kind.ORIGINAL, OTHER), (Kind.DEPTH_MAP, GREY)]


def test_samsungs_records_name_theirs():
    data = PLAIN + samsung_trailer(DualShot_1=OTHER, MotionPhoto_Data=CLIP[:-100])
    assert contents(data) == [(Kind.ORIGINAL, OTHER), (Kind.CLIP, CLIP[:-100])]


def test_pictures_in_exif_and_xmp():
    spaces = 'xmlns:i="http://ns.google.com/photos/1.0/image/" xmlns:d="http://ns.google.com/photos/1.0/depthmap/"'
    packet = xmp(f'{spaces} i:Data="{b64encode(OTHER).decode()}" d:Data="{b64encode(GREY).decode()}"')
    thumbnail, *rest = contents(encoded(PIXELS, exif=exif_with_thumbnail(OTHER_PIXELS), xmp=packet))
    assert (thumbnail[0], decode_photo(thumbnail[1]).shape) == (Kind.THUMBNAIL, (32, 48))
    assert rest == [(Kind.ORIGINAL, OTHER), (Kind.DEPTH_MAP, GREY)]


def test_the_other_pictures_of_a_heic_are_decoded():
    file = pillow_heif.from_pillow(Image.fromarray(picture(shape=(128, 192))))
    file.info["thumbnails"] = [96]
    file.add_from_pillow(Image.fromarray(PIXELS))
    file.save(saved := io.BytesIO(), quality=90)
    found = {kind: decode_photo(data).pixels for kind, data in contents(saved.getvalue())}
    assert (found.keys(), found[Kind.THUMBNAIL].shape) == ({Kind.THUMBNAIL, Kind.VIEW}, (64, 96, 3))
    assert np.abs(found[Kind.VIEW].astype(int) - PIXELS).mean() < 10


def test_the_further_pages_of_a_tiff():
    [(kind, page)] = contents(encoded(PIXELS, "TIFF", save_all=True, append_images=[Image.fromarray(OTHER_PIXELS)]))
    assert kind is Kind.VIEW
    assert np.array_equal(decode_photo(page).pixels, OTHER_PIXELS)


@pytest.mark.parametrize("name", ["JPEG", "PNG", "TIFF", "WebP", "AVIF", "GIF"])
def test_a_plain_file_carries_nothing(name):
    assert carried(encoded(PIXELS, name)) == []


LADEN = with_mpf(encoded(PIXELS[:8, :8], exif=exif_with_thumbnail(PIXELS[:8, :8])), (0, GREY))
LADEN += samsung_trailer(Image_UTC_Data=b"1714989600000", Motion=CLIP[:80])


@given(data=mutations(LADEN))
def test_a_mutated_file_gives_its_evidence_without_error(data):
    for each in read_evidence(data).carried:
        with suppress(UnreadablePhoto):
            assert each.read()
