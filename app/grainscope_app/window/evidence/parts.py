"""What the views of this package share."""

import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QPlainTextEdit, QProgressBar, QWidget

from grainscope.case import Case
from grainscope.errors import GrainscopeError
from grainscope.runtime.text import visible
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.widgets.parts import show_message


class Dialog(QDialog):
    """It is deleted when it is closed, which also stops its workers."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int = 0) -> None:
        super().__init__(parent)
        self.setWindowTitle(visible(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(width, height)


def progress_bar(worker: Worker) -> QProgressBar:
    """Shown while the worker is busy."""
    bar = QProgressBar()
    bar.setAccessibleName("Progress")
    bar.setRange(0, 1000)
    bar.hide()
    worker.progressed.connect(lambda share: bar.setValue(round(share * 1000)))
    worker.busy_changed.connect(bar.setVisible)
    worker.busy_changed.connect(lambda _: bar.setValue(0))
    return bar


def text_box(name: str, hint: str, lines: int, text: str = "") -> QPlainTextEdit:
    box = QPlainTextEdit(text, placeholderText=hint, tabChangesFocus=True)
    box.setAccessibleName(name)
    box.setFixedHeight(lines * box.fontMetrics().lineSpacing() + 18)
    return box


def attempt(parent: QWidget, write: Callable[[], object]) -> bool:
    """Make a small change to the case, and say why if it cannot be made."""
    try:
        write()
    except GrainscopeError as error:
        show_message(parent, "Not saved", str(error), error=True)
        return False
    return True


def ask_where(parent: QWidget, title: str, case: Case, ending: str, kind: str) -> Path | None:
    """Ask where to save, and suggest a name from the case number, beside the case."""
    name = re.sub(r"[^\w-]+", "-", case.details().number or ("case" if case.is_temporary else case.folder.name))
    suggested = (Path.home() if case.is_temporary else case.folder.parent) / f"{name}-{ending}"
    chosen, _ = QFileDialog.getSaveFileName(parent, title, str(suggested), f"{kind} (*{suggested.suffix})")
    if not chosen:
        return None
    completed = Path(chosen if Path(chosen).suffix else chosen + suggested.suffix)
    # The dialog has asked about replacing the name as typed, not about this one.
    return completed if not completed.exists() else Path(chosen)
