"""The tags of an EXIF block, by directory."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass, field
from typing import Any

from PIL.ExifTags import IFD, Base

from grainscope.photo.containers.tiff import Tiff, is_tiff


@dataclass
class ExifTags:
    directories: dict[str, dict[int, Any]] = field(default_factory=dict)
    """`Image`, `Photo`, `GPS` and `Thumbnail`: tag number -> value, in the file's order."""
    broken: bool = False
    big_endian: bool = False

    def get(self, tag: int) -> Any:
        """A tag of the main picture, from either directory. If both have it, an editor renews the one in its place."""
        own, other = ("Image", "Photo") if tag <= Base.Copyright else ("Photo", "Image")  # TIFF's tags come first.
        return self.directories.get(own, {}).get(tag, self.directories.get(other, {}).get(tag))

    def text(self, tag: int) -> str:
        return as_text(self.get(tag))


def read_tags(block: bytes) -> ExifTags:
    """A fixed set of pointers is followed once each, so a directory that points at itself does no harm."""
    if not is_tiff(block):
        return ExifTags(broken=bool(block))
    tiff = Tiff(block)
    main = tiff.directory(tiff.first)
    tags = ExifTags({"Image": main.values}, not main.whole, tiff.order == ">")
    pointers = {"Photo": main.values.get(IFD.Exif), "GPS": main.values.get(IFD.GPSInfo), "Thumbnail": main.following}
    for name, start in pointers.items():
        if isinstance(start, int) and start not in (0, tiff.first):
            directory = tiff.directory(start)
            if directory.whole or name != "Thumbnail":  # Programs that drop the thumbnail often keep its pointer.
                tags.directories[name] = directory.values
                tags.broken |= not directory.whole
    return tags


def as_text(value: object) -> str:
    return unlabelled_text(value.partition(b"\0")[0]).strip() if isinstance(value, bytes) else ""


def unlabelled_text(text: bytes) -> str:
    """UTF-8 if it is valid as that, else Windows-1252, as the Metadata Working Group prescribes for EXIF and IPTC."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", errors="replace")


def comment_text(value: object, big_endian: bool) -> str:
    """Of a field whose first eight bytes name its encoding."""
    if not isinstance(value, bytes):
        return ""
    label, text = value[:8].rstrip(b"\0 ").upper(), value[8:]
    if label == b"UNICODE":
        # The byte order should be the block's, and often is not. High bytes vary less than low ones.
        variety = len(set(text[::2])) - len(set(text[1::2]))
        big = text.startswith(BOM_UTF16_BE) or (
            not text.startswith(BOM_UTF16_LE) and (variety, not big_endian) < (0, 1)
        )
        return text.decode("utf-16-be" if big else "utf-16-le", errors="replace").strip("\ufeff\0 ")
    if label == b"JIS":
        return text.decode("iso2022_jp" if b"\x1b" in text else "shift_jis", errors="replace").strip("\0 ")
    return as_text(text if label in (b"ASCII", b"") else value)
