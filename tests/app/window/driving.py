"""Photos for the window's tests, a quick stand-in for the detectors, and an examiner's hands."""

import threading
import time
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.orientation import as_stored
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope.model.result import Result
from grainscope_app.window.viewer.tiles import unhurried

GREEN = (0, 255, 0)
PATCH = (40, 24, 48, 32)
GREENNESS = LayerSpec("test-green", "Greenness", "How green each block is.", "share")
CELL, ORIGIN = 8, (3, 5)


def write_photo(path, patch=None, shape=(96, 144), seed=0, orientation=1):
    """Noise, with a pure green box (left, top, width, height) where the stand-in is to find something."""
    pixels = np.random.default_rng(seed).integers(60, 200, (*shape, 3), np.uint8)
    if patch:
        left, top, width, height = patch
        pixels[top : top + height, left : left + width] = GREEN
    exif = Image.Exif()
    exif[0x0112] = orientation
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.ascontiguousarray(as_stored(pixels, orientation))).save(path, exif=exif, compress_level=1)
    return Path(path)


class StandIn:
    """Finds what is pure green. While `gate` is clear it works on, until it is cancelled."""

    def __init__(self):
        self.gate = threading.Event()
        self.gate.set()
        self.begun = []

    def __call__(self, photo, settings, progress):
        self.begun.append(photo.sha256)
        while not self.gate.wait(0.005):
            progress(0.5)
        green = (photo.pixels == GREEN).all(axis=2)
        blocks = BlockMap(green[ORIGIN[0] :: CELL, ORIGIN[1] :: CELL].astype(np.float32), CELL, ORIGIN)
        measured = {"layers": (Layer(GREENNESS, blocks),), "score": blocks}
        if not green.any():
            return Result(Outcome.NOTHING_FOUND, "Nothing is green.", **measured)
        finding = Finding(Outline.of(green), "green", "This region is green.", 2.5, GREENNESS.key, ("a lawn",))
        return Result(Outcome.INCONSISTENT, "Something is green.", (finding,), **measured)


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        pause(0.01)


def settle(window):
    """Wait until every photo is in, analysed and listed."""
    until(lambda: not window.tasks.busy and not window.batch.busy)
    exhibits = window.workspace.exhibits
    until(lambda: not exhibits.busy and list(exhibits.rows.values()) == window.session.case.triage())


def examine(window, name):
    window.session.choose(next(row.id for row in window.workspace.exhibits.rows.values() if row.name == name))
    window.commands["examine"].trigger()
    page = window.workspace.examine
    until(lambda: (page.examination.ready or page.examination.problem) and page.findings.filled)
    return page


def dialogs():
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog) and each.isVisible()]


def dialog(kind=QDialog):
    until(lambda: any(isinstance(each, kind) for each in dialogs()))
    return next(each for each in dialogs() if isinstance(each, kind))


def drag(pane, *places):
    """Drag through these places of the photo."""
    points = [pane.to_screen(QPointF(*place)).toPoint() for place in places]
    QTest.mousePress(pane.viewport(), Qt.MouseButton.LeftButton, pos=points[0])
    for point in points[1:]:
        QTest.mouseMove(pane.viewport(), point)
    QTest.mouseRelease(pane.viewport(), Qt.MouseButton.LeftButton, pos=points[-1])


def hover(pane, x, y):
    QTest.mouseMove(pane.viewport(), QPoint(1, 1))
    QTest.mouseMove(pane.viewport(), pane.to_screen(QPointF(x + 0.5, y + 0.5)).toPoint())


def on_screen(widget):
    """What a widget shows, as RGB."""
    with unhurried():
        image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def listed(window):
    return [row.name for row in window.workspace.exhibits.listed()]
