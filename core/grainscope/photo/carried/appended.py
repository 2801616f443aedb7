"""What follows the end of the image: pictures that an index lists, a motion photo's video, and unlisted extras."""

from collections.abc import Iterator
from contextlib import suppress

from grainscope.photo.carried.model import Carried, Kind, stored_at
from grainscope.photo.containers.jpeg import read_header
from grainscope.photo.containers.mpf import further_pictures
from grainscope.photo.containers.samsung import samsung_records
from grainscope.photo.containers.trailers import files_within
from grainscope.photo.formats import format_of
from grainscope.photo.metadata.record import Metadata

HEAD_BYTES = 4096
_MPF_KINDS = {1: Kind.PREVIEW, 2: Kind.VIEW, 4: Kind.ORIGINAL, 5: Kind.GAIN_MAP}  # By the type's first byte.
_MAPS = {
    "gainmap": Kind.GAIN_MAP,
    "gain-map": Kind.GAIN_MAP,
    "iso:ts:21496": Kind.GAIN_MAP,
    "matte": Kind.MATTE,
    "depth": Kind.DEPTH_MAP,
    "disparity": Kind.DEPTH_MAP,
}
_ROLES = _MAPS | {"original": Kind.ORIGINAL, "dualshot_1": Kind.ORIGINAL}


def found(data: bytes, metadata: Metadata, image_end: int) -> Iterator[Carried]:
    entries = further_pictures(read_header(data)) if format_of(data) == "JPEG" else []
    directory, records = _container_directory(metadata, len(data)), samsung_records(data)
    for start, end, suffix in files_within(data, image_end, len(data)):
        # An editor that rewrites the first picture leaves the index's offsets stale, and its sizes right.
        entry = next((each for each in entries if each.start == start or each.size == end - start), None)
        roles = [role for role, at, size in directory if at == start or size == end - start]
        roles += [record.name for record in records if record.start <= start < record.end]
        if suffix == ".mp4":
            kind = Kind.CLIP
        elif entry or roles:
            own_words = data[start : min(end, start + HEAD_BYTES)].decode("latin-1")
            listed = _MPF_KINDS.get(entry.type >> 16) if entry else None
            kind = listed or _named(" ".join(roles), _ROLES) or _named(own_words, _MAPS) or Kind.OTHER
            if kind is Kind.OTHER and entry in entries[:1] and read_header(data[start:end]).colour_model == "grey":
                kind = Kind.GAIN_MAP  # Every format of HDR photo puts it there, and sharing can strip its label.
        else:
            kind = Kind.UNLISTED
        yield stored_at(data, start, end, suffix, kind, "after the end of the image")


def _named(words: str, kinds: dict[str, Kind]) -> Kind | None:
    return next((kind for word, kind in kinds.items() if word in words.lower()), None)


def _container_directory(metadata: Metadata, end: int) -> list[tuple[str, int, int]]:
    """The role, start and size of each item in Google's XMP container, whose last item ends the file."""
    values = {name: value for _, name, value in metadata.properties if "Directory" in name}
    items = []
    for name in reversed([name.removesuffix("Length") for name in values if name.endswith("/Length")]):
        with suppress(ValueError):
            size = int(values[f"{name}Length"])
            end -= size
            items.append((values.get(f"{name}Semantic") or values.get(f"{name}DataURI", ""), end, size))
    return items
