"""Files that are easily misread, through the whole intake, with their right values."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from grainscope.case import Case, add_files
from grainscope.case.exhibits.containers import check_container
from grainscope.case.exhibits.sources import Sources
from grainscope.case.versions.links import sources
from grainscope.case.versions.search import update_versions
from grainscope.photo import decode_photo, read_photo
from grainscope.photo.summary import describe
from grainscope.versions.comparison import compare
from tests.container_files import pdf_file
from tests.shots import file_of, scene, shot

MISREAD = Path(__file__).parents[4] / "shared/data/misread"
real = pytest.mark.skipif(not MISREAD.is_dir(), reason="It needs ../shared/data/misread.")


@pytest.fixture
def empty(tmp_path):
    with Case.create(tmp_path / "case") as case:
        yield case


def test_a_pdf_s_jpegs_keep_their_bytes_and_are_shown_and_grouped_as_on_the_page(empty, tmp_path):
    pixels, images, path = shot(scene(1)), [], tmp_path / "placed.jpg"
    inks = np.dstack([~pixels, np.zeros(pixels.shape[:2], np.uint8)])
    for mode, samples, entries in (
        ("CMYK", ~inks, {"ColorSpace": "/DeviceCMYK"}),  # Pillow inverts the inks as it saves them.
        ("CMYK", inks, {"ColorSpace": "/DeviceCMYK", "Decode": "[1 0 1 0 1 0 1 0]"}),
        ("RGB", ~pixels, {"Decode": "[1 0 1 0 1 0]"}),
    ):
        Image.frombytes(mode, (480, 360), samples.tobytes()).save(path, quality=92)
        images.append((path.read_bytes(), {"Filter": "/DCTDecode", **entries}))
    (tmp_path / "a.pdf").write_bytes(pdf_file(images))
    (tmp_path / "a.jpg").write_bytes(file_of(pixels))
    added = add_files(empty, [tmp_path / "a.pdf", tmp_path / "a.jpg"]).added
    assert [empty.exhibits.data(each.id) for each in added[:3]] == [data for data, _ in images]
    for row in empty.triage():
        assert np.abs(empty.exhibits.photo(row.id).pixels - pixels.astype(int)).mean() < 5
        assert read_photo(row.thumbnail).pixels[:16, :16].mean((0, 1)) == pytest.approx(
            pixels[:30, :30].mean((0, 1)), abs=4
        )
    update_versions(empty)
    assert (len(sources(empty.ledger)), len(set(sources(empty.ledger).values()))) == (4, 1)
    assert not check_container(empty, tmp_path / "a.pdf").problems


@real
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("smime_opaque_signed.eml", {"70fde0980deb": "/table.jpg"}),
        ("forwarded_base64.eml", {"5cec1bb0f0b1": "/first.eml/cup.jpg"}),
        ("uuencoded_body.eml", {"b6a86f95d179": "/launch.jpg"}),
        ("html_data_uri.eml", {"89ffeedb2c85": ".jpg"}),
        ("apple_partial_emlx.zip", {"8d96ea3575d4": "/IMG_0007.jpg"}),
        ("deflate64.zip", {"2347d87c3769": "/pad.jpg"}),
        ("pdf_shared_resources.pdf", {"7ddaef9ad124": "page 1/", "239f96847f4b": "page 2/", "3422aab3c585": "page 3/"}),
        ("pdf_replaced_photo.pdf", {"5ed190487878": "pdf/page 1/", "36c96d7f0cb9": "/replaced after revision 1/"}),
    ],
)
def test_each_picture_comes_out_at_its_place(empty, name, expected):
    intake = add_files(empty, [MISREAD / name])
    assert ([each.sha256[:12] for each in intake.added], intake.problems, intake.undecodable) == ([*expected], [], [])
    assert all(expected[each.sha256[:12]] in Sources(empty.ledger).provenance(each.id).path for each in intake.added)


@real
def test_cmyk_pictures_have_the_colours_of_their_pages(empty):
    added = add_files(empty, [MISREAD / "pdf_cmyk_jpeg.pdf"]).added
    assert {each.sha256[:12]: empty.exhibits.photo(each.id).pixels[60, 80].tolist() for each in added} == {
        "bafd14478ea8": pytest.approx([68, 84, 180], abs=4),
        "67d90ecc1c7f": pytest.approx([218, 180, 62], abs=4),
    }


@real
def test_a_zip_s_three_times_are_kept(empty):
    assert [(each.accessed, each.created) for each in add_files(empty, [MISREAD / "zip_three_times.zip"]).added] == [
        ("2023-01-20T12:30:44Z", "2021-03-04T17:15:26Z"),
        ("2020-12-24T18:00:08Z", "2019-06-01T05:06:14Z"),
    ]


@real
def test_transparency_and_a_colour_profile_make_no_difference(empty):
    add_files(empty, [MISREAD / "transparent_lineart.zip"])
    update_versions(empty)
    assert (len(sources(empty.ledger)), len(set(sources(empty.ledger).values()))) == (2, 1)
    for name in ("p3_pair.zip", "transparent_lineart.zip"):
        with zipfile.ZipFile(MISREAD / name) as archive:
            found = compare(*(decode_photo(archive.read(each)) for each in archive.namelist())).comparison
        assert (found.outcome, found.regions) == ("same", ())


@real
def test_credentials_say_that_exif_is_outside_the_signature():
    part, whole = (describe(read_photo(MISREAD / f"c2pa_{name}.jpg")) for name in ("excluded_date", "wholly_signed"))
    assert part.credentials.unsigned == ("EXIF (120 bytes from offset 20)",)
    assert "unchanged" not in part.credentials.meaning
    assert (whole.credentials.words, whole.credentials.unsigned) == ("valid, unknown signer", ())
