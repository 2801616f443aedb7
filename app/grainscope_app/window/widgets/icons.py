"""Line icons in the theme's colours."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from grainscope.model.outcome import Outcome
from grainscope_app.window.widgets.theme import OUTCOME_COLOURS, RESOURCES, themes

_SIZES = (16, 32, 96)  # An ordinary screen, a dense one, and any other size by scaling down.
# "Nothing found" gets no tick: a tick would read as "authentic".
OUTCOME_ICONS = {
    Outcome.INCONSISTENT: "triangle-alert",
    Outcome.FAILED: "circle-x",
    Outcome.NOTHING_FOUND: "circle-minus",
    Outcome.NOT_TESTABLE: "circle-help",
    Outcome.UNCALIBRATED: "flask-conical",
    Outcome.PENDING: "clock",
}


def icon(name: str, colour: str | None = None) -> QIcon:
    """An icon in this colour, or in that of the present theme's text. `set_icon` also follows a change of theme."""
    return _drawn(name, colour or themes.current.text, themes.current.disabled)


def outcome_icon(outcome: Outcome) -> QIcon:
    return icon(OUTCOME_ICONS[outcome], OUTCOME_COLOURS[outcome])


def application_icon() -> QIcon:
    return QIcon(str(RESOURCES / "icons" / "grainscope.svg"))


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    target.setProperty("icon_name", name)
    target.setIcon(icon(name, themes.current.on_accent if target.property("role") == "primary" else None))


@cache
def _drawn(name: str, colour: str, disabled: str) -> QIcon:
    drawing = (RESOURCES / "icons" / f"{name}.svg").read_bytes()
    drawn = QIcon()
    for ink, modes in ((colour, (QIcon.Mode.Normal, QIcon.Mode.Selected)), (disabled, (QIcon.Mode.Disabled,))):
        renderer = QSvgRenderer(QByteArray(drawing.replace(b"currentColor", ink.encode())))
        for size in _SIZES:
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            for mode in modes:
                drawn.addPixmap(pixmap, mode)
    return drawn


def _recolour() -> None:
    for widget in QApplication.allWidgets():
        for target in (widget, *widget.actions()):
            if isinstance(target, QAction | QAbstractButton) and (name := target.property("icon_name")):
                set_icon(target, name)


themes.changed.connect(_recolour)
