import io

import numpy as np
import pytest
from PIL import Image

from grainscope.photo.containers import jpeg
from grainscope.photo.evidence import read_evidence
from grainscope.photo.origin.names import Kind, kind_of
from grainscope.photo.origin.signatures import (
    UNKNOWN,
    Catalogue,
    as_json,
    from_json,
    known_signatures,
    learn,
    sample_of,
)
from tests.photo_files import encoded, exif, observed, picture, png_with, with_segment

WIDE = np.repeat(picture(shape=(16, 128)), 10, axis=1)
CANON = exif(Make="Canon", Model="Canon EOS 80D")


def keys(data, **options):
    return [each.key for each in read_evidence(data, **options).origins]


def as_canon_writes(block):
    """No JFIF segment, one segment for all tables of a kind, and tables of its own."""
    data = encoded(WIDE, qtables="web_high", subsampling=1)
    header = jpeg.read_header(data)
    rest = data[header.segments[-1].start :]
    for marker in (jpeg.DHT, 0xC0, jpeg.DQT):
        rest = with_segment(b"\xff\xd8" + rest, marker, b"".join(header.payloads(marker, b"")))[2:]
    return with_segment(b"\xff\xd8" + rest, jpeg.APP1, block)


def test_a_messenger_is_told_by_structure_and_never_by_name():
    sent = encoded(WIDE, quality=87, progressive=True, dpi=(72, 72))
    assert keys(sent) == ["telegram", "libjpeg"]
    renamed = read_evidence(encoded(WIDE), "IMG-20240526-WA0005.jpg")
    assert ([each.key for each in renamed.origins], renamed.name_suggests) == (
        ["libjpeg"],
        "named as WhatsApp names files",
    )


def test_a_partial_fit_says_what_differs():
    library, near = read_evidence(encoded(WIDE, quality=60, progressive=True, dpi=(72, 72))).origins
    assert (library.key, near.words) == ("libjpeg", "close to what Telegram writes")
    assert near.basis.endswith("except in: quality.")


def test_marks_in_the_metadata():
    mark = b"FBMD0f00075801"
    record = b"\x1c\x02\x28" + len(mark).to_bytes(2) + mark
    resources = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + len(record).to_bytes(4) + record
    assert keys(with_segment(encoded(WIDE), jpeg.APP13, resources))[:2] == ["facebook", "instagram"]
    assert keys(encoded(WIDE, "PNG", exif=exif(photo={"UserComment": b"ASCII\0\0\0Screenshot"})))[0] == "screenshot"
    assert keys(png_with(WIDE, Software="Adobe Photoshop Lightroom 6"))[0] == "lightroom"


def test_a_camera_file_is_its_makers_until_it_is_saved_again():
    original = as_canon_writes(CANON)
    assert [each.words for each in read_evidence(original).origins] == ["as Canon cameras write"]
    assert observed(original) == {}
    with Image.open(io.BytesIO(original)) as image:
        again = encoded(np.asarray(image), quality=87, progressive=True, dpi=(72, 72), exif=CANON)
    assert keys(again) == ["libjpeg"]
    assert "built as libjpeg builds files" in observed(again)["structure"].statement


def test_nothing_is_said_against_a_maker_that_was_never_seen():
    assert observed(encoded(WIDE, exif=exif(Make="Acme", Model="One"))) == {}


def test_learnt_signatures_fit_their_samples_and_survive_json():
    sample = encoded(WIDE, qtables="web_low", optimize=True)
    signatures = Catalogue(from_json(as_json(learn([sample_of(sample, "pigeon", Kind.MESSENGER, "Pigeon Post")]))))
    [origin] = read_evidence(sample, signatures=signatures).origins
    assert (origin.key, origin.words) == ("pigeon", "as Pigeon Post writes")
    assert keys(encoded(WIDE), signatures=signatures) == []


def test_every_shipped_origin_has_a_name():
    assert all(kind_of(each.origin) for each in known_signatures().signatures if each.origin != UNKNOWN)


@pytest.mark.parametrize("content", ["not JSON", '[{"origin": 1}]', "[3]"])
def test_faulty_signatures_of_the_laboratory_are_named_and_passed_over(tmp_path, monkeypatch, caplog, content):
    monkeypatch.setenv("GRAINSCOPE_LABORATORY", str(tmp_path))
    (tmp_path / "signatures").mkdir()
    (tmp_path / "signatures/ours.json").write_text(content)
    assert keys(encoded(WIDE)) == ["libjpeg"]
    assert "ours.json" in caplog.text
