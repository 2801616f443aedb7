"""The examiner's job from end to end, through the window's own controls."""

import csv
import json

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtPdf import QPdfDocument
from PySide6.QtTest import QTest

from grainscope.case import Case, Judgement, NoteKind, Review
from grainscope.case.handover.checking import check_path
from grainscope.evaluation.generated import generate
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.dialogs.new_case import NewCaseDialog
from grainscope_app.window.dialogs.run_settings import RunSettingsDialog
from grainscope_app.window.triage import facets
from tests.app.window.driving import PATCH, dialog, drag, examine, listed, on_screen, settle, until, write_photo


def new_case(window, folder):
    window.commands["new"].trigger()
    form = dialog(NewCaseDialog)
    form.number.setText("2031/017")
    form.examiner.setText("Test examiner")
    form.folder.setText(str(folder))
    form.submit_button.click()


def export_report(window, path):
    exported = []
    window.workspace.report.exported.connect(exported.append)
    window.commands["export-report"].trigger()
    until(lambda: exported)
    document = QPdfDocument()
    document.load(str(path))
    return " ".join(" ".join(document.getAllText(page).text() for page in range(document.pageCount())).split())


def test_new_case_add_analyse_toggle_a_layer_and_export_with_the_real_detectors(window, tmp_path, choose_file):
    new_case(window, tmp_path / "case")
    choose_file(generate(edit="splice", camera_quality=85).save(tmp_path / "spliced.png"))
    window.commands["add-photos"].trigger()
    settle(window)
    page = examine(window, "spliced.png")
    assert page.findings.outcome.text() == "Inconsistent"
    assert page.examination.chosen.layer in [styled.shown.key for styled in page.leading.pane.layers]

    page.tabs.setCurrentWidget(page.layers)
    before = on_screen(page.leading.pane)
    page.layers.rows["paper-residual"].tick.click()
    until(lambda: "paper-residual" in [styled.shown.key for styled in page.leading.legend.layers])
    assert np.mean(on_screen(page.leading.pane) != before) > 0.1

    text = export_report(window, choose_file(tmp_path / "report.pdf"))
    assert "2031/017" in text
    assert "spliced.png" in text


def test_triage_a_phone_examine_three_photos_note_what_was_seen_and_write_it_up(
    window, stand_in, tmp_path, choose_file
):
    for number in range(12):
        write_photo(tmp_path / "phone" / "DCIM" / f"IMG_{number}.png", PATCH if number % 4 == 1 else None, seed=number)
    (tmp_path / "phone" / "carved.jpg").write_bytes(b"")
    copy = write_photo(tmp_path / "messenger" / "=1+1.png", shape=(48, 72))
    commands, triage = window.commands, window.workspace.triage

    new_case(window, tmp_path / "case")
    choose_file(tmp_path / "phone")
    commands["add-folder"].trigger()
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(copy)])
    either = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    drop = QDropEvent(QPointF(), either, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    window.dropEvent(drop)
    assert drop.dropAction() is Qt.DropAction.CopyAction
    settle(window)
    assert len(listed(window)) == 14

    choose_file(tmp_path / "all.csv")
    commands["export-list"].trigger()
    settle(window)
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert {row["name"]: row["outcome"] for row in rows}.items() >= {
        "'=1+1.png": "nothing_found",
        "carved.jpg": "failed",
    }.items()

    window.workspace.exhibits.only(facets.OUTCOME, "Inconsistent")
    assert listed(window) == ["IMG_1.png", "IMG_5.png", "IMG_9.png"]
    triage.table.selectAll()
    commands["flagged"].trigger()
    settle(window)
    choose_file(tmp_path / "three.json")
    commands["export-list"].trigger()
    settle(window)
    assert [row["review"] for row in json.loads((tmp_path / "three.json").read_text(encoding="utf-8"))] == [
        "flagged"
    ] * 3

    page = examine(window, "IMG_1.png")
    page.findings.cards[0].confirm.click()
    dialog(TextDialog).answer.setText("The edge cuts through a shadow.")
    dialog(TextDialog).submit_button.click()
    commands["next-finding"].trigger()
    commands["bookmark"].trigger()
    commands["reviewed"].trigger()

    commands["next"].trigger()
    until(lambda: page.examination.ready and page.findings.filled)
    commands["box"].trigger()
    drag(page.leading.pane, (10, 12), (60, 50))
    (card,) = page.notes.cards.values()
    QTest.keyClicks(card.editor, "The lawn is too even.")
    card.in_report.click()

    commands["next"].trigger()
    until(lambda: page.examination.ready and page.findings.filled)
    page.findings.cards[0].dismiss.click()
    dialog(TextDialog).answer.setText("It is a date stamp.")
    dialog(TextDialog).submit_button.click()
    commands["new-run"].trigger()
    dialog(RunSettingsDialog).block_size.setValue(8)
    dialog(RunSettingsDialog).submit_button.click()
    settle(window)
    commands["compare"].trigger()
    assert [side.examination.run.settings.block_size for side in window.workspace.compare.pair] == [None, 8]

    text = export_report(window, choose_file(tmp_path / "report.pdf"))
    assert "The lawn is too even." in text
    assert "The edge cuts through a shadow." in text
    commands["close"].trigger()

    assert check_path(tmp_path / "case").holds
    with Case.open(tmp_path / "case") as case:
        first, second, third = (case.exhibits.named(f"IMG_{number}.png")[0].id for number in (1, 5, 9))
        assert case.exhibits.review(first)[0] is Review.REVIEWED
        assert [note.kind for note in case.notes.of(first)] == [NoteKind.VIEW]
        assert case.notes.of(second)[0].points == ((10, 12), (60, 12), (60, 50), (10, 50))
        assert case.notes.verdicts(case.runs.of(third)[0].id)["A"].status is Judgement.DISMISSED
