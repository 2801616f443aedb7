"""Where a cut-off or damaged JPEG stops being trustworthy.

libjpeg fills what is missing with grey and decodes rubbish as if it were picture. Either would look like an edit, so
everything from the first doubtful row down is given up.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.photo.containers.jpeg import END, EOI, SOS, Header, Segment, next_marker, segments

BLANK_SECTOR = bytes(256)
"""What a recovery tool or an interrupted download leaves. It decodes without error, as a texture or a flat area."""
PROBE_BYTES = 256
"""Enough coded data to change some pixel for certain."""
_HUFFMAN_SEQUENTIAL = (0xC0, 0xC1)
_LOSS_WARNINGS = ("premature end", "bad huffman", "bad arithmetic", "instead of rst", "inconsistent progression")


class Damage(NamedTuple):
    first_row: int
    """As stored. The photo's height if no row is affected."""
    cause: str

    def remark(self, rows: int) -> str:
        if self.first_row >= rows:
            return "The JPEG file is cut off at its very end: the end marker is missing, but the picture is whole."
        if self.first_row == 0:
            return f"The JPEG file is {self.cause}. No part of the picture is sure to be whole, so none can be tested."
        share = max(1, min(99, round(100 * (1 - self.first_row / rows))))
        return (
            f"The JPEG file is {self.cause}. About {share}% of the picture is missing or unsure, and cannot be tested."
        )


def decode_leniently(stream: bytes, output: str | None = None) -> NDArray[Any]:
    from imagecodecs import jpeg8_decode

    return np.atleast_3d(jpeg8_decode(stream, outcolorspace="GRAYSCALE" if output == "GRAY" else output))


def assess(data: bytes, header: Header, complaint: str) -> tuple[bytes, Damage | None]:
    """The part of the file that libjpeg can decode, and the damage, if `complaint` was about any."""
    found = list(segments(data))
    scans = [segment for segment in found if segment.marker == SOS]
    single_scan = not header.progressive and scans[0].body[:1] == bytes([len(header.components)])
    if single_scan:
        scans = scans[:1]
    start = scans[-1].end
    end = next_marker(data, start)
    stream = data[:end] + END
    blank = data.find(BLANK_SECTOR, start, end)
    sound_end = end if blank < 0 else blank
    closed = found[-1].marker == EOI
    cause = "cut off or damaged" if closed else "cut off"

    if single_scan and header.frame in _HUFFMAN_SEQUENTIAL:
        from grainscope.photo.decoders.jpeg_scan import first_bad_row, zeros_are_flat

        # A blank sector would decode as too many flat blocks, and leave much of the data over.
        flat = blank >= 0 and zeros_are_flat(header)
        row = first_bad_row(data[start:end], header, closed, len(BLANK_SECTOR) - 1) if flat else 0
        if row < header.rows:
            row = first_bad_row(data[start:sound_end], header, closed and blank < 0)
    elif not _scans_complete(scans, header):
        row = 0
    elif closed:
        # The fault may lie in any scan, and each scan covers the whole picture.
        row = 0 if blank >= 0 or any(words in complaint.lower() for words in _LOSS_WARNINGS) else header.rows
    else:
        row = _row_reached(data, start, sound_end)

    if row >= header.rows:
        return stream, None if closed else Damage(header.rows, cause)
    # One row of units more: a fault shows a little after it happened, and colour is interpolated across rows.
    height = header.unit[0]
    return stream, Damage(max(0, (row // height - 1) * height), cause)


def missing_scans(data: bytes, header: Header) -> Damage | None:
    """libjpeg does not warn of a progressive file that was closed after some of its scans."""
    if header.progressive and not _scans_complete([each for each in segments(data) if each.marker == SOS], header):
        return Damage(0, "cut off before its last scan")
    return None


def _scans_complete(scans: list[Segment], header: Header) -> bool:
    """Whether these scans bring every coefficient of every component down to its last bit."""
    wanted = {(each.identifier, index) for each in header.components for index in range(64)}
    for scan in scans:
        first, last, bits = scan.body[-3:].rjust(3, b"\0") if header.progressive else (0, 63, 0)
        if bits & 15 == 0:
            wanted -= {(each, index) for each in scan.body[1:-3:2][:4] for index in range(first, last + 1)}
    return not wanted


def _row_reached(data: bytes, start: int, end: int) -> int:
    """The first row that the last bytes of a cut scan contribute to."""
    whole, shorter = (decode_leniently(data[:stop] + END) for stop in (end, max(start, end - PROBE_BYTES)))
    return int((whole != shorter).any(axis=(1, 2)).argmax())
