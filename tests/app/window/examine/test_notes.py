import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from grainscope.case import Case, CaseError, Judgement
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.examine import notes_panel
from grainscope_app.window.viewer import marks
from tests.app.window.driving import GREENNESS, dialog, drag, examine, pause, until


@pytest.fixture
def page(analysed):
    return examine(analysed, "IMG_10.png")


def write(window, text):
    window.commands["note"].trigger()
    card = list(window.workspace.examine.notes.cards.values())[-1]
    QTest.keyClicks(card.editor, text)
    return card


def test_text_is_saved_by_itself(analysed, page, monkeypatch):
    monkeypatch.setattr(notes_panel, "AUTOSAVE", 10)
    card = write(analysed, "<b>seen</b>")
    until(lambda: analysed.session.case.notes.get(card.note.key).text == "<b>seen</b>")


def test_text_just_typed_survives_leaving_the_photo_and_closing_the_window(analysed, page, tmp_path):
    first = write(analysed, "first").note
    examine(analysed, "IMG_9.png")
    second = write(analysed, "second").note
    analysed.close()
    with Case.open(tmp_path / "case") as case:
        assert [[note.text for note in case.notes.of(each.exhibit)] for each in (first, second)] == [
            ["first"],
            ["second"],
        ]


def test_undo_goes_back_to_the_exhibit_and_the_history_stays(analysed, page):
    card = write(analysed, "kept")
    note, notes = card.note, analysed.session.case.notes
    card.remove.click()
    examine(analysed, "IMG_9.png")
    analysed.commands["undo"].trigger()
    assert analysed.session.exhibit == note.exhibit
    until(lambda: [each.editor.toPlainText() for each in page.notes.cards.values()] == ["kept"])
    analysed.commands["redo"].trigger()
    until(lambda: not page.notes.cards)
    assert len(notes.history(note.key)) >= 4


def test_a_freehand_region_is_kept_within_the_photo_and_drawn_in_the_examiners_colour(analysed, page):
    analysed.commands["outline"].trigger()
    drag(page.leading.pane, (10, 10), (50, -8), (40, 60))
    until(lambda: page.examination.notes)
    assert page.examination.notes[0].points == ((10, 10), (50, 0), (40, 60))
    assert page.leading.pane.marks[-1].colour == marks.DRAWN
    assert analysed.commands["pan"].isChecked()


def test_a_bookmark_brings_back_the_place_and_the_layers(analysed, page):
    looks, pane = page.viewing.looks, page.leading.pane
    looks.change(GREENNESS, opacity=0.3, limits=(0, 2))
    page.viewing.viewpoint.look_at(60, 40, 16, (96, 144))
    before = pane.box, [(styled.shown, styled.opacity) for styled in pane.layers]
    analysed.commands["bookmark"].trigger()
    looks.reset(GREENNESS)
    examine(analysed, "IMG_9.png")
    examine(analysed, "IMG_10.png")
    next(iter(page.notes.cards.values())).go.click()
    assert pane.box == pytest.approx(before[0], abs=0.1)
    assert [(styled.shown, styled.opacity) for styled in pane.layers] == before[1]


def test_a_finding_is_dismissed_only_with_a_reason_and_is_never_deleted(analysed, page):
    (card,) = page.findings.cards
    card.dismiss.click()
    form = dialog(TextDialog)
    assert not form.submit_button.isEnabled()
    form.answer.setText("A date stamp.")
    form.submit_button.click()
    until(lambda: "A date stamp." in card.verdict.text())
    assert [mark.label for mark in page.leading.pane.marks] == ["A, dismissed"]
    analysed.commands["undo"].trigger()
    until(lambda: page.examination.verdicts["A"].status is Judgement.OPEN)
    assert [mark.label for mark in page.leading.pane.marks] == ["A"]


def test_text_that_could_not_be_saved_is_not_lost(analysed, page, monkeypatch):
    def refuse(_):
        raise CaseError("The disk is full.")

    card = write(analysed, "precious")
    note = card.note
    with monkeypatch.context() as full:
        full.setattr(analysed.session.case.notes, "save", refuse)
        examine(analysed, "IMG_9.png")
        assert "The disk is full." in dialog(QMessageBox).text()
        pause(0.02)
    analysed.notebook.flush()
    assert analysed.session.case.notes.get(note.key).text == "precious"
