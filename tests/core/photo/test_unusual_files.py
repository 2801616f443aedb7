"""Whole pictures in layouts that scanners, webcams and phones really write."""

import io
import re
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from grainscope.photo import UnreadablePhoto, claimed_pixels, decode_photo
from grainscope.photo.carried import Kind, carried
from grainscope.photo.containers.heif import Heif
from grainscope.photo.containers.jpeg import END
from grainscope.photo.containers.jxl import read_jxl_header
from grainscope.photo.metadata.record import Metadata
from tests.photo_files import CAMERA_EXIF, CLIP, box, encoded, exif, heic, observed, picture, samsung_trailer, xmp

PIXELS = picture(shape=(96, 128))
PLAIN = encoded(PIXELS, quality=90)


def assert_whole(data, original):
    photo = decode_photo(data)
    assert (photo.missing, photo.remarks) == (None, ())
    assert np.array_equal(photo.pixels, decode_photo(original).pixels)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("trailer", [samsung_trailer(Image_UTC_Data=b"1700000000000", Motion=CLIP), CLIP], ids=range(2))
def test_a_trailer_may_stand_for_the_end_marker(progressive, trailer):
    original = encoded(PIXELS, progressive=progressive)
    assert_whole(original[:-2] + trailer, original)
    assert [each.read() for each in carried(original[:-2] + trailer)] == [CLIP]


def test_a_trailer_does_not_hide_that_a_file_is_cut():
    photo = decode_photo(PLAIN[: len(PLAIN) * 2 // 3] + samsung_trailer(Image_UTC_Data=b"1"))
    assert photo.missing[-1].all()


@given(seed=st.integers(0, 1000), count=st.integers(1, 60))
def test_stray_bytes_before_restart_markers_are_no_damage(seed, count):
    original, rng = encoded(PIXELS, restart_marker_rows=1), np.random.default_rng(seed)
    scan = original.index(b"\xff\xda")
    coded = re.sub(rb"(?=\xff[\xd0-\xd7])", lambda _: rng.integers(0, 255, count, np.uint8).tobytes(), original[scan:])
    assert_whole(original[:scan] + coded, original)


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}])
def test_coded_data_that_was_gained_is_still_damage(options):
    data = encoded(PIXELS, quality=90, **options)
    middle = len(data) // 2
    assert decode_photo(data[:middle] + data[middle - 300 :]).missing is not None


def test_a_flat_area_may_code_as_zero_bytes():
    pixels = np.full((1200, 800, 3), 255, np.uint8)
    pixels[:96, :128] = PIXELS
    pixels[-16:] = 0
    original = encoded(pixels, optimize=True)
    assert bytes(256) in original
    assert_whole(original.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1), original)
    assert_whole(original[:-2] + bytes(range(30, 60)) + END, original)
    assert decode_photo(original[:-2]).missing is None
    place = original.index(b"\xff\xda") + 500
    for damaged in (original[:place] + bytes(512) + original[place + 512 :], original[:place] + bytes(20_000)):
        assert decode_photo(damaged.replace(b"\xff\xdb", b"\0\xff\xdb", 1)).missing[-1].all()


@pytest.mark.parametrize("declared", [0, 200, 65535])
def test_a_height_given_after_the_picture(tmp_path, declared):
    open_ended = PLAIN.replace(struct.pack(">BHH", 8, 96, 128), struct.pack(">BHH", 8, declared, 128))
    (tmp_path / "a.jpg").write_bytes(data := open_ended[:-2] + b"\xff\xdc\0\4\0\x60" + END)
    assert_whole(data, PLAIN)
    assert claimed_pixels(tmp_path / "a.jpg") <= 200 * 128
    if declared != 200:
        with pytest.raises(UnreadablePhoto, match="gives no height"):
            decode_photo(open_ended)


