import hashlib
import io
import os
import struct
import subprocess
import sys
import zlib
from contextlib import suppress

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from grainscope.model.orientation import as_stored
from grainscope.photo import UnreadablePhoto, claimed_pixels, decode_photo, read_photo, thumbnail
from tests.photo_files import encoded, exif, heic, mutations, picture, tiff

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")  # Of the tags that are broken on purpose.

PIXELS = picture(shape=(48, 80))
DEEP = (PIXELS.astype(np.uint16) << 8) + np.random.default_rng(0).integers(0, 256, PIXELS.shape, np.uint16)
FORMATS = ["JPEG", "PNG", "TIFF", "WebP", "AVIF", "GIF", "BMP"]


def png_claiming(width, height):
    data = bytearray(encoded(PIXELS, "PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
    return bytes(data)


@pytest.mark.parametrize("name", FORMATS)
def test_a_format_is_told_by_content(tmp_path, name):
    path = tmp_path / "写真.TXT"
    path.write_bytes(data := encoded(PIXELS, name))
    photo = read_photo(path)
    assert (photo.format, photo.bit_depth, photo.sha256) == (name, 8, hashlib.sha256(data).hexdigest())
    assert np.abs(photo.pixels.astype(int) - Image.open(path).convert("RGB")).max() <= (name == "AVIF")
    assert photo.pixels.flags.c_contiguous
    assert claimed_pixels(path) == 48 * 80


@pytest.mark.parametrize(
    "options", [{}, {"subsampling": 0}, {"subsampling": 1, "progressive": True}, {"keep_rgb": True}]
)
def test_jpeg_pixels_and_tables_are_those_of_pillow(options):
    image = Image.open(io.BytesIO(data := encoded(picture(shape=(51, 77)), quality=70, **options)))
    photo = decode_photo(data)
    assert np.array_equal(photo.pixels, image)
    assert photo.jpeg.tables[0].ravel().tolist() == list(image.quantization[0])
    assert photo.jpeg.subsampling == (image.layer[0][2], image.layer[0][1])
    assert photo.jpeg.progressive == ("progressive" in options)
    assert photo.jpeg.colour_model == ("RGB" if "keep_rgb" in options else "YCbCr")
    assert (photo.missing, photo.remarks) == (None, ())


@pytest.mark.parametrize("name", ["JPEG", "TIFF"])
def test_cmyk_becomes_rgb_and_says_so(name):
    Image.fromarray(PIXELS).convert("CMYK").save(file := io.BytesIO(), name)
    photo = decode_photo(file.getvalue())
    assert np.array_equal(photo.pixels, Image.open(file).convert("RGB"))
    assert "CMYK" in photo.remarks[0]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["JPEG", "PNG", "TIFF", "WebP", "AVIF", "HEIC"])
def test_pixels_stay_as_stored_and_orientation_comes_last(name, orientation):
    stored, tags = as_stored(PIXELS, orientation), exif(Orientation=orientation)
    data = heic(stored, exif=tags, quality=90) if name == "HEIC" else encoded(stored, name, exif=tags)
    photo = decode_photo(data)
    assert (photo.orientation, photo.shape) == (orientation, stored.shape[:2])
    assert np.abs(photo.upright().astype(int) - PIXELS).mean() < 15
    assert np.abs(thumbnail(data).astype(int) - PIXELS).mean() < 15


@pytest.mark.parametrize("samples", [DEEP, DEEP[..., :1].copy()], ids=["colour", "grey"])
@pytest.mark.parametrize("encode", [imagecodecs.png_encode, tiff, lambda samples: tiff(samples, byteorder=">")])
def test_sixteen_bits_are_kept(encode, samples):
    photo = decode_photo(encode(samples.squeeze()))
    assert photo.bit_depth == 16
    assert np.array_equal(photo.pixels, samples)


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_avif_keeps_every_level(bits):
    samples = DEEP >> (16 - bits)
    photo = decode_photo(bytes(imagecodecs.avif_encode(samples, level=100, bitspersample=bits, speed=10)))
    assert (photo.bit_depth, photo.lossy) == (bits, False)
    assert np.array_equal(np.round(photo.pixels / 65535 * (2**bits - 1)), samples)


def test_deep_heic_fills_the_range():
    photo = decode_photo(heic(DEEP, "RGB;16", quality=95))
    assert photo.bit_depth == 10
    assert np.abs(photo.pixels.astype(int) - DEEP).mean() < 12 * 256


@pytest.mark.parametrize(
    ("make", "lossy"),
    [
        (lambda: encoded(PIXELS, "WebP"), True),
        (lambda: encoded(PIXELS, "WebP", lossless=True, exif=exif(Make="A")), False),
        (lambda: encoded(PIXELS, "AVIF"), True),
        (lambda: heic(PIXELS), True),
        (lambda: heic(PIXELS, quality=-1, chroma=444, matrix_coefficients=0), False),
        (lambda: tiff(PIXELS, compression="jpeg"), True),
        (lambda: tiff(PIXELS, compression="lzw"), False),
    ],
)
def test_lossy_says_whether_the_pixels_changed(make, lossy):
    photo = decode_photo(make())
    assert photo.lossy == lossy == (not np.array_equal(photo.pixels, PIXELS))


@pytest.mark.parametrize(
    "make",
    [
        lambda: tiff(np.moveaxis(PIXELS, 2, 0), photometric="rgb", planarconfig="separate", tile=(16, 16)),
        lambda: tiff(PIXELS, bigtiff=True),
        lambda: tiff(PIXELS.astype(np.float32) / 255, photometric="rgb"),
        lambda: tiff(DEEP, extratags=[(271, "s", 0, "NIKON CORPORATION"), (272, "s", 0, "NIKON D90")]),
        lambda: tiff(np.dstack([PIXELS, 0 * PIXELS[..., 0]]), photometric="rgb", extrasamples=["unspecified"]),
    ],
    ids=["planar", "big", "float", "exported from RAW", "spare channel"],
)
def test_kinds_of_tiff(make):
    photo = decode_photo(make())
    assert (photo.format, photo.missing) == ("TIFF", None)
    assert np.array_equal(photo.pixels >> 8 * (photo.pixels.itemsize - 1), PIXELS)


@pytest.mark.parametrize("mode", ["1", "P", "YCbCr", "LA"])
def test_tiff_colour_models_look_as_in_pillow(mode):
    image = Image.fromarray(PIXELS).convert(mode)
    image.save(file := io.BytesIO(), "TIFF", exif=exif(Orientation=6), compression="tiff_lzw")
    expected = np.asarray(ImageOps.exif_transpose(Image.open(file)).convert("RGB"))
    assert np.array_equal(np.broadcast_to(decode_photo(file.getvalue()).upright(), expected.shape), expected)


def test_white_is_zero_is_inverted():
    assert np.array_equal(decode_photo(tiff(PIXELS[..., 0], photometric="miniswhite")).pixels, ~PIXELS[..., :1])


def test_a_dng_is_developed_without_brightening():
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (274, "H", 1, 6)]
    tags.append((50717, "I", 1, 4095))
    photo = decode_photo(tiff(np.full((64, 96), 100, np.uint16), photometric="cfa", extratags=tags))
    assert (photo.format, photo.bit_depth, photo.shape, photo.orientation) == ("RAW", 12, (64, 96), 6)
    assert 0 < photo.pixels.mean() < 0.3 * photo.white


