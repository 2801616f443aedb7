import pytest
from PySide6.QtWidgets import QFileDialog

from grainscope.camera.fingerprint import load_fingerprint, save_fingerprint
from grainscope.case import Case, add_files
from grainscope.case.cameras.groups import latest_grouping
from grainscope_app.window.camera.dialog import CameraDialog
from grainscope_app.window.dialogs.form import TextDialog
from tests.cases import DETAILS
from tests.sensors import fingerprint_of, shot, write_shots


@pytest.fixture
def case(tmp_path):
    photos = tmp_path / "photos"
    (tmp_path / "empty.jpg").touch()
    spliced = shot(1, 9, "splice").save(photos / "spliced.png")
    with Case.create(tmp_path / "case", DETAILS) as case:
        add_files(case, [spliced, *write_shots(photos, 1, [8]), *write_shots(photos, 2, [8]), tmp_path / "empty.jpg"])
        yield case


def opened(case):
    dialog = CameraDialog(case, 1)
    dialog.show()
    return dialog


def press(qtbot, dialog, button):
    assert button.isEnabled()
    controller = dialog.controller
    with qtbot.waitSignal(controller.worker.busy_changed, check_params_cb=lambda busy: not busy, timeout=180_000):
        button.click()
    return controller.problem


def test_from_references_to_the_layer(qtbot, case, tmp_path, monkeypatch):
    write_shots(tmp_path / "references", 1, range(4))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "references"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out.fingerprint"), ""))
    dialog = opened(case)
    assert not dialog.references.add_folder.isEnabled()
    dialog.new_camera.click()
    naming = dialog.findChild(TextDialog)
    naming.answer.setText("Item <b>4</b>")
    naming.submit_button.click()
    for button in (dialog.references.add_folder, dialog.references.enrol, dialog.references.export):
        assert press(qtbot, dialog, button) == ""
    assert [row[-1] for row in dialog.references.table.rows] == ["Used"] * 4
    assert len(load_fingerprint(tmp_path / "out.fingerprint").references) == 4

    dialog.tabs.setCurrentWidget(dialog.matches)
    press(qtbot, dialog, dialog.matches.match_chosen)
    assert [row[1] for row in dialog.matches.table.rows] == ["Match", "", "", ""]
    press(qtbot, dialog, dialog.matches.match_rest)
    assert [(each.exhibit, each.matched) for each in case.cameras.matches()] == [
        (1, True),
        (2, True),
        (3, False),
        (4, None),
    ]
    dialog.close()

    again = opened(case)
    with qtbot.waitSignal(again.layer_ready, timeout=30_000) as signal:
        again.matches.show_layer.click()
    sha256, layer = signal.args
    mask = shot(1, 9, "splice").mask
    assert sha256 == case.exhibits.get(1).sha256
    assert (layer.map.full(mask.shape)[mask] > 0.5).mean() > 0.35


def test_mixed_references_are_refused_and_a_selection_is_not(qtbot, case, tmp_path, monkeypatch):
    paths = [*write_shots(tmp_path, 1, range(2)), *write_shots(tmp_path, 2, range(2))]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (list(map(str, paths)), ""))
    dialog = opened(case)
    dialog.controller.choose("Mixed")
    press(qtbot, dialog, dialog.references.add_photos)
    press(qtbot, dialog, dialog.references.enrol)
    assert "2 groups" in dialog.problem.text()
    assert case.cameras.fingerprints() == []
    table = dialog.references.table
    table.setSelectionMode(table.SelectionMode.MultiSelection)
    table.selectRow(2)
    table.selectRow(3)
    assert press(qtbot, dialog, dialog.references.enrol) == ""
    assert [row[-1] for row in table.rows] == ["Not used", "Not used", "Used", "Used"]
    dialog.close()


def test_an_imported_fingerprint_is_a_camera_of_its_own(qtbot, case, tmp_path, monkeypatch):
    save_fingerprint(fingerprint_of(2), tmp_path / "Two.fingerprint")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "Two.fingerprint"), ""))
    dialog = opened(case)
    for name in ("Two", "Two (2)"):
        press(qtbot, dialog, dialog.import_fingerprint)
        assert dialog.camera.currentText() == name
    dialog.tabs.setCurrentWidget(dialog.matches)
    press(qtbot, dialog, dialog.matches.match_rest)
    assert [row[1] for row in dialog.matches.table.rows] == ["No match", "No match", "Match", "Not testable"]
    dialog.close()


def test_groups_need_no_references(qtbot, case):
    dialog = opened(case)
    dialog.tabs.setCurrentWidget(dialog.groups)
    press(qtbot, dialog, dialog.groups.run)
    assert latest_grouping(case).groups == {"Group 1": [1, 2]}
    assert [row[1] for row in dialog.groups.table.rows] == ["Group 1", "Group 1", "In no group", "Not testable"]
    dialog.close()


def test_controls_run_the_tests_once_and_compare_the_files(qtbot, case, tmp_path):
    add_files(case, write_shots(tmp_path, 1, range(2)), reference="One")
    dialog = opened(case)
    page = dialog.controls
    dialog.tabs.setCurrentWidget(page)
    for exhibit, agreement in ((0, "differs"), (1, "same")):
        page.exhibit.setCurrentIndex(exhibit)
        assert not page.traits.rows
        assert press(qtbot, dialog, page.run) == ""
        assert {row[0]: row[1] for row in page.traits.rows}["Marker order"] == agreement
    assert " of 2 " in page.firings.rows[-1][1]
    assert len(case.runs.all()) == 4
    page.exhibit.setCurrentIndex(3)
    assert press(qtbot, dialog, page.run) == "The file is empty."
    dialog.close()


def test_a_read_only_case_offers_no_work(case):
    case.close()
    with Case.open(case.folder, read_only=True) as locked:
        dialog = opened(locked)
        dialog.tabs.setCurrentWidget(dialog.groups)
        assert not any(each.isEnabled() for each in (dialog.new_camera, dialog.import_fingerprint, dialog.groups.run))
        dialog.close()
