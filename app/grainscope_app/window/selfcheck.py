"""The self-test's look at the window."""

import gc
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QLoggingCategory, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from grainscope_app.window.launch import application
from grainscope_app.window.shell.main_window import MainWindow
from grainscope_app.window.widgets.icons import application_icon

PATIENCE = 120  # Seconds.


def check_window(case: Path) -> tuple[bool, str]:
    """Open a case whose first exhibit has a finding, in a window that stays off the screen and remembers nothing."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(case.with_name("settings")))
    QLoggingCategory.setFilterRules("default.warning=false")  # Qt remarks on what a window off the screen cannot do.
    application()
    gc.disable()  # On a worker's thread, the collector would destroy Qt's objects.
    window = MainWindow()
    window.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    window.show()
    try:
        window.open_paths([case])
        _wait("The case did not open", lambda: window.session.opened is not None)
        window.session.choose(window.session.case.exhibits.all()[0].id)
        window.workspace.show_page("examine")
        examination = window.workspace.examine.examination
        _wait("The photo was not shown", lambda: examination.photo is not None and examination.ready)
        drawn = not window.grab().isNull() and not application_icon().pixmap(32).isNull()
        passed = drawn and bool(examination.findings)
    finally:
        window.session.switch(None)  # Windows cannot delete a case that is open, and closing may be refused.
        window.close()
    shown = "shows the case, the photo and its finding" if passed else "lacks its icons or the finding"
    return passed, f"{shown} (Qt platform {QApplication.platformName()})"


def _wait(failure: str, done: Callable[[], bool]) -> None:
    deadline, loop = time.monotonic() + PATIENCE, QEventLoop()
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{failure} within {PATIENCE} seconds.")
        QTimer.singleShot(20, loop.quit)
        loop.exec()
