import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from grainscope.errors import SettingsError
from grainscope.shadows import sun
from grainscope.shadows.drawing import REGION, drawing
from grainscope.shadows.geometry import Pair, solve
from grainscope.shadows.perspective import Line, measure
from grainscope.shadows.sun import Sighting
from grainscope.shadows.wording import Kind, statement
from tests.rendered_scenes import STREET, STREET_FOCAL, street, sunlit_posts


def words(pairs):
    return statement(Kind.RULER, pairs, solve(()))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.floats(-25, 10), st.floats(0.5, 2.5), st.lists(st.booleans(), min_size=5, max_size=5))
def test_heights_and_tilt_are_those_of_the_scene_whichever_way_the_level_lines_run(tilt, height, reversed_lines):
    pairs = street(tilt, height)
    for index in np.flatnonzero(reversed_lines):
        pairs[index] = pairs[index]._replace(start=pairs[index].end, end=pairs[index].start)
    found = measure(tuple(pairs))
    assert found.astray == ()
    assert found.heights[6].value == pytest.approx(height)
    assert found.heights[6].low < height < found.heights[6].high
    assert found.camera.value == pytest.approx(3)
    assert sun.tilt_of(pairs, STREET, STREET_FOCAL) == pytest.approx(tilt, abs=0.06)


def test_the_range_holds_the_truth_when_the_marks_are_a_little_off():
    random, held = np.random.default_rng(1), 0
    for _ in range(30):
        moved = [
            pair._replace(**{end: tuple(getattr(pair, end) + random.uniform(-0.7, 0.7, 2)) for end in ("start", "end")})
            for pair in street()
        ]
        height = measure(tuple(moved)).heights[6]
        held += height.low < 1.8 < height.high
        assert height.high - height.low < 0.2
    assert held >= 28


def test_the_words_give_the_height_or_what_is_lacking():
    pairs = street()
    assert words(pairs).startswith("Upright 7 is 1.80 m (1.7")
    assert (
        words(pairs[:4])
        == "For heights, mark 1 more “level, another way” and 2 more “upright” and one upright's known height."
    )
    pairs[1] = pairs[1]._replace(end=(pairs[1].end[0] + 40, pairs[1].end[1]))
    assert words(pairs).startswith("The lines marked “level, one way” do not meet in one point")
    assert measure(tuple(pairs)).heights == {}


def test_a_plain_length_is_in_proportion_to_a_known_one():
    pairs = [Pair((0, 0), (300, 400), 1, 1, Line.LENGTH, 2.0), Pair((10, 10), (10, 135), 1, 1, Line.LENGTH)]
    assert "Line 1 is 500 ± 2 pixels. Line 2 is 125 ± 2 pixels, or 0.50 m (0.49 to 0.51)" in words(pairs)


def test_the_horizon_of_a_level_camera_is_drawn_through_the_middle():
    horizon = drawing(Kind.RULER, street(tilt=0), (0, 0, 1200, 900)).shades[-1]
    assert horizon.colour == REGION
    assert np.array(sorted(horizon.corners)) == pytest.approx(np.array([(0, 450), (1200, 450)]))


GREENWICH = Sighting("2021-06-21 13:02+01:00", 51.48, 0.0, STREET_FOCAL, -10, 2)
"""True noon at midsummer."""


def test_the_sun_at_noon_on_the_solstice():
    assert sun.position(GREENWICH) == pytest.approx((90 - 51.48 + 23.44, 180), abs=0.2)
    assert sun.position(Sighting("2021-12-21 11:58+00:00", -33.9, 0.0))[0] == pytest.approx(90 - 33.9 + 23.44, abs=0.2)


@pytest.mark.parametrize("heading", [0, 70, 180, 300])
def test_shadows_fit_their_own_time_and_no_other(heading):
    pairs = tuple(sunlit_posts(61.96, 180 - heading))

    def fits(**changes):
        return sun.compare(GREENWICH._replace(**changes), pairs, STREET).fits

    assert fits()
    assert fits(heading=heading, heading_error=5)
    assert fits(heading=(heading + 120) % 360, heading_error=5) is False
    assert fits(time="2021-06-21 18:30+01:00") is False
    assert fits(time="2021-12-21 12:00+00:00") is False
    assert fits(tilt=None) is None


def test_night_is_said_and_no_place_is_named():
    night = GREENWICH._replace(time="2021-06-21 01:00+01:00")
    assert "below the horizon" in sun.statement(night, sun.compare(night, (), STREET))
    day = sun.statement(GREENWICH, sun.compare(GREENWICH, (), STREET))
    assert "62° high" in day
    assert "0.53 times" in day
    assert "51" not in day


@pytest.mark.parametrize(
    ("change", "message"),
    [({"time": "2021-06-21 13:00"}, "offset from UTC"), ({"latitude": None}, "latitude"), ({"tilt": np.nan}, "tilt")],
)
def test_a_time_without_its_zone_or_a_place_is_refused(change, message):
    with pytest.raises(SettingsError, match=message):
        sun.check(GREENWICH._replace(**change))


def test_what_the_file_records_is_offered(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(IFD.Exif).update(
        {
            Base.DateTimeOriginal: "2021:06:21 13:02:00",
            Base.OffsetTimeOriginal: "+01:00",
            Base.FocalLengthIn35mmFilm: 26,
        }
    )
    exif.get_ifd(IFD.GPSInfo).update(
        {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (51, 30, 0), GPS.GPSLongitudeRef: "W", GPS.GPSLongitude: (1, 0, 0)}
        | {GPS.GPSImgDirection: 70.2}
    )
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif)
    found = sun.recorded((tmp_path / "a.jpg").read_bytes(), STREET, street(tilt=0))
    assert found == Sighting("2021-06-21 13:02:00+01:00", 51.5, -1.0, 26, 0, heading=70)
    sun.check(found)
