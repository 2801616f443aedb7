"""TIFF, through tifffile, and the RAW formats that are TIFFs inside."""

import io
import logging
from dataclasses import replace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from grainscope.model.orientation import as_stored
from grainscope.photo.decoders.samples import CMYK_REMARK, cmyk_to_rgb, frame_remarks, from_samples, full_range
from grainscope.photo.decoders.scaling import Scaled, from_sixteen_bits, from_wide_samples
from grainscope.photo.exif import ORIENTATION, valid_orientation
from grainscope.photo.formats import MAX_PIXELS, UnreadablePhoto, refuse_oversized
from grainscope.photo.model import Photo

MAX_CHANNELS = 8  # Inks, opacity and a few masks. More is a scientific stack, whose size the pixel limit would miss.
MAX_PAGES = 1000  # Pages are counted only to be mentioned, and a broken file can chain them without end.
_JPEG = (COMPRESSION.JPEG, COMPRESSION.OJPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)
_LOSSY = (*_JPEG, COMPRESSION.WEBP, COMPRESSION.JPEG2000, COMPRESSION.JPEGXL, COMPRESSION.JPEGXR)
_DIRECT = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE, PHOTOMETRIC.SEPARATED)
_OPACITY = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # It logs each odd tag; what matters, it raises.


def claimed_shape(stream: IO[bytes]) -> tuple[int, int]:
    """Of the first page, or of the sensor data that a RAW file hangs below it."""
    with TiffFile(stream, name="photo") as file:
        page = file.pages.first
        shapes = [(int(each.imagelength), int(each.imagewidth)) for each in (page, *(page.pages or ()))]
    return max(shapes, key=lambda shape: shape[0] * shape[1])


def is_raw(page: TiffPage, data: bytes) -> bool:
    """A TIFF exported from a RAW file names the camera too, but holds no sensor data beside its picture."""
    if "DNGVersion" in page.tags or page.photometric == PHOTOMETRIC.CFA:
        return True
    if "Make" not in page.tags:
        return False
    from grainscope.photo.decoders import raw

    return raw.sensor_shape(data) not in (None, (page.imagelength, page.imagewidth))


def decode(data: bytes) -> Photo:
    with TiffFile(io.BytesIO(data)) as file:
        if is_raw(file.pages.first, data):
            from grainscope.photo.decoders import dng, raw

            return raw.decode(dng.with_plain_sensor_data(file) or data)
        pages = [page.aspage() for _, page in zip(range(MAX_PAGES), file.pages, strict=False)]
        number, page = next(((at, page) for at, page in enumerate(pages) if not page.is_reduced), (0, pages[0]))
        photo = decode_page(page, data)
        which = f"page {number + 1}" if number else "the first"
        return replace(photo, remarks=(*frame_remarks(len(pages), "pages", which), *photo.remarks))


def decode_page(page: TiffPage, data: bytes) -> Photo:
    refuse_oversized(page.imagelength, page.imagewidth)
    if page.samplesperpixel > MAX_CHANNELS or page.imagedepth > 1:
        raise UnreadablePhoto("The TIFF file holds a stack of measurements, not a photo.")
    if any(start + size > len(data) for start, size in zip(page.dataoffsets, page.databytecounts, strict=False)):
        raise UnreadablePhoto("The TIFF file is cut off.")
    orientation = valid_orientation(page.tags.valueof(ORIENTATION))
    direct = page.photometric in _DIRECT or page.compression in _JPEG or page.is_subifd
    if page.compression != COMPRESSION.OJPEG and direct:
        samples, bits, remarks = _samples(page)
    else:
        samples, bits, remarks = as_stored(_converted_by_pillow(data, page.index), orientation), 8, ()
    lossy = page.compression in _LOSSY
    return from_samples(samples, bit_depth=bits, orientation=orientation, format="TIFF", lossy=lossy, remarks=remarks)


def _samples(page: TiffPage) -> tuple[NDArray[Any], int, tuple[str, ...]]:
    """Grey or RGB, then opacity if there is any; the file's bits a sample; and remarks."""
    planes = page.asarray(squeeze=False)[:, 0]
    samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    if page.photometric == PHOTOMETRIC.PALETTE:
        palette = page.colormap.T
        return (palette >> 8 if palette.max() > 255 else palette).astype(np.uint8)[samples[..., 0].astype(int)], 8, ()
    bits = int(np.max(page.bitspersample))
    count = samples.shape[2] - len(page.extrasamples)
    colours, remarks = _scaled(samples[..., :count], bits, page.photometric == PHOTOMETRIC.SEPARATED)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        colours = ~colours
    elif page.photometric == PHOTOMETRIC.SEPARATED:
        colours, remarks = cmyk_to_rgb(colours), (*remarks, CMYK_REMARK)
    if page.extrasamples and page.extrasamples[0] in _OPACITY:
        share = samples[..., count] / np.float32(1 if samples.dtype.kind == "f" else 2**bits - 1)
        opacity = np.ceil(share.clip(0, 1) * np.iinfo(colours.dtype).max).astype(colours.dtype)
        return np.dstack([colours, opacity]), bits, remarks
    return colours, bits, remarks


def _scaled(colours: NDArray[Any], bits: int, inks: bool) -> Scaled:
    if colours.dtype.kind == "f" or bits > 16:
        return from_wide_samples(colours, bits)
    if colours.dtype.kind == "i" and colours.min() < 0:
        colours = colours.astype(np.int32) + 2 ** (bits - 1)
    colours = full_range(colours.view(np.uint8) if colours.dtype == np.bool_ else colours, bits)
    return from_sixteen_bits(colours) if bits == 16 and not inks else (colours, ())


def _converted_by_pillow(data: bytes, number: int) -> NDArray[np.uint8]:
    """Upright RGB, for the colour models that tifffile leaves unconverted, such as YCbCr and Lab."""
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    with Image.open(io.BytesIO(data), formats=["TIFF"]) as image:
        image.seek(number)
        return np.asarray(image.convert("RGB"))
