"""JPEG 2000, through OpenJPEG. Scanners and PDF documents use it."""

from imagecodecs import jpeg2k_decode

from grainscope.photo.decoders.samples import from_samples, full_range
from grainscope.photo.formats import UnreadablePhoto, refuse_oversized
from grainscope.photo.header import jpeg2000_size
from grainscope.photo.model import Photo

_CMYK = b"colr\x01\0\0\0\0\0\x0c"


def decode(data: bytes) -> Photo:
    rows, columns, channels, bits = jpeg2000_size(data)
    refuse_oversized(rows, columns)
    if channels > 4 or bits > 16 or _CMYK in data[:1024]:
        raise UnreadablePhoto("The JPEG 2000 file holds inks, signed or very deep samples, which are not supported.")
    # Its lossless wavelet is also used with a limit on the size, and nothing in the file tells which.
    return from_samples(full_range(jpeg2k_decode(data), bits), bit_depth=bits, format="JPEG 2000", lossy=True)
