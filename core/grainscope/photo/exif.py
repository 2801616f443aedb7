"""EXIF blocks, through Pillow."""

import io
import struct
import warnings
from typing import TYPE_CHECKING

from grainscope.model.orientation import TURNS

if TYPE_CHECKING:
    from PIL.Image import Exif

ORIENTATION = 0x0112

# Pillow warns of each broken tag on standard error, where the command line keeps to one line an error.
warnings.filterwarnings("ignore", module=r"PIL\.")


def load_exif(block: bytes) -> "Exif":
    """Raises whatever Pillow makes of a broken block."""
    from PIL.Image import Exif

    exif = Exif()
    if block[2:4] in (b"+\0", b"\0+"):
        exif.bigtiff, exif.endian = True, "<" if block.startswith(b"II") else ">"
        exif.load_from_fp(io.BytesIO(block), struct.unpack_from(f"{exif.endian}Q", block, 8)[0])
    else:
        exif.load(block)
    return exif


def valid_orientation(value: object) -> int:
    return int(value) if isinstance(value, int) and value in TURNS else 1


def exif_orientation(block: bytes) -> int:
    """1 where the tag is absent or broken, as in every viewer."""
    try:
        return valid_orientation(load_exif(block).get(ORIENTATION)) if block else 1
    except Exception:  # Broken metadata must not stop the analysis of the pixels.
        return 1
