"""Zoom out, the present zoom, zoom in, fit and 100%."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout

from grainscope_app.window.examine.view import Viewing
from grainscope_app.window.shell.commands import Actions
from grainscope_app.window.viewer.pane import Pane
from grainscope_app.window.widgets.parts import Label, action_button, row


def zoom_bar(actions: Actions, viewing: Viewing, in_sight: Callable[[], Pane]) -> QHBoxLayout:
    zoom = Label(role="muted")
    zoom.setAccessibleName("Zoom")
    zoom.setAlignment(Qt.AlignmentFlag.AlignCenter)
    zoom.setFixedWidth(52)

    def refresh() -> None:
        pane = in_sight()
        zoom.setText(f"{pane.magnification:.{int(pane.magnification < 0.1)}%}" if pane.shape[0] else "")

    viewing.moved.connect(refresh)
    out, closer, fit, actual = (action_button(actions[key]) for key in ("zoom-out", "zoom-in", "fit", "actual"))
    return row(out, zoom, closer, fit, actual, gap=2)
