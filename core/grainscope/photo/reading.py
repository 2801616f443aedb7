"""From a file to a `Photo`."""

import hashlib
import io
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from grainscope.photo.formats import MAX_BYTES, SIGNATURE_BYTES, UnreadablePhoto, refuse_oversized, require_format
from grainscope.photo.header import claimed_shape
from grainscope.photo.model import Photo
from grainscope.runtime.paths import reachable

__all__ = ["UnreadablePhoto", "claimed_pixels", "decode_photo", "opened", "read_file", "read_photo"]

QUICKLY_HASHED_BYTES = 1 << 27


def read_photo(path: Path | str) -> Photo:
    """Raises `UnreadablePhoto`, whatever is wrong with the file or the path."""
    try:
        return decode_photo(read_file(path))
    except UnreadablePhoto as error:
        with suppress(UnreadablePhoto), opened(path) as stream:
            if stream.seek(0, io.SEEK_END) <= QUICKLY_HASHED_BYTES:
                stream.seek(0)
                error.sha256 = hashlib.sha256(stream.read()).hexdigest()
        raise


def decode_photo(data: bytes, inverted: bool = False) -> Photo:
    """`inverted` is for a JPEG out of a PDF whose page shows the opposite of each sample."""
    name = require_format(data)
    refuse_oversized(*claimed_shape(io.BytesIO(data), name))
    decode = _decoder(name, inverted)
    try:
        photo = decode(data)
    except UnreadablePhoto:
        raise
    except MemoryError as error:
        raise UnreadablePhoto(f"There is not enough free memory to decode this {name} file.") from error
    except Exception as error:  # Each library has errors of its own, and a damaged file can raise any of them.
        detail = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise UnreadablePhoto(f"The {name} file is damaged, cut off or of a kind not supported ({detail}).") from error
    if not photo.pixels.size:
        raise UnreadablePhoto(f"The {name} file holds no pixels.")
    return replace(photo, sha256=hashlib.sha256(data).hexdigest(), data=data)


def read_file(path: Path | str) -> bytes:
    """The bytes of an image file. Anything else, or anything too large, is refused by its header alone."""
    with opened(path) as stream:
        refuse_oversized(*claimed_shape(stream, require_format(stream.read(SIGNATURE_BYTES))))
        size = stream.seek(0, io.SEEK_END)
        if size > MAX_BYTES:
            raise UnreadablePhoto(f"The file has {size:,} bytes, which is over the limit of {MAX_BYTES >> 30} GiB.")
        stream.seek(0)
        return stream.read(size)


def claimed_pixels(path: Path | str) -> int:
    """How many pixels the header claims; 0 if it does not tell, or the file cannot be read."""
    try:
        with opened(path) as stream:
            rows, columns = claimed_shape(stream, require_format(stream.read(SIGNATURE_BYTES)))
    except UnreadablePhoto:
        return 0
    return rows * columns


@contextmanager
def opened(path: Path | str) -> Iterator[IO[bytes]]:
    """An ordinary file, open for reading. Opening a pipe or a device instead could wait for ever."""
    try:
        path = reachable(Path(path))
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            os.scandir(path).close()  # If it cannot be listed, that is the thing to say.
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a pipe, socket or device"
            raise UnreadablePhoto(f"This is {kind}, not an image file.")
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError as error:
        raise UnreadablePhoto("The file does not exist.") from error
    except OSError as error:
        raise UnreadablePhoto(f"The file cannot be read ({error.strerror or error}).") from error
    except MemoryError as error:
        raise UnreadablePhoto("There is not enough free memory to read the file.") from error


def _decoder(format_name: str, inverted: bool) -> Callable[[bytes], Photo]:
    match format_name:
        case "JPEG":
            from grainscope.photo.decoders import jpeg

            return partial(jpeg.decode, inverted=inverted)
        case "PNG":
            from grainscope.photo.decoders.png import decode
        case "TIFF":
            from grainscope.photo.decoders.tiff import decode
        case "HEIC":
            from grainscope.photo.decoders.heic import decode
        case "AVIF":
            from grainscope.photo.decoders.avif import decode
        case "JPEG XL":
            from grainscope.photo.decoders.jxl import decode
        case "JPEG 2000":
            from grainscope.photo.decoders.jpeg2000 import decode
        case "RAW":
            from grainscope.photo.decoders.raw import decode
        case _:
            from grainscope.photo.decoders.plain import decode
    return decode
