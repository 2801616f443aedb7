import json
import re
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from grainscope.analysis import Settings
from grainscope.case import Case, Note, NoteKind, ReportChoices, add_files
from grainscope.case.exhibits.carried_pictures import add_frame
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer
from grainscope.model.orientation import as_stored
from grainscope.photo import Photo
from grainscope.report import export_report, redaction
from grainscope.report.canvas import Canvas, View
from grainscope.report.redaction import Redactions
from tests.cases import DECIDING, new_case, rectangle, scripted_run
from tests.container_files import video_file
from tests.core.report.reading import attachments_of, needs_poppler, pictures_in, text_of
from tests.generated_pictures import as_file, landscape, screenshot

SECRET = 60, 40, 50, 30


def with_secret(colour):
    pixels = np.random.default_rng(0).integers(120, 136, (160, 240, 1), np.uint8).repeat(3, axis=2)
    pixels[40:70, 60:110] = colour
    return pixels


@pytest.mark.parametrize("orientation", range(1, 9))
def test_no_picture_depends_on_a_redacted_pixel(orientation):
    def pictures(colour):
        upright = with_secret(colour)
        photo = Photo(np.ascontiguousarray(as_stored(upright, orientation)), orientation=orientation)
        canvas = Canvas(photo, [SECRET])
        assert np.array_equal(photo.upright(), upright)
        blocks = Layer(DECIDING, BlockMap(upright[..., 0].reshape(5, 32, 15, 16).mean((1, 3))[:, ::2] / 255, 32))
        views = View(canvas.whole, 37), View((50, 30, 150, 120), 480)
        return [picture for view in views for picture in (canvas.photo(view), canvas.layer(blocks, view))]

    for one, other in zip(pictures(0), pictures(255), strict=True):
        assert np.array_equal(one, other)
        assert one.any()


def test_an_outline_does_not_trace_what_is_redacted():
    canvas = Canvas(Photo(with_secret(0)), [SECRET])
    view = View(canvas.whole, 480)
    assert canvas.trace(rectangle(70, 45, 20, 20), view) == ""
    assert canvas.trace(rectangle(150, 45, 20, 20), view) != ""


@needs_poppler
def test_the_pixels_are_in_no_figure_thumbnail_or_attachment_even_of_a_duplicate(tmp_path):
    def green(pdf):
        return sum(((each[..., 1] > 230) & (each[..., ::2].max(axis=2) < 30)).any() for each in pictures_in(pdf))

    Image.fromarray(with_secret((0, 255, 0))).save(tmp_path / "a.png")
    with Case.create(tmp_path / "case") as case:
        add_files(case, [tmp_path / "a.png", shutil.copy(tmp_path / "a.png", tmp_path / "b.png")])
        for exhibit in (1, 2):
            scripted_run(case, exhibit, rectangle(50, 30, 80, 60))
        case.notes.save(Note(2, NoteKind.VIEW, box=(40, 20, 100, 100), in_report=True))
        case.notes.save(Note(2, NoteKind.REGION, points=((60, 40), (110, 40), (110, 70)), in_report=True))
        export_report(case, tmp_path / "open.pdf")
        case.reporting.set_redactions(1, [SECRET])
        export_report(case, tmp_path / "redacted.pdf")
    assert green(tmp_path / "open.pdf") >= 5
    assert green(tmp_path / "redacted.pdf") == 0
    attached = attachments_of(tmp_path / "redacted.pdf")
    assert sorted(attached) == ["E1-result.json", "E2-result.json", "exhibits.csv", "log.json"]
    assert b'"outline"' not in attached["E2-result.json"]
    assert json.loads(attached["E2-result.json"])["findings"][0]["box"] == [50, 30, 80, 60]


@needs_poppler
@pytest.mark.parametrize(("redacted", "shown"), [((0, 0, 200, 400), True), ((0, 0, 400, 400), False)])
def test_the_detail_of_an_edge_avoids_redacted_areas(tmp_path, redacted, shown):
    with new_case(tmp_path, ("one.png",), (400, 400)) as case:
        scripted_run(case, 1, rectangle(190, 190, 150, 150))
        case.reporting.set_redactions(1, [redacted])
        export_report(case, tmp_path / "report.pdf")
    lefts = [int(left) for left in re.findall(r"Edge of A, from x (\d+)", text_of(tmp_path / "report.pdf"))]
    assert bool(lefts) == shown == bool(pictures_in(tmp_path / "report.pdf"))
    assert all(left >= 200 for left in lefts)


