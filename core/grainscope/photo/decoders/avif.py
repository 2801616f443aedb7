"""AVIF, through libavif."""

import io

import numpy as np
from imagecodecs import avif_decode
from PIL.AvifImagePlugin import AvifImageFile

from grainscope.model.orientation import upright_shape
from grainscope.photo.containers.heif import Heif
from grainscope.photo.decoders.samples import frame_remarks, from_samples, full_range
from grainscope.photo.formats import refuse_oversized
from grainscope.photo.model import Photo
from grainscope.runtime.work import CORES


def decode(data: bytes) -> Photo:
    layout = Heif(data)
    if layout.base != layout.primary:  # libavif knows no identity items.
        data = layout.showing(next(item for item in layout.items() if item.number == layout.base))
    image = AvifImageFile(io.BytesIO(data))
    refuse_oversized(image.height, image.width)
    remarks = frame_remarks(image.n_frames)
    # Pillow cuts 10 and 12 bits to 8, and imagecodecs corrupts memory when asked for one frame of several.
    samples = np.asarray(image) if image.n_frames > 1 else avif_decode(data, numthreads=CORES)
    bits = 8 if samples.itemsize == 1 else layout.av1_bit_depth or 10
    if layout.av1_bit_depth > bits:
        remarks = (*remarks, f"The frame's {layout.av1_bit_depth}-bit samples were analysed at 8 bits.")
    if layout.shown_shape != samples.shape[:2] and all(layout.shown_shape):
        height, width = upright_shape(layout.shown_shape, layout.orientation)
        remarks = (*remarks, f"The file is shown cropped to {width} × {height}; all that it stores was analysed.")
    return from_samples(
        full_range(samples, bits),
        bit_depth=max(bits, layout.av1_bit_depth),
        orientation=layout.orientation,
        format="AVIF",
        lossy=not layout.codes_rgb,
        remarks=remarks,
    )
