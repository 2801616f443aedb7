"""Thumbnails, read only for the rows that are in sight."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap

from grainscope.case import TriageRow
from grainscope_app.window.controllers.worker import Worker

THUMBNAIL = QSize(56, 42)
_SHARPNESS = 2  # Enough for a high-density screen.


class Thumbnails(QObject):
    loaded = Signal(int, QIcon)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(self)
        self._had: set[int] = set()

    def fetch(self, rows: Iterable[TriageRow]) -> None:
        if wanted := {row.id: row.thumbnail for row in rows if row.thumbnail and row.id not in self._had}:
            self._worker.request(lambda _: {each: _read(path) for each, path in wanted.items()}, self._announce)

    def forget(self) -> None:
        self._worker.cancel()
        self._had.clear()

    def _announce(self, images: dict[int, QImage]) -> None:
        self._had.update(images)
        for exhibit, image in images.items():
            self.loaded.emit(exhibit, _untinted(image))


@cache
def blank_thumbnail() -> QIcon:
    return _untinted(_canvas(QColor(128, 128, 128, 40)))


def _canvas(colour: QColor) -> QImage:
    canvas = QImage(THUMBNAIL * _SHARPNESS, QImage.Format.Format_ARGB32_Premultiplied)
    canvas.fill(colour)
    return canvas


def _read(path: Path) -> QImage:
    """One that is missing or damaged stays blank: verifying the case is what names it."""
    canvas = _canvas(QColor(0, 0, 0, 0))
    if path.is_file() and not (image := QImage.fromData(path.read_bytes())).isNull():
        image = image.scaled(
            canvas.size(), Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(canvas) as painter:
            painter.drawImage((canvas.width() - image.width()) // 2, (canvas.height() - image.height()) // 2, image)
    return canvas


def _untinted(image: QImage) -> QIcon:
    pixmap = QPixmap.fromImage(image)
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)
    return made
