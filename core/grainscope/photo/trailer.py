"""What follows the end of the image, which no viewer shows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grainscope.photo.carried import Carried, Kind
from grainscope.photo.containers.samsung import samsung_records

BYTES_SEARCHED = 1 << 20
_ARCHIVES = {
    "a ZIP archive": rb"PK\x03\x04",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a 7-Zip archive": rb"7z\xbc\xaf\x27\x1c",
    "a PDF document": rb"%PDF-\d",
}
_FILLER = b"\0\xff\r\n "
_ALIGNMENT = 16
"""Cameras align the pictures that they append, with whatever bytes were in their buffer."""


@dataclass(frozen=True)
class Trailer:
    start: int
    size: int
    content: str
    expected: bool
    """True if it holds only padding, a camera's own records, and pictures that the file's index lists."""
    unlisted_picture: bool = False


def read_trailer(data: bytes, start: int, carried: Sequence[Carried]) -> Trailer | None:
    if start >= len(data):
        return None
    inside = sorted((each.span, each.kind) for each in carried if each.span and each.span[0] >= start)
    pieces = list(_pieces(data, start, inside))
    return Trailer(
        start,
        len(data) - start,
        ", then ".join(dict.fromkeys(words for words, _ in pieces)) or "padding",
        all(expected for _, expected in pieces),
        any(kind is Kind.UNLISTED for _, kind in inside),
    )


def _pieces(data: bytes, start: int, inside: list[tuple[tuple[int, int], Kind]]) -> Iterator[tuple[str, bool]]:
    """What each stretch holds, and whether that is to be expected."""
    records = min((record.start for record in samsung_records(data)), default=len(data))
    for (first, last), kind in [*inside, ((len(data), len(data)), None)]:
        gap = data[start : min(first, records)].strip(_FILLER)
        if len(gap) > (_ALIGNMENT if inside else 0):
            yield _unknown(gap)
        if first > max(start, records):
            yield "a Samsung camera's own records", True
        if kind:
            yield f"{'an' if kind is Kind.ORIGINAL else 'a'} {kind.words}", kind not in (Kind.UNLISTED, Kind.CLIP)
        start = last


def _unknown(gap: bytes) -> tuple[str, bool]:
    for name, signature in _ARCHIVES.items():
        if re.search(signature, gap[:BYTES_SEARCHED]):
            return name, False
    if gap.startswith(b"aecDebug") or gap.endswith(b"ctrace"):
        return "a camera's own diagnostic records", True
    return "data of an unknown kind", False