@pytest.mark.parametrize("name", ["PNG", "WebP", "TIFF"])
def test_only_fully_transparent_pixels_are_missing(name):
    opacity = np.full(PIXELS.shape[:2], 255, np.uint8)
    opacity[:12], opacity[12:24] = 0, 1
    photo = decode_photo(encoded(np.dstack([PIXELS, opacity]), name))
    assert np.array_equal(photo.missing, opacity == 0)
    assert photo.remarks[0].startswith("25% of the picture is fully transparent")


@pytest.mark.parametrize("name", ["MPO", "PNG", "TIFF", "WebP", "AVIF", "GIF"])
def test_a_file_of_several_frames_says_which_was_taken(name):
    photo = decode_photo(encoded(PIXELS, name, save_all=True, append_images=[Image.fromarray(~PIXELS)]))
    assert np.abs(photo.pixels.astype(int) - PIXELS).mean() < 15
    assert "holds 2" in photo.remarks[0]
    assert "the first was analysed" in photo.remarks[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"BMW owners' club minutes", "not an image"),
        (encoded(PIXELS)[:200], "cut off"),
        (encoded(PIXELS, "PNG")[:2000], "cut off"),
        (tiff(PIXELS)[:2000], "cut off"),
        (png_claiming(20_000, 20_000), "400 megapixels"),
        (encoded(PIXELS).replace(struct.pack(">BHH", 8, 48, 80), b"\x08\xea\x60\xea\x60"), "3,600 megapixels"),
    ],
    ids=range(7),
)
def test_an_unreadable_file_names_the_cause_and_has_a_hash(tmp_path, data, cause):
    (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(UnreadablePhoto, match=cause) as raised:
        read_photo(tmp_path / "a.jpg")
    assert raised.value.sha256 == hashlib.sha256(data).hexdigest()


def test_paths_that_are_no_files(tmp_path, monkeypatch):
    causes = {tmp_path / "absent.jpg": "does not exist", tmp_path: "folder"}
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.jpg")
        causes[tmp_path / "pipe.jpg"] = "pipe"
    for path, cause in causes.items():
        with pytest.raises(UnreadablePhoto, match=cause):
            read_photo(path)
        assert claimed_pixels(path) == 0

    def forbidden(*_):
        raise PermissionError(13, "Permission denied")

    (tmp_path / "locked.png").write_bytes(encoded(PIXELS, "PNG"))
    monkeypatch.setattr(type(tmp_path), "open", forbidden)
    with pytest.raises(UnreadablePhoto, match="Permission denied"):
        read_photo(tmp_path / "locked.png")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs sparse files and a cap on memory")
def test_huge_files_are_refused_within_two_gibibytes(tmp_path):
    huge_tiff = tiff(PIXELS).replace(struct.pack("<HHII", 257, 4, 1, 48), struct.pack("<HHII", 257, 4, 1, 10**7))
    heads = [b"not an image", png_claiming(60_000, 60_000), huge_tiff, encoded(PIXELS)]
    for number, head in enumerate(heads):
        (tmp_path / str(number)).write_bytes(head)
        os.truncate(tmp_path / str(number), 5 << 30)
    program = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
from grainscope.photo import UnreadablePhoto, read_photo
for name in "0123":
    try: read_photo(name)
    except UnreadablePhoto as error: print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).splitlines()
    for line, cause in zip(lines, ["not an image", "3,600 megapixels", "800 megapixels", "2 GiB"], strict=True):
        assert cause in line


