"""How a photo looks to a viewer, who applies its opacity and its colour profile. The tests never use this."""

import io
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base

from grainscope.photo.containers.heif import Heif
from grainscope.photo.formats import format_of
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.model import Photo
from grainscope.runtime.work import bands

_NEARLY_WHITE = 0.85
_ADOBE_RGB = 2, 0xFFFF
"""The colour space that cameras record when they are set to it."""
_PRIMARIES = {9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046), 12: (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)}
"""By their number in ITU-T H.273: BT.2020 and Display P3."""
_D65 = 0.3127, 0.3290


def flattened(photo: Photo) -> Photo:
    """The photo on white, where it is transparent; on black, if it is itself nearly white."""
    if photo.opacity is None:
        return photo
    step = max(1, min(photo.shape) // 512)
    weights = photo.opacity[::step, ::step] + 1e-6
    is_light = np.average(photo.pixels[::step, ::step].mean(axis=2), weights=weights) > _NEARLY_WHITE * photo.white
    backdrop, pixels = np.float32(0 if is_light else photo.white), np.empty_like(photo.pixels)
    for top, bottom in bands(len(pixels), 256):
        share = photo.opacity[top:bottom, :, None] / np.float32(255)
        pixels[top:bottom] = (backdrop + (photo.pixels[top:bottom] - backdrop) * share).round()
    return replace(photo, pixels=pixels, opacity=None, missing=None)


def colour_profile(data: bytes, metadata: Metadata) -> bytes:
    """The file's ICC profile, or one for the colour space that it only names. Empty for sRGB, and if it has neither."""
    if metadata.blocks.icc:
        return metadata.blocks.icc
    from imagecodecs import cms_profile

    if format_of(data) in ("HEIC", "AVIF") and (primaries := _PRIMARIES.get(Heif(data).primaries)):
        return bytes(cms_profile("rgb", whitepoint=_D65, primaries=primaries, gamma=2.2))
    space = metadata.exif.directories.get("Photo", {}).get(Base.ColorSpace)
    return bytes(cms_profile("adobergb")) if space in _ADOBE_RGB else b""


def in_srgb(pixels: NDArray[np.uint8], profile: bytes) -> NDArray[np.uint8]:
    """RGB pixels converted as a browser or a phone would. They stay as they are without a usable RGB profile."""
    from PIL import Image, ImageCms

    try:
        converted = profile and ImageCms.profileToProfile(
            Image.fromarray(pixels), io.BytesIO(profile), ImageCms.createProfile("sRGB")
        )
    except ImageCms.PyCMSError:
        return pixels
    return np.asarray(converted) if converted else pixels
