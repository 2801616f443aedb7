import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.video.formats import UnreadableVideo, clock
from grainscope.video.reader import Video
from grainscope.video.summary import summarise_video
from tests.container_files import numbered_frame, video_file


def number_shown(frame):
    return round((float(frame.pixels[30:, 4:20].mean()) / (257 if frame.pixels.dtype == np.uint16 else 1) - 20) / 5)


@pytest.mark.parametrize(
    ("format", "codec"),
    [
        ("mp4", "libx264"),
        ("mov", "mpeg4"),
        ("matroska", "libx264"),
        ("avi", "mpeg4"),
        ("avi", "libx264"),
        ("mpegts", "libx264"),
        ("vob", "mpeg2video"),
    ],
)
def test_any_frame_is_reached_from_any_other(format, codec):
    with Video(io.BytesIO(video_file(format=format, codec=codec, crf="10"))) as video:
        assert video.count() == 30
        for number in (1, 2, 3, 17, 16, 30, 11, 10, 9, 21, 29, 1):
            frame = video.frame(number)
            assert (number_shown(frame), frame.seconds) == (number, pytest.approx((number - 1) / 25))
        assert [video.shown_at(seconds) for seconds in (0, 0.039, 0.04, 1.19)] == [1, 1, 2, 30]
        strip = video.strip(5, 64)
        assert [number_shown(each) for each in strip] == [each.number for each in strip]
        assert len({each.number for each in strip}) == 5
        with pytest.raises(UnreadableVideo, match="frames 1 to 30"):
            video.frame(31)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_frame_is_turned_as_a_player_shows_it(rotation):
    with Video(io.BytesIO(video_file(rotation=rotation))) as video:
        facts, expected = video.describe(64)[0], np.rot90(numbered_frame(5), -rotation // 90)
        assert (facts.rotation, facts.height, facts.width) == (rotation, *expected.shape[:2])
        assert np.abs(video.frame(5).pixels.astype(int) - expected).mean() < 4


def test_ten_bits_are_kept():
    with Video(io.BytesIO(video_file(codec="libx264", pixel_format="yuv420p10le", crf="10"))) as video:
        frame = video.frame(7)
        assert (video.describe(8)[0].bit_depth, frame.pixels.dtype, number_shown(frame)) == (10, np.uint16, 7)


def test_metadata_is_read_and_the_position_stays_in_its_own_field():
    tags = {"make": "Apple", "model": "iPhone 13", "creationdate": "2024-05-06T07:08:09+0200"}
    tags = {
        f"com.apple.quicktime.{key}": value
        for key, value in (*tags.items(), ("location.ISO6709", "+50.9375-006.9603+053.0/"))
    }
    summary = summarise_video(io.BytesIO(video_file(format="mov", tags=tags)))
    assert (summary.camera, summary.date) == ("Apple iPhone 13", "2024-05-06 07:08:09+02:00")
    assert (summary.position.latitude, summary.position.longitude) == (50.9375, -6.9603)
    assert "9375" not in str(replace(summary, position=None))


@given(st.integers(0, 10**8))
def test_a_clock_reads_back_as_its_time(thousandths):
    parts = reversed(clock(thousandths / 1000).split(":"))
    assert sum(float(part) * 60**power for power, part in enumerate(parts)) == pytest.approx(thousandths / 1000)
