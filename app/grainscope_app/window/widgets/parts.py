"""Small parts that every panel uses. Qt reads `<b>x</b>.jpg` as markup; nothing made here does."""

import html
from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from grainscope.runtime.text import visible
from grainscope_app.window.widgets.icons import set_icon

GAP = 8
MARGIN = 12
STRETCH = None
"""Among the parts of a `row` or `column`: the space that is left over."""

Role = Literal["", "title", "heading", "strong", "section", "small", "muted", "warning", "reviewer", "mono"]
Box = TypeVar("Box", bound=QBoxLayout)


class Label(QLabel):
    """Plain text, with hidden characters spelt out."""

    def __init__(self, text: str = "", role: Role = "", wrap: bool = False, selectable: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wrap)
        if wrap:
            self.setMinimumWidth(1)  # Else one long word, such as a hash, widens the whole panel.
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(visible(text, keep="\n"))


class ElidedLabel(Label):
    """One line that is shortened to fit, and never widens its panel."""

    def __init__(self, text: str = "", role: Role = "", where: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__(text, role)
        self._where = where
        self.setMinimumWidth(1)

    def setText(self, text: str) -> None:
        super().setText(visible(text))
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        with QPainter(self) as painter:
            painter.drawText(
                area, self.alignment(), self.fontMetrics().elidedText(self.text(), self._where, area.width())
            )


def tooltip(text: str) -> str:
    """Any text, made fit for `setToolTip`."""
    escaped = html.escape(visible(text, keep="\n"))
    return f"<p style='white-space:pre-wrap'>{escaped}</p>" if text else ""


def menu_text(text: str) -> str:
    """Any text, made fit for a menu entry, a tab or a button, where `&` marks a shortcut."""
    return visible(text).replace("&", "&&")


def button(text: str, clicked: Callable[[], object], icon: str = "", primary: bool = False) -> QPushButton:
    made = QPushButton(f" {text}" if icon else text)
    made.setAccessibleName(text)
    made.setProperty("role", "primary" if primary else "")
    made.setAutoDefault(False)
    if icon:
        set_icon(made, icon)
    made.clicked.connect(lambda: clicked())
    return made


def link(text: str, clicked: Callable[[], object]) -> QToolButton:
    """Words that lead somewhere."""
    made = QToolButton()
    made.setText(menu_text(text))
    made.setProperty("role", "link")
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: clicked())
    return made


def icon_button(icon: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    set_icon(made, icon)
    made.setToolTip(name)
    made.setAccessibleName(name)
    made.clicked.connect(lambda: clicked())
    return made


def action_button(action: QAction, text: str = "") -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(QSize(16, 16))
    made.setAccessibleName(action.iconText())
    if text:
        action.setIconText(f" {text}")
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def clear(layout: QLayout) -> None:
    while (old := layout.takeAt(0)) and (widget := old.widget()):
        widget.hide()
        widget.deleteLater()


def row(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, gap)


def column(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, gap)


def section(title: str, *parts: QWidget | QLayout) -> QVBoxLayout:
    return column(Label(title, "section"), *parts, gap=6)


def _filled(box: Box, parts: tuple[QWidget | QLayout | None, ...], margin: int, gap: int) -> Box:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(gap)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def frame(layout: QLayout, role: Literal["", "card", "bar"] = "") -> QFrame:
    """A widget around a layout: bare, a bordered card, or a tool bar with a line below."""
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    if role == "bar":
        made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    return made


def divider() -> QFrame:
    """A short upright line between groups of buttons."""
    line = QFrame()
    line.setProperty("role", "divider")
    line.setFixedSize(1, 18)
    return line


def swatch(colour: str) -> QLabel:
    """A small square of colour, for a key."""
    square = QPixmap(10, 10)
    square.fill(colour)
    made = QLabel()
    made.setPixmap(square)
    made.setFixedWidth(10)
    return made


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def scrolling(content: QWidget | None = None) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    if content is not None:
        area.setWidget(content)
    return area


def show_message(parent: QWidget, title: str, text: str, error: bool = False) -> QMessageBox:
    """Tell the examiner something in plain text. It returns at once."""
    box = QMessageBox(parent)
    box.setIcon(QMessageBox.Icon.Warning if error else QMessageBox.Icon.Information)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setText(visible(text, keep="\n"))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box
