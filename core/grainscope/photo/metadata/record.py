"""A file's metadata, parsed once."""

import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from PIL.ExifTags import Base

from grainscope.photo.containers.ciff import ciff_fields, is_ciff
from grainscope.photo.containers.samsung import samsung_records
from grainscope.photo.metadata.blocks import Blocks, read_blocks
from grainscope.photo.metadata.fields import Field, exif_fields, exif_value, icc_fields, iptc_fields, shortened
from grainscope.photo.metadata.position import Position, exif_position, xmp_position
from grainscope.photo.metadata.tags import ExifTags, comment_text, read_tags, unlabelled_text
from grainscope.photo.metadata.xmp import xmp_properties

Parsed = TypeVar("Parsed")

MAX_RECORD_BYTES = 1 << 16
_DATE = re.compile(r"(\d{4})[:/-](\d\d)[:/-](\d\d)(?:[ T]|$)")
_WORKFLOW = re.compile(r"\w+:\s*[{\[]")
"""ComfyUI keeps its settings in the fields for make and model, as `prompt:{...}`."""


class Metadata:
    """What could not be parsed is left out, and named in `broken`. EXIF comes before XMP where both speak."""

    def __init__(self, data: bytes, blocks: Blocks | None = None) -> None:
        self.blocks = blocks or read_blocks(data)
        self.exif = read_tags(self.blocks.exif)
        for name, block in self.blocks.exif_apart.items():
            self.exif.directories[name] = read_tags(block).directories.get("Image", {})
        if is_ciff(data):
            self.exif = ExifTags({"Image": {Base[name]: value for name, value in ciff_fields(data).items()}})
        self.broken = ["EXIF"] if self.exif.broken else []
        self.properties = [each for packet in self.blocks.xmp for each in self._parsed("XMP", xmp_properties, packet)]
        """Of XMP, with their values in full."""
        self.xmp = [Field("XMP", name, shortened(value)) for _, name, value in self.properties]
        self._by_name = {field.name: field.value for field in reversed(self.xmp)}
        self.iptc = self._parsed("IPTC", iptc_fields, self.blocks.iptc)
        self.icc = self._parsed("ICC profile", icc_fields, self.blocks.icc)
        self.texts = [Field("Text", name, shortened(text.strip("\0"))) for name, text in self.blocks.texts]
        self.samsung = {
            each.name: data[each.content : min(each.end, each.content + MAX_RECORD_BYTES)]
            for each in samsung_records(data)
        }

    def fields(self) -> list[Field]:
        records = (Field("Samsung trailer", name, _record_value(value)) for name, value in self.samsung.items())
        return [*exif_fields(self.exif), *self.xmp, *self.iptc, *self.icc, *self.texts, *records]

    @property
    def make(self) -> str:
        return self._name(Base.Make, "Make")

    @property
    def model(self) -> str:
        return self._name(Base.Model, "Model") or shortened(self.exif.text(Base.UniqueCameraModel))

    @property
    def software(self) -> str:
        return shortened(self.exif.text(Base.Software)) or self.in_xmp("CreatorTool") or self.in_text("Software")

    @property
    def taken(self) -> str:
        recorded = self.exif_date(Base.DateTimeOriginal, Base.OffsetTimeOriginal)
        return recorded or as_recorded(self._elsewhere("DateTimeOriginal") or self.in_xmp("DateCreated"))

    @property
    def digitised(self) -> str:
        recorded = self.exif_date(Base.DateTimeDigitized, Base.OffsetTimeDigitized)
        return recorded or as_recorded(self.in_xmp("CreateDate") or self._elsewhere("DateTimeDigitized"))

    @property
    def modified(self) -> str:
        return self.exif_date(Base.DateTime, Base.OffsetTime) or as_recorded(self.in_xmp("ModifyDate"))

    @property
    def user_comment(self) -> str:
        return comment_text(self.exif.get(Base.UserComment), self.exif.big_endian) or self.in_xmp("UserComment")

    @property
    def provenance(self) -> str:
        """Where the file says that its Content Credentials are."""
        return self.in_xmp("provenance")

    @property
    def orientation(self) -> int | None:
        value = self.exif.get(Base.Orientation)
        if isinstance(value, int):
            return value
        return int(text) if re.fullmatch("[0-8]", text := self.in_xmp("Orientation")) else None

    @property
    def recorded_size(self) -> tuple[int, int] | None:
        """Width and height."""
        width, height = self.exif.get(Base.ExifImageWidth), self.exif.get(Base.ExifImageHeight)
        return (width, height) if isinstance(width, int) and isinstance(height, int) and width and height else None

    @property
    def position(self) -> Position | None:
        return exif_position(self.exif.directories.get("GPS", {})) or xmp_position(self.in_xmp)

    def in_xmp(self, name: str) -> str:
        return self._by_name.get(name, "")

    def in_text(self, keyword: str) -> str:
        return next((field.value for field in self.texts if field.name == keyword), "")

    def exif_date(self, tag: int, zone: int) -> str:
        """Empty where it is blank or all zeros, which is how a camera says that it has no date."""
        recorded = self.exif.text(tag)
        return as_recorded(recorded + self.exif.text(zone).strip(": ")) if recorded.strip(":0 ") else ""

    def _parsed(self, name: str, parse: Callable[[bytes], Iterable[Parsed]], block: bytes) -> list[Parsed]:
        try:
            return list(parse(block)) if block else []
        except Exception:  # The XML parser and the colour library each have errors of their own.
            self.broken = list(dict.fromkeys([*self.broken, name]))
            return []

    def _elsewhere(self, name: str) -> str:
        """The copy of an EXIF field in XMP, or in the PNG texts that ImageMagick writes."""
        return self.in_xmp(name) or self.in_text(f"exif:{name}")

    def _name(self, tag: int, name: str) -> str:
        text = shortened(self.exif.text(tag)) or self._elsewhere(name)
        return "" if _WORKFLOW.match(text) else text


def as_recorded(date: str) -> str:
    """Even if impossible, in the form `2021-09-27 07:13:34+02:00`."""
    return shortened(_DATE.sub(r"\1-\2-\3 ", date, count=1).strip())


def _record_value(value: bytes) -> str:
    text = unlabelled_text(value)
    return shortened(text) if text.isprintable() else exif_value(0, value)
