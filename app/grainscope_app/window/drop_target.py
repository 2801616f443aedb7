"""The invitation to drop files. The window itself takes the drop, wherever it falls."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from grainscope_app.window.icons import icon
from grainscope_app.window.theme import NEUTRAL
from grainscope_app.window.widgets import STRETCH, Label, column, frame, row


def drop_target(invitation: str, explanation: str, *buttons: QWidget) -> QFrame:
    emblem = QLabel()
    emblem.setPixmap(icon("image-plus", NEUTRAL).pixmap(48))
    labels = emblem, Label(invitation, "heading"), Label(explanation, "muted", wrap=True)
    for label in labels:
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    target = frame(column(STRETCH, *labels, row(STRETCH, *buttons, STRETCH, margin=8), STRETCH, margin=24))
    target.setProperty("role", "drop")
    return target
