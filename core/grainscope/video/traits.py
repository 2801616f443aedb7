"""How a video file is built: what its writer and its encoder chose, and the scene did not."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from grainscope.photo.metadata.tags import unlabelled_text
from grainscope.photo.origin.traits import MAX_NAMES, SIZE, Traits
from grainscope.video.boxes import Box, video_tracks
from grainscope.video.container import Container, sample_entry
from grainscope.video.formats import VIDEO

MOST_SENT = 1280
"""The longer side to which messengers reduce a video, at most."""
RICH = {"hevc": 0.05, "": 0.11}
"""Bits a pixel and frame. Cameras spend more than this, and programs that shrink a video for sending spend less."""
SCREEN = 1.85
"""Sensors are read wide, and turned by a tag. What is stored taller than this is a phone's screen."""
FITFUL = 0.05
"""A screen is recorded when it changes. If this share of frames last much longer than the last, no sensor set them."""
_OPTIONAL = {"edts", "tref", "tapt", "udta", "meta", "ctts", "cslg", "stss", "sdtp", "sgpd", "sbgp", "free", "uuid"}
_ENCODER = re.compile(rb"x264 - core \d+|x265 \(build \d+\)|Lavc\d+\.\d+\.\d+")


def read_traits(container: Container) -> Traits:
    track, sequence = container.track, container.track.stream.sequence
    sound = (re.sub("_.*", "", each) for each in container.codecs if each != track.codec)
    traits = {
        "format": container.format + VIDEO,
        "parameter sets": " ".join(map(str, map(int, sequence))) if sequence else track.codec,
        "shape": "wide" if track.width > track.height else "screen" if track.height > SCREEN * track.width else "tall",
        "size": "small" if max(track.width, track.height) <= MOST_SENT else "large",
        SIZE: str(max(track.width, track.height)),
    }
    if tracks := video_tracks(container.boxes):
        return traits | _of_boxes(container, tracks[0])
    return traits | {"writer": _run([track.codec, *sound])}


def encoder_of(container: Container) -> str:
    """Give the name that a software encoder has left in the stream, such as `x264 - core 164`."""
    entries = (sample_entry(track).read(78) for track in video_tracks(container.boxes)[:1])
    found = _ENCODER.search(b"".join((container.track.lead, container.track.extradata, *entries)))
    return found[0].decode() if found else ""


def _of_boxes(container: Container, track: Box) -> Traits:
    root, movie = container.boxes, container.boxes["moov"]
    brands, layout = root["ftyp"].read(48), _run(box.name for box in root.children if box.name != "beam")
    handler = re.sub(r"[^ -~]", "", unlabelled_text(track["mdia/hdlr"].read(64)[24:])).strip()
    # A recorder cannot know its index before the end, so it writes it last or leaves room. An export packs it tightly.
    # A Live Photo is cut from a running recording, and has an identifier instead.
    as_recorded = bool(movie["free"]) or bool(container.tag("content.identifier"))
    return {
        "format": "MP4" + VIDEO,
        "writer": f"{handler}: {_run(_skeleton(track))}",
        "brands": f"{unlabelled_text(brands[:4])} {int.from_bytes(brands[4:8])} {unlabelled_text(brands[8:])}",
        "layout": layout.replace(" moof mdat", ""),
        "index": "moved to the front" if re.search(r"moov (wide |uuid )?mdat", layout) else "in place",
        "finish": "as recorded" if as_recorded else "plain",
        "records": _run(sorted({box.name for box in movie["udta"].children} & {"thmb", "Xtra", "meta", "©TIM"})),
        "device": "Apple" if container.tag("quicktime.model") else "other",
        **_of_frames(container, track),
    }


def _of_frames(container: Container, track: Box) -> Traits:
    table, coded = track["mdia/minf/stbl"], container.track
    runs = table["stts"].read(8 + 8 * 512)[8:]
    counts, lengths = np.frombuffer(runs, ">u4", len(runs) // 8 * 2).astype(float).reshape(-1, 2).T
    lurches = (lengths[1:] > 1.7 * lengths[:-1]).sum()
    sizes = table["stsz"].read(12 + 4 * 512)
    first = np.frombuffer(sizes[12:], ">u4", len(sizes[12:]) // 4)
    bits = 8 * (float(first.mean()) if len(first) else int.from_bytes(sizes[4:8])) / max(1, coded.width * coded.height)
    return {
        "pace": "fitful" if lurches > max(2, FITFUL * counts.sum()) else "steady",
        "bit rate": "high" if bits >= RICH.get(coded.codec, RICH[""]) else "low",
    }


def _skeleton(box: Box) -> Iterator[str]:
    for child in box.children:
        if child.name not in _OPTIONAL:
            yield child.name.replace("co64", "stco")
            yield from _skeleton(child) if child.name != "stsd" else ()


def _run(names: Iterable[str]) -> str:
    return " ".join([name for name, _ in groupby(names)][:MAX_NAMES]) or "none"
