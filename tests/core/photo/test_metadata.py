import json
import struct
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageCms, PngImagePlugin

from grainscope.analysis import Outcome, analyze
from grainscope.case import Description
from grainscope.photo import decode_photo
from grainscope.photo.containers.heif import Heif
from grainscope.photo.containers.jpeg import APP13, read_header
from grainscope.photo.metadata.position import Position
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.structure import estimate_quality, read_structure
from grainscope.photo.summary import describe, summarise
from tests.photo_files import CAMERA_EXIF, encoded, exif, mutations, observed, picture, png_with, with_segment, xmp

PIXELS = picture(shape=(32, 48))
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
HISTORY = (
    '<a:History><rdf:Seq><rdf:li a:softwareAgent="Scanner"/><rdf:li a:softwareAgent="GIMP 2"/></rdf:Seq></a:History>'
)
IPTC = b"Photoshop 3.0\0" + b"8BIM\x04\x04\0\0\0\0\0\x0b" + b"\x1c\x02\x5a\0\x06" + "Łódz".encode()


def rich(name):
    """A file with every kind of metadata that the format takes."""
    packet = xmp('a:Rating="3"', HISTORY)
    info = PngImagePlugin.PngInfo()
    info.add_itxt("XML:com.adobe.xmp", packet.decode(), zip=True)
    options = {"PNG": {"pnginfo": info}, "TIFF": {}}.get(name, {"xmp": packet})
    data = encoded(PIXELS, name, exif=CAMERA_EXIF, icc_profile=PROFILE, **options)
    return with_segment(data, APP13, IPTC) if name == "JPEG" else data


def crw():
    values = b"Canon\0Canon S1\0\0" + struct.pack("<I", 86_400)
    inner = values + struct.pack("<HHIIHIII", 2, 0x080A, 16, 0, 0x180E, 4, 16, len(values))
    return b"II\x0e\0\0\0HEAPCCDR" + inner + struct.pack("<HHIII", 1, 0x300A, len(inner), 0, len(inner))


FILES = {name: rich(name) for name in ("JPEG", "PNG", "WebP", "AVIF", "TIFF")}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_its_metadata(name):
    details = describe(decode_photo(FILES[name]))
    summary, fields = details.summary, details.metadata.fields()
    assert (summary.camera, summary.date) == ("Acme One", "2020-05-06 07:08:09+02:00")
    assert summary.position == Position(-33.86, -70.5)
    assert ("ICC profile", "Description", "sRGB built-in") in fields
    assert (("XMP", "History[2]/softwareAgent", "GIMP 2") in fields) == (name != "TIFF")
    assert (("IPTC", "City", "Łódz") in fields) == (name == "JPEG")


def test_a_crw_file_names_its_camera():
    metadata = Metadata(crw())
    assert (metadata.make, metadata.model, metadata.taken) == ("Canon", "Canon S1", "1970-01-02 00:00:00")


def test_a_description_survives_json_and_keeps_the_position_apart():
    description = Description.of(decode_photo(FILES["JPEG"]))
    stored = json.loads(json.dumps(asdict(description)))
    assert Description.from_json(stored) == description
    assert description.position == "33.860000° S, 70.500000° W"
    assert "33" not in json.dumps(stored | {"position": None})


def test_xmp_speaks_where_exif_is_silent():
    packet = xmp('a:Model="Two" a:CreateDate="2001-02-03T04:05:06Z" a:GPSLatitude="10,30N" a:GPSLongitude="1,15W"')
    summary = summarise(decode_photo(encoded(PIXELS, xmp=packet)))
    assert (summary.camera, summary.date, summary.position) == ("Two", "2001-02-03 04:05:06Z", Position(10.5, -1.25))


def test_a_camera_file_has_nothing_to_remark():
    assert observed(encoded(PIXELS, exif=CAMERA_EXIF)) == {}


