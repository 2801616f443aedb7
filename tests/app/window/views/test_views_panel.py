import numpy as np
from PySide6.QtTest import QTest

from grainscope.case import Person, Role
from grainscope.case.examinations.views import bookmarks
from grainscope.views import VIEWS
from grainscope_app.window.widgets.theme import themes
from tests.app.window.driving import dialog, drag, examine, on_screen, until


def show(window, key, name="IMG_10.png"):
    page = examine(window, name)
    page.views.choice.setCurrentIndex(list(VIEWS).index(key))
    window.commands["views"].trigger()
    until(page.views.keep.isEnabled)
    return page.views


def test_each_view_takes_the_place_of_the_photo(analysed):
    page = analysed.workspace.examine
    for key, view in VIEWS.items():
        sheet = show(analysed, key).sheet
        assert (sheet.title.text(), sheet.isVisible(), page.canvas.isVisible()) == (view.title, True, False)
        assert [cell.isVisible() for cell in sheet.cells] == [True] * len(sheet.shown.sheet.panels)
        for command in ("zoom-in", "actual", "fit"):
            analysed.commands[command].trigger()
    sheet.cells[0].list.setCurrentRow(1)
    until(lambda: sheet.cells[1].list.item(0).text().startswith(sheet.cells[0].list.item(1).text()[:8]))
    analysed.commands["single"].trigger()
    assert page.canvas.isVisible()
    assert sheet.shown is None


def test_a_selection_is_viewed_bookmarked_and_found_again(analysed):
    panel, case = show(analysed, "channels"), analysed.session.case
    drag(panel.pane, (46, 30), (80, 50))
    until(panel.keep.isEnabled)
    red, green = panel.sheet.cells[:2]
    green.alone.click()
    assert not red.isVisible()
    until(lambda: green.width() > 600, 10)
    picture = on_screen(green.pane)
    assert np.all(picture[len(picture) // 2, 150:-150] == 255), "The selection lies within the pure green patch."
    analysed.commands["bookmark"].trigger()
    until(lambda: panel.bookmarks.cards)
    (card,) = panel.bookmarks.cards.values()
    QTest.keyClicks(card.text, "All green")

    show(analysed, "bits", "IMG_9.png")
    (kept,) = bookmarks(case)
    assert (kept.view, kept.text, panel.bookmarks.cards) == ("channels", "All green", {})
    page = examine(analysed, "IMG_10.png")
    panel.bookmarks.cards[kept.key].go.click()
    assert (panel.view.key, page.examination.selection) == ("channels", kept.box)
    panel.bookmarks.cards[kept.key].remove.click()
    assert bookmarks(case) == []
    analysed.notebook.undo()
    assert [each.text for each in bookmarks(case)] == ["All green"]


def test_a_disagreement_is_not_green_and_still_open_leads_to_it(analysed):
    panel, case = show(analysed, "bits"), analysed.session.case
    panel.keep.click()
    until(lambda: panel.bookmarks.cards)
    analysed.notebook.work_as(case.people.add(Person("Demo reviewer", Role.REVIEWER)).name)
    (card,) = panel.bookmarks.cards.values()
    until(card.second_opinions.disagree.isVisible)
    until(lambda: not panel.keep.isEnabled(), 10)
    card.second_opinions.disagree.click()
    dialog().answer.setText("It is clipped.")
    dialog().submit_button.click()
    until(card.second_opinions.said.text)
    assert card.second_opinions.said.palette().windowText().color().name() == themes.current.warning

    page, exhibit = examine(analysed, "IMG_9.png"), card.bookmark.exhibit
    page.tabs.setCurrentWidget(page.notes)
    analysed.commands["report"].trigger()
    editor = analysed.workspace.report.editor
    editor.previewer.cancel()
    until(lambda: editor.outstanding.links)
    links = editor.outstanding.links
    assert {key for key, _ in links} == {each.key for each in editor.outstanding.items}
    links["parts", None].click()
    assert (editor.tabs.currentWidget(), editor.writing.part) == (editor.writing, "conclusions")
    links["no_sign_off", None].click()
    assert dialog().windowTitle() == "Sign off the review"
    dialog().reject()
    next(link for (key, _), link in links.items() if key.startswith("disagree")).click()
    assert (analysed.session.exhibit, panel.isVisible()) == (exhibit, True)
