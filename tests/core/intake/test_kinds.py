import io

import av
import numpy as np
import pytest

from grainscope.intake.kinds import Kind, kind_of
from grainscope.video.formats import UnreadableVideo
from grainscope.video.reader import Video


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


def test_icons_and_stickers_are_told_from_photos():
    icons = [("PNG", 96, 96), ("WebP", 512, 430), ("PNG", 512, 512)]
    photos = [("JPEG", 96, 96), ("PNG", 1080, 2340), ("PNG", 96, 96, "Acme"), ("", 0, 0)]
    assert {kind_of(*each) for each in icons} == {Kind.ICON}
    assert {kind_of(*each) for each in photos} == {Kind.PHOTO}
