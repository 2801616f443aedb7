"""Where the sun stood at a time and place, set against where the marked shadows put the light."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import product
from math import atan2, degrees, hypot, radians, tan
from typing import NamedTuple

import numpy as np
from PIL.ExifTags import GPS, Base

from grainscope.errors import SettingsError
from grainscope.photo.metadata.record import Metadata
from grainscope.shadows.geometry import SCALE, Floats, Pair, edges
from grainscope.shadows.perspective import measure

FILM_DIAGONAL = hypot(36, 24)
FOCAL_ERROR, ROLL_ERROR = 0.1, 5.0
"""A share, and degrees: how far the lens and the camera's lean to the side may be from what is assumed."""
SLACK = 3.0
"""Degrees that the sun may lie outside a range: it moves as far in twelve minutes."""
YEARS = range(1901, 2100)
Shape = tuple[int, int]
Span = tuple[float, float]


class Sighting(NamedTuple):
    """When and where the photo is said to have been taken, and how the camera was held. Angles are degrees."""

    time: str = ""
    """In ISO form, with its offset from UTC."""
    latitude: float | None = None
    longitude: float | None = None
    focal: float | None = None
    """Millimetres, as for 35 mm film. It holds only for a photo that was not cropped."""
    tilt: float | None = None
    """Above the level."""
    tilt_error: float = 5.0
    heading: float | None = None
    """Clockwise from true north."""
    heading_error: float = 30.0


class Comparison(NamedTuple):
    height: float
    bearing: float
    heights: Span | None = None
    """What the shadows allow; None if they or the camera's angles do not tell."""
    bearings: Span | None = None
    """Clockwise from the first to the second."""

    @property
    def fits(self) -> bool | None:
        if self.heights is None:
            return None
        if not max(self.heights[0] - SLACK, -1) <= self.height <= self.heights[1] + SLACK:
            return False
        if self.bearings is None:
            return True
        slack = SLACK / max(np.cos(radians(self.height)), 0.01)  # Near the zenith a bearing changes quickly.
        return bool((self.bearing - self.bearings[0] + slack) % 360 <= np.ptp(self.bearings) + 2 * slack)


_RANGES = {
    "latitude": (-90, 90),
    "longitude": (-180, 180),
    "focal": (5, 3000),
    "tilt": (-90, 90),
    "tilt_error": (0, 90),
    "heading": (0, 360),
    "heading_error": (0, 180),
}


def check(sighting: Sighting) -> None:
    _moment(sighting.time)
    if sighting.latitude is None or sighting.longitude is None:
        raise SettingsError("The sun's position needs a latitude and a longitude.")
    for name, (low, high) in _RANGES.items():
        if (value := getattr(sighting, name)) is not None and not low <= value <= high:
            raise SettingsError(f"The {name.replace('_', ' ')} must be from {low} to {high}; not {value:g}.")


def recorded(data: bytes, shape: Shape, ruler: Sequence[Pair] = ()) -> Sighting:
    """What a file records, which anyone may have changed; and the tilt, if a ruler's lines give the horizon."""
    metadata = Metadata(data)
    place, directories = metadata.position, metadata.exif.directories
    gps = directories.get("GPS", {})
    focal = next(filter(None, (_number(each.get(Base.FocalLengthIn35mmFilm)) for each in directories.values())), None)
    heading = _number(gps.get(GPS.GPSImgDirection))
    time = metadata.exif_date(Base.DateTimeOriginal, Base.OffsetTimeOriginal)
    found = Sighting(time, focal=focal, heading=heading and round(heading))
    if place:
        found = found._replace(latitude=round(place.latitude, 4), longitude=round(place.longitude, 4))
    return completed(found, shape, ruler)


def completed(sighting: Sighting, shape: Shape, ruler: Sequence[Pair]) -> Sighting:
    """With the tilt from a ruler's horizon, unless it has one."""
    if sighting.tilt is None and sighting.focal:
        return sighting._replace(tilt=tilt_of(ruler, shape, sighting.focal))
    return sighting


def tilt_of(ruler: Sequence[Pair], shape: Shape, focal: float) -> float | None:
    """From how far the horizon lies below the middle of the photo."""
    found = measure(tuple(ruler))
    if found.horizon is None or found.astray or not found.horizon[1]:
        return None
    across, down, constant = found.horizon * np.sign(found.horizon[1])
    below = -(across * shape[1] / 2 + down * shape[0] / 2 + constant * SCALE) / hypot(across, down)
    return round(degrees(atan2(below, _in_pixels(focal, shape))), 1)


