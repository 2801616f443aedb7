import numpy as np

from grainscope.case import Case, Details, Judgement, add_files
from grainscope.case.versions import comparisons
from grainscope.case.versions.links import Pair
from grainscope.case.versions.search import update_versions
from grainscope.report import export_report
from grainscope.report.figures import Figures
from grainscope.report.redaction import Hidden
from grainscope.report.topics.versions import comparison_figures
from tests.core.report.reading import needs_poppler, text_of
from tests.shots import edited, file_of, scene, shot, write_versions


@needs_poppler
def test_a_difference_is_reported_with_its_judgement_and_error_rates(tmp_path):
    with Case.create(tmp_path / "case", Details(examiner="Test examiner")) as case:
        add_files(case, write_versions(tmp_path / "phone")[:3])
        update_versions(case)
        comparisons.judge(case, Pair(1, 3), Judgement.CONFIRMED, "A box was added.")
        export_report(case, tmp_path / "report.pdf")
    text = text_of(tmp_path / "report.pdf")
    for words in (
        "Its content differs from E1 in 1 region, which the examiner confirmed.",
        "E3 is cropped at the left (17%)",
        "E1, tinted where E3 shows nothing of it.",
        "A box was added.",
        "Edited pictures, each with its original",
        "E2 (same), E3 (differs)",
    ):
        assert words in text


def test_what_is_redacted_in_one_picture_shows_in_no_panel_of_the_other(tmp_path, monkeypatch):
    pixels = shot(scene(1)).clip(0, 200)
    pixels[40:70, 120:170] = pixels[280:310, 360:410] = 255
    for name, each in (
        ("a.png", pixels),
        ("b.png", edited(pixels).clip(0, 200)[:, 80:] | (pixels[:, 80:] == 255) * np.uint8(255)),
    ):
        (tmp_path / name).write_bytes(file_of(each, None))

    class Redactions:
        def of(self, exhibit):
            return {1: ((120, 40, 50, 30),), 2: ((280, 280, 50, 30),)}[exhibit]

        def hidden(self, exhibit):
            return Hidden(self.of(exhibit))

    pictures = []
    monkeypatch.setattr("grainscope.report.topics.versions.compressed", pictures.append)
    with Case.create(tmp_path / "case") as case:
        add_files(case, [tmp_path / "a.png", tmp_path / "b.png"])
        comparison_figures(case, comparisons.compare(case, Pair(1, 2)), Figures(case, Redactions(), {}))
    assert len(pictures) >= 4
    assert not any((each.min(axis=2) > 240).any() for each in pictures)
