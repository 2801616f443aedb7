import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from grainscope.case import Case, ReportChoices
from grainscope.report import export_report
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.evidence import ReportView
from grainscope_app.window.evidence.letterhead import LetterheadDialog
from grainscope_app.window.evidence.outstanding import FinaliseDialog
from grainscope_app.window.evidence.redaction import RedactionDialog
from tests.app.window.driving import dialog
from tests.cases import write_key, write_photo
from tests.core.report.reading import needs_poppler, pictures_in, text_of

PATIENCE = 120_000
LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def view(qtbot, case):
    """Not shown, so that it typesets no preview."""
    made = ReportView()
    qtbot.addWidget(made)
    made.resize(1100, 620)
    made.set_case(case)
    made.editor.exhibits.refresh()
    qtbot.waitUntil(lambda: made.editor.exhibits.choices.rowCount() == 2)
    return made


def passage(writing, text):
    writing.passages.aboutToShow.emit()
    return next(action for action in writing.passages.actions() if action.text() == text)


def test_the_preview_follows_the_examiner_s_text_and_issues_nothing(qtbot, view, case):
    view.show()
    editor = view.editor
    pages = editor.preview.pages
    qtbot.waitUntil(lambda: pages.pageCount() > 3, timeout=PATIENCE)
    editor.preview.turn(2)
    editor.preview.fit_page(True)
    assert editor.page.text() == "Page 3"
    qtbot.keyClicks(editor.writing.fields["conclusions"], "A region was pasted in.")
    editor.writing.fields["conclusions"].should_save.emit()
    qtbot.waitUntil(lambda: "A region was pasted in." in pages.getAllText(1).text(), timeout=PATIENCE)
    assert case.reporting.issued() == []


def test_typing_is_saved_when_the_case_is_closed(qtbot, view, case):
    exhibits, writing = view.editor.exhibits, view.editor.writing
    qtbot.keyClicks(exhibits.opinion, "On the first")
    exhibits.list.selectRow(1)
    qtbot.keyClicks(exhibits.opinion, "On the second")
    assert case.reporting.write_up().declaration == ""
    writing.parts.setCurrentRow(list(writing.fields).index("declaration"))
    passage(writing, "Insert “Duty to the court”").trigger()
    qtbot.keyClicks(writing.fields["request"], "Counsel asked")
    view.set_case(None)
    assert [case.reporting.opinion(each) for each in (1, 2)] == ["On the first", "On the second"]
    assert case.reporting.write_up().request == "Counsel asked"
    assert "duty is to the court" in case.reporting.write_up().declaration


def test_choices_are_kept_in_the_case(view, case):
    exhibits, issue = view.editor.exhibits, view.editor.issue
    assert exhibits.choices.index(1).data() == "E2  &amp;[U+202E].png"
    QTest.keyClick(exhibits.list, Qt.Key.Key_Space)
    issue.paper.setCurrentIndex(1)
    issue.no_pictures.click()
    issue.gps.click()
    issue.accounts.click()
    issue.stages.click()
    issue.statement.click()
    assert case.reporting.choices() == ReportChoices(
        (2,), "letter", pictures=False, gps=True, accounts=True, stages=True, annex=False
    )
    exhibits.automatic.click()
    assert case.reporting.choices().exhibits is None


def test_dragging_redacts_those_pixels(qtbot, view, case):
    view.editor.exhibits.redact.click()
    drawing = view.findChild(RedactionDialog)
    qtbot.waitUntil(drawing.save.isEnabled)
    canvas = drawing.canvas

    def drag(start, end):
        qtbot.mousePress(canvas.viewport(), LEFT, pos=canvas.mapFromScene(QPointF(*start)))
        qtbot.mouseRelease(canvas.viewport(), LEFT, pos=canvas.mapFromScene(QPointF(*end)))

    drag((50.5, 40.5), (20.5, 10.5))
    drag((100.5, 70.5), (140, 110))
    drag((5, 60), (15, 80))
    drag((10, 70), (10, 70))
    drawing.remove.click()
    drawing.save.click()
    assert case.reporting.redactions(1) == ((20, 10, 31, 31), (100, 70, 28, 26))
    assert view.editor.exhibits.redacted.text() == "2 areas redacted"


