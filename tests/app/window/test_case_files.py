import shutil
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMessageBox

from grainscope.case import Case, CaseError
from grainscope.model.outcome import Outcome
from grainscope_app.window.dialogs.new_case import NewCaseDialog
from grainscope_app.window.dialogs.supplier import SupplierDialog
from grainscope_app.window.shell.preferences import recent_cases
from grainscope_app.window.widgets.parts import show_message
from tests.app.window.driving import PATCH, dialog, dialogs, examine, settle, until, write_photo

Choice = QMessageBox.StandardButton


def test_a_photo_is_examined_at_once_and_can_be_saved_as_a_case(window, stand_in, tmp_path):
    window.open_paths([write_photo(tmp_path / "a.png", PATCH)])
    page = window.workspace.examine
    until(lambda: page.findings.cards)
    assert page.isVisible()
    assert recent_cases() == []
    window.commands["note"].trigger()
    QTest.keyClicks(window.focusWidget(), "Not yet saved")

    assert not window.close()
    dialog(QMessageBox).button(Choice.Save).click()
    dialog(NewCaseDialog).folder.setText(str(tmp_path / "kept"))
    dialog(NewCaseDialog).submit_button.click()
    until(lambda: not window.isVisible())
    with Case.open(tmp_path / "kept") as case:
        assert [row.outcome for row in case.triage()] == [Outcome.INCONSISTENT]
        assert [note.text for note in case.notes.of(case.triage()[0].id)] == ["Not yet saved"]
    assert recent_cases() == [tmp_path / "kept"]


def test_unsaved_work_is_kept_on_cancel_and_leaves_no_copy_on_discard(window, stand_in, tmp_path):
    window.open_paths([write_photo(tmp_path / "a.png")])
    settle(window)
    folder = window.session.case.folder
    window.commands["flagged"].trigger()
    window.commands["close"].trigger()
    dialog(QMessageBox).button(Choice.Cancel).click()
    assert folder.exists()
    window.commands["close"].trigger()
    dialog(QMessageBox).button(Choice.Discard).click()
    assert not folder.exists()
    assert (tmp_path / "a.png").exists()


def test_a_reopened_case_shows_its_stored_results_without_deciding_again(analysed, stand_in):
    analysed.commands["close"].trigger()
    stand_in.begun.clear()
    analysed.start.recent.itemClicked.emit(analysed.start.recent.item(0))
    until(lambda: analysed.session.opened)
    page = examine(analysed, "IMG_10.png")
    assert [card.finding.outline.box for card in page.findings.cards] == [PATCH]
    assert stand_in.begun == []


def test_a_case_that_another_program_has_opens_for_reading(analysed, tmp_path):
    analysed.commands["close"].trigger()
    with Case.open(tmp_path / "case"):
        analysed.open_paths([tmp_path / "case"])
        until(lambda: analysed.session.opened)
        page = examine(analysed, "IMG_10.png")
    assert "Another program" in dialog(QMessageBox).text()
    assert analysed.workspace.notice.text().startswith("Read-only")
    assert not any(analysed.commands[key].isEnabled() for key in ("add-photos", "note", "flagged", "new-run", "box"))
    assert not page.findings.cards[0].confirm.isVisible()


def test_a_folder_that_is_no_case_is_refused_and_the_open_case_stays(empty_case, choose_file, tmp_path):
    choose_file(tmp_path)
    empty_case.commands["open"].trigger()
    assert "is not a Grainscope case" in dialog(QMessageBox).text()
    assert empty_case.session.case.folder == tmp_path / "case"


def test_a_new_case_needs_a_folder_of_its_own(window, tmp_path):
    write_photo(tmp_path / "a.png")
    window.commands["new"].trigger()
    form = dialog(NewCaseDialog)
    assert form.focusWidget() is form.number
    form.folder.setText(str(tmp_path))
    form.submit_button.click()
    assert dialogs() == [form]
    assert "already in use" in form.complaint.text()


def test_an_altered_original_is_named_and_not_shown(analysed):
    analysed.commands["triage"].trigger()
    stored = analysed.session.case.exhibits.path(analysed.session.case.exhibits.named("IMG_10.png")[0].id)
    stored.chmod(0o600)
    write_photo(stored, seed=99)
    page = examine(analysed, "IMG_10.png")
    assert page.findings.waiting.isVisible()
    assert "IMG_10.png) has changed" in page.findings.waiting.text()
    assert not page.leading.pane.layers


def test_the_supplier_is_recorded_for_that_intake_alone(analysed, choose_file, tmp_path):
    choose_file(write_photo(tmp_path / "store" / "a.png", seed=7).parent)
    analysed.commands["add-from"].trigger()
    dialog(SupplierDialog).answer.setText("Evidence store")
    dialog(SupplierDialog).submit_button.click()
    settle(analysed)
    analysed.open_paths([write_photo(tmp_path / "b.png", seed=8)])
    settle(analysed)
    added = analysed.session.case.exhibits.all()[-2:]
    assert [(each.name, each.received_from) for each in added] == [("a.png", "Evidence store"), ("b.png", "")]


def test_a_long_message_is_not_cut_short(window):
    line = "dangling.jpg: The file cannot be opened (No such file or directory)."
    label = show_message(window, "Adding photos", line).findChild(QLabel, "qt_msgbox_label")
    assert label.wordWrap() or label.width() >= label.fontMetrics().horizontalAdvance(line)


def test_report_text_that_cannot_be_saved_keeps_the_window_open(analysed, monkeypatch):
    def refuse(_):
        raise CaseError("The disk is full.")

    analysed.commands["report"].trigger()
    reporting = analysed.session.case.reporting
    QTest.keyClicks(analysed.workspace.report.editor.writing.fields["opinion"], "A morning's work")
    with monkeypatch.context() as full:
        full.setattr(reporting, "set_write_up", refuse)
        assert not analysed.close()
    assert analysed.files.may_leave()
    assert reporting.write_up().opinion == "A morning's work"


def test_a_zip_that_is_no_bag_is_taken_in_and_listed_by_its_paths(window, stand_in, photos, tmp_path):
    window.open_paths([Path(shutil.make_archive(str(tmp_path / "extraction"), "zip", photos))])
    until(lambda: window.session.opened)
    settle(window)
    assert window.workspace.page == "triage"
    assert "extraction.zip/sent/=1+1.png" in {row.path for row in window.workspace.exhibits.listed()}


def test_an_archive_that_cannot_be_read_is_named(empty_case, tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04" + bytes(100))
    empty_case.open_paths([tmp_path / "cut.zip"])
    assert "1 file could not be looked into:\n\ncut.zip: " in dialog().text()


def test_a_verdict_is_unsaved_work_and_saving_takes_the_thumbnails_along(window, stand_in, photos, tmp_path):
    window.open_paths([photos])
    settle(window)
    assert not window.session.has_unsaved_work
    window.session.case.verdicts.give(window.session.exhibit, "Inconclusive", "")
    assert window.session.has_unsaved_work
    window.session.case.save_as(tmp_path / "kept")
    window.files.saved.emit()
    settle(window)
    assert window.workspace.exhibits.listed()[0].thumbnail.is_relative_to(tmp_path / "kept")
