"""The window's size, panels, columns, arrangements and theme, kept from one session to the next."""

import json

from PySide6.QtWidgets import QMainWindow, QSplitter

from grainscope_app.window.examine.page import ARRANGEMENTS
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.shell.preferences import recall, remember
from grainscope_app.window.shell.workspace import Workspace
from grainscope_app.window.triage import page as triage_page
from grainscope_app.window.triage.columns import COLUMNS
from grainscope_app.window.triage.page import TriagePage
from grainscope_app.window.widgets.theme import LIGHT, themes

FIRST_SIZE = (1560, 960)


def _splitters(workspace: Workspace) -> dict[str, QSplitter]:
    triage = workspace.triage
    pages = {"examine": workspace.examine, "compare": workspace.compare}
    return {**pages, "triage": triage.body, "filters": triage.side, "gallery": triage.views}


def restore(window: QMainWindow, workspace: Workspace, actions: Actions) -> None:
    if (geometry := recall("layout/window")) is None or not window.restoreGeometry(geometry):
        free = window.screen().availableGeometry()
        window.resize(min(FIRST_SIZE[0], free.width()), min(FIRST_SIZE[1], free.height() - 32))  # Less a title bar.
    for name, splitter in _splitters(workspace).items():
        if (state := recall(f"layout/{name}")) is not None:
            splitter.restoreState(state)
    if (arrangement := recall("layout/arrangement", "side-by-side")) in ARRANGEMENTS:
        actions[arrangement].setChecked(True)
        workspace.examine.canvas.arrange(arrangement)
    _restore_triage(workspace.triage)
    actions["timeline"].setChecked(recall("layout/hide timeline", False))
    actions["light"].setChecked(themes.current is LIGHT)


def save(window: QMainWindow, workspace: Workspace, actions: Actions) -> None:
    remember("layout/window", window.saveGeometry())
    for name, splitter in _splitters(workspace).items():
        remember(f"layout/{name}", splitter.saveState())
    remember("layout/arrangement", workspace.examine.canvas.arrangement)
    _save_triage(workspace.triage)
    remember("layout/hide timeline", actions["timeline"].isChecked())
    remember("theme", themes.current.name)


def _restore_triage(triage: TriagePage) -> None:
    """Columns are remembered by title, so that another release's do no harm."""
    if (listing := recall("layout/listing", "")) in triage_page.ARRANGEMENTS:
        triage.arrange(listing)
    triage.size_slider.setValue(recall("layout/thumbnails", triage.size_slider.value()))
    shown, widths = json.loads(recall("layout/shown columns", "{}")), json.loads(recall("layout/widths", "{}"))
    for number, action in triage.table.offered.items():
        action.setChecked(shown.get(COLUMNS[number].title, action.isChecked()))
    triage.table.set_widths([widths.get(each.title, each.width) for each in COLUMNS] if widths else [])


def _save_triage(triage: TriagePage) -> None:
    remember("layout/listing", triage.arrangement)
    remember("layout/thumbnails", triage.size_slider.value())
    shown = {COLUMNS[number].title: action.isChecked() for number, action in triage.table.offered.items()}
    remember("layout/shown columns", json.dumps(shown))
    widths = {COLUMNS[number].title: width for number, width in enumerate(triage.table.widths)}
    remember("layout/widths", json.dumps(widths))
