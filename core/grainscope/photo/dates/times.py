"""Every time that a file, its name and its file system record."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from PIL.ExifTags import GPS, Base

from grainscope.photo.containers.chunks import first_body, png_chunks
from grainscope.photo.credentials import Credentials
from grainscope.photo.formats import format_of
from grainscope.photo.metadata.position import is_void
from grainscope.photo.metadata.record import Metadata, as_recorded
from grainscope.photo.metadata.tags import as_text
from grainscope.photo.origin.file_names import date_in_name

MAX_HISTORY = 10
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Event(StrEnum):
    """What a time is the time of."""

    TAKEN = "taken"
    """By the camera's own clock."""
    DIGITISED = "digitised"
    FIX = "fix"
    """A satellite fix: made when the photo was taken, or before."""
    LATER = "later"
    """Anything that can only follow the taking: a change, a signature, a transfer."""


@dataclass(frozen=True)
class Time:
    source: str
    text: str
    """As recorded, even if impossible."""
    event: Event

    @property
    def moment(self) -> datetime | None:
        """With a time zone if one is recorded. None if it is no date."""
        with suppress(ValueError):
            return datetime.fromisoformat(self.text.removesuffix(" UTC") + "Z" * self.text.endswith(" UTC"))
        return None

    @property
    def has_clock_time(self) -> bool:
        return len(self.text) > len("2000-01-01")


_EXIF = {
    "EXIF, taken": (Base.DateTimeOriginal, Base.OffsetTimeOriginal, Event.TAKEN),
    "EXIF, digitised": (Base.DateTimeDigitized, Base.OffsetTimeDigitized, Event.DIGITISED),
    "EXIF, changed": (Base.DateTime, Base.OffsetTime, Event.LATER),
}
_XMP = {
    "DateTimeOriginal": ("XMP, taken", Event.TAKEN),
    "DateCreated": ("XMP, content created", Event.TAKEN),
    "CreateDate": ("XMP, file created", Event.DIGITISED),
    "GPSTimeStamp": ("XMP, GPS", Event.FIX),
    "ModifyDate": ("XMP, changed", Event.LATER),
    "MetadataDate": ("XMP, metadata changed", Event.LATER),
}


def gather_times(
    data: bytes, metadata: Metadata, credentials: Credentials, name: str = "", modified: str = ""
) -> tuple[Time, ...]:
    """`modified` is the file system's time, in ISO form."""
    times = [
        *(Time(source, metadata.exif_date(tag, zone), event) for source, (tag, zone, event) in _EXIF.items()),
        *_of_gps(metadata),
        *_of_samsung(metadata),
        *(Time(source, as_recorded(metadata.in_xmp(field)), event) for field, (source, event) in _XMP.items()),
        *_of_history(metadata),
        *_of_iptc(metadata),
        *_of_png(data, metadata),
        Time("Content Credentials, signed", _in_utc(credentials.signed), Event.LATER),
        *_of_name(name),
        Time("File system, changed", _in_utc(modified), Event.LATER),
    ]
    return tuple(time for time in times if time.text)


def _utc_text(moment: datetime) -> str:
    return f"{moment.astimezone(UTC).replace(tzinfo=None).isoformat(' ', 'seconds')} UTC"


def _in_utc(text: str) -> str:
    with suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(text)).tzinfo:
            return _utc_text(moment)
    return as_recorded(text)


def _of_gps(metadata: Metadata) -> Iterator[Time]:
    gps = metadata.exif.directories.get("GPS", {})
    day, clock = as_text(gps.get(GPS.GPSDateStamp)), gps.get(GPS.GPSTimeStamp, ())
    if day.strip(":0 ") and not is_void(gps):
        day = as_recorded(day)
        try:
            hours, minutes, seconds = clock
            start = datetime.fromisoformat(day).replace(tzinfo=UTC)
            yield Time("GPS", _utc_text(start + timedelta(hours=hours, minutes=minutes, seconds=seconds)), Event.FIX)
        except (TypeError, ValueError, OverflowError):
            yield Time("GPS", day, Event.FIX)


def _of_samsung(metadata: Metadata) -> Iterator[Time]:
    if re.fullmatch(rb"\d{1,13}", milliseconds := metadata.samsung.get("Image_UTC_Data", b"")):
        yield Time("Samsung trailer, taken", _utc_text(_EPOCH + timedelta(milliseconds=int(milliseconds))), Event.TAKEN)


def _of_history(metadata: Metadata) -> Iterator[Time]:
    steps = [field for field in metadata.xmp if re.fullmatch(r"History(\[\d+\])?/when", field.name)]
    for step in steps[-MAX_HISTORY:]:
        action = metadata.in_xmp(step.name.replace("/when", "/action"))[:20] or "step"
        yield Time(f"XMP history, {action}", as_recorded(step.value), Event.LATER)


def _of_iptc(metadata: Metadata) -> Iterator[Time]:
    values = {field.name: field.value for field in metadata.iptc}
    for source, day, clock, event in (
        ("IPTC, content created", "Date created", "Time created", Event.TAKEN),
        ("IPTC, file created", "Digital creation date", "Digital creation time", Event.DIGITISED),
    ):
        text = re.sub(r"^(\d{4})(\d\d)(\d\d)", r"\1-\2-\3", values.get(day, ""))
        hour = re.sub(r"^(\d\d)(\d\d)(\d\d)", r"\1:\2:\3", values.get(clock, ""))
        yield Time(source, text and re.sub(r"([+-]\d\d)(\d\d)$", r"\1:\2", f"{text} {hour}".strip()), event)


def _of_png(data: bytes, metadata: Metadata) -> Iterator[Time]:
    if format_of(data) == "PNG":
        yield Time("PNG, created", as_recorded(metadata.in_text("Creation Time")), Event.DIGITISED)
        if len(body := first_body(png_chunks(data), "tIME")) == 7:
            text = "{:04}-{:02}-{:02} {:02}:{:02}:{:02} UTC".format(*struct.unpack(">H5B", body))
            yield Time("PNG, changed", text, Event.LATER)


def _of_name(name: str) -> Iterator[Time]:
    text, by_camera = date_in_name(name)
    if by_camera and name.startswith("PXL"):  # A Pixel names its files by UTC, and other cameras by their own clock.
        text += " UTC"
    yield Time("File name", text, Event.TAKEN if by_camera else Event.LATER)
