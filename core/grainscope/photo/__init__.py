"""Decoding, orientation, metadata and file structure."""

from grainscope.photo.folders import find_photos
from grainscope.photo.model import JpegCoding, Photo
from grainscope.photo.previews import thumbnail
from grainscope.photo.reading import UnreadablePhoto, claimed_pixels, decode_photo, read_photo

__all__ = [
    "JpegCoding",
    "Photo",
    "UnreadablePhoto",
    "claimed_pixels",
    "decode_photo",
    "find_photos",
    "read_photo",
    "thumbnail",
]
