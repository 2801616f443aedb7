import numpy as np
import pytest

from grainscope.case import Judgement, NoteKind
from grainscope.case.versions import comparisons
from grainscope.case.versions.links import Pair, outcomes
from grainscope.case.versions.search import update_versions
from grainscope_app.window.dialogs.form import TextDialog
from tests.app.window.driving import dialog, drag, examine, on_screen, settle, until
from tests.shots import write_versions

SOURCE, SENT, EDIT, NEXT = 1, 2, 3, 4


@pytest.fixture
def window_with_versions(empty_case, tmp_path):
    empty_case.open_paths(write_versions(tmp_path / "phone"))
    settle(empty_case)
    update_versions(empty_case.session.case)
    return empty_case


def opened_on(window, *exhibits):
    window.commands["triage"].trigger()
    window.workspace.exhibits.select(exhibits)
    window.commands["compare"].trigger()
    page = window.workspace.compare
    until(lambda: page.pairing.compared or page.pairing.problem)
    assert not page.pairing.problem
    return page


def test_an_edit_opens_aligned_with_its_source_and_is_judged(window_with_versions):
    window = window_with_versions
    page = opened_on(window, EDIT)
    assert page.pairing.pair == Pair(SOURCE, EDIT)
    assert "cropped at the left" in page.differences.changes.text()
    left, right = (
        view.pane.layers[0].layer.source.read(range(360), range(400)).astype(int)
        for view in (page.aligned.left, page.aligned.main)
    )
    assert np.abs(left - right)[:, :150].mean() < 2 < np.abs(left - right)[125:165, 175:235].mean() / 10
    assert ("≠ Camera", "Maker Phone 1", "none") in page.metadata.table.rows

    for key in "aligned-swipe", "aligned-flicker", "aligned-difference", "as-stored", "aligned", "next-finding":
        before = on_screen(page.canvas)
        until(window.commands[key].isEnabled, 10)
        window.commands[key].trigger()
        until(lambda before=before: (on_screen(page.canvas) != before).any(), 10)
        if key == "aligned-flicker":
            for caption in "E1", "E3":
                until(lambda caption=caption: page.aligned.main.caption.text() == caption, 10)

    page.differences.dismiss.click()
    asking = dialog(TextDialog)
    asking.answer.setText("A sticker")
    asking.submit()
    asking.close()
    until(lambda: "A sticker" in page.differences.verdict.text())
    assert comparisons.judgement(window.session.case, Pair(SOURCE, EDIT)).status is Judgement.DISMISSED

    window.commands["swap"].trigger()
    until(lambda: page.pairing.compared and page.pairing.pair == Pair(EDIT, SOURCE))
    assert page.pairing.verdict.status is Judgement.DISMISSED
    assert len(outcomes(window.session.case.ledger)) == 2
    window.commands["undo"].trigger()
    until(lambda: page.pairing.verdict is None, 10)


def test_notes_regions_and_bookmarks_belong_to_the_questioned_exhibit(window_with_versions):
    window = window_with_versions
    page = opened_on(window, EDIT)
    for key in "aligned-difference", "note", "bookmark", "aligned", "box":
        until(window.commands[key].isEnabled, 10)
        window.commands[key].trigger()
    on_screen(page)
    drag(page.aligned.left.pane, (100, 100), (200, 180))
    notes = window.session.case.notes.of(EDIT)
    assert [note.kind for note in notes] == [NoteKind.TEXT, NoteKind.VIEW, NoteKind.REGION]
    assert notes[2].points[0] == pytest.approx((100, 100), abs=2)
    page.go_to_note(notes[1])
    assert window.commands["aligned-difference"].isChecked()


def test_two_shots_are_shown_as_stored_and_not_recorded(window_with_versions):
    window = window_with_versions
    page = opened_on(window, SOURCE, NEXT)
    assert page.differences.heading.text() == "Similar, but no version"
    assert page.aligned.isHidden()
    assert not window.commands["aligned-difference"].isEnabled()
    assert len(outcomes(window.session.case.ledger)) == 2


def test_examine_outlines_a_difference_until_it_is_dismissed(window_with_versions):
    window, case = window_with_versions, window_with_versions.session.case
    pane = examine(window, case.exhibits.get(EDIT).name).leading.pane
    (mark,) = (each for each in pane.marks if each.label == "D1, differs")
    assert mark.path.boundingRect().contains(205, 145)
    comparisons.judge(case, Pair(SOURCE, EDIT), Judgement.DISMISSED, "A sticker")
    until(lambda: "D1, differs" not in [each.label for each in pane.marks], 10)
