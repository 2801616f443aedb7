"""What the File panel's pages are made of."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QGridLayout, QLabel

from grainscope_app.window.widgets.parts import Label

NAME_WIDTH = 78
PICTURE_WIDTH, PICTURE_HEIGHT = 132, 110


def facts(pairs: Iterable[tuple[str, str]]) -> QGridLayout:
    """Names beside their values. A pair with no value is left out."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(8)
    grid.setVerticalSpacing(4)
    grid.setColumnMinimumWidth(0, NAME_WIDTH)
    grid.setColumnStretch(1, 1)
    for line, (name, value) in enumerate(pair for pair in pairs if pair[1]):
        grid.addWidget(Label(name, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(Label(value, "small", wrap=True, selectable=True), line, 1)
    return grid


def show_picture(label: QLabel, name: str, pixels: NDArray[np.uint8]) -> None:
    rows, columns = pixels.shape[:2]
    data = pixels.tobytes()
    ratio = label.devicePixelRatioF()
    pixmap = QPixmap.fromImage(QImage(data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()).scaled(
        round(PICTURE_WIDTH * ratio),
        round(PICTURE_HEIGHT * ratio),
        Qt.AspectRatioMode.KeepAspectRatio,
        Qt.TransformationMode.SmoothTransformation,
    )
    pixmap.setDevicePixelRatio(ratio)
    label.setPixmap(pixmap)
    label.setFixedWidth(PICTURE_WIDTH)
    label.setAccessibleName(name)
