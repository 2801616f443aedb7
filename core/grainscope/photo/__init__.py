"""Decoding, orientation, metadata and file structure."""

from grainscope.photo.folders import find_photos
from grainscope.photo.model import JpegCoding, Photo
from grainscope.photo.reading import UnreadablePhoto, decode_photo, read_photo

__all__ = ["JpegCoding", "Photo", "UnreadablePhoto", "decode_photo", "find_photos", "read_photo"]
