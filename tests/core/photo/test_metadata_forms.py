"""The same fact, in each of the forms in which writers put it."""

import struct

import pytest
from PIL import Image
from PIL.TiffImagePlugin import IFDRational

from grainscope.photo.containers.jpeg import APP1, APP13
from grainscope.photo.metadata.position import Position
from grainscope.photo.metadata.record import Metadata
from tests.photo_files import CAMERA_EXIF, box, encoded, exif, observed, picture, png_with, with_segment, xmp

PIXELS = picture(shape=(32, 48))
PLAIN = encoded(PIXELS)
TIFF_BLOCK = CAMERA_EXIF[6:]
PLACE = {"GPSLatitude": (31.0, 30.0, 0.0), "GPSLatitudeRef": "N", "GPSLongitude": (35.0,), "GPSLongitudeRef": "E"}


def values(data):
    return {field.name: field.value for field in Metadata(data).fields()}


def test_utf8_fields_of_exif_3():
    block = exif(Make="Åcme".encode(), Software="Adobe Photoshop 26.0")
    for tag in (0x010F, 0x0131):
        block = block.replace(struct.pack(">HH", tag, 2), struct.pack(">HH", tag, 129))
    data = encoded(PIXELS, exif=block)
    assert Metadata(data).make == "Åcme"
    assert "editor" in observed(data)


def test_a_tag_in_two_directories_is_read_from_its_own():
    photo = {"Software": "A camera app", "Model": "One", "DateTimeOriginal": "2020:05:06 07:08:09"}
    read = Metadata(encoded(PIXELS, exif=exif(photo, Software="GIMP 2.10", DateTimeOriginal="2001:01:01 01:01:01")))
    assert (read.software, read.model, read.taken) == ("GIMP 2.10", "One", "2020-05-06 07:08:09")


def test_exif_that_continues_in_a_second_segment():
    second = with_segment(PLAIN, APP1, b"Exif\0\0" + CAMERA_EXIF[60:])
    assert Metadata(with_segment(second, APP1, CAMERA_EXIF[:60])).position == Position(-33.86, -70.5)


@pytest.mark.parametrize(
    ("kind", "block"), [("exif", CAMERA_EXIF), ("APP1", CAMERA_EXIF), ("exif", TIFF_BLOCK)], ids=range(3)
)
def test_exif_in_a_png_text(kind, block):
    digits = block.hex("\n", -36)
    metadata = Metadata(png_with(PIXELS, **{f"Raw profile type {kind}": f"\n{kind}\n{len(block):8}\n{digits}\n"}))
    assert (metadata.model, metadata.position) == ("Acme One", Position(-33.86, -70.5))


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le", "utf-16"])
def test_xmp_in_utf16(encoding):
    assert Metadata(encoded(PIXELS, xmp=xmp('a:Model="Één"').decode().encode(encoding))).model == "Één"


def test_extended_xmp_in_any_order():
    packet, digest = xmp('a:CreatorTool="Adobe Photoshop 26.0"'), b"A" * 32
    data = encoded(PIXELS, xmp=xmp(f'a:HasExtendedXMP="{digest.decode()}"'))
    for start in range(0, len(packet), 100):
        head = b"http://ns.adobe.com/xmp/extension/\0" + digest + struct.pack(">II", len(packet), start)
        data = with_segment(data, APP1, head + packet[start : start + 100])
    assert Metadata(data).software == "Adobe Photoshop 26.0"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_and_exif_text_in_either_encoding(encoding):
    city = "Köln – Süd".encode(encoding)
    record = b"\x1c\x02\x5a" + len(city).to_bytes(2) + city
    data = encoded(PIXELS, exif=exif(Artist=city))
    found = values(with_segment(data, APP13, b"Photoshop 3.0\x008BIM\x04\x04\0\0" + len(record).to_bytes(4) + record))
    assert found["City"] == found["Artist"] == "Köln – Süd"


@pytest.mark.parametrize("text", ["Улика 7 证据 café", "plain", "Привет"])
@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le", "utf-16"])
def test_a_unicode_comment_in_either_byte_order(text, encoding):
    data = encoded(PIXELS, exif=exif(photo={"UserComment": b"UNICODE\0" + text.encode(encoding)}))
    assert Metadata(data).user_comment == values(data)["UserComment"] == text


@pytest.mark.parametrize(
    "change",
    [
        {"GPSLatitude": (0.0, 0.0, 0.0), "GPSLongitude": (0.0, 0.0, 0.0)},
        {"GPSLatitude": (IFDRational(0, 0),) * 3},
        {"GPSStatus": "V"},
        {"GPSLatitudeRef": "", "GPSLongitudeRef": ""},
        {"GPSLatitude": (255.0, 0.0, 0.0)},
    ],
    ids=["zeroed", "undefined", "void", "no sides", "impossible"],
)
def test_what_is_no_position(change):
    assert Metadata(encoded(PIXELS, exif=exif(gps=PLACE | change))).position is None


@pytest.mark.parametrize(("reference", "altitude"), [(0, 430), (1, -430), (2, 430), (3, -430)])
def test_altitude_above_and_below(reference, altitude):
    gps = PLACE | {"GPSAltitude": 430.0, "GPSAltitudeRef": reference}
    position = Metadata(encoded(PIXELS, exif=exif(gps=gps))).position
    assert position == Position(31.5, 35, altitude)
    assert str(position).endswith("430 m below sea level" if altitude < 0 else "430 m")


@pytest.mark.parametrize(
    "data",
    [
        b"IIRO" + struct.pack("<IHHHIII", 8, 1, 0x0110, 2, 9, 26, 0) + b"Acme One\0",
        b"FUJIFILMCCD-RAW " + bytes(132) + encoded(PIXELS, exif=CAMERA_EXIF),
        b"\0MRM\0\0\x10\0\0TTW" + len(TIFF_BLOCK).to_bytes(4) + TIFF_BLOCK,
    ],
    ids=["Olympus", "Fujifilm", "Minolta"],
)
def test_a_raw_file_gives_its_own_metadata(data):
    metadata = Metadata(data)
    assert (metadata.model, metadata.software) == ("Acme One", "")


def test_a_cr3_file_keeps_each_directory_apart():
    def block(tags):
        directory = Image.Exif()
        directory.update(tags)
        return directory.tobytes()[6:]

    parts = {b"CMT1": {0x0110: "EOS R5"}, b"CMT2": {0x9003: "2021:02:03 04:05:06"}}
    inner = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48") + b"".join(box(n, block(t)) for n, t in parts.items())
    metadata = Metadata(box(b"ftyp", b"crx \0\0\0\1") + box(b"moov", box(b"uuid", inner)))
    assert (metadata.model, metadata.taken) == ("EOS R5", "2021-02-03 04:05:06")


def test_enumerated_fields_are_put_into_words():
    found = values(encoded(PIXELS, exif=exif(Orientation=6, photo={"Flash": 25, "MeteringMode": 3})))
    assert [found[name] for name in ("Orientation", "Flash", "MeteringMode")] == [
        "Turn 90° clockwise (6)",
        "Fired, automatic (25)",
        "Spot (3)",
    ]
