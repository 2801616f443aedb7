"""HEIC, through libheif."""

import io

import numpy as np
import pillow_heif

from grainscope.model.orientation import as_stored
from grainscope.photo.containers.heif import Heif
from grainscope.photo.decoders.samples import frame_remarks, from_samples, full_range
from grainscope.photo.formats import refuse_oversized
from grainscope.photo.model import Photo


def decode(data: bytes) -> Photo:
    layout = Heif(data)
    pictures = pillow_heif.open_heif(io.BytesIO(data), convert_hdr_to_8bit=False, hdr_to_16bit=False)
    refuse_oversized(*pictures.size[::-1])
    bits = pictures.info["bit_depth"]
    which = f"number {pictures.primary_index + 1}, which it marks as the main one,"
    return from_samples(
        full_range(as_stored(np.asarray(pictures), layout.orientation), bits),  # libheif always turns it upright.
        bit_depth=bits,
        orientation=layout.orientation,
        format="HEIC",
        lossy=not layout.codes_rgb,
        remarks=frame_remarks(len(pictures), "pictures", which),
    )
