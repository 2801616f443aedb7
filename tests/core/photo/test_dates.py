from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.photo.evidence import read_evidence
from grainscope.photo.origin.file_names import date_in_name
from tests.photo_files import encoded, exif, observed, picture, samsung_trailer, xmp

PIXELS = picture(shape=(16, 16))
NOON = "2024:05:06 12:00:00"


def dated(taken=NOON, fix=None, photo=None, packet=b"", **tags):
    gps = fix and {"GPSDateStamp": f"{fix:%Y:%m:%d}", "GPSTimeStamp": (fix.hour, fix.minute, fix.second)}
    block = exif(**{"Model": "One"} | tags, photo={"DateTimeOriginal": taken, **(photo or {})}, gps=gps)
    return encoded(PIXELS, exif=block, xmp=packet)


def test_every_time_is_gathered():
    data = dated(fix=datetime(2024, 5, 6, 10), packet=xmp('a:MetadataDate="2024-06-01T08:00:00+02:00"'))
    data += samsung_trailer(Image_UTC_Data=b"1714989600000")
    times = read_evidence(data, "IMG-20240507-WA0001.jpg", "2024-07-01T02:00:00+02:00").times
    assert [(each.source, each.text) for each in times] == [
        ("EXIF, taken", "2024-05-06 12:00:00"),
        ("GPS", "2024-05-06 10:00:00 UTC"),
        ("Samsung trailer, taken", "2024-05-06 10:00:00 UTC"),
        ("XMP, metadata changed", "2024-06-01 08:00:00+02:00"),
        ("File name", "2024-05-07"),
        ("File system, changed", "2024-07-01 00:00:00 UTC"),
    ]


@given(moment=st.datetimes(datetime(2000, 1, 1), datetime(2040, 1, 1)), quarters=st.integers(-48, 56))
def test_no_time_zone_makes_a_conflict_or_a_change(moment, quarters):
    local = moment + timedelta(minutes=15 * quarters)
    data = dated(f"{local:%Y:%m:%d %H:%M:%S}", moment, DateTime=f"{moment:%Y:%m:%d %H:%M:%S}")
    assert observed(data, name=f"PXL_{moment:%Y%m%d_%H%M%S}123.jpg", modified=f"{moment.isoformat()}Z") == {}


def test_a_pixel_names_its_files_by_utc():
    names = (f"{start}_20210515_181305750.jpg" for start in ("PXL", "IMG"))
    times = [read_evidence(encoded(PIXELS), name=name).times[0].text for name in names]
    assert times == ["2021-05-15 18:13:05 UTC", "2021-05-15 18:13:05"]


def test_one_instant_in_two_zones_is_no_change():
    zones = {"OffsetTimeOriginal": "+00:00", "OffsetTime": "+02:00"}
    assert observed(dated(photo=zones, DateTime="2024:05:06 14:00:00")) == {}
    assert "dates" in observed(dated(photo=zones, DateTime="2024:05:06 15:00:00"))


@pytest.mark.parametrize(
    ("data", "known", "words"),
    [
        (dated("2021:05:06 12:00:00", datetime(2024, 5, 6, 10)), {}, "3 years before 2024-05-06 10:00:00 UTC (GPS)"),
        (dated(fix=datetime(2024, 4, 6, 10)), {}, "30 days after"),
        (dated(photo={"DateTimeDigitized": "2024:05:09 12:00:00"}), {}, "(EXIF, digitised)"),
        (dated(packet=xmp('a:DateCreated="2023-05-06"')), {}, "(XMP, content created)"),
        (dated(DateTime="2024:01:01 12:00:00"), {}, "(EXIF, changed)"),
        (dated(), {"name": "IMG_20240606_120000.jpg"}, "(File name)"),
        (dated(), {"modified": "2023-05-06T12:00:00+00:00"}, "(File system, changed)"),
        (dated("2019:05:06 12:00:00", Model="iPhone 13 Pro"), {}, "came out in 2021"),
        (dated("2019:05:06 12:00:00", Make="Apple", Software="17.1"), {}, "did not exist before 2023"),
        (dated("2015:05:06 12:00:00", Software="Adobe Photoshop 25.0"), {}, "did not exist before 2023"),
    ],
    ids=range(10),
)
def test_conflicts(data, known, words):
    assert words in observed(data, **known)["date_conflict"].statement


@pytest.mark.parametrize(
    ("data", "known"),
    [
        (dated(fix=datetime(2024, 5, 4, 20)), {}),
        (dated(fix=datetime(1970, 1, 1)), {}),
        (dated(fix=datetime(2024, 5, 6, 10) - timedelta(weeks=1024)), {}),
        (dated(photo={"DateTimeDigitized": "2002:12:08 12:00:00"}), {}),
        (dated(), {"name": "WhatsApp Image 2025-01-24 at 09.16.37.jpg", "modified": "1980-01-01T00:00:00+00:00"}),
        (dated("2015:05:06 12:00:00", Software="Adobe Photoshop 25.0", DateTime=NOON), {}),
        (dated("0000:00:00 00:00:00", datetime(2024, 5, 6)), {}),
        (dated("2024:13:45 99:00:00", datetime(2024, 5, 6)), {}),
    ],
    ids=["stale fix", "no fix", "rollover", "placeholder", "sent later", "edited later", "no date", "impossible"],
)
def test_what_is_no_conflict(data, known):
    assert "date_conflict" not in observed(data, **known)


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("20240506_120000.jpg", "2024-05-06 12:00:00"),
        ("photo_2025-09-05_21-49-57 (2).jpg", "2025-09-05 21:49:57"),
        ("WhatsApp Image 2024-05-07 at 3.13.44 PM.jpeg", "2024-05-07"),
        ("item 20010101.jpg", ""),
        ("FB_IMG_1617869270194.jpg", ""),
        ("IMG_20241399_120000.jpg", ""),
    ],
)
def test_dates_in_names(name, date):
    assert date_in_name(name)[0] == date
