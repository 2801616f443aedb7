import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTableView,
    QWidget,
)

from grainscope.case import add_files
from grainscope.registry import NAMES, detector
from grainscope_app.window.dialogs import selftest
from grainscope_app.window.dialogs.help import DetectorHelp
from grainscope_app.window.dialogs.reading_results import PAGES
from grainscope_app.window.shell.commands import COMMANDS
from grainscope_app.window.shell.main_window import MainWindow
from grainscope_app.window.widgets.theme import LIGHT, themes
from tests.app.window.driving import dialog, dialogs, examine, on_screen, pause, settle, until, write_photo

# What each command opens or changes. A command that is in none of these lists fails the test below.
OPEN_A_DIALOG = (
    "new export-layer tag left-out add-from details intake log verify new-run detectors shortcuts selftest about"
    " verdict scale add-person"
)
WRITE_A_FILE = {
    "export-report": "pdf",
    "export-list": "csv",
    "export-view": "png",
    "export-places": "kml",
    "pack": "zip",
}
CHANGE_THE_PICTURE = (
    "single swipe grid side-by-side flicker flicker outlines outlines zoom-in zoom-in zoom-out fit next-finding actual "
    "previous-finding select box outline shadows ruler pan views single panels panels next previous triage "
    "gallery table-and-gallery table examine compare swap report"
)
# The tests of their own parts use these.
NEED_A_FULLER_CASE = "camera versions stack hide-icons clear-filters timeline sign-off take-review"
NEED_A_FULLER_CASE += " aligned aligned-swipe aligned-flicker aligned-difference as-stored"
NEED_A_FULLER_CASE += " places hashes-known hashes-notable hide-known"
CHANGE_THE_CASE = "note bookmark flagged reviewed unreviewed undo redo retry"


def test_every_menu_action_does_something(analysed, stand_in, choose_file, tmp_path, monkeypatch):
    monkeypatch.setattr(selftest, "COMMAND", (sys.executable, "-c", ""))
    window, case, triggered = analysed, analysed.session.case, set()

    def trigger(key):
        until(window.commands[key].isEnabled, 10)
        window.commands[key].trigger()
        triggered.add(key)

    def close_dialogs():
        for each in dialogs():
            assert not isinstance(each, QMessageBox) or each.icon() is not QMessageBox.Icon.Warning, each.text()
            each.close()

    page = examine(window, "IMG_10.png")
    for key in OPEN_A_DIALOG.split():
        trigger(key)
        until(lambda: not window.tasks.busy)
        assert dialogs(), key
        close_dialogs()
    for key in CHANGE_THE_CASE.split():
        before = len(case.log.entries())
        trigger(key)
        settle(window)
        assert len(case.log.entries()) > before, key
    for key in CHANGE_THE_PICTURE.split():
        before = on_screen(window)
        trigger(key)
        until(lambda before=before: (on_screen(window) != before).any(), 10)
    for key, suffix in WRITE_A_FILE.items():
        examine(window, "IMG_10.png")
        path = choose_file(tmp_path / f"{key}.{suffix}")
        trigger(key)
        if key == "pack":
            dialog().start.click()
        until(path.exists)
        pause(0.1)
        close_dialogs()
    examine(window, "IMG_10.png")
    trigger("filter")
    assert window.focusWidget() is page.strip.filter

    stand_in.gate.clear()
    choose_file(write_photo(tmp_path / "more" / "a.png", seed=7))
    trigger("add-photos")
    choose_file(write_photo(tmp_path / "others" / "b.png", seed=8).parent)
    trigger("add-folder")
    until(lambda: len(window.workspace.exhibits.rows) == 6)
    trigger("pause")
    assert window.batch.paused
    trigger("cancel")
    settle(window)
    assert len(case.runs.pending()) == 2
    stand_in.gate.set()
    trigger("analyse")
    settle(window)
    assert not case.runs.pending()

    trigger("close")
    assert window.start.isVisible()
    choose_file(tmp_path / "case")
    trigger("open")
    until(lambda: window.session.opened)
    choose_file(tmp_path / "more" / "a.png")
    trigger("open-photos")
    assert window.session.case.is_temporary
    trigger("save")
    assert dialogs()
    close_dialogs()
    (tmp_path / "unpacked").mkdir()
    choose_file(tmp_path / "unpacked")
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getOpenFileName", lambda *_: (str(tmp_path / "pack.zip"), ""))
    trigger("open-bag")
    until(lambda: window.session.case.read_only)
    close_dialogs()
    monkeypatch.setattr("grainscope.demo.fill_demo_case", lambda case, _: add_files(case, [tmp_path / "more"]))
    trigger("demo")
    until(lambda: window.session.case.is_temporary and len(window.workspace.exhibits.rows) == 1)
    window.commands.recent.aboutToShow.emit()
    *recent, _, forget = window.commands.recent.actions()
    recent[-1].trigger()
    until(lambda: window.session.case.folder == tmp_path / "case")
    forget.trigger()
    trigger("light")
    assert themes.current is LIGHT
    trigger("quit")
    assert not window.isVisible()

    menus = window.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly)
    assert (
        triggered | set(NEED_A_FULLER_CASE.split())
        == {each.objectName() for menu in menus for each in menu.actions() if each.objectName()}
        == set(COMMANDS)
    )