def scene(digits):
    """A landscape with a green plate in it."""
    pixels = landscape(3, (360, 480))
    pixels[60:100, 50:150] = 0, 255, 0
    return cv2.putText(pixels, digits, (54, 92), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 0), 2)


def green_in(picture):
    return int(((picture[..., 1] > 215) & (picture[..., ::2].max(axis=2) < 60)).sum())


def case_of(folder, *pictures):
    case = Case.create(folder / "case")
    for number, picture in enumerate(pictures):
        Image.fromarray(np.ascontiguousarray(picture)).save(folder / f"{number}.png")
        add_files(case, [folder / f"{number}.png"])
    return case


def shown(case, exhibit):
    return Canvas(case.exhibits.photo(exhibit), Redactions(case).of(exhibit)).pixels


PLATE = 46, 56, 108, 48


@needs_poppler
def test_no_picture_in_the_report_depends_on_what_is_redacted_not_even_the_pattern(tmp_path):
    def pictures(digits):
        (folder := tmp_path / digits).mkdir()
        with case_of(folder, scene(digits)) as case:
            run = scripted_run(case, 1, rectangle(40, 40, 140, 90), settings=Settings(block_size=128))
            layers = ("paper-pattern", 1), ("aid-error-level", 0.5)
            case.notes.save(Note(1, NoteKind.VIEW, box=(200, 150, 200, 200), layers=layers, run=run.id, in_report=True))
            case.reporting.set_redactions(1, [PLATE])
            export_report(case, folder / "report.pdf")
        assert "Pattern, 128 × 128" in text_of(folder / "report.pdf")
        return pictures_in(folder / "report.pdf")

    for one, other in zip(pictures("1234"), pictures("8765"), strict=True):
        assert np.array_equal(one, other)


@pytest.mark.parametrize("redacted", [PLATE, (296, 196, 48, 108)])
def test_redaction_follows_a_turned_copy_from_either_side(tmp_path, redacted):
    pixels = scene("1234")
    pixels[200:300, 300:340] = np.rot90(pixels[60:100, 50:150])
    with case_of(tmp_path, pixels) as case:
        scripted_run(case, 1, rectangle(56, 63, 88, 34), linked=rectangle(303, 206, 34, 88))
        case.reporting.set_redactions(1, [redacted])
        assert green_in(shown(case, 1)) == 0
        assert shown(case, 1).any(axis=2).mean() > 0.85


def test_redaction_follows_a_copy_that_no_test_reported(tmp_path):
    pixels = scene("1234")
    pixels[250:290, 300:400] = pixels[60:100, 50:150]
    with case_of(tmp_path, pixels) as case:
        scripted_run(case, 1)
        case.reporting.set_redactions(1, [PLATE])
        assert green_in(shown(case, 1)) == 0


@needs_poppler
def test_redaction_follows_versions_and_spares_other_pictures(tmp_path):
    pixels = scene("1234")
    small = cv2.resize(pixels, None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA)
    with case_of(tmp_path, pixels, small, np.rot90(pixels[30:300, 20:400, :])[::-1], landscape(9, (360, 480))) as case:
        assert all(green_in(shown(case, each)) for each in (1, 2, 3))
        case.reporting.set_redactions(2, [(20, 25, 50, 22)])
        export_report(case, tmp_path / "report.pdf", ReportChoices(exhibits=(1, 3, 4)))
        assert Redactions(case).of(4) == ()
    assert not any(map(green_in, pictures_in(tmp_path / "report.pdf")))
    assert text_of(tmp_path / "report.pdf").count("Areas that may show what was redacted in E2 are black.") == 4


def resized(pixels, factor):
    return cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def laid_on(ground, rng, *pictures):
    """One below the other."""
    ground, top = ground.copy(), 0
    for each in pictures:
        top, left = top + rng.integers(5, 30), rng.integers(ground.shape[1] - each.shape[1])
        ground[top : top + each.shape[0], left : left + each.shape[1]] = each
        top += each.shape[0]
    return ground


def with_plate(ground, left, top):
    pixels = ground.copy()
    pixels[top : top + 40, left : left + 100] = scene("1234")[60:100, 50:150]
    return pixels


