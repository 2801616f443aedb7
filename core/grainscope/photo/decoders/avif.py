"""AVIF, through libavif: Pillow would cut 10 and 12 bits to 8."""

import io

from imagecodecs import avif_decode

from grainscope.photo.containers.heif import Heif, boxes
from grainscope.photo.decoders.samples import frame_remarks, from_samples, full_range
from grainscope.photo.model import Photo
from grainscope.work import CORES


def decode(data: bytes) -> Photo:
    layout = Heif(data)
    samples = avif_decode(data, index=0, numthreads=CORES)
    bits = 8 if samples.itemsize == 1 else layout.av1_bit_depth or 10
    return from_samples(
        full_range(samples, bits),
        bit_depth=bits,
        orientation=layout.orientation,
        format="AVIF",
        lossy=not layout.codes_rgb,
        remarks=frame_remarks(_frames(data)),
    )


def _frames(data: bytes) -> int:
    if all(box.name != "moov" for box in boxes(memoryview(data))):
        return 1
    from PIL.AvifImagePlugin import AvifImageFile

    return AvifImageFile(io.BytesIO(data)).n_frames
