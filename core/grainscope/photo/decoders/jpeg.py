"""JPEG, MPO included, exactly as libjpeg-turbo decodes it by default."""

import struct
from typing import Any

import numpy as np
import simplejpeg
from numpy.typing import NDArray

from grainscope.photo.containers.jpeg import APP2, SOS, Header, read_header
from grainscope.photo.decoders import jpeg_damage
from grainscope.photo.decoders.samples import CMYK_REMARK, cmyk_to_rgb, frame_remarks, full_range
from grainscope.photo.exif import exif_orientation
from grainscope.photo.formats import UnreadablePhoto
from grainscope.photo.model import Photo

_OUTPUT = {"grey": "GRAY", "CMYK": "CMYK", "YCbCr": "RGB", "RGB": "RGB"}
_NUMBER_OF_IMAGES = 0xB001


def decode(data: bytes) -> Photo:
    header = read_header(data)
    if not header.components or header.segments[-1].marker != SOS:
        raise UnreadablePhoto("The JPEG file is cut off or damaged before its picture begins.")
    samples, damage = decode_samples(data, header, _OUTPUT[header.colour_model])
    pixels = full_range(samples, header.precision)
    remarks = frame_remarks(_pictures(header), "pictures (previews, depth or gain maps, or other views)")
    if header.colour_model == "CMYK":
        pixels, remarks = cmyk_to_rgb(~pixels), (*remarks, CMYK_REMARK)  # Adobe stores the inks inverted.
    missing = None
    if damage:
        remarks = (*remarks, damage.remark(header.rows))
        if damage.first_row < header.rows:
            missing = np.zeros(pixels.shape[:2], np.bool_)
            missing[damage.first_row :] = True
    return Photo(
        pixels,
        bit_depth=header.precision,
        orientation=exif_orientation(header.exif()),
        format="JPEG",
        lossy=not header.lossless,
        jpeg=header.coding(),
        missing=missing,
        remarks=remarks,
    )


def decode_samples(data: bytes, header: Header, output: str) -> tuple[NDArray[Any], jpeg_damage.Damage | None]:
    """(rows, columns, channels) in libjpeg's colour space `output`, and what is wrong with the file."""
    try:
        samples = simplejpeg.decode_jpeg(data, output, fastdct=False, fastupsample=False, strict=True)
    except ValueError as complaint:
        # libjpeg warned, harmlessly or not, or the coding is a rare one that its quick interface does not take.
        stream, damage = jpeg_damage.assess(data, header, str(complaint))
        return jpeg_damage.decode_leniently(stream, output), damage
    return samples, jpeg_damage.missing_scans(data, header)


def _pictures(header: Header) -> int:
    """How many pictures the Multi-Picture index (CIPA DC-007) lists."""
    for index in header.payloads(APP2, b"MPF\0"):
        order = "<" if index.startswith(b"II") else ">"
        _, found, rest = index.partition(struct.pack(f"{order}HHI", _NUMBER_OF_IMAGES, 4, 1))
        if found and len(rest) >= 4:
            return struct.unpack_from(f"{order}I", rest)[0]
    return 1
