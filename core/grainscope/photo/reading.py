"""From a file to a `Photo`."""

import hashlib
import io
from pathlib import Path

import numpy as np
from PIL import Image, JpegImagePlugin

from grainscope.errors import GrainscopeError
from grainscope.photo.model import JpegCoding, Photo


class UnreadablePhoto(GrainscopeError):
    """The file is no photo that can be analysed; the message says why."""


def read_photo(path: Path | str) -> Photo:
    return decode_photo(Path(path).read_bytes())


def decode_photo(data: bytes) -> Photo:
    try:
        image = Image.open(io.BytesIO(data))
        pixels = np.asarray(image.convert("RGB"))
    except OSError as error:
        raise UnreadablePhoto("The file is not an image.") from error
    jpeg = None
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        tables = tuple(np.array(image.quantization[layer[3]], np.int32).reshape(8, 8) for layer in image.layer)
        jpeg = JpegCoding(tables, (image.layer[0][2], image.layer[0][1]), "progressive" in image.info, "YCbCr")
    orientation = image.getexif().get(0x0112, 1)
    return Photo(
        pixels,
        orientation=orientation if orientation in range(1, 9) else 1,
        format="JPEG" if jpeg else str(image.format),
        lossy=jpeg is not None,
        jpeg=jpeg,
        sha256=hashlib.sha256(data).hexdigest(),
        data=data,
    )
