"""Pictures inside EXIF, a JPEG's other segments, XMP and Content Credentials."""

import re
from base64 import b64decode
from collections.abc import Iterator
from functools import partial

from PIL.ExifTags import Base

from grainscope.photo.carried.model import Carried, Kind, stored_at
from grainscope.photo.containers import jpeg
from grainscope.photo.containers.trailers import files_within
from grainscope.photo.credentials import manifest_bytes
from grainscope.photo.formats import EXTENSIONS, format_of
from grainscope.photo.metadata.record import Metadata

_BASE64_STARTS = {"/9j/": ".jpg", "iVBORw0KGgo": ".png"}
_XMP_KINDS = {
    "depth": Kind.DEPTH_MAP,
    "gimage": Kind.ORIGINAL,
    "input": Kind.ORIGINAL,
    "thumbnail": Kind.THUMBNAIL,
    "xmpgimg": Kind.THUMBNAIL,
}
_C2PA_THUMBNAIL = re.compile(rb"c2pa\.thumbnail\.(claim|ingredient)[^\0]{0,40}\0.{0,120}?(....)bidb", re.DOTALL)


def found(data: bytes, metadata: Metadata) -> Iterator[Carried]:
    tags = metadata.exif.directories.get("Thumbnail", {})
    start, length = tags.get(Base.JpegIFOffset), tags.get(Base.JpegIFByteCount)
    thumbnail = b""
    if isinstance(start, int) and isinstance(length, int) and metadata.blocks.exif is not data:
        thumbnail = metadata.blocks.exif[start : start + length]
    if format_of(thumbnail) == "JPEG":
        yield Carried("exif", Kind.THUMBNAIL, "in the EXIF block", ".jpg", lambda: thumbnail)
    if format_of(data) == "JPEG":
        yield from _in_segments(data, jpeg.read_header(data), thumbnail)
    yield from _in_xmp(metadata)
    yield from _in_credentials(manifest_bytes(data))


def _in_segments(data: bytes, header: jpeg.Header, exif_thumbnail: bytes) -> Iterator[Carried]:
    for segment in header.segments:
        if segment.name.startswith("APP") and segment.marker != jpeg.APP11:
            for start, end, suffix in files_within(data, segment.start, segment.end):
                if suffix != ".mp4" and not exif_thumbnail.startswith(data[start:end]):
                    kind = Kind.THUMBNAIL if segment.marker in (jpeg.APP0, jpeg.APP13) else Kind.PREVIEW
                    place = {jpeg.APP1: "the EXIF block", jpeg.APP13: "Photoshop's resources"}.get(segment.marker)
                    yield stored_at(data, start, end, suffix, kind, f"in {place or f'an {segment.name} segment'}")


def _in_xmp(metadata: Metadata) -> Iterator[Carried]:
    for number, (namespace, name, value) in enumerate(metadata.properties):
        for start, suffix in _BASE64_STARTS.items():
            if value.startswith(start):
                label = f"{namespace} {name}".lower().replace("/1.0/image", "gimage")
                kind = next((kind for word, kind in _XMP_KINDS.items() if word in label), Kind.OTHER)
                yield Carried(f"xmp:{number}", kind, "in the XMP block", suffix, partial(b64decode, f"{value}=="))


def _in_credentials(store: bytes) -> Iterator[Carried]:
    hits = list(_C2PA_THUMBNAIL.finditer(store))
    for number, hit in enumerate(hits):
        picture = store[hit.end() : hit.end() + int.from_bytes(hit[2]) - 8]
        if name := format_of(picture):
            own = hit[1] == b"claim" and not any(later[1] == b"claim" for later in hits[number + 1 :])
            kind, suffix = Kind.THUMBNAIL if own else Kind.INGREDIENT, EXTENSIONS[name][0]
            yield Carried(f"c2pa:{number}", kind, "in the Content Credentials", suffix, partial(bytes, picture))
