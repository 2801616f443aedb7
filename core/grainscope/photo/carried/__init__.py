"""Every picture and video that a file carries besides the one that viewers show."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from grainscope.photo.carried import appended, in_directories, in_items, in_metadata
from grainscope.photo.carried.model import Carried, Kind
from grainscope.photo.formats import format_of
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.structure import Structure, read_structure

__all__ = ["Carried", "Kind", "carried"]

MAX_CARRIED = 64


def carried(data: bytes, metadata: Metadata | None = None, structure: Structure | None = None) -> list[Carried]:
    """Nothing is decoded until it is read. A damaged part of the file hides only what it holds itself."""
    metadata = metadata or Metadata(data)
    sources: list[Iterator[Carried]] = [in_metadata.found(data, metadata)]
    match format_of(data):
        case "HEIC" | "AVIF":
            sources.append(in_items.of_heif(data))
        case "JPEG XL":
            sources.append(in_items.of_jxl(data))
        case "TIFF" | "RAW":
            sources.append(in_directories.found(data))
    if (end := (structure or read_structure(data)).end) < len(data):
        sources.append(appended.found(data, metadata, end))
    by_key: dict[str, Carried] = {}
    for source in sources:
        with suppress(Exception):
            for each in islice(source, MAX_CARRIED):
                by_key.setdefault(each.key, each)
    return list(by_key.values())[:MAX_CARRIED]
