"""Bookmarked views, rulers and the sun: from the command line through replay and review into the report."""

import json

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD

from grainscope.case import Case, ReportChoices, add_files, open_items
from grainscope.case.examinations.shadows import GEOMETRY
from grainscope.case.examinations.views import VIEW, Bookmark
from grainscope.case.handover.checking import check_case
from grainscope.photo import Photo, read_photo
from grainscope.report import export_report
from grainscope.report.canvas import Canvas
from grainscope.report.view_figure import PLACED, draw_view
from grainscope.views import VIEWS
from grainscope_app.cli import main
from tests.cases import DETAILS, REVIEWER, new_case
from tests.core.report.reading import needs_poppler, text_of
from tests.rendered_scenes import STREET, STREET_FOCAL, street, sunlit_posts


def typed(pair):
    return ":".join(f"{x},{y},{radius}" for (x, y), radius in pair.discs)


@pytest.mark.parametrize("key", VIEWS)
def test_nothing_of_a_view_depends_on_what_is_redacted(key):
    def blocks(seed, boxes):
        pixels = np.random.default_rng(0).integers(100, 156, (64, 96, 3), np.uint8)
        pixels[16:48, 24:56] = np.random.default_rng(seed).integers(0, 256, (32, 32, 3))
        canvas = Canvas(Photo(pixels, data=pixels[16:].tobytes()), boxes)
        return repr(draw_view(Bookmark(1, key), True, canvas))

    assert blocks(1, [(24, 16, 32, 32)]) == blocks(2, [(24, 16, 32, 32)]) != blocks(2, [])


def test_bytes_that_may_hold_a_position_are_printed_only_with_positions(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(IFD.GPSInfo)[GPS.GPSLatitude] = 51, 30, 0
    Image.new("RGB", (8, 8)).save(tmp_path / "exif.jpg", exif=exif)
    Image.new("RGB", (8, 8)).save(tmp_path / "video.jpg", comment=b"+51.5000-000.1200/")
    Image.new("RGB", (8, 8)).save(tmp_path / "none.jpg")
    for path in tmp_path.iterdir():
        for gps in (False, True):
            said = repr(draw_view(Bookmark(1, "bytes"), gps, Canvas(read_photo(path), ())))
            assert (PLACED in said) == ("ff d8" not in said) == (path.stem != "none" and not gps)


@needs_poppler
def test_a_view_is_bookmarked_replayed_disputed_and_printed(tmp_path, capsys):
    new_case(tmp_path).close()
    folder = tmp_path / "case"

    def run(command, *arguments):
        return main(["case", command, str(folder), *arguments])

    assert run("view", "E1", "ghosts", "lowest=90", "--box", "8,8,64,48", "--text", "Dark at <b>95</b>") == 0
    assert run("view", "E1", "bytes", "offset=0x10") == 0
    assert run("view", "E1", "bits", "--no-in-report", "--text", "A draft") == 0
    assert run("view", "E1", "levels") == run("view", "E1", "--remove", "4") == 0
    for wrong in (("waves",), ("bits", "--box", "0,0,999,9"), ("spectrum", "--box", "0,0,9,9"), ("--remove", "7")):
        assert run("view", "E1", *wrong) != 0
    assert run("people", "--add", REVIEWER) == 0
    assert run("view", "E1", "bits", "--as", REVIEWER) != 0
    assert run("review", "E1", "disagree", "It is only flat.", "--record", "view-1", "--as", REVIEWER) == 0
    capsys.readouterr()
    assert run("view", "E1", "--json") == 0
    listed = json.loads(capsys.readouterr().out)
    assert [each["view"] for each in listed] == ["ghosts", "bytes", "bits"]
    assert (listed[0]["box"], listed[1]["options"]["offset"]) == ([8, 8, 64, 48], 16)

    with Case.open(folder) as case:
        assert "A reviewer disagrees: E1." in [each.words for each in open_items(case)]
        assert check_case(case, with_replay=True).holds
        export_report(case, tmp_path / "report.pdf")
        text = text_of(tmp_path / "report.pdf")
        for words in ("View 1: JPEG ghosts", "Quality 95", "Dark at <b>95</b>", "It is only flat.", "00000010"):
            assert words in text
        assert "decides nothing" in text
        assert "A draft" not in text
        record = case.records.all(VIEW)[0]
        case.records.add(VIEW, record.facts | {"box": [0, 0, 16, 16]}, "Moved", exhibit=1, key=record.key)
        assert "does not come out as it did" in str([each.statement for each in check_case(case, True).replayed])


@needs_poppler
def test_a_ruler_and_the_sun_are_recorded_replayed_and_printed_without_the_place(tmp_path, capsys):
    Image.new("RGB", STREET[::-1], "grey").save(tmp_path / "street.png")
    with Case.create(folder := tmp_path / "case", DETAILS) as case:
        add_files(case, [tmp_path / "street.png"])

    def run(command, *arguments):
        return main(["case", command, str(folder), "E1", *map(str, arguments)])

    assert run("ruler", *(f"{pair.role}={typed(pair)}={pair.metres}" for pair in street())) == 0
    assert "Ruler 1: Upright 7 is 1.80 m" in capsys.readouterr().out
    assert run("ruler", "sideways=1,1,1:90,90,1") != 0
    assert run("shadows", *map(typed, sunlit_posts(62, 90))) == 0
    place = "--latitude", 51.4812, "--longitude", 0, "--focal", STREET_FOCAL
    assert run("sun", *place) != 0
    assert run("sun", *place, "--time", "2021-06-21 13:02+01:00") == 0
    assert "That fits the shadows" in capsys.readouterr().out
    assert run("sun", *place, "--time", "2021-06-21 19:00+01:00") == 0

    with Case.open(folder) as case:
        assert check_case(case, with_replay=True).holds
        export_report(case, tmp_path / "report.pdf", ReportChoices())
        text = text_of(tmp_path / "report.pdf")
        for words in ("Upright 7 is 1.80 m", "known: 2 m", "does not fit the shadows", "-10° ± 5°", "Horizon"):
            assert words in text
        assert "51.48" not in text
        record = case.records.all(GEOMETRY)[0]
        case.records.add(GEOMETRY, record.facts | {"figures": [1.9, 3]}, "Changed", exhibit=1, key=record.key)
        assert "Its figures were 1.90" in str([each.statement for each in check_case(case, True).replayed])
