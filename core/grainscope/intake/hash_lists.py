"""Find hashes in a list of any length: plain, CSV or Project VIC's JSON.

Lists differ in everything but the hashes, so every run of 32, 40 or 64 hexadecimal digits is taken for one.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from grainscope.errors import GrainscopeError
from grainscope.runtime.work import Progress, unwatched

ALGORITHMS = {32: "MD5", 40: "SHA-1", 64: "SHA-256"}
"""By the number of digits."""
BLOCK = 1 << 22
LONGEST_ENTRY = 1 << 14
"""Bytes around a hash in which its entry's category is sought."""
_DIGITS = bytes(byte if byte in b"0123456789abcdefABCDEF" else ord(" ") for byte in range(256)).lower()
_CATEGORY = re.compile(rb'"Category"\s*:\s*"?(\d+)', re.IGNORECASE)
_INNERMOST = re.compile(rb"\{[^{}]*\}")
_PACKED = {b"PK\x03\x04": "a ZIP file or a workbook", b"\x1f\x8b": "compressed", b"SQLite format": "a database"}


@dataclass(frozen=True)
class Searched:
    sha256: str
    """Of the list's own file."""
    hashes: int
    """How many it holds."""
    found: dict[str, str]
    """Those of the wanted hashes that it holds, each with its Project VIC category, if it has one."""


def search(path: Path, wanted: Set[str], progress: Progress = unwatched) -> Searched:
    """Read a list once, a block at a time. `wanted` is in lower case. Raises `GrainscopeError` if it is no list."""
    sought, digest, lengths, found = (
        {each.encode() for each in wanted},
        hashlib.sha256(),
        Counter[int](),
        dict[str, str](),
    )
    before = cut = b""
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            block = file.read(BLOCK)
            if packed := next((words for start, words in _PACKED.items() if block.startswith(start)), ""):
                raise GrainscopeError(f"{path.name} is {packed}. Give the list as plain text, CSV or JSON.")
            while block:
                digest.update(block)
                after = file.read(BLOCK)
                digits = cut + block.translate(_DIGITS, b"\0") + b" " * (not after)  # UTF-16 loses its zeros.
                whole, _, cut = digits.rpartition(b" ")
                words, cut = whole.split(), cut[: max(ALGORITHMS) + 1]
                lengths.update(map(len, words))
                if new := sought.intersection(words):
                    text = (before[-LONGEST_ENTRY:] + block + after[:LONGEST_ENTRY]).replace(b"\0", b"")
                    found |= _categories(text, new)
                    sought -= new
                before, block = block, after
                progress(file.tell() / size)
    except OSError as error:
        raise GrainscopeError(f"The list {path.name} cannot be read ({error.strerror}).") from error
    if not (hashes := sum(lengths[each] for each in ALGORITHMS)):
        raise GrainscopeError(f"{path.name} holds no MD5, SHA-1 or SHA-256 hash in hexadecimal digits.")
    return Searched(digest.hexdigest(), hashes, found)


def _categories(text: bytes, hashes: Set[bytes]) -> dict[str, str]:
    lower, categories = text.lower() if _CATEGORY.search(text) else b"", {}
    for each in hashes:
        place = lower.find(each)
        start, end = max(place - LONGEST_ENTRY, 0), place + LONGEST_ENTRY
        left, right = (_INNERMOST.sub(b"", part) for part in (lower[start:place], lower[place:end]))
        category = _CATEGORY.search(left.rpartition(b"{")[2] + right.partition(b"}")[0])
        categories[each.decode()] = category[1].decode() if category else ""
    return categories
