from dataclasses import replace

import pytest
from PIL import Image

from grainscope.case import Case, ReportChoices, add_files
from grainscope.case.cameras import fingerprints, groups
from grainscope.case.examinations.shadows import Construction, save_construction
from grainscope.decision.corrections import CORRECTED
from grainscope.model.whole_picture import WholePicture
from grainscope.photo import Photo
from grainscope.report import export_report
from grainscope.report.canvas import Canvas
from grainscope.report.shadow_figure import draw_construction
from tests.cases import DETAILS, format_1_match, scripted_analysis, stored_run
from tests.core.report.reading import needs_poppler, text_of
from tests.rendered_scenes import IN_FRONT, shadow_scene
from tests.sensors import shot, write_shots

pytestmark = needs_poppler


def mixed_case(folder):
    scene = shadow_scene(IN_FRONT, moved=2)
    Image.fromarray(scene.pixels).save(folder / "scene.png")
    case = Case.create(folder / "case", DETAILS)
    add_files(
        case, [shot(1, 9, "splice").save(folder / "own.png"), *write_shots(folder, 2, [8, 9]), folder / "scene.png"]
    )
    add_files(case, write_shots(folder, 1, range(3)), reference="Item 4")
    stored = fingerprints.enrol(case, "Item 4", [each.id for each in case.exhibits.references()])
    fingerprints.match(case, stored, [1, 3, 4])
    facts = {"fingerprint": stored.key, "result": "match", "pce": 108.0}
    format_1_match(case, 2, "Fingerprint of Item 4: match", "As it was said.", facts)
    groups.group(case)
    save_construction(case, Construction(4, pairs=tuple(scene.pairs), text="The third shadow is too far left."))
    save_construction(case, Construction(4, pairs=(*scene.pairs[:2], *scene.pairs[3:]), text="Without it."))
    save_construction(case, Construction(4, pairs=tuple(scene.pairs), text="A private trial", in_report=False))
    for exhibit, whole in ((3, WholePicture(None, "It cannot be tested.")), (4, WholePicture(True, "It is there.", 3))):
        stored_run(case, exhibit, replace(scripted_analysis(case, exhibit), whole_picture=whole))
    return case


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    with mixed_case(folder) as case:
        export_report(case, folder / "report.pdf", ReportChoices())
    return text_of(folder / "report.pdf")


def test_a_match_has_its_summary_rate_method_and_glossary(text):
    for words in (
        "matches the fingerprint of the camera",
        "a second device of the same model can match falsely",
        "Peak-to-correlation energy",
        "Goljan",
    ):
        assert words in text
    assert "Group 1 E2, E3" in text


def test_a_match_by_the_old_method_is_printed_and_marked(text):
    assert f"E2, Item 4: match ({CORRECTED})" in text
    assert "do not rely on it." in text
    assert text.count("As it was said.") == 2
    assert text.count("Matches a camera's fingerprint") == text.count(f"Camera match ({CORRECTED})")


def test_the_generator_pattern_comes_with_its_rates_and_innocent_causes(text):
    for words in (
        "bears the fine pattern that image generators leave",
        "generators' PNG files (95% interval",
        "“enhanced”",
    ):
        assert words in text
    assert "It cannot be tested." in text


def test_marks_are_printed_as_the_examiners_unless_left_out(text):
    for words in (
        "The shadows that the examiner marked do not fit a single light",
        "Shadows 1, marked by the examiner",
        "too far left",
        "No error rate is claimed",
    ):
        assert words in text
    assert "A private trial" not in text


def test_the_figure_shows_nothing_of_a_redacted_area():
    scene = shadow_scene(IN_FRONT)
    changed = scene.pixels.copy()
    changed[100:160, 100:200] = 255
    one, other = (
        draw_construction(Construction(1, pairs=tuple(scene.pairs)), Canvas(Photo(pixels), [(100, 100, 100, 60)]))
        for pixels in (scene.pixels, changed)
    )
    assert one[0]["picture"] == other[0]["picture"]
