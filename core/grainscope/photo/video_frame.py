"""A frame of a video as a PNG file that says what it is, so that it is treated as one wherever it is opened."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from grainscope.photo.containers.chunks import first_body, png_chunk, png_chunks
from grainscope.photo.hdr import HDR, tone_mapped

_LABEL = b"tEXtGrainscope video frame\0"
_HEADER_END = 33
"""A PNG's signature and IHDR chunk have fixed sizes. The label's chunk comes straight after them."""


def frame_file(pixels: NDArray[Any], number: int, seconds: float, colour: tuple[int, int] | None = None) -> bytes:
    """Make a PNG of upright RGB pixels, of 8 or 16 bits. `colour` gives HDR's primaries and transfer function."""
    import imagecodecs

    png = bytes(imagecodecs.png_encode(pixels, level=3))
    chunks = [_LABEL + f"Frame {number}, at {seconds:.3f} s".encode()]
    chunks += [b"cICP" + bytes((*colour, 0, 1))] if colour else []
    return png[:_HEADER_END] + b"".join(map(png_chunk, chunks)) + png[_HEADER_END:]


def for_the_screen(data: bytes) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """Give what turns a file's pixels into those to show: tone mapping for a frame of HDR video, and else nothing."""
    colour = first_body(islice(png_chunks(data), 3), "cICP") if is_video_frame(data) else b""
    if len(colour) == 4 and colour[1] in HDR and data[24:26] == b"\x10\2":  # It is 16-bit RGB.
        return lambda pixels: tone_mapped(pixels, colour[0], colour[1])
    return lambda pixels: pixels


def is_video_frame(data: bytes) -> bool:
    return data.startswith(b"\x89PNG") and data.startswith(_LABEL, _HEADER_END + 4)
