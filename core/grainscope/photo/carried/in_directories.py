"""The previews, maps and further pages of a TIFF or RAW file."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from grainscope.photo.carried.model import Carried, Kind, as_png, stored_at
from grainscope.photo.containers.jpeg import read_header
from grainscope.photo.containers.trailers import files_within
from grainscope.photo.formats import format_of

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage

THUMBNAIL_SIDE = 320
MAX_PAGES = 64
_SENSOR_DATA = (32803, 34892)
_KINDS = {4: Kind.MATTE, 51177: Kind.DEPTH_MAP, 52527: Kind.MATTE, 52553: Kind.GAIN_MAP}  # By photometric type.


def found(data: bytes) -> Iterator[Carried]:
    """Makers keep JPEG previews in many places, so the whole file is searched, except for the pieces of its pages."""
    pages, pieces = _pages(data) if data[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+") else ([], set())
    yield from pages
    for start, end, suffix in files_within(data, 8, len(data)):
        if suffix == ".jpg" and start not in pieces:
            header = read_header(data[start:end])
            kind = Kind.PREVIEW if max(header.rows, header.columns) > THUMBNAIL_SIDE else Kind.THUMBNAIL
            yield stored_at(data, start, end, suffix, kind, f"at byte {start:,}")


def _pages(data: bytes) -> tuple[list[Carried], set[int]]:
    """Those that must be decoded, and where the strips and tiles start that are no preview by themselves."""
    from tifffile import TiffFile

    from grainscope.photo.decoders.tiff import is_raw

    pages, pieces = [], set()
    with TiffFile(io.BytesIO(data)) as file:
        every = _every_page(file)
        raw = format_of(data) == "RAW" or is_raw(file.pages.first, data)
        main = None if raw else next((page for page in every if not page.is_reduced), every[0])
        for number, page in enumerate(every):
            kind = _KINDS.get(page.photometric, Kind.PREVIEW if raw or page.is_reduced else Kind.VIEW)
            if kind is Kind.PREVIEW and page is not main and len(page.dataoffsets) == 1 and page.compression in (6, 7):
                continue
            pieces.update(page.dataoffsets)
            sensor = page.photometric in _SENSOR_DATA or (raw and kind is Kind.PREVIEW and page.samplesperpixel < 3)
            if page is not main and not sensor and page.imagewidth:
                read = partial(_decoded, data, number)
                pages.append(Carried(f"page:{number}", kind, f"directory {number + 1}", ".png", read, exact=False))
    return pages, pieces


def _every_page(file: "TiffFile") -> "list[TiffPage]":
    tops = [page.aspage() for page in islice(file.pages, MAX_PAGES)]
    return [each.aspage() for page in tops for each in (page, *islice(page.pages or (), MAX_PAGES))]


def _decoded(data: bytes, number: int) -> bytes:
    from tifffile import TiffFile

    from grainscope.photo.decoders.tiff import decode_page

    with TiffFile(io.BytesIO(data)) as file:
        return as_png(decode_page(_every_page(file)[number], data))
