"""The orientation that an EXIF block gives."""

from grainscope.model.orientation import TURNS
from grainscope.photo.containers.tiff import Tiff, is_tiff

ORIENTATION = 0x0112
EXIF_LABEL = b"Exif\0\0"


def valid_orientation(value: object) -> int:
    return int(value) if isinstance(value, int) and value in TURNS else 1


def exif_orientation(block: bytes) -> int:
    """1 where the tag is absent or broken, as in every viewer."""
    block = block.removeprefix(EXIF_LABEL)
    if not is_tiff(block):
        return 1
    tiff = Tiff(block)
    return valid_orientation(tiff.directory(tiff.first).values.get(ORIENTATION))
