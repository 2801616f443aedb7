"""The tags of an EXIF block, by directory."""

from dataclasses import dataclass, field
from typing import Any

from PIL.ExifTags import IFD, Base

from grainscope.photo.exif import load_exif

_DIRECTORIES = {"Photo": IFD.Exif, "GPS": IFD.GPSInfo, "Thumbnail": IFD.IFD1}


@dataclass
class ExifTags:
    """Pillow follows a fixed set of pointers once each, so a directory that points at itself cannot hang it."""

    directories: dict[str, dict[int, Any]] = field(default_factory=dict)
    """`Image`, `Photo`, `GPS` and `Thumbnail`: tag number -> value."""
    broken: bool = False

    def get(self, tag: int) -> Any:
        """A tag of the main picture. Writers disagree about which of two directories some belong in."""
        return self.directories.get("Photo", {}).get(tag, self.directories.get("Image", {}).get(tag))

    def text(self, tag: int) -> str:
        return as_text(self.get(tag))


def read_tags(block: bytes) -> ExifTags:
    tags = ExifTags()
    if not block:
        return tags
    try:
        exif = load_exif(block)
        tags.directories["Image"] = dict(exif)
    except Exception:  # Pillow raises many kinds of error on a broken block.
        return ExifTags(broken=True)
    for name, pointer in _DIRECTORIES.items():
        try:
            tags.directories[name] = dict(exif.get_ifd(pointer))
        except Exception:
            tags.broken = True
    main = tags.directories["Image"]
    if main and tags.directories.get("Thumbnail", {}).keys() == main.keys() and Base.StripOffsets not in main:
        del tags.directories["Thumbnail"]  # The first directory names itself as the next.
    return tags


def as_text(value: object) -> str:
    """EXIF text is ASCII on paper and UTF-8 in practice; Pillow has read it as Latin-1."""
    if isinstance(value, str):
        value = value.encode("latin-1", errors="replace")
    return value.partition(b"\0")[0].decode(errors="replace").strip() if isinstance(value, bytes) else ""
