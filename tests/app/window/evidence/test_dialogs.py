from PySide6.QtWidgets import QFileDialog, QMessageBox

from grainscope.case import Case
from grainscope_app.window.evidence import edit_details, open_bag, pack_case, show_intake, show_log, verify_case
from tests.cases import flip_a_byte

PATIENCE = 120_000


def test_details_are_saved(parent, case):
    dialog = edit_details(parent, case)
    dialog.fields["number"].setText(" 2026/18 ")
    dialog.save.click()
    assert (case.details().number, case.details().examiner) == ("2026/18", "Demo examiner")


def test_a_hand_over_is_recorded_and_appears_in_the_log(qtbot, parent, case):
    log = show_log(parent, case)
    custody = show_intake(parent, case, 2).custody
    assert not custody.record.isEnabled()
    custody.fields["released_by"].setText("Evidence store")
    custody.fields["received_by"].setText("Demo examiner")
    custody.record.click()
    assert [(row[0], row[2]) for row in custody.entries.rows] == [("E2", "Evidence store")]
    qtbot.waitUntil(lambda: log.head.text() == case.log.head()[1])
    assert len(log.entries.rows) == case.log.head()[0]
    log.filter.setText("PASSED")
    assert [row[-1] for row in log.entries.rows] == ["E2 passed from Evidence store to Demo examiner"]


def test_verification_names_what_differs(qtbot, parent, case):
    dialog = verify_case(parent, case)
    qtbot.waitUntil(lambda: dialog.verdict.text() == "The case is as it was recorded")
    dialog.replay.click()  # The stored finding is scripted, so the tests do not give it.
    qtbot.waitUntil(lambda: dialog.verdict.text() == "Some results were not reproduced", timeout=PATIENCE)
    flip_a_byte(case.exhibits.path(2))
    dialog.again.click()
    qtbot.waitUntil(lambda: dialog.verdict.text() == "The case is not as it was recorded")
    assert "The original of E2 (&amp;[U+202E].png) has changed" in dialog.lines.toPlainText()


def test_a_packed_bag_can_be_opened(qtbot, parent, case, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "bag.zip"), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    dialog = pack_case(parent, case)
    dialog.start.click()
    qtbot.waitUntil(lambda: len(dialog.sha256.text()) == 64)
    with Case.open(open_bag(parent, tmp_path / "bag.zip")) as received:
        assert received.read_only
        assert received.triage()[0].findings == 1
    (tmp_path / "other.zip").write_text("no zip")
    assert open_bag(parent, tmp_path / "other.zip") is None
    assert "not a zipped bag" in parent.findChild(QMessageBox).text()