@pytest.mark.parametrize("name", FORMATS)
@given(data=st.data())
def test_a_mutated_file_gives_a_photo_or_a_clear_error(name, data):
    with suppress(UnreadablePhoto):
        photo = decode_photo(data.draw(mutations(encoded(PIXELS[:16, :24], name, exif=exif(Orientation=3)))))
        assert photo.pixels.shape[2] in (1, 3)
        assert photo.pixels.dtype in (np.uint8, np.uint16)


@pytest.mark.parametrize(("shape", "expected"), [((900, 1200), (192, 256)), ((3, 4000), (1, 256)), ((1, 1), (1, 1))])
def test_thumbnail_sizes(shape, expected):
    grey = np.full(shape, 100, np.uint8)
    for source in (encoded(grey), decode_photo(imagecodecs.png_encode(grey.astype(np.uint16) * 257))):
        assert np.array_equal(thumbnail(source), np.full((*expected, 3), 100))


@pytest.mark.parametrize(("bits", "lossless"), [(12, False), (8, True)])
def test_rare_kinds_of_jpeg(bits, lossless):
    samples = DEEP >> 4 if bits == 12 else PIXELS
    photo = decode_photo(bytes(imagecodecs.jpeg8_encode(samples, 95, bitspersample=bits, lossless=lossless)))
    assert (photo.bit_depth, photo.lossy, photo.missing) == (bits, not lossless, None)
    assert np.abs(photo.pixels / photo.white - PIXELS / 255).mean() < 0.03
