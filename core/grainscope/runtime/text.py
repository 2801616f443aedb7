"""Text from outside: the user's text files, and names and metadata made safe to show."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from grainscope.errors import GrainscopeError

# Controls, invisible formatting (U+202E reverses what follows), lone surrogates, and line separators.
_HIDDEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def read_text(path: Path) -> str:
    """A text file of the user's, in UTF-8 with or without its mark, with any line endings made `\\n`.

    Another encoding is refused and not guessed, since a wrong guess would be printed in a report.
    """
    advice = "Save it again with the encoding UTF-8."
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise GrainscopeError(f"{path} cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GrainscopeError(f"{path} is not plain text in UTF-8 (line {line:,}). {advice}") from error
    if "\0" in text:
        raise GrainscopeError(f"{path} is not plain text in UTF-8: it holds zero bytes, as UTF-16 does. {advice}")
    return text


def visible(text: str, keep: str = "") -> str:
    """Spell out each character that could hide or disguise its neighbours, as `[U+202E]`, except those in `keep`."""
    if text.isprintable():
        return text
    return "".join(
        f"[U+{ord(character):04X}]"
        if unicodedata.category(character) in _HIDDEN and character not in keep
        else character
        for character in text
    )


def counted(number: int, noun: str) -> str:
    """`1 region`, `2 regions`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the capitals of `one JPEG pass` alone."""
    return words[:1].upper() + words[1:]


def listed(words: Iterable[str]) -> str:
    """`a, b and c`."""
    *first, last = list(words) or [""]
    return f"{', '.join(first)} and {last}" if first else last
