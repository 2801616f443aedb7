"""The status bar: the pixel under the cursor, brief news, and the batch."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from grainscope_app.window.controllers.batch import Batch
from grainscope_app.window.examine.view import View
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.viewer.layers import PHOTO
from grainscope_app.window.widgets.icons import set_icon
from grainscope_app.window.widgets.parts import ElidedLabel, Label, action_button, frame, row

NEWS = 6000  # Milliseconds for which a message stays.


class Status(QStatusBar):
    def __init__(self, batch: Batch, actions: Actions) -> None:
        super().__init__(sizeGripEnabled=False)
        self._batch, self._pause = batch, actions["pause"]
        self.words, self.state = ElidedLabel(role="muted"), Label(role="muted")
        self.words.setAccessibleName("Status")
        self.words.setContentsMargins(10, 0, 0, 0)
        self._bar = QProgressBar(maximum=1000, textVisible=False)
        self._bar.setAccessibleName("Progress of the analysis")
        self._bar.setFixedWidth(140)
        buttons = action_button(actions["pause"], "Pause"), action_button(actions["cancel"], "Cancel")
        self._work = frame(row(self.state, self._bar, row(*buttons, gap=0)))
        self.addWidget(self.words, 1)
        self.addPermanentWidget(self._work)
        self.setFixedHeight(32)
        self._fade = QTimer(self, singleShot=True, interval=NEWS)
        self._fade.timeout.connect(self.words.clear)
        batch.changed.connect(self._show_batch)
        self._show_batch()

    def tell(self, news: str) -> None:
        self.words.setText(news)
        self._fade.start()

    def show_pixel(self, view: View, pixel: tuple[int, int] | None) -> None:
        """The photo's value, and that of every layer in this view."""
        photo = view.examination.stack.get(PHOTO.key)
        self._fade.stop()
        if pixel is None or photo is None:
            self.words.clear()
            return
        colour = photo.reading(*pixel)
        parts = [f"x {pixel[0]}  y {pixel[1]}", f"{'RGB' if ' ' in colour else 'Grey'} {colour}"]
        layers = [styled.layer for styled in view.pane.layers if styled.layer is not photo]
        self.words.setText("      ".join([*parts, *(f"{each.spec.title}: {each.reading(*pixel)}" for each in layers)]))

    def _show_batch(self) -> None:
        words, share = self._batch.state()
        self._work.setVisible(self._batch.busy)
        self.state.setText(words)
        self._bar.setValue(round(1000 * share))
        self._pause.setChecked(self._batch.paused)
        self._pause.setIconText(" Resume" if self._batch.paused else " Pause")
        if self._pause.property("icon_name") != (name := "play" if self._batch.paused else "pause"):
            set_icon(self._pause, name)
