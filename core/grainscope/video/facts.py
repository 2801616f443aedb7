"""What a video's pictures are like: their size, depth, rate and coding."""

from dataclasses import dataclass

import av
from av.container import InputContainer

from grainscope.photo.hdr import HDR
from grainscope.video.demuxing import picture_streams
from grainscope.video.formats import BARE, clock
from grainscope.video.pixels import bit_depth

_CODECS = {"h264": "H.264", "hevc": "HEVC", "mpeg4": "MPEG-4", "mjpeg": "Motion JPEG", "h263": "H.263"}
_UNSPECIFIED = 2


@dataclass(frozen=True)
class VideoFacts:
    format: str
    codec: str
    width: int
    height: int
    bit_depth: int
    rotation: int
    """Degrees clockwise by which a player turns it. `width` and `height` are those after the turn."""
    seconds: float | None
    frame_rate: float | None
    has_sound: bool
    tracks: tuple[str, ...]
    """The stored size of every video track, such as `1920 × 1080`."""
    pixel_shape: float
    """A stored pixel's width over its height."""
    interlaced: bool
    hdr: str
    """`HLG`, `PQ` or nothing."""
    names_colours: bool
    """Whether it says how its values become RGB."""

    @property
    def remarks(self) -> list[str]:
        """What a reader must know so as not to misread a frame or a time."""
        said = {
            f"It has {len(self.tracks)} video tracks: {', '.join(self.tracks)}.": len(self.tracks) > 1,
            f"It is HDR ({self.hdr}). It is shown tone-mapped, and a frame that is kept has its own values.": self.hdr,
            "It is interlaced: each frame holds two moments, on alternate lines.": self.interlaced,
            f"Its pixels are {self.pixel_shape:.3g} times as wide as high. It is shown stretched, and a frame that is "
            "kept is not.": abs(self.pixel_shape - 1) > 0.005,
            "It does not name its colour matrix. BT.601 is used, as FFmpeg does; players may use BT.709.": (
                not self.names_colours and min(self.width, self.height) >= 720
            ),
            "A bare stream records no times. Those given follow from its nominal frame rate.": self.format in BARE,
        }
        return [remark for remark, holds in said.items() if holds]

    @property
    def further_tracks(self) -> tuple[str, ...]:
        return tuple(f"video track {number}, {size}" for number, size in enumerate(self.tracks[1:], 2))

    def rows(self) -> list[tuple[str, str]]:
        turned = f", after a turn of {self.rotation}° clockwise" if self.rotation else ""
        rows = [
            ("Format", f"{self.format}, {self.codec}, {self.bit_depth} bits"),
            ("Size", f"{self.width:,} × {self.height:,} pixels{turned}"),
            ("Length", clock(self.seconds) if self.seconds else ""),
            ("Frame rate", f"{self.frame_rate:.4g} a second on average" if self.frame_rate else ""),
            ("Sound", "yes" if self.has_sound else "none"),
            ("Remarks", " ".join(self.remarks)),
        ]
        return [(name, value) for name, value in rows if value]


def read_facts(format: str, container: InputContainer, stream: av.VideoStream, first: av.VideoFrame) -> VideoFacts:
    rotation, name = -round(first.rotation / 90) % 4 * 90, stream.codec_context.codec.canonical_name
    width, height = (first.height, first.width) if rotation % 180 else (first.width, first.height)
    decoders = [each.codec_context for each in picture_streams(container)]
    timed = container.duration and format not in ("MPEG", "MPEG-TS", "Dahua DAV")  # Their clocks can jump.
    rate = stream.guessed_rate if format in BARE else stream.average_rate or stream.guessed_rate
    return VideoFacts(
        format,
        _CODECS.get(name, name.upper()),
        width,
        height,
        bit_depth(first),
        rotation,
        (container.duration or 0) / av.time_base if timed else None,
        float(rate) if rate else None,
        bool(container.streams.audio),
        tuple(f"{each.width} × {each.height}" if each else "unreadable" for each in decoders),
        float(stream.sample_aspect_ratio or 1),
        bool(first.interlaced_frame),
        HDR.get(first.color_trc, ""),
        first.colorspace != _UNSPECIFIED,
    )
