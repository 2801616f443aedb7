"""Every field of a file's metadata, as text."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from PIL.ExifTags import GPSTAGS, TAGS, Base

from grainscope.photo.containers.tiff import Text
from grainscope.photo.metadata.meanings import meaning
from grainscope.photo.metadata.tags import ExifTags, as_text, comment_text, unlabelled_text

MAX_VALUE = 2000  # Characters. XMP can hold a whole picture as text.
MAX_NUMBERS = 24
_WINDOWS_TEXTS = range(Base.XPTitle, Base.XPSubject + 1)
_IPTC_NAMES = {
    5: "Object name", 15: "Category", 20: "Supplemental category", 25: "Keyword", 40: "Special instructions",
    55: "Date created", 60: "Time created", 62: "Digital creation date", 63: "Digital creation time",
    65: "Originating program", 70: "Program version", 80: "By-line", 85: "By-line title", 90: "City",
    92: "Sub-location", 95: "Province or state", 100: "Country code", 101: "Country", 103: "Transmission reference",
    105: "Headline", 110: "Credit", 115: "Source", 116: "Copyright notice", 118: "Contact", 120: "Caption",
    122: "Caption writer",
}  # fmt: skip


class Field(NamedTuple):
    group: str
    name: str
    value: str
    """Untrusted text: pass it through `grainscope.runtime.text.visible`."""


def shortened(text: str) -> str:
    return text if len(text) <= MAX_VALUE else f"{text[:MAX_VALUE]}… ({len(text):,} characters)"


def exif_fields(tags: ExifTags) -> Iterator[Field]:
    for directory, values in tags.directories.items():
        group = {"GPS": "GPS", "Thumbnail": "EXIF thumbnail"}.get(directory, "EXIF")
        for tag, value in sorted(values.items()):
            if tag in (Base.ExifOffset, Base.GPSInfo, Base.ExifInteroperabilityOffset):
                continue
            text = comment_text(value, tags.big_endian) if tag == Base.UserComment else exif_value(tag, value)
            if isinstance(value, int) and (words := meaning(tag, value)):
                text = f"{words} ({value})"
            name = (GPSTAGS if directory == "GPS" else TAGS).get(tag, f"Tag 0x{tag:04X}")
            yield Field(group, name, shortened(text))


def exif_value(tag: int, value: Any) -> str:
    if isinstance(value, Text):
        return as_text(value)
    if isinstance(value, bytes):
        if tag in _WINDOWS_TEXTS:
            return value.decode("utf-16-le", errors="replace").rstrip("\0")
        if (text := value.rstrip(b"\0").decode("latin-1")).isascii() and text.isprintable() and text:
            return text
        return value.hex(" ") if len(value) <= MAX_NUMBERS else f"({len(value):,} bytes)"
    if isinstance(value, tuple):
        more = f" … ({len(value):,} values)" if len(value) > MAX_NUMBERS else ""
        return " ".join(exif_value(0, each) for each in value[:MAX_NUMBERS]) + more
    if isinstance(value, float):
        return f"1/{1 / value:.4g}" if tag == Base.ExposureTime and 0 < value < 0.5 else f"{value:.8g}"
    return str(value)


def iptc_fields(block: bytes) -> Iterator[Field]:
    """The application record of IPTC's Information Interchange Model."""
    position = 0
    while position + 5 <= len(block) and block[position] == 0x1C:
        record, number = block[position + 1 : position + 3]
        start, length = position + 5, int.from_bytes(block[position + 3 : position + 5])
        if length & 0x8000:  # The length of the length.
            start += length & 0x7FFF
            length = int.from_bytes(block[position + 5 : start])
        position = start + length
        if record == 2 and number:
            value = unlabelled_text(block[start:position])
            yield Field("IPTC", _IPTC_NAMES.get(number, f"Dataset 2:{number}"), shortened(value))


def icc_fields(block: bytes) -> list[Field]:
    """Raises if the profile is broken."""
    from PIL.ImageCms import ImageCmsProfile

    profile = ImageCmsProfile(io.BytesIO(block)).profile
    fields = [Field("ICC profile", "Size", f"{len(block):,} bytes")]
    for name, attribute in {
        "Description": "profile_description",
        "Version": "version",
        "Device class": "device_class",
        "Colour space": "xcolor_space",
        "Connection space": "connection_space",
        "Manufacturer": "manufacturer",
        "Model": "model",
        "Created": "creation_date",
        "Copyright": "copyright",
    }.items():
        with suppress(ValueError):  # An impossible date, or text in no encoding.
            if value := getattr(profile, attribute):
                fields.append(Field("ICC profile", name, shortened(str(value).strip())))
    return fields
