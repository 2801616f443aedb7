"""The statement, alone and before the annex."""

import re
from dataclasses import replace

import numpy as np
import pikepdf
import pytest

from grainscope.case import Question, ReportChoices, WriteUp
from grainscope.render.words import word_strip
from grainscope.report import export_report
from tests.cases import new_case, rectangle, scripted_analysis, scripted_run, stored_run
from tests.core.report.reading import attachments_of, needs_poppler, pages_of, pictures_in, text_of

pytestmark = needs_poppler


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    folder = tmp_path_factory.mktemp("statement")
    with new_case(folder, [f"{number}.png" for number in range(7)]) as case:
        for exhibit in range(1, 8):
            scripted_run(case, exhibit, *[rectangle(16, 16, 30, 30)] * (exhibit > 2))
        case.verdicts.give(3, "1", "It was pasted in.")
        case.verdicts.give(3, "Inconclusive", "Too small to tell.", Question.GENERATED)
        case.reporting.set_write_up(WriteUp(conclusions="Five were altered."))
        export_report(case, folder / "whole.pdf")
        export_report(case, folder / "alone.pdf", ReportChoices(annex=False))
        return folder / "whole.pdf", folder / "alone.pdf", case.triage(), case.reporting.issued()


def test_the_statement_comes_first_and_is_short(issued):
    with pikepdf.open(issued[0]) as pdf, pdf.open_outline() as outline:
        assert [each.title for each in outline.root] == ["Statement", "Annex"]
        assert outline.root[0].children[1].children[0].title == "2.1 Exhibit E3: 2.png"
    pages = pages_of(issued[0])
    assert [page[0] for page in pages].index("Annex") <= 8
    opening = " ".join(pages[1] + pages[2])
    assert opening.index("Five were altered.") < opening.index("Figure 1. Look at the outlined region A.")


def test_the_statement_alone_has_the_answers_and_verdicts_and_is_recorded_as_such(issued):
    _, alone, rows, reports = issued
    text = text_of(alone)
    for expected in (rows[2].answers[Question.ALTERED].statement, "Too small to tell.", rows[2].sha256, "Declaration"):
        assert expected in text
    assert "95% interval The range of true rates" in text
    assert "designed with those same photos in view" in text
    assert "Annex" not in text
    assert attachments_of(alone) == {}
    assert [each.annex for each in reports] == [True, False]


def test_a_caution_is_printed_once(issued):
    text, rows = text_of(issued[0]), issued[2]
    for row in rows:
        for answer in row.answers.values():
            assert answer.first.sentence in text
            assert not answer.first.caveat or text.count(answer.first.caveat) == 1
    assert text.count("Blur added by the camera.") == 1
    assert len(re.findall(r"Innocent explanations to rule out: see page \d+", text)) == 4


def test_every_figure_says_what_to_look_at_and_no_map_is_empty(issued):
    text = text_of(issued[0])
    assert set(re.findall(r"Figure \d+\. (\w+)", text)) == {"Look"}
    assert len(re.findall(r"nothing to see in it: [^.]*“Mask”", text)) == 2


def test_a_word_is_shown_beside_those_that_it_was_compared_with(case, tmp_path):
    analysis = scripted_analysis(case, 1, [rectangle(10, 10, 40, 12)])
    word = replace(analysis.findings[0], compared=(rectangle(60, 40, 40, 12), rectangle(10, 70, 40, 12)))
    results = analysis.detectors | {"cfa": replace(analysis.detectors["cfa"], findings=(word,))}
    stored_run(case, 1, replace(analysis, findings=(word,), detectors=results))
    export_report(case, tmp_path / "report.pdf", ReportChoices(annex=False))
    strip = word_strip(case.exhibits.photo(1).upright(), word)
    assert any(np.array_equal(each, strip) for each in pictures_in(tmp_path / "report.pdf"))
