"""DNG 1.7 files with JPEG XL data, which LibRaw does not decode by itself."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, TiffPage, imwrite

from grainscope.photo.formats import refuse_oversized

_SENSOR = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
_ROW_FIELDS, _COLUMN_FIELDS, _WHITE_LEVEL = 50975, 52547, 50717
_CAMERA_TAGS = {271, 272, 274, 33421, 33422}  # Make, model, orientation, and the colour filter.
_COLOUR_TAGS = {*range(50706, 50735), 50778, 50779, 50829, 50830, 50964, 50965}


def with_plain_sensor_data(file: TiffFile) -> bytes | None:
    """A DNG of the same samples, uncompressed, with the tags that develop them. None if LibRaw needs no help."""
    first = file.pages.first
    pages = (each.aspage() for each in (first, *(first.pages or ())))
    page = next((each for each in pages if each.photometric in _SENSOR and not each.is_reduced), None)
    if page is None or page.compression not in (COMPRESSION.JPEGXL_DNG, COMPRESSION.JPEGXL):
        return None
    refuse_oversized(page.imagelength, page.imagewidth)
    tags = {tag.code: tag.astuple() for tag in (*first.tags, *page.tags) if tag.code in _CAMERA_TAGS | _COLOUR_TAGS}
    samples = _deinterleaved(page.asarray(), page)
    if samples.dtype.kind == "u":
        tags.setdefault(_WHITE_LEVEL, (_WHITE_LEVEL, "I", 1, 2 ** int(np.max(page.bitspersample)) - 1, True))
    plain = io.BytesIO()
    imwrite(
        plain,
        samples.astype(np.uint16 if samples.dtype.kind == "u" else np.float32),
        byteorder=file.byteorder,
        photometric=page.photometric,
        planarconfig="contig" if samples.ndim == 3 else None,
        extratags=list(tags.values()),
        metadata=None,
    )
    return plain.getvalue()


def _deinterleaved(samples: NDArray[Any], page: TiffPage) -> NDArray[Any]:
    """A colour filter's planes compress better apart, so every nth row and column may be stored together."""
    for axis, tag in enumerate((_ROW_FIELDS, _COLUMN_FIELDS)):
        if (fields := int(page.tags.valueof(tag) or 1)) > 1:
            stored_order = np.argsort(np.arange(samples.shape[axis]) % fields, kind="stable")
            samples = samples.take(np.argsort(stored_order), axis)
    return samples