def test_no_two_commands_share_a_shortcut_and_the_sheet_has_them_all(window):
    keys = [QKeySequence(each).toString() for command in COMMANDS.values() for each in command.keys]
    assert all(keys)
    assert len(set(keys)) == len(keys)
    window.commands["shortcuts"].trigger()
    assert {each.name for each in COMMANDS.values() if each.keys} <= {
        each.text() for each in dialog().findChildren(QLabel)
    }


def test_without_a_case_only_commands_that_need_none_are_offered(window):
    offered = {key for key, action in window.commands.items() if action.isEnabled()}
    assert offered == {key for key, command in COMMANDS.items() if not command.needs}
    assert offered >= {"new", "open", "demo"}


def test_holding_a_key_shows_the_photo_alone(analysed, qtbot):
    page = examine(analysed, "IMG_10.png")
    with qtbot.waitActive(analysed):
        analysed.activateWindow()
    QTest.keyPress(page.strip.list, Qt.Key.Key_H)
    assert [styled.shown.key for styled in page.leading.pane.layers] == ["photo"]
    assert not page.leading.pane.marks
    QTest.keyRelease(page.strip.list, Qt.Key.Key_H)
    assert len(page.leading.pane.layers) > 1


def test_there_is_help_on_every_detector(window):
    window.commands["detectors"].trigger()
    sheet = dialog(DetectorHelp)
    assert {"Finding", "Lead", "How unusual it is"} <= {each.text() for each in sheet.page.findChildren(QLabel)}
    for index, name in enumerate(NAMES, len(PAGES)):
        sheet.list.setCurrentRow(index)
        assert {detector(name).method, detector(name).limits} <= {
            each.text() for each in sheet.page.findChildren(QLabel)
        }


@pytest.mark.parametrize(("status", "verdict"), [(0, "The self-test passed."), (1, "The self-test did not pass.")])
def test_the_self_test_shows_and_saves_its_record(window, monkeypatch, choose_file, tmp_path, status, verdict):
    monkeypatch.setattr(selftest, "COMMAND", (sys.executable, "-c", f"print('cfa ×'); raise SystemExit({status})"))
    window.commands["selftest"].trigger()
    sheet = dialog(selftest.SelftestSheet)
    until(sheet.save.isEnabled)
    before = choose_file(write_photo(tmp_path / "evidence.png")).read_bytes()
    sheet.save.click()
    assert "left as it is" in dialog(QMessageBox).text()
    assert (tmp_path / "evidence.png").read_bytes() == before
    path = choose_file(tmp_path / "record.txt")
    sheet.save.click()
    assert sheet.verdict.text() == verdict
    assert path.read_text(encoding="utf-8").strip() == "cfa ×"


def test_every_control_has_an_accessible_name(analysed):
    page = examine(analysed, "IMG_10.png")
    analysed.commands["note"].trigger()
    page.tabs.setCurrentWidget(page.layers)
    page.layers.rows["score"].unfold.click()
    controls = QAbstractButton | QAbstractItemView | QAbstractSpinBox | QComboBox | QLineEdit | QPlainTextEdit | QSlider
    composed = QAbstractSpinBox | QLineEdit | QTabBar | QTableView

    def is_part(widget):
        return (
            isinstance(widget, QHeaderView) or isinstance(widget.parent(), composed) or widget.window() is not analysed
        )

    pages = analysed.start, analysed.status, analysed.workspace.triage, page, analysed.workspace.compare
    found = [
        each for top in pages for each in top.findChildren(QWidget) if isinstance(each, controls) and not is_part(each)
    ]
    assert len(found) > 80
    assert [
        each for each in found if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
    ] == []


def test_every_page_fits_a_small_laptop(analysed):
    examine(analysed, "IMG_10.png")
    for key in ("triage", "examine", "grid", "compare", "report"):
        analysed.commands[key].trigger()
        pause(0.02)
        assert analysed.minimumSizeHint().width() <= 1366
        assert analysed.minimumSizeHint().height() <= 768 - 80  # Less a title bar and a task bar.


def test_the_layout_is_remembered(analysed, qtbot):
    examine(analysed, "IMG_10.png").setSizes([300, 600, 400])
    analysed.commands["swipe"].trigger()
    analysed.workspace.triage.table.setColumnWidth(1, 333)
    analysed.close()
    again = MainWindow()
    qtbot.addWidget(again)
    assert again.workspace.examine.canvas.arrangement == "swipe"
    assert again.commands["swipe"].isChecked()
    assert again.workspace.triage.table.columnWidth(1) == 333
    assert again.workspace.examine.saveState() == analysed.workspace.examine.saveState()
