"""What a video's container records about itself and its tracks. Nothing is decoded, and length costs nothing."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from grainscope.photo.metadata.tags import unlabelled_text
from grainscope.video.bitstream import Stream
from grainscope.video.boxes import Box, read_boxes, video_tracks
from grainscope.video.demuxing import decoding, open_container, packets, picture_streams, require_video
from grainscope.video.formats import FORMATS

LEAD_BYTES, MAX_TAG = 1 << 14, 1 << 18
_CODECS = {"avc1": "h264", "avc3": "h264", "hvc1": "hevc", "hev1": "hevc", "dvh1": "hevc", "mp4v": "mpeg4"}
_WITHOUT_DECODING = {"codec_whitelist": "none", "probesize": "200000"}
_OF_3GPP = ("auth", "titl", "dscp", "perf", "cprt")
_OF_MAKERS = ("FIRM", "CNCV", "CNMN", "CNFV", "manu", "modl", "kywd")


@dataclass(frozen=True)
class Track:
    codec: str = ""
    width: int = 0
    height: int = 0
    """As stored."""
    extradata: bytes = b""
    lead: bytes = b""
    """The start of its first packet, where encoders and cameras leave messages."""

    @property
    def stream(self) -> Stream:
        return Stream(self.codec, self.extradata)


@dataclass(frozen=True, eq=False)
class Container:
    """It reads on from its file, which must stay open."""

    format: str
    head: bytes
    boxes: Box
    """Empty unless it is an MP4 or QuickTime file."""
    tags: tuple[tuple[str, str], ...]
    """Every text that it records by name, the place included."""
    track: Track
    """The first of video."""
    codecs: tuple[str, ...]
    """Of every track, in order."""

    def tag(self, *endings: str) -> str:
        """Give the first tag whose name ends so, in any letter case. Earlier endings come first."""
        return next((text for end in endings for name, text in self.tags if name.lower().endswith(end)), "")


def read_container(file: IO[bytes]) -> Container:
    format = require_video(file)
    file.seek(0)
    head = file.read(LEAD_BYTES)
    if FORMATS[format].demuxer == "mov":  # FFmpeg would read the place of every frame first.
        root = read_boxes(file)
        codecs = (entry.name for each in root["moov"].all("trak") for entry in each["mdia/minf/stbl/stsd"].children[:1])
        tags = tuple((name, text) for name, value in _tags(root) if (text := value.strip("\0 ")))
        return Container(format, head, root, tags, next(map(_track, video_tracks(root)), Track()), tuple(codecs))
    with decoding(), open_container(file, **_WITHOUT_DECODING) as opened:
        named, track = dict(opened.metadata), Track()
        for stream in picture_streams(opened)[:1]:
            named = {f"track {name}": text for name, text in stream.metadata.items()} | named
            if coder := stream.codec_context:
                lead = next((bytes(each)[:LEAD_BYTES] for each in packets(opened, stream)), b"")
                track = Track(coder.name, coder.width, coder.height, coder.extradata or b"", lead)
        codecs = (each.codec_context.name for each in opened.streams if each.codec_context)
        tags = tuple((name, text.strip()) for name, text in reversed(named.items()) if text.strip())
        return Container(format, head, Box(io.BytesIO()), tags, track, tuple(codecs))


def sample_entry(track: Box) -> Box:
    return next(iter(track["mdia/minf/stbl/stsd"].children), Box(track.file))


def _track(track: Box) -> Track:
    entry, table = sample_entry(track), track["mdia/minf/stbl"]
    width, height = struct.unpack(">24xHH", entry.read(28).ljust(28, b"\0"))
    start = int.from_bytes(table["stco"].read(12)[8:] or table["co64"].read(16)[8:])
    lead = Box(track.file, "", start, start + LEAD_BYTES).read() if 0 < start < 1 << 48 else b""
    return Track(_CODECS.get(entry.name, entry.name), width, height, (entry["avcC"] or entry["hvcC"]).read(), lead)


def _tags(root: Box) -> Iterator[tuple[str, str]]:
    movie = root["moov"]
    for meta in (movie["meta"], movie["udta/meta"], root["meta"], *(each["meta"] for each in video_tracks(root))):
        keys = _keys(meta["keys"].read(MAX_TAG))
        for item in meta["ilst"].children:
            data, name = item["data"].read(MAX_TAG), keys.get(int.from_bytes(item.name.encode("latin-1")), item.name)
            if data[:4] == b"\0\0\0\1":  # Other types are numbers and pictures.
                yield item["name"].read(200)[4:].decode("latin-1") or name, unlabelled_text(data[8:])
            elif data[:4] == b"\0\0\0\x17" and len(data) == 12:
                yield name, f"{struct.unpack('>f', data[8:])[0]:g}"
    for box in (*movie["udta"].children, *movie["udta/smta"].all("mdln")):
        if box.name.startswith("©"):
            body = box.read(MAX_TAG)
            yield box.name, unlabelled_text(body[16:] if body[4:8] == b"data" else body[4:][: int.from_bytes(body[:2])])
        elif box.name in (*_OF_3GPP, *_OF_MAKERS, "mdln"):
            body = box.read(200)
            yield box.name, unlabelled_text(body[6 * (body[:4] == bytes(4)) :].partition(b"\0")[0])


def _keys(body: bytes) -> dict[int, str]:
    """Name QuickTime's items, which go by their number in this list."""
    keys: dict[int, str] = {}
    position = 8
    while (length := int.from_bytes(body[position : position + 4])) >= 8:
        keys[len(keys) + 1] = unlabelled_text(body[position + 8 : position + length])
        position += length
    return keys
