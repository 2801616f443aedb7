"""Text that the report's own fonts can print. PDF/A forbids a missing glyph, so any other character is spelt out."""

import unicodedata
from functools import cache
from importlib.resources import files
from pathlib import Path

from fontTools.ttLib import TTFont

from grainscope.runtime.text import visible

TEMPLATE = Path(str(files("grainscope_resources") / "report"))
FONTS = TEMPLATE / "fonts"

# Not marks, yet shaped as one with the character before them: skin tones, Thai's sara am, half-width voicing marks.
_JOINING = {*range(0x1F3FB, 0x1F400), 0x0E33, 0xFF9E, 0xFF9F}
# They have glyphs, but print as nothing or as one font's private symbol: fillers, a joiner, the object placeholder.
_BLANK = {0x034F, 0x115F, 0x1160, 0x3164, 0xFFA0, 0xFFFC}


def printable(text: str, lines: bool = False) -> str:
    """`lines` keeps line breaks, for the examiner's prose. In a name they are spelt out like any hidden character."""
    if lines:
        text = text.replace("\r\n", "\n").replace("\t", "    ")
    text = visible(text, keep="\n" if lines else "")
    if text.isascii():
        return text
    printed: list[str] = []
    fonts: tuple[frozenset[int], ...] = ()
    for character in text:
        code, category = ord(character), unicodedata.category(character)
        # A letter and its marks must all come from one font.
        candidates = fonts if category.startswith("M") or code in _JOINING else _coverage()
        fonts = tuple(font for font in candidates if code in font and code not in _BLANK and category != "Co")
        printed.append(character if fonts or character == "\n" else f"[U+{code:04X}]")
    return "".join(printed)


@cache
def _coverage() -> tuple[frozenset[int], ...]:
    coverage = []
    for path in sorted(FONTS.glob("*.ttf")):
        with TTFont(path, lazy=True) as font:
            coverage.append(frozenset(font.getBestCmap()))
    return tuple(coverage)
