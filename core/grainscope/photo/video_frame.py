"""A frame of a video as a PNG file that says what it is, so that it is treated as one wherever it is opened."""

import struct
import zlib
from typing import Any

from numpy.typing import NDArray

_LABEL = b"tEXtGrainscope video frame\0"
_HEADER_END = 33
"""A PNG's signature and IHDR chunk have fixed sizes. The label's chunk comes straight after them."""


def frame_file(pixels: NDArray[Any], number: int, seconds: float) -> bytes:
    """`pixels` are upright RGB, of 8 or 16 bits."""
    import imagecodecs

    png = bytes(imagecodecs.png_encode(pixels, level=3))
    chunk = _LABEL + f"Frame {number}, at {seconds:.3f} s".encode()
    label = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:_HEADER_END] + label + png[_HEADER_END:]


def is_video_frame(data: bytes) -> bool:
    return data.startswith(b"\x89PNG") and data.startswith(_LABEL, _HEADER_END + 4)
