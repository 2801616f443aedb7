"""The parts of a file that its Content Credentials leave out of their hash. The signer chooses them."""

from collections.abc import Iterator, Mapping
from typing import Any

from grainscope.photo.structure import Part, read_structure

MOST_NAMED = 8
_STORE, _STORE_LENGTH = b"jumdc2pa", 12
"""How the credentials start, and how far before that their length is."""
_WRAPPING = 64
"""Bytes that a format may put round the credentials, besides one in a hundred."""
_COUNT_BYTES = 8
"""TIFF leaves out the field that gives their length, too."""
_OWN_PARTS = ("caBX", "C2PA", "jumb")
_STANDARD_BOXES = ("/uuid", "/ftyp", "/mfra", "/free", "/skip")
"""Of an MP4 or HEIF file: the credentials' own, and those that hold no content."""
_WORDS = {
    "exif": "EXIF",
    "xmp ": "XMP",
    "http://ns.adobe.com/x": "XMP",
    "photoshop": "IPTC",
    "icc": "the colour profile",
}


def unsigned_parts(store: Mapping[str, Any], detailed: Mapping[str, Any], data: bytes) -> tuple[str, ...]:
    """In words, from the library's plain and detailed reports. `data` is the file, if it is a still picture."""
    label, bindings, is_update = store.get("active_manifest"), {}, False
    for _ in store.get("manifests", ()):  # A manifest that only updates another has no hash of its own.
        assertions = detailed["manifests"].get(label, {}).get("assertion_store", {})
        if bindings := {name: each for name, each in assertions.items() if name.startswith("c2pa.hash.")}:
            break
        ingredients, is_update = store["manifests"].get(label, {}).get("ingredients", ()), True
        label = next((each.get("active_manifest") for each in ingredients if each["relationship"] == "parentOf"), None)
    found: list[str] = []
    for name, binding in bindings.items():
        exclusions = binding.get("exclusions") or ()
        if name.startswith("c2pa.hash.data"):
            found += _ranges(sorted((each["start"], each["length"]) for each in exclusions), data, is_update)
        elif name.startswith("c2pa.hash.bmff"):
            paths = (each["xpath"] for each in exclusions if not _is_standard(each))
            found += (f"the box {path}" for path in paths)
        else:
            names = (", ".join(box["names"]) for box in binding.get("boxes", ()) if box.get("excluded"))
            found += (f"the part {each}" for each in names if each != "C2PA")
    return (*found[:MOST_NAMED], *([f"{len(found) - MOST_NAMED:,} more"] if found[MOST_NAMED:] else ()))


def _is_standard(exclusion: Mapping[str, Any]) -> bool:
    """A `uuid` box is the credentials' own only if it is picked out by its content: XMP lies in one too."""
    return exclusion["xpath"] in _STANDARD_BOXES and (exclusion["xpath"] != "/uuid" or bool(exclusion.get("data")))


def _ranges(ranges: list[tuple[int, int]], data: bytes, is_update: bool) -> Iterator[str]:
    parts, store = read_structure(data).parts, data.find(_STORE)
    own = [part for part in parts if part.name in _OWN_PARTS or "Content Credentials" in part.role]
    growth = 0
    for start, length in ranges:
        start += growth
        holds_store = start <= store < start + length
        if holds_store and is_update and own:  # The credentials have grown since the range was noted.
            growth = max(0, sum(part.size for part in own) - length)
        if parts:
            yield from _named(start, start + length, parts, own)
        elif holds_store:
            size = int.from_bytes(data[store - _STORE_LENGTH :][:4])
            if (more := length - size) > _WRAPPING + size // 100:
                yield f"about {more:,} bytes beside the credentials"
        elif length > _COUNT_BYTES:
            yield f"{length:,} bytes from offset {start:,}"


def _named(start: int, end: int, parts: tuple[Part, ...], own: list[Part]) -> Iterator[str]:
    last = parts[-1].start + parts[-1].size
    for part in (*parts, Part("data after the image", last, max(0, end - last), "")):
        first, stop = max(start, part.start), min(end, part.start + part.size)
        if first < stop and part not in own:
            told = (part.role if part.name.startswith("APP") else part.name).lower()
            words = next((words for key, words in _WORDS.items() if told.startswith(key)), part.role or part.name)
            yield f"{words} ({stop - first:,} bytes from offset {first:,})"
