"""What the colours mean: a colour bar with its limits and unit for each layer in view."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from grainscope.render.colours import colourise
from grainscope.render.legends import ends
from grainscope_app.window.viewer.layers import Group
from grainscope_app.window.viewer.tiles import StyledLayer, as_image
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
        self.layers: Sequence[StyledLayer] = ()
        self.setAccessibleName("Legend")
        self.setFixedHeight(LINE + GAP * titled)

    def display(self, layers: Sequence[StyledLayer]) -> None:
        self.layers = [
            styled for styled in layers if styled.layer.group is not Group.PHOTO or styled.shown != styled.layer.spec
        ]
        self.setToolTip(tooltip("\n\n".join(f"{styled.shown.title}: {styled.shown.caption}" for styled in self.layers)))
        self.setAccessibleDescription("; ".join(" ".join(self._words(styled)) for styled in self.layers))
        self._fit()

    def _words(self, styled: StyledLayer) -> tuple[str, str, str, str]:
        """Title, lower limit, upper limit with the unit, and a warning."""
        spec = styled.shown
        title = spec.title + _SUFFIX.get(styled.layer.group, "") if self._titled else ""
        if spec.kind == "mask":
            return spec.title, "", "", ""
        stretched = "limits changed" if spec.limits != styled.layer.spec.limits else ""
        return title, *ends(spec, figures=self._titled), stretched

    def _places(self) -> list[tuple[int, int]]:
        places: list[tuple[int, int]] = []
        x, y = self._indent, GAP // 2 * self._titled
        for styled in self.layers:
            width = self._bar_width(styled) + sum(self._advance(text) for text in self._words(styled))
            if places and x + width > self.width():
                x, y = self._indent, y + LINE
            places.append((x, y))
            x += width + 2 * MARGIN
        return places

    def _advance(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + GAP if text else 0

    def _bar_width(self, styled: StyledLayer) -> int:
        if styled.shown.kind == "mask":
            return 12
        return min(max(self.width() - 2 * MARGIN - sum(map(self._advance, self._words(styled))), 32), BAR)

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
            for styled, (x, y) in zip(self.layers, self._places(), strict=True):
                title, low, high, warning = self._words(styled)
                mask = styled.shown.kind == "mask"
                values = np.ones((1, 1)) if mask else np.linspace(*styled.shown.limits, BAR)[None]
                parts = [(title, theme.text), (low, theme.muted), None, (high, theme.muted), (warning, theme.warning)]
                for part in [None, parts[0]] if mask else parts:
                    if part is None:
                        painter.drawImage(
                            QRect(x, y + 6, self._bar_width(styled), 12), as_image(colourise(values, styled.shown))
                        )
                        x += self._bar_width(styled) + GAP
                    else:
                        painter.setPen(QColor(part[1]))
                        painter.drawText(QRect(x, y, self.width(), LINE), Qt.AlignmentFlag.AlignVCenter, part[0])
                        x += self._advance(part[0])
