"""The recorded dates of the listed exhibits, as bars. A click or a drag narrows the list to a period."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from grainscope.runtime.text import counted
from grainscope_app.window.triage.catalogue import Period
from grainscope_app.window.triage.facets import FINDING, RARITY
from grainscope_app.window.triage.model import Exhibits
from grainscope_app.window.widgets.parts import MARGIN
from grainscope_app.window.widgets.theme import themes

HEIGHT, TEXT = 68, 16
NARROWEST_BAR, WIDEST_BAR, LABEL_ROOM = 4, 28, 104
FEWEST_LABELS = 3
_UNITS = "m", "h", "D", "M", "Y", "10Y", "100Y"
_SECOND = np.timedelta64(1, "s")


@dataclass(frozen=True)
class Bars:
    starts: NDArray[np.datetime64]
    """Of each bar, and then the end of the last. Its unit is the bars' length: a minute, an hour, a day and so on."""

    @classmethod
    def over(cls, first: np.datetime64, last: np.datetime64, most: int) -> Self:
        """The finest calendar unit that needs no more than `most` bars."""
        for unit in _UNITS:
            low, high = (np.array([first, last]).astype(f"datetime64[{unit}]")).view(np.int64).tolist()
            if high - low < most:
                break
        return cls(np.arange(low, high + 2).astype(f"datetime64[{unit}]"))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def count(self, moments: NDArray[np.datetime64]) -> NDArray[np.intp]:
        return np.diff(np.searchsorted(np.sort(moments), self.starts.astype("datetime64[s]")))

    def labels(self, most: int) -> dict[int, str]:
        """By bar. Where the bars span several of a longer unit, such as years, it is those that are named."""
        seconds = self.starts[:-1].astype("datetime64[s]")
        named = {bar: _words(start) for bar, start in enumerate(self.starts[:-1])}
        for unit in _UNITS[:5]:
            rounded = seconds.astype(f"datetime64[{unit}]")
            whole = np.flatnonzero(rounded == seconds).tolist()
            if len(named) > most and FEWEST_LABELS <= len(whole) < len(named):
                named = {bar: _words(rounded[bar]) for bar in whole}
        return dict(list(named.items())[:: -(-len(named) // most)])

    def period(self, first: int, last: int) -> Period:
        return self.starts[first], self.starts[last + 1]


def period_words(period: Period) -> str:
    first, last = _words(period[0]), _words((period[1] - _SECOND).astype(period[0].dtype))
    return first if first == last else f"{first} to {last}"


def _words(start: np.datetime64) -> str:
    unit, years = np.datetime_data(start.dtype)
    words = str(start).replace("T", " ")
    return f"{words}:00" if unit == "h" else f"{words}–{int(words) + years - 1}" if years > 1 else words


class Timeline(QWidget):
    def __init__(self, exhibits: Exhibits) -> None:
        super().__init__()
        self._exhibits = exhibits
        self.bars: Bars | None = None
        self.counts = self._with_findings = np.zeros(0, np.intp)
        self._undated = 0
        self._pointed: int | None = None
        self._pressed: int | None = None
        self.setAccessibleName("Timeline of recorded dates")
        self.setFixedHeight(HEIGHT)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        exhibits.changed.connect(self._refresh)

    def bar_area(self, first: int, last: int) -> QRectF:
        pitch = (self.width() - 2 * MARGIN) / max(len(self.counts), 1)
        return QRectF(MARGIN + first * pitch, TEXT + 4, (last - first + 1) * pitch, HEIGHT - 2 * TEXT - 6)

    def _refresh(self) -> None:
        """With a period chosen it shows that period alone, in finer bars."""
        catalogue, period = self._exhibits.catalogue, self._exhibits.filter.period
        dates, before = catalogue.dates(), self.bars
        self.bars, self._undated = None, 0 if period else catalogue.passing - len(dates)
        self.counts = self._with_findings = np.zeros(0, np.intp)
        if period or len(dates):
            first, last = (period[0], period[1] - _SECOND) if period else (dates.min(), dates.max())
            self.bars = Bars.over(first, last, max(self.width() // NARROWEST_BAR, 101))
            self.counts = self.bars.count(dates)
            self._with_findings = self.bars.count(catalogue.dates((RARITY, FINDING)))
        if not (before and self.bars and np.array_equal(before.starts, self.bars.starts)):
            self._pointed = self._pressed = None
        self.update()

    def _marked(self) -> tuple[int, int] | None:
        ends = [end for end in (self._pressed, self._pointed) if end is not None]
        return (min(ends), max(ends)) if ends else None

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, font = themes.current, self.font()
        font.setPixelSize(11)
        heading = QRectF(MARGIN, 3, self.width() - 2 * MARGIN, TEXT)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(QColor(theme.muted))
            painter.fillRect(0, HEIGHT - 1, self.width(), 1, QColor(theme.border))
            if self._undated:
                painter.drawText(heading, Qt.AlignmentFlag.AlignRight, f"{self._undated:,} without a date")
            if self.bars is None:
                painter.drawText(heading, "None of the listed exhibits records a date.")
                return
            if marked := self._marked():
                painter.fillRect(self.bar_area(*marked).adjusted(0, -2, 0, 0), QColor(theme.selection))
                count = counted(int(self.counts[marked[0] : marked[1] + 1].sum()), "exhibit")
                painter.drawText(heading, f"{period_words(self.bars.period(*marked))}: {count}")
            else:
                painter.drawText(heading, "Recorded dates; red has findings. Click or drag to list a period.")
            self._paint_bars(painter, self.bars)

    def _paint_bars(self, painter: QPainter, bars: Bars) -> None:
        """A bar's height goes by the square root of its count, so that one photo still shows beside thousands."""
        theme, whole = themes.current, self.bar_area(0, len(bars) - 1)
        painter.fillRect(QRectF(whole.left(), whole.bottom(), whole.width(), 1), QColor(theme.border))
        for counts, colour in ((self.counts, theme.disabled), (self._with_findings, theme.finding)):
            heights = np.maximum(whole.height() * np.sqrt(counts / max(self.counts.max(), 1)), 2)
            for bar in np.flatnonzero(counts).tolist():
                area = self.bar_area(bar, bar)
                inset = max(area.width() - WIDEST_BAR, 1) / 2
                painter.fillRect(area.adjusted(inset, area.height() - heights[bar], -inset, 0), QColor(colour))
        for bar, words in bars.labels(max(int(whole.width()) // LABEL_ROOM, 1)).items():
            centre = self.bar_area(bar, bar).center().x()
            width = painter.fontMetrics().horizontalAdvance(words) + 2
            if (left := max(centre - width / 2, MARGIN)) + width < self.width():
                painter.fillRect(QRectF(centre, whole.bottom(), 1, 3), QColor(theme.muted))
                painter.drawText(QRectF(left, whole.bottom() + 2, width, TEXT), words)

    def _point(self, bar: int | None) -> None:
        self._pointed = None if bar is None or self.bars is None else min(max(bar, 0), len(self.bars) - 1)
        self.update()

    def _choose(self) -> None:
        marked, self._pressed = self._marked(), None
        if marked and self.bars:
            self._exhibits.narrow(period=self.bars.period(*marked))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point(int((event.position().x() - MARGIN) // self.bar_area(0, 0).width()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._pressed = self._pointed if event.button() == Qt.MouseButton.LeftButton else None

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            self._choose()

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._point(0 if self._pointed is None else self._pointed + (1 if event.key() == Qt.Key.Key_Right else -1))
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._choose()
        else:
            event.ignore()
