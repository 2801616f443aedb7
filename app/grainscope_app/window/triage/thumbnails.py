"""Thumbnails, read off the GUI thread as they come into sight, and kept while there is room."""

from collections import OrderedDict
from pathlib import Path

from PySide6.QtCore import QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap

from grainscope_app.window.controllers.worker import Worker

CACHE_BYTES = 96 * 2**20  # More than a 4K screen full of them takes.
BATCH = 24
BACKLOG = 600  # Older wishes than these have been scrolled past.

_Wish = tuple[Path, int, int]
"""A file, and the width and height in device pixels that it must fit in."""


class Thumbnails(QObject):
    loaded = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(self)
        self._kept: OrderedDict[_Wish, QPixmap] = OrderedDict()
        self._bytes = 0
        self._wishes: OrderedDict[_Wish, None] = OrderedDict()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._read_latest)
        self._worker.busy_changed.connect(lambda: self._soon.start())

    def get(self, path: Path, size: QSize) -> QPixmap | None:
        """None until it is read. One that is missing or damaged is null: verifying the case is what names it."""
        wish = path, size.width(), size.height()
        if (kept := self._kept.get(wish)) is not None:
            self._kept.move_to_end(wish)
            return kept
        self._wishes[wish] = None
        self._wishes.move_to_end(wish)
        if len(self._wishes) > BACKLOG:
            self._wishes.popitem(last=False)
        self._soon.start()
        return None

    def forget(self) -> None:
        self._worker.cancel()
        self._kept.clear()
        self._wishes.clear()
        self._bytes = 0

    def _read_latest(self) -> None:
        if self._worker.busy:
            return
        if wishes := list(self._wishes)[-BATCH:]:
            self._worker.enqueue(lambda _: {wish: _read(*wish) for wish in wishes}, self._keep)

    def _keep(self, images: dict[_Wish, QImage]) -> None:
        for wish, image in images.items():
            self._wishes.pop(wish, None)
            self._kept[wish] = QPixmap.fromImage(image)
            self._bytes += _cost(wish)
        while self._bytes > CACHE_BYTES:
            self._bytes -= _cost(self._kept.popitem(last=False)[0])
        self.loaded.emit()


def _cost(wish: _Wish) -> int:
    return 4 * wish[1] * wish[2]


def _read(path: Path, width: int, height: int) -> QImage:
    """It is never enlarged, so that an icon looks like one."""
    try:
        image = QImage.fromData(path.read_bytes())
    except OSError:
        return QImage()
    if image.width() <= width and image.height() <= height:
        return image
    return image.scaled(width, height, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
