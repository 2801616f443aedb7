"""A file's metadata, parsed once."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from PIL.ExifTags import GPS, Base

from grainscope.photo.containers.ciff import ciff_fields, is_ciff
from grainscope.photo.metadata.blocks import read_blocks
from grainscope.photo.metadata.fields import (
    Field,
    exif_fields,
    exif_value,
    icc_fields,
    iptc_fields,
    shortened,
    xmp_fields,
)
from grainscope.photo.metadata.tags import ExifTags, as_text, read_tags

_DATE = re.compile(r"(\d{4})[:-](\d\d)[:-](\d\d)[ T]")


@dataclass(frozen=True)
class Position:
    """Degrees north and east, and metres above sea level."""

    latitude: float
    longitude: float
    altitude: float | None = None

    def __str__(self) -> str:
        north, east = "N" if self.latitude >= 0 else "S", "E" if self.longitude >= 0 else "W"
        height = "" if self.altitude is None else f", {self.altitude:,.0f} m"
        return f"{abs(self.latitude):.6f}° {north}, {abs(self.longitude):.6f}° {east}{height}"


class Metadata:
    """What could not be parsed is left out, and named in `broken`. EXIF comes before XMP where both speak."""

    def __init__(self, data: bytes) -> None:
        self.blocks = read_blocks(data)
        self.exif = read_tags(self.blocks.exif)
        if is_ciff(data):
            self.exif = ExifTags({"Image": {Base[name]: value for name, value in ciff_fields(data).items()}})
        self.broken = ["EXIF"] if self.exif.broken else []
        self.xmp = self._parsed("XMP", xmp_fields, self.blocks.xmp)
        self.iptc = self._parsed("IPTC", iptc_fields, self.blocks.iptc)
        self.icc = self._parsed("ICC profile", icc_fields, self.blocks.icc)
        self.texts = [Field("Text", name, shortened(text.strip("\0"))) for name, text in self.blocks.texts]

    def fields(self) -> list[Field]:
        return [*exif_fields(self.exif), *self.xmp, *self.iptc, *self.icc, *self.texts]

    @property
    def make(self) -> str:
        return self._text(Base.Make, "Make")

    @property
    def model(self) -> str:
        return self._text(Base.Model, "Model")

    @property
    def software(self) -> str:
        in_png = (field.value for field in self.texts if field.name == "Software")
        return self._text(Base.Software, "CreatorTool") or next(in_png, "")

    @property
    def taken(self) -> str:
        return self._date(Base.DateTimeOriginal, Base.OffsetTimeOriginal, "DateTimeOriginal", "DateCreated")

    @property
    def digitised(self) -> str:
        return self._date(Base.DateTimeDigitized, Base.OffsetTimeDigitized, "CreateDate")

    @property
    def modified(self) -> str:
        return self._date(Base.DateTime, Base.OffsetTime, "ModifyDate")

    @property
    def user_comment(self) -> str:
        return exif_value(Base.UserComment, self.exif.get(Base.UserComment) or "")

    @property
    def provenance(self) -> str:
        """Where the file says that its Content Credentials are."""
        return self._in_xmp("provenance")

    @property
    def orientation(self) -> int | None:
        value = self.exif.get(Base.Orientation)
        return value if isinstance(value, int) else None

    @property
    def recorded_size(self) -> tuple[int, int] | None:
        """Width and height."""
        width, height = self.exif.get(Base.ExifImageWidth), self.exif.get(Base.ExifImageHeight)
        return (width, height) if isinstance(width, int) and isinstance(height, int) and width and height else None

    @property
    def position(self) -> Position | None:
        gps = self.exif.directories.get("GPS", {})
        latitude = _degrees(gps.get(GPS.GPSLatitude), as_text(gps.get(GPS.GPSLatitudeRef)))
        longitude = _degrees(gps.get(GPS.GPSLongitude), as_text(gps.get(GPS.GPSLongitudeRef)))
        if latitude is None or longitude is None:
            latitude, longitude = (
                _degrees(text[:-1].split(","), text[-1:]) for text in map(self._in_xmp, ("GPSLatitude", "GPSLongitude"))
            )
        if latitude is None or longitude is None:
            return None
        below = gps.get(GPS.GPSAltitudeRef) in (1, b"\1")
        altitude = _finite(gps.get(GPS.GPSAltitude))
        return Position(latitude, longitude, -altitude if altitude and below else altitude)

    def _parsed(self, name: str, parse: Callable[[bytes], Iterable[Field]], block: bytes) -> list[Field]:
        try:
            return list(parse(block)) if block else []
        except Exception:  # The XML parser and the colour library each have errors of their own.
            self.broken.append(name)
            return []

    def _in_xmp(self, *names: str) -> str:
        return next((field.value for name in names for field in self.xmp if field.name == name), "")

    def _text(self, tag: int, *xmp_names: str) -> str:
        return shortened(self.exif.text(tag)) or self._in_xmp(*xmp_names)

    def _date(self, tag: int, zone: int, *xmp_names: str) -> str:
        """As recorded, even if impossible, in the form `2021-09-27 07:13:34+02:00`."""
        recorded = self.exif.text(tag)
        recorded = recorded + self.exif.text(zone).strip(": ") if recorded.strip(": ") else self._in_xmp(*xmp_names)
        return shortened(_DATE.sub(r"\1-\2-\3 ", recorded, count=1))


def _finite(value: Any) -> float | None:
    with suppress(TypeError, ValueError):
        if math.isfinite(number := float(value)):
            return number
    return None


def _degrees(parts: Any, side: str) -> float | None:
    """From degrees, minutes and seconds. Some cameras write 0/0 for seconds that they do not use."""
    numbers = [_finite(part) for part in (parts[:3] if isinstance(parts, tuple | list) else [parts])]
    if not numbers or numbers[0] is None:
        return None
    degrees = sum((number or 0) / 60**place for place, number in enumerate(numbers))
    return -degrees if side.upper().startswith(("S", "W")) else degrees
