import numpy as np
import pytest

from grainscope.analysis import analyze
from grainscope.case import Case, Question, State, add_files
from grainscope.case.triage import triage_rows
from grainscope.evaluation.generated import untouched
from grainscope.evaluation.scenes import scene
from grainscope.evaluation.watermarks import with_sparkle
from grainscope.model.settings import Settings
from grainscope.report import export_report
from tests.cases import DETAILS, stored_run
from tests.core.report.reading import needs_poppler, text_of


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder, picture = tmp_path_factory.mktemp("marked"), scene((256, 320), np.random.default_rng(1))
    files = [untouched(each).save(folder / f"{n}.jpg", 80) for n, each in enumerate((with_sparkle(picture), picture))]
    with Case.create(folder / "case", DETAILS) as case:
        add_files(case, files)
        for exhibit in (1, 2):
            stored_run(case, exhibit, analyze(case.exhibits.photo(exhibit), Settings(("noise",))))
        yield case


def test_a_watermark_is_told_and_its_absence_is_not(case):
    marked, plain = (row.answers[Question.GENERATED] for row in triage_rows(case))
    assert (marked.state, plain.state) == (State.FOUND, State.NOT_TESTABLE)
    assert "Gemini" in marked.statement
    assert "real photos, pages and screenshots" in marked.first.rates()
    assert "watermark" not in plain.statement


@needs_poppler
def test_the_report_shows_the_star_with_its_method_and_rates(case, tmp_path):
    export_report(case, tmp_path / "report.pdf")
    text = text_of(tmp_path / "report.pdf")
    for words in ("Its corner, enlarged", "half-transparent white star", "Such a watermark was seen in"):
        assert words in text
    assert "Invisible watermark" not in text
