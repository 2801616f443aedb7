"""The light and dark themes: colours, typeface and style sheet."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from string import Template

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from grainscope.model.outcome import Outcome

RESOURCES = files("grainscope_resources")
FONT_PIXELS = 13
_SCRIPTS = "Arabic", "Devanagari", "Hebrew", "Thai"

# Middle tones, which can be told apart on either theme's panels.
NEUTRAL = "#858b94"
OUTCOME_COLOURS = {
    Outcome.INCONSISTENT: "#f0476f",
    Outcome.FAILED: "#d9822b",
    Outcome.NOTHING_FOUND: "#4d8fd6",
    Outcome.NOT_TESTABLE: NEUTRAL,
    Outcome.UNCALIBRATED: "#9d7bd8",
    Outcome.PENDING: NEUTRAL,
}


@dataclass(frozen=True)
class Theme:
    name: str
    panel: str
    base: str
    """Behind lists, tables and text fields."""
    raised: str
    """Buttons and cards."""
    hover: str
    border: str
    text: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    selection: str
    warning: str
    reviewer: str
    finding: str
    """Behind white text."""
    lead: str
    canvas: str
    """Around the photo: a neutral grey, so that it tints nothing."""


DARK = Theme(
    name="dark",
    panel="#25272b",
    base="#1c1e21",
    raised="#31343a",
    hover="#3b3f46",
    border="#393c42",
    text="#e4e6ea",
    muted="#a0a6af",
    disabled="#666b73",
    accent="#6aa8f7",
    on_accent="#0d1826",
    selection="#2c4363",
    warning="#f0b35a",
    reviewer="#6fd3b8",
    finding="#d12f58",
    lead="#c0adfa",
    canvas="#171717",
)
LIGHT = Theme(
    name="light",
    panel="#f3f4f6",
    base="#ffffff",
    raised="#ffffff",
    hover="#e4e7eb",
    border="#d5d9df",
    text="#1d2127",
    muted="#5c6470",
    disabled="#a3a9b2",
    accent="#1f66c9",
    on_accent="#ffffff",
    selection="#d6e6fb",
    warning="#8a4f06",
    reviewer="#136b56",
    finding="#d12f58",
    lead="#6a48c4",
    canvas="#c4c4c4",
)
THEMES = {each.name: each for each in (DARK, LIGHT)}


class _Themes(QObject):
    changed = Signal()
    current = DARK


themes = _Themes()
"""`themes.current` is the theme in use; widgets that paint themselves connect a method to `themes.changed`."""


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if not application.styleSheet():
        application.setStyle("Fusion")
        _load_fonts()
    elif theme == themes.current:
        return
    themes.current = theme
    application.setPalette(_palette(theme))
    sheet = Template((RESOURCES / "window.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(theme), icons=str(RESOURCES / "icons").replace("\\", "/")))
    application.setFont(_typeface())  # Last: with a new style, menus and lists go back to the system's own fonts.
    themes.changed.emit()


def _load_fonts() -> None:
    for weight in ("Regular", "SemiBold"):
        QFontDatabase.addApplicationFontFromData((RESOURCES / "window_fonts" / f"Inter-{weight}.otf").read_bytes())
    # Qt falls back on these for a name in a script for which the system has no font.
    for name in ("DroidSansFallback", "NotoEmoji-Regular", *(f"NotoSans{each}-Regular" for each in _SCRIPTS)):
        QFontDatabase.addApplicationFont(str(RESOURCES / "report" / "fonts" / f"{name}.ttf"))


def _typeface() -> QFont:
    font = QFont("Inter")
    font.setPixelSize(FONT_PIXELS)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    font.setFeature(QFont.Tag("calt"), 0)  # It would redraw the x of "4x3.jpg" and the "->" of a name as symbols.
    return font


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.panel))
    for colour, roles in (
        (theme.base, (role.Base,)),
        (theme.panel, (role.AlternateBase,)),
        (theme.raised, (role.ToolTipBase,)),
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.selection, (role.Highlight,)),
        (theme.accent, (role.Link, role.Accent)),
        (theme.border, (role.Mid,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.disabled))
    return palette
