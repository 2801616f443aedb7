"""What the window shows while no case is open."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QWidget

from grainscope.runtime.text import visible
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.shell.drop_target import drop_target
from grainscope_app.window.shell.preferences import recent_cases
from grainscope_app.window.widgets.icons import application_icon, icon
from grainscope_app.window.widgets.parts import STRETCH, Label, button, column, frame, row, tooltip
from grainscope_app.window.widgets.theme import NEUTRAL


class StartScreen(QWidget):
    chosen = Signal(object)
    """The folder of a recent case."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        emblem = QLabel()
        emblem.setPixmap(application_icon().pixmap(64))
        name = column(
            STRETCH,
            Label("Grainscope", "title"),
            Label("See where a photo's camera traces are inconsistent. Nothing leaves this computer.", "muted"),
            STRETCH,
            gap=0,
        )
        buttons = row(
            button("New case…", actions["new"].trigger, "plus", primary=True),
            button("Open case…", actions["open"].trigger, "folder-open"),
            button("Open the demo", actions["demo"].trigger, "flask-conical"),
            STRETCH,
        )
        self._folders: list[Path] = []
        self.recent = QListWidget()
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setIconSize(QSize(16, 16))
        self.recent.setAccessibleName("Recent cases")
        self.recent.setProperty("role", "panel")
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemClicked.connect(self._open)
        self.recent.itemActivated.connect(self._open)
        self._none = Label("The cases you open will be listed here.", "muted")
        drop = drop_target(
            "Drop a photo, a folder, an extraction or a case",
            "It is examined at once,\nand can be saved as a case afterwards.",
            button("Choose files…", actions["open-photos"].trigger),
        )
        drop.setFixedWidth(410)
        cases = column(buttons, column(Label("Recent cases", "section"), self._none, self.recent), gap=22)
        cases.setStretch(1, 1)
        body = frame(row(cases, drop, gap=36))
        body.setFixedSize(860, 350)
        self.setLayout(
            row(STRETCH, column(STRETCH, row(emblem, name, STRETCH, gap=14), body, STRETCH, gap=30), STRETCH)
        )

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self._folders = recent_cases()
        self.recent.clear()
        for folder in self._folders:
            item = QListWidgetItem(
                icon("folder", NEUTRAL), f"{visible(folder.name)}   —   {visible(str(folder.parent))}"
            )
            item.setToolTip(tooltip(str(folder)))
            self.recent.addItem(item)
        self._none.setVisible(not self._folders)

    def _open(self, item: QListWidgetItem) -> None:
        self.chosen.emit(self._folders[self.recent.row(item)])
