"""Generated video clips in which the camera pans and something moves."""

import io
from functools import cache

import av
import cv2
import numpy as np

from tests.container_files import video_file


@cache
def footage(seed=0, count=100, path=0):
    """At 25 frames a second. One `seed` is one scene; another `path` is another recording of it."""
    rng = np.random.default_rng(seed)
    scene = cv2.resize(rng.integers(30, 220, (12, 40, 3), np.uint8), (480, 144), interpolation=cv2.INTER_CUBIC)
    frames = []
    for at in range(count):
        frame = scene[20:116, (left := at * (seed % 2)) : left + 128].copy()
        centre = 64 + 50 * np.sin(at / (17 + 6 * path) + path), 48 + 30 * np.cos(at / (11 + 3 * path))
        frames.append(cv2.circle(frame, tuple(round(16 * each) for each in centre), 16 * 14, (250, 240, 20), -1, 16, 4))
    return frames


def clip(frames, format="mp4", **options):
    return video_file(frames, format, "libx264", **{"crf": "18", "qmax": "51", "preset": "veryfast", **options})


def remuxed(data, format, skip=0, later=0):
    """The same packets in another container. An MP4 hides the first `skip` frames; `later` is in seconds."""
    with av.open(io.BytesIO(data)) as source, av.open(file := io.BytesIO(), "w", format) as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.size:
                shift = round((later - skip / 25) / packet.time_base)
                packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                target.mux(packet)
    return file.getvalue()
