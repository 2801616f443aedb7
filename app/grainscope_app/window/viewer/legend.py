"""What the colours mean: a colour bar with its limits and unit for each layer in view."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from grainscope.render.colours import colourise
from grainscope_app.window.viewer.layers import Group
from grainscope_app.window.viewer.tiles import Coat, as_image
from grainscope_app.window.widgets.parts import GAP, MARGIN, tooltip
from grainscope_app.window.widgets.theme import themes

LINE = 24
BAR = 96
_SUFFIX = {Group.AID: " (viewing aid)"}


class Legend(QWidget):
    """With `titled` off it shows the colour bar alone, for a pane that already names its layer."""

    def __init__(self, titled: bool = True, indent: int = MARGIN) -> None:
        super().__init__()
        self._titled, self._indent = titled, indent
        self.coats: Sequence[Coat] = ()
        self.setAccessibleName("Legend")
        self.setFixedHeight(LINE + GAP * titled)

    def display(self, coats: Sequence[Coat]) -> None:
        self.coats = [coat for coat in coats if coat.layer.group is not Group.PHOTO or coat.shown != coat.layer.spec]
        self.setToolTip(tooltip("\n\n".join(f"{coat.shown.title}: {coat.shown.caption}" for coat in self.coats)))
        self.setAccessibleDescription("; ".join(" ".join(self._words(coat)) for coat in self.coats))
        self._fit()

    def _words(self, coat: Coat) -> tuple[str, str, str, str]:
        """Title, lower limit, upper limit with the unit, and a warning."""
        spec = coat.shown
        title = spec.title + _SUFFIX.get(coat.layer.group, "") if self._titled else ""
        if spec.kind == "mask":
            return spec.title, "", "", ""
        stretched = "limits changed" if spec.limits != coat.layer.spec.limits else ""
        return title, f"{spec.limits[0]:.3g}", f"{spec.limits[1]:.3g}" + f"  ({spec.unit})" * bool(spec.unit), stretched

    def _places(self) -> list[tuple[int, int]]:
        places: list[tuple[int, int]] = []
        x, y = self._indent, GAP // 2 * self._titled
        for coat in self.coats:
            width = self._bar_width(coat) + sum(self._advance(text) for text in self._words(coat))
            if places and x + width > self.width():
                x, y = self._indent, y + LINE
            places.append((x, y))
            x += width + 2 * MARGIN
        return places

    def _advance(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + GAP if text else 0

    def _bar_width(self, coat: Coat) -> int:
        if coat.shown.kind == "mask":
            return 12
        return min(max(self.width() - 2 * MARGIN - sum(map(self._advance, self._words(coat))), 32), BAR)

    def _fit(self) -> None:
        if self._titled:
            places = self._places()
            self.setFixedHeight((places[-1][1] if places else GAP // 2) + LINE + GAP // 2)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = themes.current
        with QPainter(self) as painter:
            for coat, (x, y) in zip(self.coats, self._places(), strict=True):
                title, low, high, warning = self._words(coat)
                mask = coat.shown.kind == "mask"
                values = np.ones((1, 1)) if mask else np.linspace(*coat.shown.limits, BAR)[None]
                parts = [(title, theme.text), (low, theme.muted), None, (high, theme.muted), (warning, theme.warning)]
                for part in [None, parts[0]] if mask else parts:
                    if part is None:
                        painter.drawImage(
                            QRect(x, y + 6, self._bar_width(coat), 12), as_image(colourise(values, coat.shown))
                        )
                        x += self._bar_width(coat) + GAP
                    else:
                        painter.setPen(QColor(part[1]))
                        painter.drawText(QRect(x, y, self.width(), LINE), Qt.AlignmentFlag.AlignVCenter, part[0])
                        x += self._advance(part[0])
