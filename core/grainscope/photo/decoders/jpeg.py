"""JPEG, MPO included, exactly as libjpeg-turbo decodes it by default."""

from typing import Any

import numpy as np
import simplejpeg
from numpy.typing import NDArray

from grainscope.photo.containers.jpeg import END, SOS, Header, late_height, read_header
from grainscope.photo.containers.mpf import further_pictures
from grainscope.photo.containers.trailers import unclosed_end
from grainscope.photo.decoders import jpeg_damage
from grainscope.photo.decoders.samples import CMYK_REMARK, cmyk_to_rgb, frame_remarks, full_range
from grainscope.photo.exif import exif_orientation
from grainscope.photo.formats import UnreadablePhoto, refuse_oversized
from grainscope.photo.model import Photo

_OUTPUT = {"grey": "GRAY", "CMYK": "CMYK", "YCbCr": "RGB", "RGB": "RGB"}


def decode(data: bytes, inverted: bool = False) -> Photo:
    header = read_header(data)
    if not header.components or header.segments[-1].marker != SOS:
        raise UnreadablePhoto("The JPEG file is cut off or damaged before its picture begins.")
    if not header.rows:
        raise UnreadablePhoto("The JPEG file gives no height: it is cut off before the marker that would give it.")
    samples, damage = decode_samples(data, header, _OUTPUT[header.colour_model])
    pixels = full_range(samples, header.precision)
    further = [entry for entry in further_pictures(header) if entry.start < len(data)]
    remarks = frame_remarks(1 + len(further), "pictures (previews, depth or gain maps, or other views)")
    if inverted:
        pixels, remarks = ~pixels, (*remarks, "Its samples were inverted, as the PDF that held it shows them.")
    if header.colour_model == "CMYK":
        pixels, remarks = cmyk_to_rgb(~pixels), (*remarks, CMYK_REMARK)  # Adobe stores the inks inverted.
    missing = None
    if damage:
        remarks = (*remarks, damage.remark(len(pixels)))
        if damage.first_row < len(pixels):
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


def decode_samples(
    data: bytes, header: Header, output: str, mend: bool = True
) -> tuple[NDArray[Any], jpeg_damage.Damage | None]:
    """(rows, columns, channels) in libjpeg's colour space `output`, and what is wrong with the file."""
    try:
        samples = simplejpeg.decode_jpeg(data, output, fastdct=False, fastupsample=False, strict=True)
    except ValueError as complaint:
        if mend and (mended := _conventional(data, header)):
            return decode_samples(mended, read_header(mended), output, mend=False)
        # libjpeg warned, harmlessly or not, or the coding is a rare one that its quick interface does not take.
        stream, damage = jpeg_damage.assess(data, header, str(complaint))
        return jpeg_damage.decode_leniently(stream, output), damage
    return samples, jpeg_damage.missing_scans(data, header)


def _conventional(data: bytes, header: Header) -> bytes | None:
    """The same picture as libjpeg expects it, if its height comes late, or a trailer stands for its end marker."""
    rows, end = late_height(data, header.segments[-1])
    if rows:
        refuse_oversized(rows, header.columns)
        place = next(each.start for each in header.segments if each.marker == header.frame) + 5
        return data[:place] + rows.to_bytes(2) + data[place + 2 : end] + (data[end + 6 :] or END)
    end = unclosed_end(data, header)
    return data[:end] + END if end else None
