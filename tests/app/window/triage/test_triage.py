import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from grainscope.case import Review, add_files
from grainscope_app.window.dialogs.form import TextDialog
from grainscope_app.window.triage import badges, facets, feed
from grainscope_app.window.triage.columns import COLUMNS, EXHIBIT, NUMBERS
from grainscope_app.window.triage.timeline import Bars
from tests.app.window.driving import GREEN, dialog, examine, listed, on_screen, pause, settle, until, write_photo
from tests.app.window.triage.rows import made_up

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def phone(empty_case, monkeypatch):
    """The window, listing made-up rows: more of them than are read at once."""
    rows = {number: made_up(number) for number in range(1, 801)}
    monkeypatch.setattr(feed, "listed_exhibits", lambda _: list(rows))
    monkeypatch.setattr(feed, "triage_rows", lambda _, exhibits: [rows[each] for each in exhibits])
    empty_case.session.case_changed.emit()
    until(lambda: not empty_case.workspace.exhibits.busy)
    assert empty_case.workspace.exhibits.rows == rows
    return empty_case


def cells(window, name):
    grid, row = window.workspace.exhibits.grid, listed(window).index(name)
    spoken = Qt.ItemDataRole.AccessibleTextRole
    return {column.title: grid.index(row, index).data(spoken) for index, column in enumerate(COLUMNS)}


def click_line(tree, line):
    tree.scrollToItem(line)
    QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(line).center())


def tick(window, facet, value):
    tree = window.workspace.triage.facets
    click_line(tree, tree.headings[facet].lines[value])


def test_each_photo_is_a_row_and_a_bad_file_is_one_marked_row(analysed, photos, tmp_path):
    (tmp_path / "again.png").write_bytes((photos / "IMG_10.png").read_bytes())
    analysed.open_paths([tmp_path / "again.png"])
    settle(analysed)
    edited = cells(analysed, "IMG_10.png")
    assert edited["Altered?"].startswith("Inconsistent, as in ")
    assert edited["Pixels"] == "144 × 96"
    assert edited["Strongest finding"] == "2.5× green"
    assert cells(analysed, "IMG_9.png")["Altered?"].startswith("Nothing found, 1 of ")
    assert cells(analysed, "=1+1.png")["Path"].endswith("phone/, sent")
    assert cells(analysed, "again.png")["Versions"] == f"Copy of {edited['Exhibit'].split()[-1]}"
    assert cells(analysed, "broken.jpg")["Altered?"] == "Failed"
    until(lambda: analysed.workspace.triage.expectation.text())


@pytest.mark.parametrize("arrangement", ["table", "gallery"])
def test_thumbnails_appear(analysed, arrangement):
    analysed.commands[arrangement].trigger()
    pause(0.02)
    view = getattr(analysed.workspace.triage, arrangement)
    until(lambda: (abs(on_screen(view.viewport()) - np.array(GREEN)) < 20).all(axis=2).any())


def test_findings_are_listed_first_and_a_heading_sorts(analysed):
    triage = analysed.workspace.triage
    assert listed(analysed)[0] == "IMG_10.png"
    header = triage.table.horizontalHeader()
    for _ in range(2):
        QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(40, 8))
    assert [row.id for row in analysed.workspace.exhibits.listed()] == [4, 3, 2, 1]
    triage.order.activated.emit(NUMBERS["Name"])
    assert listed(analysed) == ["=1+1.png", "broken.jpg", "IMG_9.png", "IMG_10.png"]
    assert header.sortIndicatorSection() != EXHIBIT


def test_the_filter_takes_words_literally(analysed):
    triage = analysed.workspace.triage
    for words, names in (("img nothing", ["IMG_9.png"]), ("sent/=1+1", ["=1+1.png"]), (".*[", [])):
        triage.filter.setText(words)
        assert listed(analysed) == names
        assert analysed.workspace.examine.strip.filter.text() == words
        assert triage.tally.text() == f"{len(names)} of 4 exhibits"


def test_folder_facets_period_and_icons_combine_and_each_can_be_taken_away(phone):
    triage, exhibits = phone.workspace.triage, phone.workspace.exhibits
    click_line(triage.folders, triage.folders.root.lines["/phone.zip"].lines["/phone.zip/DCIM"])
    tick(phone, facets.ORIGIN, "Like a camera")
    tick(phone, facets.ORIGIN, "Like Telegram")
    tick(phone, facets.VERSIONS, facets.HAS_VERSIONS)
    phone.commands["hide-icons"].trigger()
    timeline = triage.timeline
    first, last = (str(timeline.bars.starts[bar]) for bar in (10, 31))
    QTest.mousePress(timeline, LEFT, pos=timeline.bar_area(30, 30).center().toPoint())
    QTest.mouseMove(timeline, end := timeline.bar_area(10, 10).center().toPoint())
    QTest.mouseRelease(timeline, LEFT, pos=end)
    by_camera = [row for row in exhibits.rows.values() if "/DCIM/Camera/" in row.path and row.version_group]
    wanted = {row.id for row in by_camera if first <= row.date < last}
    assert {row.id for row in exhibits.listed()} == wanted
    assert 0 < len(wanted) == timeline.counts.sum() < len(by_camera)
    assert triage.facets.headings[facets.ORIGIN].lines["Like a camera"].text(1) == str(len(wanted))
    triage.chosen.chips[-1].click()
    assert len(exhibits.listed()) == len(by_camera)
    phone.commands["clear-filters"].trigger()
    assert (triage.chosen.chips, len(exhibits.listed())) == ([], 800 - exhibits.catalogue.icons)
    assert triage.folders.root.isSelected()