def test_a_withheld_picture_is_released_where_it_can_be_seen(qtbot, view, case, monkeypatch):
    monkeypatch.setattr("grainscope.case.Sources.parents", lambda _: {2: 1})
    case.reporting.set_redactions(2, [(0, 0, 20, 20)])
    view.show()
    qtbot.waitUntil(view.editor.withheld.isVisible, timeout=PATIENCE)
    assert "related to a redacted picture: E1." in view.editor.withheld.text()
    view.editor.exhibits.redact.click()
    drawing = view.findChild(RedactionDialog)
    qtbot.waitUntil(drawing.release.isVisible, timeout=PATIENCE)
    assert drawing.related.text() == "The report withholds this picture, which may show what was redacted in E2."
    drawing.release.click()
    drawing.save.click()
    qtbot.waitUntil(lambda: not view.editor.withheld.isVisible(), timeout=PATIENCE)


def test_a_final_signed_export_and_a_copy_of_it(qtbot, view, case, tmp_path, monkeypatch):
    issue = view.editor.issue
    names = iter(["refused.pdf", "report", "copy.pdf"])
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(write_key(tmp_path / "key.p12", "right")), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / next(names)), ""))
    for box in (issue.no_pictures, issue.final, issue.signed):
        box.click()
    issue.password.setText("wrong")
    view.export()
    question = dialog(FinaliseDialog)
    assert "A finding is neither confirmed nor dismissed: E1." in question.items.text()
    assert "No reviewer has signed off" in question.items.text()
    question.submit_button.click()
    qtbot.waitUntil(lambda: view.findChild(QMessageBox) is not None, timeout=PATIENCE)
    assert "password is wrong" in view.findChild(QMessageBox).text()
    issue.password.setText("right")
    with qtbot.waitSignal(view.exported, timeout=PATIENCE):
        view.export()
        dialog(FinaliseDialog).submit_button.click()
    assert [row[2] for row in issue.issued.rows] == ["Final, signed"]
    assert (issue.password.text(), issue.final.isChecked()) == ("", False)
    issue.issued.selectRow(0)
    issue.copy.click()
    assert (tmp_path / "copy.pdf").read_bytes() == (tmp_path / "report.pdf").read_bytes()


def test_a_read_only_case_cannot_be_edited_but_its_form_can_be_chosen(view, case):
    with Case.open(case.folder, read_only=True) as locked:
        view.set_case(locked)
        assert view.editor.writing.fields["opinion"].isReadOnly()
        assert not view.editor.issue.final.isEnabled()
        view.editor.issue.no_pictures.click()
        assert not view.editor.issue.choices().pictures
        assert view.findChild(QMessageBox) is None


@needs_poppler
def test_the_laboratory_s_wording_and_letterhead_outlast_the_editor(view, case, tmp_path, choose_file, monkeypatch):
    monkeypatch.setenv("GRAINSCOPE_LABORATORY", str(tmp_path / "laboratory"))
    view.editor.writing.fields["conclusions"].setPlainText("Zażółć, as we always say.")
    passage(view.editor.writing, "Keep this text for other cases…").trigger()
    dialog(TextDialog).answer.setText("Usual")
    dialog(TextDialog).submit_button.click()
    view.editor.issue.letterhead.click()
    form = dialog(LetterheadDialog)
    form.text.setPlainText("Imaging unit\n#1 Example Street")
    choose_file(write_photo(tmp_path / "logo.jpg", shape=(30, 50)))
    form.choose.click()
    form.submit_button.click()
    view.set_case(case)
    passage(view.editor.writing, "Insert “Usual”").trigger()
    export_report(case, tmp_path / "report.pdf", ReportChoices(exhibits=()))
    assert "Demo laboratory Imaging unit #1 Example Street" in text_of(tmp_path / "report.pdf")
    assert "Examiner's conclusions Zażółć, as we always say." in text_of(tmp_path / "report.pdf")
    assert [each.shape for each in pictures_in(tmp_path / "report.pdf")] == [(30, 50, 3)]
