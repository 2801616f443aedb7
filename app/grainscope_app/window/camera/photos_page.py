"""A camera's photos, the copies that match it, and the files that do not fit."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListView, QWidget

from grainscope.case import TriageRow
from grainscope.case.cameras.overview import CameraOverview
from grainscope.runtime.text import visible
from grainscope_app.window.triage.thumbnails import Thumbnails
from grainscope_app.window.widgets.parts import MARGIN, Label, column, tooltip
from grainscope_app.window.widgets.table import ROW_HEIGHT, Index, Table

PICTURE, TILE = QSize(120, 90), QSize(140, 136)
MISFITS_IN_SIGHT = 5


class _Tiles(QAbstractListModel):
    def __init__(self, thumbnails: Thumbnails, parent: QWidget) -> None:
        super().__init__(parent)
        self._thumbnails = thumbnails
        self.tiles: Sequence[tuple[TriageRow, str]] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.tiles)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, remark = self.tiles[index.row()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return f"{row.label} {visible(row.name)}\n{visible(remark)}"
            case Qt.ItemDataRole.ToolTipRole:
                return tooltip(f"{row.label} ({row.name})\n{remark}")
            case Qt.ItemDataRole.SizeHintRole:
                return TILE
            case Qt.ItemDataRole.DecorationRole if row.thumbnail:
                picture = self._thumbnails.get(row.thumbnail, PICTURE * 2)
                return picture and QIcon(picture)
        return None


class Strip(QListView):
    """Thumbnails, each with a name and a remark."""

    opened = Signal(int)

    def __init__(self, name: str, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._model = _Tiles(thumbnails, self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setUniformItemSizes(True)
        self.setIconSize(PICTURE)
        self.setMinimumHeight(TILE.height() + 4)
        self.activated.connect(lambda index: self.opened.emit(self.exhibits[index.row()]))
        thumbnails.loaded.connect(self.viewport().update)

    @property
    def exhibits(self) -> list[int]:
        return [row.id for row, _ in self._model.tiles]

    def show_tiles(self, tiles: Sequence[tuple[TriageRow, str]]) -> None:
        """The selection and the place stay while the exhibits do."""
        if [row.id for row, _ in tiles] == self.exhibits:
            self._model.tiles = tiles
            self.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.tiles = tiles
            self._model.endResetModel()


class PhotosPage(QWidget):
    opened = Signal(int)
    """The exhibit that the examiner wants to examine."""

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._misfits: list[int] = []
        self.misfits = Table("Files that do not fit", ("Exhibit", "What", "Why"), (240, 200))
        self.misfits.activated.connect(lambda index: self.opened.emit(self._misfits[index.row()]))
        self.copies, self.photos = Strip("Copies that match", thumbnails), Strip("Its photos", thumbnails)
        self._titles = [Label(role="section") for _ in range(3)]
        self._empty = Label("No exhibit has been matched to this camera.", "muted")
        layout = column(margin=MARGIN)
        for title, part, stretch in zip(self._titles, (self.misfits, self.copies, self.photos), (0, 1, 3), strict=True):
            layout.addWidget(title)
            layout.addWidget(part, stretch)
        layout.addWidget(self._empty, 1, Qt.AlignmentFlag.AlignCenter)
        self.setLayout(layout)
        for strip in (self.copies, self.photos):
            strip.opened.connect(self.opened)

    def show_camera(self, camera: CameraOverview | None) -> None:
        camera = camera or CameraOverview("", None)
        self._misfits = [each.row.id for each in camera.misfits]
        self.misfits.show_rows([(f"{row.label} ({row.name})", brief, words) for row, brief, words in camera.misfits])
        self.misfits.setFixedHeight(ROW_HEIGHT * min(len(camera.misfits), MISFITS_IN_SIGHT) + 36)
        self.copies.show_tiles(
            [(row, f"Resized to {each.scale:.0%}" if each.scale < 1 else "No metadata") for row, each in camera.copies]
        )
        self.photos.show_tiles([(row, row.date[:16]) for row in camera.photos])
        parts = {
            "Files that do not fit": (self.misfits, len(camera.misfits)),
            "Copies that match": (self.copies, len(camera.copies)),
            "Its photos": (self.photos, len(camera.photos)),
        }
        for label, (title, (part, count)) in zip(self._titles, parts.items(), strict=True):
            label.setText(f"{title} ({count:,})")
            label.setVisible(bool(count))
            part.setVisible(bool(count))
        self._empty.setVisible(not any(count for _, count in parts.values()))
