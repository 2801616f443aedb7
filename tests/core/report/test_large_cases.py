import csv
import gc
import io
import tempfile

from hypothesis import given
from hypothesis import strategies as st

from grainscope.case import Point, Question, ReportChoices, State, Weight
from grainscope.case.examinations import registry
from grainscope.case.examinations.contract import Examination
from grainscope.report import export_report, received, registers, statement
from grainscope.report.blocks import register
from grainscope.report.canvas import Canvas
from grainscope.report.case_facts import CaseFacts
from grainscope.report.layers import ExhibitLayers
from grainscope.report.wording import label_ranges
from tests.cases import new_case, rectangle, scripted_run
from tests.core.report.reading import attachments_of, between, needs_poppler, text_of


class Declarations(Examination):
    key = "declarations"

    def points(self, scope):
        point = Point(Question.HISTORY, State.FOUND, "Declared as generated", "It says so.", weight=Weight.SIGN)
        return [(exhibit, point) for exhibit in (2, 3, 4, 7)]


@needs_poppler
def test_a_long_summary_groups_its_exhibits_and_a_long_list_is_attached_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "EXAMINATIONS", [*registry.EXAMINATIONS, Declarations()])
    monkeypatch.setattr(statement, "MOST_LINES", 3)
    monkeypatch.setattr(received, "MOST_ENTRIES", 3)
    monkeypatch.setattr(registers, "MOST_CHARACTERS", 600)
    with new_case(tmp_path, [f"{number}.png" for number in range(9)], (16, 16)) as case:
        case.verdicts.give(9, "Inconclusive", "Too small to judge.")
        export_report(case, tmp_path / "report.pdf", ReportChoices(exhibits=(1,)))
        hashes = [each.sha256 for each in case.exhibits.all()]
    text, attached = text_of(tmp_path / "report.pdf"), attachments_of(tmp_path / "report.pdf")
    lead = between(text, "1 Conclusions", "The examiner and the request")
    assert "Declared as generated (4): E2 to E4, E7" in lead
    assert "Verdict of Demo examiner: Inconclusive (1): E9" in lead
    assert "no verdict or finding: 3 exhibits" in lead
    assert "Too small to judge. Demo examiner" in text
    assert hashes[2] in text
    assert hashes[8] not in text
    assert "The attached file list-1.txt holds all of it." in text
    assert all(each in attached["list-1.txt"].decode() for each in hashes)
    table = list(csv.DictReader(io.StringIO(attached["exhibits.csv"].decode())))
    assert [row["sha256"] for row in table] == [row["sha256_at_export"] for row in table] == hashes


def test_a_report_needs_no_work_folder_that_a_kill_could_leave_behind(case, tmp_path, monkeypatch):
    nowhere = tmp_path / "no such folder"
    monkeypatch.setattr(tempfile, "tempdir", str(nowhere))
    monkeypatch.setenv("TMPDIR", str(nowhere))
    before = set(tmp_path.iterdir())
    export_report(case, tmp_path / "report.pdf")
    assert set(tmp_path.iterdir()) - before == {tmp_path / "report.pdf"}


def test_no_photo_or_answer_outlives_the_report_until_a_collection(case, tmp_path):
    scripted_run(case, 1, rectangle(8, 8, 30, 30))
    export_report(case, tmp_path / "first.pdf")  # Loading a kernel leaves cycles of its own.
    gc.collect()
    gc.disable()
    try:
        export_report(case, tmp_path / "report.pdf")
        alive = {type(each) for each in gc.get_objects()} & {Canvas, ExhibitLayers, CaseFacts}
    finally:
        gc.enable()
    assert not alive


@given(st.sets(st.integers(1, 30)))
def test_ranges_name_exactly_their_exhibits(numbers):
    named = set()
    for stretch in filter(None, label_ranges(f"E{each}" for each in sorted(numbers)).split(", ")):
        ends = [int(label[1:]) for label in stretch.split(" to ")]
        named |= set(range(ends[0], ends[-1] + 1))
    assert named == numbers


def test_a_name_without_spaces_is_broken_to_fit_the_page():
    block = register([["x" * 200, "hash"]])
    registers.fit([block], preview=False)
    assert block["entries"] == [["x" * 80, "x" * 80, "x" * 40, "hash"]]
