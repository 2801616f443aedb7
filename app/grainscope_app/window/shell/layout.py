"""The window's size, panels, columns, arrangement and theme, kept from one session to the next."""

from PySide6.QtWidgets import QHeaderView, QMainWindow, QSplitter

from grainscope_app.window.examine.page import ARRANGEMENTS
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.shell.preferences import recall, remember
from grainscope_app.window.shell.workspace import Workspace
from grainscope_app.window.triage.columns import COLUMNS
from grainscope_app.window.widgets.theme import LIGHT, themes

FIRST_SIZE = (1560, 960)


def _parts(workspace: Workspace) -> dict[str, QSplitter | QHeaderView]:
    columns = workspace.triage.table.horizontalHeader()
    return {"examine": workspace.examine, "compare": workspace.compare, f"{len(COLUMNS)} columns": columns}


def restore(window: QMainWindow, workspace: Workspace, actions: Actions) -> None:
    if (geometry := recall("layout/window")) is None or not window.restoreGeometry(geometry):
        free = window.screen().availableGeometry()
        window.resize(min(FIRST_SIZE[0], free.width()), min(FIRST_SIZE[1], free.height() - 32))  # Less a title bar.
    for name, part in _parts(workspace).items():
        if (state := recall(f"layout/{name}")) is not None:
            part.restoreState(state)
    if (arrangement := recall("layout/arrangement", "side-by-side")) in ARRANGEMENTS:
        actions[arrangement].setChecked(True)
        workspace.examine.canvas.arrange(arrangement)
    actions["light"].setChecked(themes.current is LIGHT)


def save(window: QMainWindow, workspace: Workspace) -> None:
    remember("layout/window", window.saveGeometry())
    for name, part in _parts(workspace).items():
        remember(f"layout/{name}", part.saveState())
    remember("layout/arrangement", workspace.examine.canvas.arrangement)
    remember("theme", themes.current.name)
