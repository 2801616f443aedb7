"""JPEG XL, through libjxl."""

from dataclasses import replace

import numpy as np
from imagecodecs import jpegxl_decode

from grainscope.photo.containers.jxl import jxl_boxes, read_jxl_header
from grainscope.photo.decoders.samples import from_samples, full_range
from grainscope.photo.decoders.scaling import from_sixteen_bits, from_wide_samples
from grainscope.photo.formats import UnreadablePhoto, refuse_oversized
from grainscope.photo.model import Photo

ANIMATED = "The file is an animation; its first frame was analysed."
REPACKED = "The file is a JPEG repacked without loss. That JPEG can be taken out, and allows more tests."


def decode(data: bytes) -> Photo:
    header = read_jxl_header(data)
    refuse_oversized(header.rows, header.columns)
    if len(header.extra_channels) > header.has_alpha:
        raise UnreadablePhoto("The JPEG XL file has channels other than colour and opacity, which are not supported.")
    samples = np.squeeze(jpegxl_decode(data, index=0, keeporientation=True)).reshape(header.rows, header.columns, -1)
    repacked = any(box.name == "jbrd" for box in jxl_boxes(data))
    photo = from_samples(
        samples,
        opaque=1 if samples.dtype.kind == "f" else 2**header.bits - 1,
        bit_depth=header.bits,
        orientation=header.orientation,
        format="JPEG XL",
        lossy=header.xyb or repacked,
        remarks=(ANIMATED,) if header.animated else (REPACKED,) if repacked else (),
    )
    if samples.dtype.kind == "f":
        pixels, remarks = from_wide_samples(photo.pixels, header.bits)
    elif header.bits == 16:
        pixels, remarks = from_sixteen_bits(photo.pixels)
    else:
        pixels, remarks = full_range(photo.pixels, header.bits), ()
    return replace(photo, pixels=pixels, remarks=(*remarks, *photo.remarks))
