"""Where a file says that it was taken."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

from PIL.ExifTags import GPS

from grainscope.photo.metadata.tags import as_text

EARTH_RADIUS = 6371.0
"""Km."""
_WORDS = re.compile(r"([\d.]+)° ([NS]), ([\d.]+)° ([EW])(?:, ([\d,]+) m( below)?)?")
_BELOW = (1, 3)  # EXIF 3 has 0 and 1 for the ellipsoid, and 2 and 3 for sea level.


@dataclass(frozen=True)
class Position:
    """Degrees north and east, and metres above sea level."""

    latitude: float
    longitude: float
    altitude: float | None = None

    @classmethod
    def parse(cls, words: str) -> Self | None:
        """The position that `str` gave these words for."""
        if not (found := _WORDS.match(words)):
            return None
        north, east = (float(found[at]) * (-1 if found[at + 1] in "SW" else 1) for at in (1, 3))
        return cls(north, east, float(found[5].replace(",", "")) * (-1 if found[6] else 1) if found[5] else None)

    def kilometres_to(self, other: "Position") -> float:
        """Along a great circle."""
        north, other_north, east = map(math.radians, (self.latitude, other.latitude, other.longitude - self.longitude))
        cosine = math.sin(north) * math.sin(other_north) + math.cos(north) * math.cos(other_north) * math.cos(east)
        return EARTH_RADIUS * math.acos(max(-1, min(cosine, 1)))

    def __str__(self) -> str:
        north, east = "N" if self.latitude >= 0 else "S", "E" if self.longitude >= 0 else "W"
        height = "" if self.altitude is None else f", {abs(self.altitude):,.0f} m"
        below = " below sea level" if round(self.altitude or 0) < 0 else ""
        return f"{abs(self.latitude):.6f}° {north}, {abs(self.longitude):.6f}° {east}{height}{below}"


def is_void(gps: Mapping[int, Any]) -> bool:
    """Whether the receiver says that it had no fix. Any position and time are then left from an earlier one."""
    return as_text(gps.get(GPS.GPSStatus)).upper() == "V"


def exif_position(gps: Mapping[int, Any]) -> Position | None:
    if is_void(gps):
        return None
    reference = gps.get(GPS.GPSAltitudeRef)
    return _checked(
        _degrees(gps.get(GPS.GPSLatitude), as_text(gps.get(GPS.GPSLatitudeRef)), "NS"),
        _degrees(gps.get(GPS.GPSLongitude), as_text(gps.get(GPS.GPSLongitudeRef)), "EW"),
        _finite(gps.get(GPS.GPSAltitude)),
        (reference[0] & 15 if isinstance(reference, bytes) else reference) in _BELOW,
    )


def xmp_position(value_of: Callable[[str], str]) -> Position | None:
    """XMP writes `51,30.25N`; some cameras write signed degrees."""

    def degrees(text: str, sides: str) -> float | None:
        return _degrees(text[:-1].split(","), text[-1], sides) if text[-1:].isalpha() else _finite(text)

    if value_of("GPSStatus").upper() == "V":
        return None
    return _checked(
        degrees(value_of("GPSLatitude"), "NS"),
        degrees(value_of("GPSLongitude"), "EW"),
        _finite(value_of("GPSAltitude")),
        _finite(value_of("GPSAltitudeRef")) in _BELOW,
    )


def _checked(latitude: float | None, longitude: float | None, altitude: float | None, below: bool) -> Position | None:
    """Zero for both is what a phone leaves when it has no fix, or when it strips the position for sharing."""
    if (
        latitude is None
        or longitude is None
        or latitude == longitude == 0
        or abs(latitude) > 90
        or abs(longitude) > 180
    ):
        return None
    return Position(latitude, longitude, -abs(altitude) if altitude and below else altitude)


def _finite(value: Any) -> float | None:
    with suppress(TypeError, ValueError, ArithmeticError):
        if math.isfinite(number := float(Fraction(value) if isinstance(value, str) and "/" in value else value)):
            return number
    return None


def _degrees(parts: Any, side: str, sides: str) -> float | None:
    """From degrees, minutes and seconds. Some cameras write 0/0 for seconds that they do not use."""
    numbers = [_finite(part) for part in (parts[:3] if isinstance(parts, tuple | list) else [parts])]
    side = side[:1].upper()
    if not numbers or numbers[0] is None or not side or side not in sides:
        return None
    degrees = sum(abs(number or 0) / 60**place for place, number in enumerate(numbers))
    return -degrees if side == sides[1] else degrees
