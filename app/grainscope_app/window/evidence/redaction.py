"""Drawing the areas of a photo that no report may show, and releasing a picture that is withheld."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QCheckBox, QGraphicsItem, QGraphicsRectItem, QGraphicsScene, QGraphicsView, QWidget

from grainscope.case import Box, Case
from grainscope.photo import thumbnail
from grainscope.runtime.text import counted
from grainscope_app.window.controllers.worker import Worker
from grainscope_app.window.evidence.parts import Dialog, attempt
from grainscope_app.window.widgets.parts import MARGIN, STRETCH, Label, button, column, row
from grainscope_app.window.widgets.theme import themes

if TYPE_CHECKING:
    from grainscope.report.redaction import Hidden

SHOWN_SIDE = 4000
"""Pixels: enough to find a face in a crowd, and far below what Qt refuses."""
WITHHELD_TINT = QColor(255, 170, 0, 90)
CLICK = 4
"""A drag of fewer screen pixels than this is a click, which selects."""


class RedactionCanvas(QGraphicsView):
    """Its scene is in pixels of the upright photo."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setScene(QGraphicsScene(self))
        self.setAccessibleName("The photo with its redacted areas")
        self.setBackgroundBrush(QColor(themes.current.canvas))
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self._areas: list[QGraphicsRectItem] = []
        self._start: QPointF | None = None
        self._zoomed = False

    @property
    def boxes(self) -> list[Box]:
        """Rounded outwards."""
        rectangles = (area.rect().toAlignedRect() for area in self._areas)
        return [(each.x(), each.y(), each.width(), each.height()) for each in rectangles]

    def show_photo(self, pixels: NDArray[np.uint8], shape: tuple[int, int]) -> None:
        rows, columns = pixels.shape[:2]
        image = QImage(pixels.tobytes(), columns, rows, columns * 3, QImage.Format.Format_RGB888).copy()
        item = self.scene().addPixmap(QPixmap.fromImage(image))
        item.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        item.setTransform(QTransform.fromScale(shape[1] / columns, shape[0] / rows))
        self.setSceneRect(0, 0, shape[1], shape[0])
        self._fit()

    def add(self, rectangle: QRectF) -> None:
        pen = QPen(QColor(themes.current.accent), 2)
        pen.setCosmetic(True)
        area = self.scene().addRect(rectangle, pen, QColor(0, 0, 0, 215))
        area.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsSelectable)
        self._areas.append(area)
        self.changed.emit()

    def shade(self, boxes: list[Box], brush: QBrush) -> None:
        """Areas that the report hides by itself, which cannot be selected."""
        for box in boxes:
            self.scene().addRect(QRectF(*box).intersected(self.sceneRect()), Qt.PenStyle.NoPen, brush)

    def remove(self, areas: list[QGraphicsRectItem] | None = None) -> None:
        """By default, the selected ones."""
        for area in [each for each in self._areas if each.isSelected()] if areas is None else areas:
            self._areas.remove(area)
            self.scene().removeItem(area)
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self._start is None:
            self._start = self.mapToScene(event.position().toPoint())
            self.add(QRectF())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._stretch(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._start is None or event.button() is not Qt.MouseButton.LeftButton:
            return
        self._stretch(event)
        start, self._start = self._start, None
        self.scene().clearSelection()
        if min(self._areas[-1].rect().size().toTuple()) * self.transform().m11() < CLICK:
            self.remove(self._areas[-1:])
            for area in [each for each in self._areas if each.rect().contains(start)][-1:]:
                area.setSelected(True)
        self.changed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.remove()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor = 1.25 ** (event.angleDelta().y() / 120)
        self.scale(factor, factor)
        shown = self.mapFromScene(self.sceneRect()).boundingRect()
        self._zoomed = shown.width() > self.width() or shown.height() > self.height()
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _stretch(self, event: QMouseEvent) -> None:
        if self._start is not None:
            dragged = QRectF(self._start, self.mapToScene(event.position().toPoint())).normalized()
            self._areas[-1].setRect(dragged.intersected(self.sceneRect()))

    def _fit(self) -> None:
        if not self._zoomed:
            self.fitInView(self.sceneRect(), Qt.AspectRatioMode.KeepAspectRatio)


class RedactionDialog(Dialog):
    def __init__(self, parent: QWidget, case: Case, exhibit: int) -> None:
        super().__init__(parent, f"Redact {case.exhibits.get(exhibit).title}", 940, 660)
        self._case, self._exhibit, self._released = case, exhibit, False
        self.canvas = RedactionCanvas()
        self.canvas.changed.connect(self._update)
        self.status = Label("Opening the photo…", "muted")
        self.remove = button("Remove selected", self.canvas.remove, "trash-2")
        self.whole = button("Whole photo", lambda: self.canvas.add(self.canvas.sceneRect()))
        self.save = button("Save", self._save, primary=True)
        self._need_photo = self.canvas, self.remove, self.whole, self.save
        for widget in self._need_photo:
            widget.setEnabled(False)
        hint = Label(
            "Drag over what must not be seen; click an area to select it; scroll to zoom. These pixels are removed "
            "from every picture of this photo and its duplicates in the report. The original and the hand-over bag "
            "keep them.",
            "muted",
            wrap=True,
        )
        buttons = row(self.whole, self.remove, self.status, STRETCH, button("Cancel", self.reject), self.save)
        self.related = Label("Comparing it with the redacted pictures…", wrap=True)
        self.release = QCheckBox("Release it: I have looked, and drawn over all that must not be seen")
        self.release.hide()
        self.setLayout(column(hint, self.canvas, self.related, self.release, buttons, margin=MARGIN))

        def load(_: object) -> tuple[NDArray[np.uint8], tuple[int, int]]:
            photo = case.exhibits.photo(exhibit)
            return thumbnail(photo, SHOWN_SIDE), photo.upright_shape

        Worker(self).request(load, lambda answer: self._show(*answer), self.status.setText)

    def _show(self, pixels: NDArray[np.uint8], shape: tuple[int, int]) -> None:
        self.canvas.show_photo(pixels, shape)
        for box in self._case.reporting.redactions(self._exhibit):
            self.canvas.add(QRectF(*box))
        for widget in self._need_photo:
            widget.setEnabled(True)
        self._update()
        case, exhibit = self._case, self._exhibit

        def trace(_: object) -> "Hidden":
            from grainscope.report.redaction import Redactions

            return Redactions(case).hidden(exhibit)

        Worker(self).request(trace, self._show_hidden, self.related.setText)

    def _show_hidden(self, hidden: "Hidden") -> None:
        case, own = self._case, self._case.reporting.redactions(self._exhibit)
        traced = [box for box in hidden.areas if box not in own]
        self.canvas.shade(traced, QBrush(QColor(0, 0, 0, 215)))
        self.canvas.shade([] if hidden.whole else list(hidden.withheld), QBrush(WITHHELD_TINT))
        sentences = ["A black area without a border repeats one that was redacted, and is removed too."] * bool(traced)
        if labels := ", ".join(case.exhibits.get(each).label for each in hidden.withheld_for):
            what = "this picture" if hidden.whole else "the tinted parts"
            sentences.append(f"The report withholds {what}, which may show what was redacted in {labels}.")
        self.related.setText(" ".join(sentences))
        self.related.setVisible(bool(sentences))
        self._released = bool(case.reporting.released(self._exhibit)) and not labels
        self.release.setChecked(self._released)
        self.release.setVisible(self._released or bool(labels))

    def _update(self) -> None:
        self.status.setText(counted(len(self.canvas.boxes), "area"))
        self.remove.setEnabled(bool(self.canvas.scene().selectedItems()))

    def _save(self) -> None:
        def write() -> None:
            self._case.reporting.set_redactions(self._exhibit, self.canvas.boxes)
            if self.release.isChecked() != self._released:
                self._case.reporting.release(self._exhibit, self.release.isChecked())

        if attempt(self, write):
            self.accept()
