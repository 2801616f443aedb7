"""A few words in a colour that says how much they matter, and how lines of them are painted."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QApplication

from grainscope.runtime.text import visible
from grainscope_app.window.widgets.icons import icon
from grainscope_app.window.widgets.theme import themes

LINE = 20
_HEIGHT, _PADDING, _GAP, _ICON = 18, 6, 4, 13


class Tone(Enum):
    TEXT = auto()
    MUTED = auto()
    FINDING = auto()
    """Filled, and red. Nothing but a finding or a difference between versions may look so."""
    LEAD = auto()
    """Hollow and dotted, as a lead is in the viewer."""
    NOTICE = auto()
    FACT = auto()
    MATCH = auto()


class Badge(NamedTuple):
    text: str
    tone: Tone = Tone.TEXT
    icon: str = ""
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight


Line = Sequence[Badge]
_BARE = (Tone.TEXT, Tone.MUTED)


def paint_lines(painter: QPainter, area: QRect, lines: Sequence[Line]) -> None:
    """Centred from top to bottom. Text that is alone may take two lines."""
    lines = [line for line in lines if line]
    if len(lines) == len(lines[0] if lines else ()) == 1 and lines[0][0].tone in _BARE and area.height() >= 2 * LINE:
        lines = [[each] for each in _wrapped(lines[0][0], area.width())]
    top = area.top() + (area.height() - LINE * len(lines)) // 2
    for number, line in enumerate(lines):
        paint_line(painter, QRect(area.left(), top + number * LINE, area.width(), LINE), line)


def paint_line(painter: QPainter, area: QRect, line: Line, on_picture: bool = False) -> None:
    """Badges that do not fit are counted, not cut."""
    left, top = area.left(), area.top() + (area.height() - _HEIGHT) // 2
    for badge, width in fitted(tuple(line), area.width()):
        place = QRect(left, top, width, _HEIGHT)
        if on_picture:
            _fill(painter, place, QColor(themes.current.base), QPen(Qt.PenStyle.NoPen))
        _paint(painter, place, badge)
        left += width + _GAP


def line_width(line: Line) -> int:
    return sum(_width(badge) + _GAP for badge in line) - _GAP


@lru_cache(4096)
def fitted(line: tuple[Badge, ...], room: int) -> list[tuple[Badge, int]]:
    """What is shown of a line, with the width of each part."""
    badges = [badge._replace(text=visible(badge.text)) for badge in line]
    kept = len(badges)
    while kept > 1 and line_width(badges) > room:
        kept -= 1
        badges[kept:] = [Badge(f"+{len(line) - kept}", Tone.MUTED)]
    if badges and (excess := line_width(badges) - room) > 0:
        first, metrics = badges[0], _metrics(badges[0].tone)
        width = metrics.horizontalAdvance(first.text) - excess
        badges[0] = first._replace(text=metrics.elidedText(first.text, first.elide, width))
    return [(badge, _width(badge)) for badge in badges]


def _wrapped(badge: Badge, room: int) -> list[Badge]:
    words = badge.text.split(" ")
    fitting = (
        count for count in range(len(words), 0, -1) if _width(badge._replace(text=" ".join(words[:count]))) <= room
    )
    if (count := next(fitting, len(words))) == len(words):
        return [badge]
    return [badge._replace(text=" ".join(words[:count])), badge._replace(text=" ".join(words[count:]), icon="")]


def _width(badge: Badge) -> int:
    text = _metrics(badge.tone).horizontalAdvance(badge.text) + 1 if badge.text else -_GAP
    return text + (_ICON + _GAP) * bool(badge.icon) + 2 * _PADDING * (badge.tone not in _BARE)


def _paint(painter: QPainter, area: QRect, badge: Badge) -> None:
    theme, tone = themes.current, badge.tone
    ink = {
        Tone.MUTED: theme.muted,
        Tone.FINDING: "#ffffff",
        Tone.LEAD: theme.lead,
        Tone.NOTICE: theme.warning,
        Tone.MATCH: theme.accent,
    }.get(tone, theme.text)
    if tone not in _BARE:
        tint = QColor(ink)
        tint.setAlpha(0 if tone is Tone.LEAD else 24 if tone is Tone.FACT else 38)
        border = QPen(QColor(ink), 1, Qt.PenStyle.DotLine if tone is Tone.LEAD else Qt.PenStyle.NoPen)
        _fill(painter, area, QColor(theme.finding) if tone is Tone.FINDING else tint, border)
        area = area.adjusted(_PADDING, 0, 0, 0)
    if badge.icon:
        icon(badge.icon, ink).paint(painter, QRect(area.left(), area.top() + 2, _ICON + 1, _ICON + 1))
        area = area.adjusted(_ICON + _GAP, 0, 0, 0)
    painter.setFont(_font(tone))
    painter.setPen(QColor(ink))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, badge.text)


def _fill(painter: QPainter, area: QRect, colour: QColor, border: QPen) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(border)
    painter.setBrush(colour)
    painter.drawRoundedRect(QRectF(area).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)


@cache
def _font(tone: Tone) -> QFont:
    font = QApplication.font()
    font.setPixelSize(12 if tone in _BARE else 11)
    font.setWeight(QFont.Weight.DemiBold if tone is Tone.FINDING else QFont.Weight.Normal)
    return font


@cache
def _metrics(tone: Tone) -> QFontMetrics:
    return QFontMetrics(_font(tone))