def test_apples_png_has_its_colours_and_size():
    opacity = np.full((96, 128, 1), 255)
    opacity[:10] = 128
    samples = np.dstack([np.round(PIXELS[..., ::-1] * (opacity / 255)), opacity]).astype(np.uint8)
    coded = zlib.compress(b"".join(b"\0" + line.tobytes() for line in samples))[2:-4]
    chunks = [b"CgBI\x50\0\x20\x06", b"IHDR" + struct.pack(">II5B", 128, 96, 8, 6, 0, 0, 0), b"IDAT" + coded, b"IEND"]
    data = b"".join((len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in chunks)
    assert np.abs(decode_photo(b"\x89PNG\r\n\x1a\n" + data).pixels.astype(int) - PIXELS).max() <= 1


def cropped(data, width, height):
    """A file whose `pixi` property, which nothing needs, has become a clean aperture."""
    place, aperture = data.index(b"pixi") - 4, box(b"clap", struct.pack(">8I", width, 1, height, 1, 0, 1, 0, 1))
    size = int.from_bytes(data[place : place + 4])
    changed, growth = bytearray(data[:place] + aperture + data[place + size :]), len(aperture) - size
    start = data.index(b"mdat") + 4
    for at in (*(data.index(name) - 4 for name in (b"meta", b"iprp", b"ipco")), data.index(start.to_bytes(4))):
        changed[at : at + 4] = (int.from_bytes(data[at : at + 4]) + growth).to_bytes(4)
    number = [each.name for each in Heif(bytes(changed))._properties].index("clap")
    changed[changed.index(b"ipma") + 15 + number] |= 0x80  # A transformation is essential.
    return bytes(changed)


@pytest.mark.parametrize("make", [lambda: encoded(PIXELS, "AVIF"), lambda: heic(PIXELS)], ids=["AVIF", "HEIC"])
def test_a_clean_aperture_is_observed_and_what_it_hides_can_be_seen(make):
    assert "cropped" not in observed(make())
    data = cropped(make(), 64, 48)
    assert "stores 128 × 96 pixels, and is shown cropped to 64 × 48" in observed(data)["cropped"].statement
    assert (96, 128) in [decode_photo(each).shape for each in (data, *(inside.read() for inside in carried(data)))]


def dng(samples, photometric, more_tags=(), **options):
    tags = [(50706, "B", 4, (1, 7, 0, 0)), (271, "s", 0, "Acme"), (272, "s", 0, "One"), (274, "H", 1, 6)]
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(PIXELS, subfiletype=1, subifds=1, extratags=tags)
        planes = "contig" if samples.ndim == 3 else None
        writer.write(samples, photometric=photometric, planarconfig=planes, extratags=more_tags, **options)
    return file.getvalue()


JXL = {"compression": 52546, "compressionargs": {"lossless": True, "effort": 1}, "tile": (64, 64)}


def test_a_dng_with_jpeg_xl_data_develops_like_one_without():
    light = PIXELS * np.uint16(200)
    photo = decode_photo(data := dng(light, "linear_raw", **JXL))
    assert (photo.format, photo.orientation) == ("RAW", 6)
    assert np.array_equal(photo.pixels, decode_photo(dng(light, "linear_raw")).pixels)
    [preview] = carried(data)
    assert np.array_equal(decode_photo(preview.read()).pixels, np.rot90(PIXELS, -1))


def test_interleaved_colour_filter_planes_are_put_back():
    mosaic, tags = PIXELS[..., 1] * np.uint16(200), [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    apart = np.block([[mosaic[row::2, column::2] for column in (0, 1)] for row in (0, 1)])
    data = dng(apart, "cfa", [*tags, (50975, "H", 1, 2), (52547, "H", 1, 2)], **JXL)
    assert np.array_equal(decode_photo(data).pixels, decode_photo(dng(mosaic, "cfa", tags)).pixels)


@pytest.mark.parametrize("bits", [8, 10, 16])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_lossless_jpeg_xl_keeps_every_level(bits, channels):
    samples = np.dstack([PIXELS, PIXELS[..., :1] | 1])[..., :channels].astype(np.uint8 if bits == 8 else np.uint16)
    samples = (samples << (bits - 8)).squeeze()
    photo = decode_photo(bytes(imagecodecs.jpegxl_encode(samples, lossless=True, effort=1, bitspersample=bits)))
    assert (photo.format, photo.bit_depth, photo.lossy, photo.missing) == ("JPEG XL", bits, False, None)
    assert np.array_equal(np.round(photo.pixels / photo.white * (2**bits - 1)), np.atleast_3d(samples)[..., :3])


@given(rows=st.integers(1, 300), columns=st.integers(1, 300))
def test_the_size_of_a_jpeg_xl_is_read_from_its_header(rows, columns):
    data = bytes(imagecodecs.jpegxl_encode(np.zeros((rows, columns, 3), np.uint8), lossless=True, effort=1))
    assert read_jxl_header(data)[:2] == (rows, columns)


def test_lossy_jpeg_xl_says_so():
    assert decode_photo(bytes(imagecodecs.jpegxl_encode(PIXELS, distance=2, effort=1))).lossy


def test_a_repacked_jpeg_gives_its_metadata_its_orientation_and_itself():
    original = encoded(PIXELS, exif=exif(Make="Acme", Orientation=6), xmp=xmp('a:CreatorTool="GIMP"'))
    photo = decode_photo(data := bytes(imagecodecs.jpegxl_encode_jpeg(original)))
    assert (photo.shape, photo.orientation, photo.lossy) == ((96, 128), 6, True)
    assert (Metadata(data).make, Metadata(data).software) == ("Acme", "GIMP")
    assert [(each.kind, each.read()) for each in carried(data)] == [(Kind.ORIGINAL, original)]


@pytest.mark.parametrize("bare", [False, True])
def test_jpeg_2000(bare):
    data = encoded(PIXELS, "JPEG2000", no_jp2=bare)
    data += b"" if bare else box(b"uuid", b"JpgTiffExif->JP2" + CAMERA_EXIF[6:])
    assert np.array_equal(decode_photo(data).pixels, PIXELS)
    assert Metadata(data).model == ("" if bare else "Acme One")
