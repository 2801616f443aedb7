"""The invitation to drop files. The window itself takes the drop, wherever it falls."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes

from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from grainscope_app.window.widgets.icons import icon
from grainscope_app.window.widgets.parts import STRETCH, Label, column, frame, row
from grainscope_app.window.widgets.theme import NEUTRAL


def drop_target(invitation: str, explanation: str, *buttons: QWidget) -> QFrame:
    emblem = QLabel()
    emblem.setPixmap(icon("image-plus", NEUTRAL).pixmap(48))
    labels = emblem, Label(invitation, "heading"), Label(explanation, "muted", wrap=True)
    for label in labels:
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    target = frame(column(STRETCH, *labels, row(STRETCH, *buttons, STRETCH, margin=8), STRETCH, margin=24))
    target.setProperty("role", "drop")
    return target


def local_path(url: QUrl) -> Path:
    """The file that was dropped. Qt's own conversion loses the bytes of a POSIX name that are not UTF-8."""
    if os.name != "posix":
        return Path(url.toLocalFile())
    return Path(os.fsdecode(unquote_to_bytes(url.path(QUrl.ComponentFormattingOption.FullyEncoded))))