@needs_poppler
@pytest.mark.parametrize("seed", range(2))
def test_no_pixel_of_a_redacted_patch_is_in_crops_collages_turns_or_frames(tmp_path, seed):
    rng = np.random.default_rng(seed)
    ground, (left, top) = landscape(seed, (240, 320)), rng.integers(30, 170, 2).tolist()
    pixels = with_plate(ground, left, top)
    close_up = resized(pixels[top - 9 : top + 49, left - 9 : left + 109], rng.uniform(1.5, 2.5))
    turning = cv2.getRotationMatrix2D((left + 50, top + 20), rng.uniform(0, 360), rng.uniform(0.7, 1.3))
    others = (
        pixels[rng.integers(top + 20) :, rng.integers(left + 50) :],
        close_up,
        np.rot90(pixels[:, ::-1], rng.integers(4)),
        cv2.warpAffine(pixels, turning, (320, 240)),
        laid_on(np.full((460, 340, 3), 255, np.uint8), rng, pixels, close_up),
        laid_on(screenshot(seed, (460, 400)), rng, resized(pixels, rng.uniform(0.8, 1)), resized(pixels, 0.4)),
        with_plate(ground, 210 - left, 200 - top),
    )
    moving = [with_plate(np.roll(ground, 7 * step, 1), left + 2 * step, top + step) for step in range(20)]
    files = [video_file(moving), *(as_file(np.ascontiguousarray(each), quality=80 * (seed % 2)) for each in others)]
    with Case.create(tmp_path / "case") as case:
        for number, data in enumerate(files):
            (tmp_path / str(number)).write_bytes(data)
            add_files(case, [tmp_path / str(number)])
        first, last = (add_frame(case, 1, number).id for number in (1, 20))
        assert green_in(shown(case, last)) > 1000
        case.reporting.set_redactions(first, [(left - 4, top - 4, 108, 48)])
        export_report(case, tmp_path / "report.pdf")
    pictures = pictures_in(tmp_path / "report.pdf")
    assert sum(each.any(axis=2).mean() > 0.5 for each in pictures) >= 3
    assert not any(map(green_in, pictures))
    assert "This picture is withheld" in text_of(tmp_path / "report.pdf")


@pytest.mark.parametrize("redacted", [(16, 16, 108, 48), (196, 306, 58, 28)])
def test_redaction_follows_a_photo_to_its_other_size_in_the_same_screenshot(tmp_path, redacted):
    pixels, chat = with_plate(landscape(1, (240, 320)), 20, 20), screenshot(0, (460, 400))
    chat[:240, :320], chat[300:420, 190:350] = pixels, resized(pixels, 0.5)
    with case_of(tmp_path, chat) as case:
        scripted_run(case, 1)
        case.reporting.set_redactions(1, [redacted])
        assert green_in(printed := shown(case, 1)) == 0
        assert printed.any(axis=2).mean() > 0.9


def test_a_release_is_logged_keeps_what_was_recognised_black_and_covers_no_later_redaction(tmp_path):
    pixels = scene("1234")
    with case_of(tmp_path, pixels, np.hstack([pixels, landscape(9, (360, 600))])) as case:
        scripted_run(case, 1)
        case.reporting.set_redactions(1, [PLATE])
        assert Redactions(case).words(2) == "This picture is withheld, since it may show what was redacted in E1."
        assert not shown(case, 2).any()
        case.reporting.release(2)
        assert case.log.entries()[-1].summary == "Picture of E2 released for reports"
        assert green_in(printed := shown(case, 2)) == 0
        assert printed.any(axis=2).mean() > 0.95
        case.reporting.set_redactions(1, [PLATE, (300, 200, 40, 40)])
        assert Redactions(case).hidden(2).whole


def test_a_picture_is_compared_with_only_a_few_of_many_redacted_ones(tmp_path, monkeypatch):
    compared, explained = [], redaction.explained
    monkeypatch.setattr(redaction, "explained", lambda *given: compared.append(1) or explained(*given))
    pixels = landscape(1, (160, 200))
    with case_of(tmp_path, *(pixels[cut:] for cut in range(7))) as case:
        for exhibit in range(2, 8):
            scripted_run(case, exhibit)
            case.reporting.set_redactions(exhibit, [(20, 20, 30, 30)])
        assert Redactions(case).hidden(1).whole
    assert len(compared) <= redaction.MOST_COMPARED
