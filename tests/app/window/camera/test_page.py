import pytest
from PySide6.QtWidgets import QFileDialog

from grainscope.camera.fingerprint import load_fingerprint, save_fingerprint
from grainscope.case import Case, add_files
from grainscope.case.cameras.groups import latest_grouping
from grainscope_app.window.dialogs.form import TextDialog
from tests.app.window.driving import settle, until
from tests.cases import DETAILS
from tests.sensors import fingerprint_of, shot, sorted_case, write_shots


@pytest.fixture
def case(window, tmp_path):
    photos = tmp_path / "photos"
    (tmp_path / "empty.jpg").touch()
    spliced = shot(1, 9, "splice").save(photos / "spliced.png")
    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(case, [spliced, *write_shots(photos, 1, [8]), *write_shots(photos, 2, [8]), tmp_path / "empty.jpg"])
        yield case
        window.session.switch(None)


def opened(window, case):
    if window.session.opened is not case:
        window.session.switch(case)
        settle(window)
        window.session.choose(1)
    window.commands["camera"].trigger()
    view = window.workspace.cameras.view
    until(lambda: not view.reading)
    return view


def press(qtbot, view, button):
    assert button.isEnabled()
    controller = view.controller
    with qtbot.waitSignal(controller.worker.busy_changed, check_params_cb=lambda busy: not busy, timeout=180_000):
        button.click()
    return controller.problem


def test_from_references_to_the_layer(qtbot, window, case, tmp_path, monkeypatch):
    write_shots(tmp_path / "references", 1, range(4))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "references"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.fingerprint"), ""))
    view = opened(window, case)
    view.tabs.setCurrentWidget(view.references)
    assert not view.references.add_folder.isEnabled()
    view.new_camera.click()
    naming = view.findChild(TextDialog)
    naming.answer.setText("Item <b>4</b>")
    naming.submit_button.click()
    for button in (view.references.add_folder, view.references.enrol, view.references.export):
        assert press(qtbot, view, button) == ""
    assert [row[-1] for row in view.references.table.rows] == ["Used"] * 4
    assert len(load_fingerprint(tmp_path / "out.fingerprint").references) == 4

    view.tabs.setCurrentWidget(view.matches)
    press(qtbot, view, view.matches.match_chosen)
    assert [row[1] for row in view.matches.table.rows] == ["Match", "", "", ""]
    press(qtbot, view, view.matches.match_rest)
    assert [(each.exhibit, each.matched) for each in case.cameras.matches()] == [
        (1, True),
        (2, True),
        (3, False),
        (4, None),
    ]

    with qtbot.waitSignal(window.workspace.cameras.layer_ready, timeout=30_000) as signal:
        view.matches.show_layer.click()
    assert window.workspace.page == "examine"
    sha256, layer = signal.args
    mask = shot(1, 9, "splice").mask
    assert sha256 == case.exhibits.get(1).sha256
    assert (layer.map.full(mask.shape)[mask] > 0.5).mean() > 0.35


def test_mixed_references_are_refused_and_a_selection_is_not(qtbot, window, case, tmp_path, monkeypatch):
    paths = [*write_shots(tmp_path, 1, range(2)), *write_shots(tmp_path, 2, range(2))]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (list(map(str, paths)), ""))
    view = opened(window, case)
    view.tabs.setCurrentWidget(view.references)
    view.controller.choose("Mixed")
    press(qtbot, view, view.references.add_photos)
    press(qtbot, view, view.references.enrol)
    assert "2 groups" in view.problem.text()
    assert case.cameras.fingerprints() == []
    table = view.references.table
    table.setSelectionMode(table.SelectionMode.MultiSelection)
    table.selectRow(2)
    table.selectRow(3)
    assert press(qtbot, view, view.references.enrol) == ""
    assert [row[-1] for row in table.rows] == ["Not used", "Not used", "Used", "Used"]


def test_an_imported_fingerprint_is_a_camera_of_its_own(qtbot, window, case, tmp_path, monkeypatch):
    save_fingerprint(fingerprint_of(2), tmp_path / "Two.fingerprint")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "Two.fingerprint"), ""))
    view = opened(window, case)
    for name in ("Two", "Two (2)"):
        press(qtbot, view, view.import_fingerprint)
        assert view.title.text() == name
    view.tabs.setCurrentWidget(view.matches)
    press(qtbot, view, view.matches.match_rest)
    assert [row[1] for row in view.matches.table.rows] == ["No match", "No match", "Match", "Not testable"]


def test_groups_need_no_references(qtbot, window, case):
    view = opened(window, case)
    view.tabs.setCurrentWidget(view.groups)
    press(qtbot, view, view.groups.run)
    assert latest_grouping(case).groups == {"Group 1": [1, 2]}
    assert [row[1] for row in view.groups.table.rows] == ["Group 1", "Group 1", "In no group", "Not testable"]


def test_controls_run_the_tests_once_and_compare_the_files(qtbot, window, case, tmp_path):
    add_files(case, write_shots(tmp_path, 1, range(2)), reference="One")
    view = opened(window, case)
    page = view.controls
    view.tabs.setCurrentWidget(page)
    for exhibit, agreement in ((0, "differs"), (1, "same")):
        page.exhibit.setCurrentIndex(exhibit)
        assert not page.traits.rows
        assert press(qtbot, view, page.run) == ""
        assert {row[0]: row[1] for row in page.traits.rows}["Marker order"] == agreement
    assert " of 2 " in page.firings.rows[-1][1]
    assert len(case.runs.all()) == 4
    page.exhibit.setCurrentIndex(3)
    assert press(qtbot, view, page.run) == "The file is empty."


def test_a_read_only_case_offers_no_work(window, case):
    case.close()
    with Case.open(case.folder, read_only=True) as locked:
        view = opened(window, locked)
        view.tabs.setCurrentWidget(view.groups)
        assert not any(each.isEnabled() for each in (view.new_camera, view.import_fingerprint, view.groups.run))
        window.session.switch(None)


def test_a_camera_that_the_case_found_shows_its_photos_copies_and_misfits(window, tmp_path):
    with sorted_case(tmp_path) as case:
        view = opened(window, case)
        assert [view.cameras.item(at).text() for at in range(view.cameras.count())] == [
            "Camera 1  ·  Acme <b>One</b>\n8 photos, 1 copy, 1 that does not fit\n2024-03-01 to 2024-03-08"
        ]
        page = view.photos
        assert (page.photos.exhibits, page.copies.exhibits) == (list(range(1, 9)), [9])
        assert [row[0] for row in page.misfits.rows] == ["E9 (spliced.jpg)"]
        page.photos.activated.emit(page.photos.model().index(2))
        assert (window.workspace.page, window.session.exhibit) == ("examine", 3)
        window.session.switch(None)
