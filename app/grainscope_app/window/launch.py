"""Starts the application."""

import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox

from grainscope import __version__
from grainscope.errors import GrainscopeError
from grainscope.runtime.priority import favour_main_thread
from grainscope.runtime.text import visible
from grainscope_app.window.controllers.worker import Worker, describe, stop_all_work
from grainscope_app.window.shell.libraries import load_libraries
from grainscope_app.window.shell.main_window import MainWindow
from grainscope_app.window.shell.preferences import recall
from grainscope_app.window.widgets.icons import application_icon
from grainscope_app.window.widgets.parts import show_message
from grainscope_app.window.widgets.theme import DARK, THEMES, apply_theme

# Seconds. Each time Qt calls Python, the GUI thread may wait this long for a busy worker; the usual is 0.005.
SWITCH_INTERVAL = 0.0002
COLLECT_INTERVAL = 500  # Milliseconds.
FULL_COLLECTION_EVERY = 20


def application() -> QApplication:
    """The one application, in the remembered theme."""
    found = QApplication.instance()
    made = found if isinstance(found, QApplication) else _connect_to_display()
    made.setApplicationName("Grainscope")
    made.setApplicationVersion(__version__)
    made.setDesktopFileName("grainscope")
    made.setWindowIcon(application_icon())
    apply_theme(THEMES.get(recall("theme", DARK.name), DARK))
    return made


def open_window(paths: Sequence[Path] = ()) -> int:
    """Open the window on a case, on photos or on nothing, and return when it is closed."""
    running = application()
    window = MainWindow()
    sys.excepthook = lambda kind, error, trace: _show_error(window, kind, error, trace)
    window.show()
    keep_responsive(window)
    if paths:
        QTimer.singleShot(0, window, lambda: window.open_paths(paths))
    status = running.exec()
    stop_all_work()
    return status


def _connect_to_display() -> QApplication:
    """Where it cannot, Qt prints a page and aborts. This says so in one line, and ends with status 1."""
    warnings: list[str] = []

    def hear(kind: QtMsgType, _: object, message: str) -> None:
        warnings.append(message.partition("\n")[0])
        if kind is QtMsgType.QtFatalMsg:
            print(visible(f"grainscope: The window cannot open. Qt says: {warnings[0]}"), file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(hear)
    try:
        return QApplication(["grainscope"])
    finally:
        qInstallMessageHandler(None)


def keep_responsive(window: MainWindow) -> None:
    """Load the libraries behind the window, and keep Python's own housekeeping from holding it up."""
    favour_main_thread()
    sys.setswitchinterval(SWITCH_INTERVAL)
    # Left to itself, the collector runs on whichever thread allocates, and would destroy Qt's objects on a worker.
    gc.disable()
    gc.freeze()
    collector = QTimer(window, interval=COLLECT_INTERVAL)
    collector.timeout.connect(_collect)

    def settle(loading: bool) -> None:
        if not loading:
            gc.freeze()  # The libraries' objects stay for good, and a look through them all takes a tenth of a second.
            collector.start()

    loader = Worker(window)
    loader.busy_changed.connect(settle)
    QTimer.singleShot(0, loader, lambda: loader.request(load_libraries))


def _collect() -> None:
    """As Python would: the young objects when there are many, and all of them now and then."""
    young, _, rounds = gc.get_count()
    if young > gc.get_threshold()[0]:
        gc.collect(2 if rounds >= FULL_COLLECTION_EVERY else 1)


def _show_error(
    window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    if not isinstance(error, Exception):
        QApplication.closeAllWindows()  # Ctrl+C in the terminal.
        return
    if not isinstance(error, GrainscopeError):
        sys.__excepthook__(kind, error, trace)
    if not isinstance(QApplication.activeModalWidget(), QMessageBox):
        show_message(window, "Grainscope", describe(error), error=True)
