"""A frame of a video as a PNG file that says what it is, so that it is treated as one wherever it is opened."""

import struct
import zlib
from typing import Any

from numpy.typing import NDArray

_LABEL = b"tEXtGrainscope video frame\0"
_HEADER_END = 33
"""A PNG's signature and IHDR chunk have fixed sizes. The label's chunk comes straight after them."""


def frame_file(pixels: NDArray[Any], number: int, seconds: float, colour: tuple[int, int] | None = None) -> bytes:
    """Make a PNG of upright RGB pixels, of 8 or 16 bits. `colour` gives HDR's primaries and transfer function."""
    import imagecodecs

    png = bytes(imagecodecs.png_encode(pixels, level=3))
    chunks = [_LABEL + f"Frame {number}, at {seconds:.3f} s".encode()]
    chunks += [b"cICP" + bytes((*colour, 0, 1))] if colour else []
    added = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    return png[:_HEADER_END] + b"".join(added) + png[_HEADER_END:]


def is_video_frame(data: bytes) -> bool:
    return data.startswith(b"\x89PNG") and data.startswith(_LABEL, _HEADER_END + 4)
