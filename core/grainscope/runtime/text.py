"""Untrusted text, such as file names and metadata, made safe to show."""

import unicodedata

# Controls, invisible formatting (U+202E reverses what follows), lone surrogates, and line separators.
_HIDDEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}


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
