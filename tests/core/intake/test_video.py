import io

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grainscope.intake.kinds import Kind, kind_of
from grainscope.intake.video import UnreadableVideo, Video, clock
from tests.container_files import numbered_frame, video_file
from tests.photo_files import mutations

PLAIN = video_file()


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
    with Video(io.BytesIO(video_file(format="mov", tags=tags))) as video:
        facts = video.describe(8)[0]
    assert (facts.camera, facts.date, facts.position) == (
        "Apple iPhone 13",
        "2024-05-06 07:08:09+02:00",
        (50.9375, -6.9603),
    )
    assert "9375" not in str([facts.rows(), facts.tags])


def test_a_voice_message_is_no_video_and_a_playlist_is_never_opened(walk):
    with av.open(file := io.BytesIO(), "w", "mp4") as sound:
        stream, silence = (
            sound.add_stream("aac", 8000),
            av.AudioFrame.from_ndarray(np.zeros((1, 2048), np.float32), "fltp", "mono"),
        )
        silence.sample_rate = 8000
        sound.mux([*stream.encode(silence), *stream.encode()])
    assert walk(file.getvalue(), "voice.mp4").left[""].detail == "It holds only sound."
    with pytest.raises(UnreadableVideo, match="not a video"):
        Video(io.BytesIO(b"ffconcat version 1.0\nfile other.mp4\n"))


@given(mutations(PLAIN))
def test_a_damaged_video_gives_a_frame_or_a_message(data):
    try:
        with Video(io.BytesIO(data)) as video:
            video.describe(16)
            assert video.frame(video.count()).pixels.ndim == 3
    except UnreadableVideo as error:
        message = str(error)
    else:
        return
    assert message.endswith(".")


@given(st.integers(0, 10**8))
def test_a_clock_reads_back_as_its_time(thousandths):
    parts = reversed(clock(thousandths / 1000).split(":"))
    assert sum(float(part) * 60**power for power, part in enumerate(parts)) == pytest.approx(thousandths / 1000)


def test_icons_and_stickers_are_told_from_photos():
    icons = [("PNG", 96, 96), ("WebP", 512, 430), ("PNG", 512, 512)]
    photos = [("JPEG", 96, 96), ("PNG", 1080, 2340), ("PNG", 96, 96, "Acme"), ("", 0, 0)]
    assert {kind_of(*each) for each in icons} == {Kind.ICON}
    assert {kind_of(*each) for each in photos} == {Kind.PHOTO}