def test_a_stack_opens_to_the_versions_of_its_picture(phone):
    exhibits = phone.workspace.exhibits
    phone.commands["stack"].trigger()
    groups = [row.version_group for row in exhibits.listed() if row.version_group]
    assert sorted(groups) == sorted({row.version_group for row in exhibits.rows.values()} - {None})
    phone.session.choose(12)
    phone.commands["versions"].trigger()
    assert sorted(row.id for row in exhibits.listed()) == [12, 13, 14]


def test_the_timeline_can_be_hidden(phone):
    assert phone.workspace.triage.timeline.isVisible()
    phone.commands["timeline"].trigger()
    assert not phone.workspace.triage.timeline.isVisible()


def test_the_selection_follows_its_exhibits_through_sorting_and_into_the_gallery(phone):
    exhibits = phone.workspace.exhibits
    exhibits.select([700, 5, 6])
    exhibits.sort(EXHIBIT)
    phone.commands["gallery"].trigger()
    pause(0.02)
    assert sorted(phone.workspace.selected()) == [5, 6, 700]
    gallery = phone.workspace.triage.gallery
    QTest.mouseClick(gallery.viewport(), LEFT, pos=gallery.visualRect(exhibits.grid.index(2, 0)).center())
    assert phone.workspace.selected() == [phone.session.exhibit] == [3]


def test_the_columns_and_their_badges_fit_a_small_screen(phone):
    table = phone.workspace.triage.table
    pause(0.02)
    assert phone.width() == 1366
    assert table.horizontalScrollBar().maximum() == 0
    for title in ("Altered?", "Versions", "Generated?", "Date"):
        for row in phone.workspace.exhibits.listed():
            for line in COLUMNS[NUMBERS[title]].lines(row):
                fitted = badges.fitted(tuple(line), table.columnWidth(NUMBERS[title]) - 8)
                assert [badge for badge, _ in fitted] == list(line)


def test_review_and_tags_apply_to_the_selection_and_are_undone(analysed):
    triage = analysed.workspace.triage
    tick(analysed, facets.OUTCOME, "Nothing found")
    triage.table.selectAll()
    analysed.commands["reviewed"].trigger()
    analysed.commands["tag"].trigger()
    dialog(TextDialog).answer.setText("garden, night")
    dialog(TextDialog).submit_button.click()
    settle(analysed)
    analysed.workspace.exhibits.narrow(words="night", choices=((facets.REVIEW, "Reviewed"),))
    assert sorted(listed(analysed)) == ["=1+1.png", "IMG_9.png"]
    analysed.commands["undo"].trigger()
    settle(analysed)
    assert listed(analysed) == []


def test_a_command_never_reaches_an_exhibit_that_triage_does_not_list(analysed):
    analysed.workspace.triage.filter.setText("matches nothing at all")
    assert not analysed.commands["flagged"].isEnabled()


def test_the_photo_in_hand_stays_when_its_row_is_filtered_out_and_next_goes_on_from_there(analysed):
    analysed.workspace.exhibits.only(facets.REVIEW, Review.UNREVIEWED.words.capitalize())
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


def test_what_was_left_out_is_counted_below_the_list_even_if_nothing_came_in(empty_case, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "notes.txt").write_text("words", encoding="utf-8")
    link = empty_case.workspace.triage.left_out
    empty_case.open_paths([tmp_path / "in"])
    until(lambda: link.isVisible() and link.text() == "1 file left out")
    link.click()
    assert dialog().windowTitle() == "Files left out"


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
    assert badges.fitted((badges.Badge(name),), 300)[0][0].text == "<b>x[U+202E]gpj.png"
    examine(empty_case, name)
    naming = [label for label in empty_case.findChildren(QLabel) if "<b>" in label.text()]
    assert naming
    for label in naming:
        assert label.textFormat() is Qt.TextFormat.PlainText
        assert "\u202e" not in label.text()
        assert "<b>" not in label.toolTip()


@pytest.mark.parametrize(
    ("first", "last", "labels"),
    [
        ("2019-04-06", "2024-06-21", ["2020", "2021", "2022", "2023", "2024"]),
        ("2024-02-10", "2024-05-20", ["2024-03", "2024-04", "2024-05"]),
        ("2024-05-06T07:08", "2024-05-06T07:09", ["2024-05-06 07:08", "2024-05-06 07:09"]),
    ],
)
def test_the_timeline_names_whole_years_or_months(first, last, labels):
    assert list(Bars.over(np.datetime64(first, "s"), np.datetime64(last, "s"), 280).labels(10).values()) == labels
