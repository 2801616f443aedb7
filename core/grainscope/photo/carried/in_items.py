"""The other pictures of a HEIC, AVIF or JPEG XL file."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from grainscope.photo.carried.model import Carried, Kind, as_png, stored_at
from grainscope.photo.containers.heif import Heif, Item, boxes
from grainscope.photo.containers.jxl import jxl_boxes
from grainscope.photo.containers.trailers import files_within
from grainscope.photo.formats import format_of
from grainscope.photo.reading import decode_photo

MAX_ITEMS = 2000  # A panorama has a few hundred tiles.
CODING_MARGIN = 16
"""HEVC codes whole blocks, and at least 64 pixels each way. Cropping that padding hides nothing."""
_PICTURES = ("hvc1", "av01", "grid", "iden", "jpeg")
_AUXILIARY = {b"gainmap": Kind.GAIN_MAP, b"depth": Kind.DEPTH_MAP, b"auxid:2": Kind.DEPTH_MAP, b"matte": Kind.MATTE}
_OPACITY = (b"auxid:1", b"alpha")


def is_cropped(layout: Heif, format_name: str) -> bool:
    """Whether the file stores more of the scene than viewers show."""
    sides = zip(layout.shape, layout.shown_shape, strict=True)
    if format_name == "AVIF":
        return any(stored > shown + 1 for stored, shown in sides)
    return any(stored > max(64, shown + CODING_MARGIN) for stored, shown in sides)


def of_heif(data: bytes) -> Iterator[Carried]:
    layout = Heif(data)
    items, references = {item.number: item for item in layout.items()}, list(layout.references())
    derived = [(items[each.source].kind, each.targets) for each in references if each.kind == "dimg"]
    tiles = {target for kind, targets in derived if kind not in ("tmap", "iden") for target in targets}
    kinds = {each.source: Kind.THUMBNAIL for each in references if each.kind == "thmb"}
    kinds |= {targets[-1]: Kind.GAIN_MAP for kind, targets in derived if kind == "tmap"}
    for item in islice(items.values(), MAX_ITEMS):
        if item.kind not in _PICTURES or item.number in tiles:
            continue
        read, key = partial(_decoded, layout, item), f"item:{item.number}"
        if item.number in (layout.primary, layout.base):
            if item.number == layout.base and format_of(data) == "HEIC" and is_cropped(layout, "HEIC"):
                yield Carried(key, Kind.ORIGINAL, "before the crop that the file asks for", ".png", read, exact=False)
            continue
        role = Heif(data, item.number).auxiliary_type
        if role.endswith(_OPACITY):
            continue
        kind = next((kind for word, kind in _AUXILIARY.items() if word in role), Kind.OTHER if role else Kind.VIEW)
        kind, place = kinds.get(item.number, kind), f"item {item.number} of the file"
        if item.kind == "jpeg" and layout.content(item.number).startswith(b"\xff\xd8"):
            yield Carried(key, kind, place, ".jpg", partial(layout.content, item.number))
        else:
            yield Carried(key, kind, place, ".png", read, exact=False)
    for box in boxes(memoryview(data)):
        if box.name in ("mpvd", "sefd"):
            for start, end, suffix in files_within(data, box.start + 8, box.end):
                kind = Kind.CLIP if suffix == ".mp4" else Kind.OTHER
                yield stored_at(data, start, end, suffix, kind, f"in the file's {box.name} box")


def _decoded(layout: Heif, item: Item) -> bytes:
    photo = decode_photo(layout.showing(item))
    return as_png(replace(photo, orientation=layout.orientation) if item.number == layout.base else photo)


def of_jxl(data: bytes) -> Iterator[Carried]:
    if any(box.name == "jbrd" for box in jxl_boxes(data)):
        from imagecodecs import jpegxl_decode_jpeg

        place = "the JPEG that this file repacks"
        yield Carried("jbrd", Kind.ORIGINAL, place, ".jpg", lambda: bytes(jpegxl_decode_jpeg(data)))