@pytest.mark.parametrize(
    ("data", "key", "words"),
    [
        (encoded(PIXELS), "no_camera", "Messengers"),
        (encoded(PIXELS, exif=exif(Software="Adobe Photoshop 25.0")), "editor", "Adobe Photoshop 25.0"),
        (FILES["JPEG"], "editor", "GIMP 2"),
        (encoded(PIXELS, exif=exif(photo={"ExifImageWidth": 96, "ExifImageHeight": 64})), "size", "96 × 64"),
        (encoded(PIXELS, xmp=xmp('a:DigitalSourceType="x/trainedAlgorithmicMedia"')), "generated", "itself AI"),
        (encoded(PIXELS, xmp=xmp('a:DigitalSourceType="compositeWithTrainedAlgorithmicMedia"')), "generated", "partly"),
        (png_with(PIXELS, parameters="a cat\nSteps: 20, Sampler: Euler"), "generated", "settings"),
        (png_with(PIXELS, Software="NovelAI"), "generated", "NovelAI"),
        (encoded(PIXELS) + b"PK\x03\x04 and more", "trailer", "ZIP"),
        (encoded(PIXELS, "PNG") + b"hidden", "trailer", "6 bytes"),
        (
            encoded(
                PIXELS, exif=exif(DateTime="2021:01:01 00:00:00", photo={"DateTimeOriginal": "2020:01:01 00:00:00"})
            ),
            "dates",
            "2021-01-01",
        ),
        (encoded(PIXELS, xmp=b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "broken", "XMP"),
    ],
    ids=range(12),
)
def test_observations(data, key, words):
    observation = observed(data)[key]
    assert words in observation.title + observation.statement


@pytest.mark.parametrize(
    "data",
    [
        encoded(PIXELS, exif=exif(Make="A", photo={"ExifImageWidth": 32, "ExifImageHeight": 48})),
        encoded(PIXELS, exif=exif(Make="A", Software="Firmware 1.02")) + bytes(99),
        encoded(PIXELS, exif=exif(Make="A"), xmp=xmp('a:DigitalSourceType="x/algorithmicMedia"')),
        encoded(PIXELS, exif=exif(Make="A"), comment="A firefly on a canvas"),
    ],
    ids=["turned", "padded", "drawn by a program", "comment"],
)
def test_what_is_not_worth_remarking(data):
    assert observed(data) == {}


def _directory(*entries, following=0):
    rows = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    return b"Exif\0\0II*\0\x08\0\0\0" + struct.pack("<H", len(entries)) + rows + struct.pack("<I", following)


@pytest.mark.parametrize(
    "block",
    [
        _directory((0x0112, 3, 1, 1), following=8),
        _directory((0x8769, 4, 1, 8), (0x8825, 4, 1, 8), (0xA005, 4, 1, 8), following=8),
        _directory((0x010F, 2, 2**32 - 1, 8), (0x0112, 2, 4, 0x41414141), (0x8769, 4, 1, 2**31)),
        _directory((0x0112, 3, 1, 9), (0x0201, 4, 1, 0), (0x0202, 4, 1, 2**31), following=8),
        b"Exif\0\0nonsense",
    ],
    ids=["circular chain", "circular pointers", "impossible sizes", "impossible values", "no header"],
)
def test_broken_exif_neither_hangs_nor_stops_the_analysis(block):
    photo = decode_photo(with_segment(encoded(PIXELS), 0xE1, block))
    assert photo.orientation == 1
    assert np.array_equal(photo.pixels, decode_photo(encoded(PIXELS)).pixels)
    details = describe(photo)
    assert len(details.metadata.fields()) < 10
    assert analyze(photo).outcome is not Outcome.FAILED


def test_summarise_never_raises(monkeypatch):
    monkeypatch.setattr("grainscope.photo.evidence.read_structure", lambda _: 1 / 0)
    assert summarise(decode_photo(FILES["JPEG"])).observations[0].key == "broken"


@pytest.mark.parametrize("name", [*FILES, "CRW"])
@settings(max_examples=150)
@given(data=st.data())
def test_every_parser_takes_mutated_input(name, data):
    mutated = data.draw(mutations(FILES.get(name) or crw(), data.draw(st.sampled_from([120, 500, None]))))
    metadata, structure = Metadata(mutated), read_structure(mutated)
    texts = [metadata.make, metadata.software, metadata.taken, metadata.user_comment, str(metadata.position)]
    assert all(isinstance(text, str) for text in (*texts, *(field.value for field in metadata.fields())))
    assert all(0 <= part.start <= part.start + part.size <= len(mutated) for part in structure.parts)
    assert Heif(mutated).orientation in range(1, 9)
    if coding := read_header(mutated).coding():
        assert 1 <= estimate_quality(coding).value <= 100


@pytest.mark.parametrize("name", ["JPEG", "PNG", "WebP", "AVIF"])
def test_the_parts_cover_the_file(name):
    structure = read_structure(FILES[name])
    assert structure.end == len(FILES[name])
    assert structure.parts[0].start + sum(part.size for part in structure.parts) == len(FILES[name])


def test_marker_order():
    assert read_structure(encoded(PIXELS[..., 0])).order == "SOI APP0 DQT SOF0 DHT DHT SOS EOI"


@given(quality=st.integers(5, 100))
def test_libjpeg_qualities_are_recognised(quality):
    assert estimate_quality(decode_photo(encoded(PIXELS, quality=quality)).jpeg) == (quality, True)


def test_other_tables_get_an_estimate():
    quality = estimate_quality(decode_photo(encoded(PIXELS, qtables="web_high")).jpeg)
    assert not quality.standard
    assert 80 < quality.value < 95