def position(sighting: Sighting) -> tuple[float, float]:
    """The sun's height above the horizon as it appears, and its bearing."""
    from astral import Observer, sun

    assert sighting.latitude is not None
    assert sighting.longitude is not None
    zenith, bearing = sun.zenith_and_azimuth(Observer(sighting.latitude, sighting.longitude), _moment(sighting.time))
    return 90 - zenith, bearing


@lru_cache(8)
def compare(sighting: Sighting, pairs: tuple[Pair, ...], shape: Shape) -> Comparison:
    found = Comparison(*position(sighting))
    if not sighting.focal or sighting.tilt is None or sum(pair.has_direction for pair in pairs) < 2:
        return found
    if not len(lights := _lights(pairs)):
        return found
    tilts = np.radians(sighting.tilt + np.linspace(-1, 1, 9) * sighting.tilt_error)
    focals = _in_pixels(sighting.focal, shape) * (1 + FOCAL_ERROR * np.array([-1, 0, 1]))
    x, y = (lights[:, axis] * SCALE - lights[:, 2] * shape[1 - axis] / 2 for axis in (0, 1))
    heights, turns = [], []
    for tilt, roll, focal in product(tilts, np.radians([-ROLL_ERROR, 0, ROLL_ERROR]), focals):
        right, up, ahead = (
            x * np.cos(roll) - y * np.sin(roll),
            -x * np.sin(roll) - y * np.cos(roll),
            lights[:, 2] * focal,
        )
        up, ahead = up * np.cos(tilt) + ahead * np.sin(tilt), ahead * np.cos(tilt) - up * np.sin(tilt)
        heights.append(np.arctan2(up, np.hypot(right, ahead)))
        turns.append(np.arctan2(right, ahead))
    found = found._replace(heights=(degrees(np.min(heights)), degrees(np.max(heights))))
    if sighting.heading is None:
        return found
    around = np.exp(1j * np.concatenate(turns))
    middle, beside = sighting.heading + np.angle(around.mean(), True), np.angle(around / around.mean(), True)
    first, last = middle + beside.min() - sighting.heading_error, middle + beside.max() + sighting.heading_error
    return found if last - first >= 360 else found._replace(bearings=(float(first), float(last)))


def statement(sighting: Sighting, found: Comparison) -> str:
    """It names no coordinates, so that a report can print it without the place."""
    if found.height < -1:
        return f"At {sighting.time} the sun was below the horizon there, and cast no shadow."
    words = f"At {sighting.time} the sun stood {found.height:z.0f}° high there, at a bearing of {found.bearing:.0f}°."
    if found.heights is None:
        ratio = f" On level ground a shadow was {1 / tan(radians(max(found.height, 1))):.2f} times its object's height."
        return f"{words}{ratio} To compare the marks, give the lens and tilt, and two or more pairs that agree."
    allowed = "a height of {:z.0f}° to {:z.0f}°".format(*found.heights)
    if found.bearings:
        allowed += " and a bearing of {:.0f}° to {:.0f}°".format(*(each % 360 for each in found.bearings))
    if found.fits:
        return f"{words} That fits the shadows, which allow {allowed}; so would other times."
    return f"{words} That does not fit the shadows, which allow {allowed}. A wrong clock, tilt or a crop does this too."


def _lights(pairs: Sequence[Pair]) -> Floats:
    """(n, 3): places (x, y, w) that fit the pairs, along the border of all that do and spread within it."""
    corners = edges(pairs)
    first, second = np.triu_indices(len(corners))
    shares = np.linspace(0.01, 0.99, 24)[:, None, None]
    border = (shares * corners[first] + (1 - shares) * corners[second]).reshape(-1, 3)
    anywhere = np.random.default_rng(0).standard_normal((5000, 3))
    rows = np.concatenate([pair.inequalities() for pair in pairs if pair.has_direction])
    return np.concatenate([corners, border, anywhere[(anywhere @ rows.T > 0).all(axis=1)]])


def _moment(time: str) -> datetime:
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(time)).tzinfo and moment.year in YEARS:
            return moment.astimezone(UTC)
    example = "2024-06-01 14:30+02:00"
    raise SettingsError(f"Give the time with its offset from UTC, such as {example}; not “{time[:40]}”.")


def _in_pixels(focal: float, shape: Shape) -> float:
    return focal * hypot(*shape) / FILM_DIAGONAL


def _number(value: object) -> float | None:
    with suppress(TypeError, ValueError, ArithmeticError):
        if np.isfinite(number := float(value)):  # type: ignore[arg-type]
            return number
    return None
