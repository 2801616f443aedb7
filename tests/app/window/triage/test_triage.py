import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from grainscope.case import Review, add_files
from grainscope.model.outcome import Outcome
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.triage.columns import COLUMNS, NAME, OUTCOME
from grainscope_app.window.triage.thumbnails import blank_thumbnail
from tests.app.window.driving import dialog, examine, listed, settle, until, write_photo


def cells(window, name):
    shown, row = window.workspace.exhibits.shown, listed(window).index(name)
    return {column.title: shown.index(row, index).data() for index, column in enumerate(COLUMNS)}


def test_each_photo_is_a_row_and_a_bad_file_is_one_marked_row(analysed, photos, tmp_path):
    (tmp_path / "again.png").write_bytes((photos / "IMG_10.png").read_bytes())
    analysed.open_paths([tmp_path / "again.png"])
    settle(analysed)
    edited = cells(analysed, "IMG_10.png")
    assert (edited["Outcome"], edited["Tests applied"], edited["Pixels"]) == ("Inconsistent", "1 of 4", "144 × 96")
    assert edited["Strongest finding"] == "2.5× green"
    assert cells(analysed, "again.png")["Duplicate of"] == edited["Exhibit"]
    assert cells(analysed, "broken.jpg")["Outcome"] == "Failed"
    assert "not an image" in cells(analysed, "broken.jpg")["Strongest finding"]
    until(lambda: analysed.workspace.triage.expectation.text())
    shown = analysed.workspace.exhibits.shown
    until(lambda: shown.index(0, 0).data(Qt.ItemDataRole.DecorationRole).cacheKey() != blank_thumbnail().cacheKey())


def test_sorting_is_natural_and_puts_findings_first(analysed):
    table = analysed.workspace.triage.table
    table.sortByColumn(NAME, Qt.SortOrder.AscendingOrder)
    assert listed(analysed) == ["=1+1.png", "broken.jpg", "IMG_9.png", "IMG_10.png"]
    table.sortByColumn(OUTCOME, Qt.SortOrder.AscendingOrder)
    assert listed(analysed)[:2] == ["IMG_10.png", "broken.jpg"]


def test_the_filter_takes_words_literally_and_in_any_column(analysed):
    triage = analysed.workspace.triage
    widths = [triage.table.columnWidth(index) for index in range(len(COLUMNS) - 1)]
    for words, names in (("img nothing", ["IMG_9.png"]), ("1+1", ["=1+1.png"]), (".*[", [])):
        triage.filter.setText(words)
        assert listed(analysed) == names
        assert analysed.workspace.examine.strip.filter.text() == words
        assert triage.tally.text() == f"{len(names)} of 4 exhibits"
    assert [triage.table.columnWidth(index) for index in range(len(COLUMNS) - 1)] == widths


def test_review_and_tags_apply_to_the_selection_and_are_undone(analysed):
    triage = analysed.workspace.triage
    triage.chips[Outcome.NOTHING_FOUND].click()
    triage.table.selectAll()
    analysed.commands["reviewed"].trigger()
    analysed.commands["tag"].trigger()
    dialog(TextDialog).answer.setText("garden, night")
    dialog(TextDialog).submit_button.click()
    settle(analysed)
    analysed.workspace.exhibits.narrow("night", None, Review.REVIEWED)
    assert sorted(listed(analysed)) == ["=1+1.png", "IMG_9.png"]
    analysed.commands["undo"].trigger()
    settle(analysed)
    assert listed(analysed) == []


def test_a_command_never_reaches_an_exhibit_that_triage_does_not_list(analysed):
    analysed.workspace.triage.filter.setText("matches nothing at all")
    assert not analysed.commands["flagged"].isEnabled()


def test_the_photo_in_hand_stays_when_its_row_is_filtered_out_and_next_goes_on_from_there(analysed):
    analysed.workspace.exhibits.narrow("", None, Review.UNREVIEWED)
    _, second, third, _ = listed(analysed)
    page = examine(analysed, second)
    in_hand = analysed.session.exhibit
    analysed.commands["reviewed"].trigger()
    settle(analysed)
    assert second not in listed(analysed)
    assert page.examination.exhibit == in_hand
    assert analysed.workspace.selected() == [in_hand]
    analysed.commands["next"].trigger()
    assert analysed.workspace.exhibits.rows[analysed.session.exhibit].name == third


def test_reference_photos_are_not_listed(analysed, tmp_path):
    add_files(analysed.session.case, [write_photo(tmp_path / "flat.png", seed=9)], reference="the phone")
    analysed.open_paths([write_photo(tmp_path / "last.png", seed=10)])
    settle(analysed)
    assert "flat.png" not in listed(analysed)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such names")
def test_names_stay_text(empty_case, tmp_path):
    name = "<b>x\u202egpj.png"
    empty_case.open_paths([write_photo(tmp_path / name)])
    settle(empty_case)
    assert cells(empty_case, name)["Name"] == "<b>x[U+202E]gpj.png"
    examine(empty_case, name)
    naming = [label for label in empty_case.findChildren(QLabel) if "<b>" in label.text()]
    assert naming
    for label in naming:
        assert label.textFormat() is Qt.TextFormat.PlainText
        assert "\u202e" not in label.text()
        assert "<b>" not in label.toolTip()
