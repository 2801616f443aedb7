"""Recorded times that cannot all be right, whatever the time zones."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from grainscope.photo.dates.releases import model_release, software_release
from grainscope.photo.dates.times import Event, Time
from grainscope.photo.metadata.record import Metadata

SAME_MOMENT = timedelta(minutes=5)
"""A camera may take this long to finish a long exposure or a night photo."""
ZONES = timedelta(hours=26)
"""From the earliest time zone to the latest."""
ZONE_STEP = timedelta(minutes=15)
STALE_FIX = timedelta(days=2)
"""A phone indoors goes on writing its last fix."""
BEFORE_ANNOUNCEMENT = timedelta(days=183)
"""Makers and testers use cameras and programs before they are announced."""
CONFLICTS_STATED = 2
GPS_ROLLOVER = timedelta(weeks=1024)
UNSET_BEFORE = datetime(1981, 1, 1)
"""A clock that was never set reads 1970 or 1980."""
PLACEHOLDER = datetime(2002, 12, 8, 12)
"""What phones with older Qualcomm chips write as the time of digitising, whatever the day."""


def changed_later(taken: str, modified: str) -> bool:
    first, second = Time("", taken, Event.TAKEN), Time("", modified, Event.LATER)
    if not (first.moment and second.moment and first.has_clock_time):
        return False
    if first.moment.tzinfo and second.moment.tzinfo:
        gap = second.moment - first.moment
        return gap > SAME_MOMENT and abs(_clock(second.moment) - _clock(first.moment)) > SAME_MOMENT
    gap = _clock(second.moment) - _clock(first.moment)
    other_zone = gap <= ZONES and abs(gap - round(gap / ZONE_STEP) * ZONE_STEP) <= timedelta(seconds=2)
    return gap > SAME_MOMENT and not other_zone


def conflicts(times: Sequence[Time], metadata: Metadata) -> Iterator[str]:
    """In sentences. Each time is set against the time of taking that the file gives first."""
    dated = [(time, _clock(time.moment)) for time in times if time.moment and _clock(time.moment) != PLACEHOLDER]
    own = [(time, clock) for time, clock in dated if not time.source.startswith("File")]
    taken = next((each for event in (Event.TAKEN, Event.DIGITISED) for each in own if each[0].event is event), None)
    if taken:
        against = [
            f"{_span(abs(clock - taken[1]))} {'before' if clock > taken[1] else 'after'} {_quoted(time)}"
            for time, clock in dated
            if clock >= UNSET_BEFORE and _conflict(taken[0], time, clock - taken[1], bool(metadata.model))
        ][:CONFLICTS_STATED]
        if (release := model_release(metadata.model)) and taken[1] < release - BEFORE_ANNOUNCEMENT:
            against.append(f"before the {metadata.model} came out in {release.year}")
        if against:
            yield f"The file is dated {_quoted(taken[0])}. That is {', and '.join(against)}."
    last = max(own, key=lambda each: each[1], default=None)
    release = software_release(metadata.make, metadata.software)
    if last and release and last[1] < release - BEFORE_ANNOUNCEMENT:
        yield (
            f"The latest time in the file is {_quoted(last[0])}, but its software, “{metadata.software[:80]}”, "
            f"did not exist before {release.year}."
        )


def _conflict(taken: Time, other: Time, gap: timedelta, from_camera: bool) -> bool:
    slack = ZONES + timedelta(days=not (taken.has_clock_time and other.has_clock_time))
    match other.event:
        case Event.TAKEN:
            return abs(gap) > slack
        case Event.DIGITISED:  # A scan or a new document is made later than its content.
            return gap < -slack or (gap > slack and from_camera and other.source.startswith("EXIF"))
        case Event.FIX:
            return (gap > slack or gap < -slack - STALE_FIX) and abs(gap + GPS_ROLLOVER) > slack
        case Event.LATER:
            return gap < -slack


def _clock(moment: datetime) -> datetime:
    """As read off the clock, in whatever zone."""
    return moment.replace(tzinfo=None)


def _quoted(time: Time) -> str:
    return f"{time.text} ({time.source})"


def _span(gap: timedelta) -> str:
    if gap.days >= 730:
        return f"{gap.days / 365.25:.0f} years"
    return f"{gap.days} days" if gap.days > 2 else f"{gap / timedelta(hours=1):.0f} hours"
