"""The video formats that are read, told by their first bytes. Importing this loads no decoder."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grainscope.photo.formats import UnreadablePhoto, format_of
from grainscope.photo.reading import opened

HEAD_BYTES = 4096
VIDEO = " video"
"""How the format of a video ends, in its description and its traits: `MP4 video`."""


class UnreadableVideo(UnreadablePhoto):
    """The video, or one frame of it, cannot be decoded."""


class Format(NamedTuple):
    demuxer: str
    """It is named, never guessed: some of FFmpeg's, such as those of playlists, open other files and addresses."""
    signature: bytes
    indexed: bool = True
    """Whether its packets are found by their times. In the others, times can jump or be absent."""


_START = rb"\0\0\0?\x01"
FORMATS = {
    "QuickTime": Format("mov", rb"....ftypqt  |\0...(moov|wide)|....mdat"),
    "MP4": Format("mov", rb"....ftyp(?!M4[ABP] |jp[2xm] |jxl )"),
    "Matroska": Format("matroska", rb"\x1a\x45\xdf\xa3"),
    "AVI": Format("avi", rb"RIFF....AVI "),
    "ASF": Format("asf", rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11"),
    "FLV": Format("flv", rb"FLV\x01"),
    "Dahua DAV": Format("dhav", rb"DHAV[\xf0\xf1\xfc\xfd]|DAHUA.*DHAV", False),
    "MPEG": Format("mpeg", rb"\0\0\x01\xba|IMKH.{36}\0\0\x01\xba", False),  # Hikvision puts a header first.
    "MPEG-TS": Format("mpegts", rb"(?=.*\0)(?:(?:G.{187}){5}|(?:....G.{187}){5})", False),
    # A bare stream starts with its parameter sets, perhaps after a delimiter or a message.
    "Raw H.264": Format(
        "h264", rb"(?:%b[\x06\x09].{1,1000}?)?%b[\x27\x47\x67][BMXdnz\xf4].*%b[\x28\x48\x68]" % ((_START,) * 3), False
    ),
    "Raw HEVC": Format("hevc", rb"(?:%b\x46\x01.)?%b\x40\x01.*%b\x42\x01" % ((_START,) * 3), False),
}
SIGNATURES = {name: re.compile(each.signature, re.DOTALL) for name, each in FORMATS.items()}
BARE = ("Raw H.264", "Raw HEVC")
"""They record no times."""


def video_format(head: bytes) -> str:
    """Name the format of a file that starts so; empty if it is no video."""
    return "" if format_of(head) else next((name for name, each in SIGNATURES.items() if each.match(head)), "")


def is_video_file(path: Path) -> bool:
    with suppress(UnreadablePhoto), opened(path) as file:
        return bool(video_format(file.read(HEAD_BYTES)))
    return False


def clock(seconds: float) -> str:
    """Write a time as `1:02.040`, or `1:01:02.040` from an hour on."""
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{thousandths / 1000:06.3f}"
