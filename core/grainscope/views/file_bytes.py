"""The file's bytes and the text among them, beside its structure."""

import re
from collections.abc import Iterator
from heapq import merge
from itertools import islice

from grainscope.photo.structure import Part, read_structure
from grainscope.runtime.text import counted, visible
from grainscope.runtime.work import Progress, bands, unwatched
from grainscope.views.contract import Option, View
from grainscope.views.selection import Selection
from grainscope.views.sheet import Listing, Sheet

ROW, ROWS = 16, 32
MOST_PARTS, MOST_STRINGS, LONGEST_STRING = 500, 500, 160
PIECE, OVERLAP = 2**20, 2**10
_PLAIN = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))
_WORD = re.compile(r"[A-Za-z][a-z]{4}|[A-Z]{5}|\d\d[-:./]\d\d")


def hex_lines(data: bytes, offset: int) -> Iterator[str]:
    for start in range(offset, min(offset + ROW * ROWS, len(data)), ROW):
        own = data[start : start + ROW]
        yield f"{start:08x}  {own.hex(' '):{3 * ROW}} {own.translate(_PLAIN).decode()}"


def strings(data: bytes, shortest: int, find: str = "", progress: Progress = unwatched) -> Iterator[tuple[int, str]]:
    """Each run of Latin text in one or two bytes a letter, with its offset; given `find`, each place where that is.

    Coded pictures hold many printable runs by chance, so a run must have something like a word or a date.
    """
    if find:
        forms = (re.escape(find.encode(coding, "replace")) for coding in ("utf-8", "utf-16-le"))
        patterns = [re.compile(form + rb"(?=([ -~\0]{0,80}))", re.IGNORECASE) for form in forms]
    else:
        patterns = [re.compile(rb"[ -~]{%d,}()" % shortest), re.compile(rb"[ -~]\0(?:[ -~]\0){%d,}()" % (shortest - 1))]
    reached = 0
    for start, stop in bands(len(data), PIECE):
        progress(start / len(data))
        found = (pattern.finditer(data, max(start, reached), stop + OVERLAP) for pattern in patterns)
        for match in merge(*found, key=re.Match.start):
            wide = match.re is patterns[1]
            text = match[0].decode("utf-16-le" if wide else "utf-8", "replace")
            if match.start() < stop and (find or _WORD.search(text)):
                reached = match.end()
                yield match.start(), (text + match[1].replace(b"\0", b"" if wide else b" ").decode()).strip()


def file_bytes(selection: Selection, progress: Progress, offset: int, shortest: int, find: str) -> Sheet:
    data = selection.photo.data
    if offset >= len(data):
        return Sheet((), f"The file has only {counted(len(data), 'byte')}.")
    structure = read_structure(data)
    parts = list(structure.parts[:MOST_PARTS]) or [Part("File", 0, len(data), "no fixed order")]
    if structure.end < len(data):
        parts.append(Part("After", structure.end, len(data) - structure.end, "the end of the image"))
    found = list(islice(strings(data, shortest, find, progress), MOST_STRINGS + 1))
    more, found = len(found) > MOST_STRINGS, found[:MOST_STRINGS]
    panels = (
        Listing(
            "Structure",
            tuple(visible(f"{part.start:08x}  {part.name:5} {part.role}").rstrip() for part in parts),
            tuple(part.start for part in parts),
        ),
        Listing("Bytes", tuple(hex_lines(data, offset))),
        Listing(
            f"The first {MOST_STRINGS} strings" if more else "Strings",
            tuple(
                f"{start:08x}  {visible(text[:LONGEST_STRING])}{'…' * (len(text) > LONGEST_STRING)}"
                for start, text in found
            ),
            tuple(start for start, _ in found),
        ),
    )
    within = next((f", in {visible(part.name)}" for part in parts if 0 <= offset - part.start < part.size), "")
    return Sheet(panels, f"{counted(len(data), 'byte')}, shown from {offset:x}{within}. Offsets are hexadecimal.")


BYTES = View(
    "bytes",
    "Bytes and strings",
    "Look for the names of programs, dates and paths, and for anything after the end of the image.",
    "Anyone can write or remove such text. A coded picture holds short words by chance.",
    file_bytes,
    (
        Option("offset", "Offset", 0, range(2**31 - 1)),
        Option("shortest", "Shortest string", 10, range(4, 65)),
        Option("find", "Find", ""),
    ),
    of_pixels=False,
)
