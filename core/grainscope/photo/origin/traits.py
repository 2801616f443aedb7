"""How a file is built: what its writer chose, and the scene did not."""

from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from itertools import groupby

import numpy as np

from grainscope.photo.containers import jpeg
from grainscope.photo.containers.chunks import png_chunks
from grainscope.photo.formats import format_of
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.structure import Structure, estimate_quality

Traits = dict[str, str]

BUILD = ("format", "layout", "head", "Huffman tables", "quantisation", "subsampling", "chunk size", "camera")
"""The traits that a program's code fixes. The rest are settings, or follow the picture that it was given."""
SIZE = "longer side"
MAX_NAMES = 40

_LABELS = {
    b"JFIF\0": "JFIF",
    b"Exif\0": "Exif",
    b"Photoshop 3.0": "Photoshop",
    b"Adobe": "Adobe",
    b"Ducky": "Ducky",
    b"ICC_PROFILE": "ICC",
    b"http://ns.adobe.com/": "XMP",
}
_HEAD = ("JFIF", "Exif", "Photoshop", "Adobe", "Ducky")
_COLOUR_CHUNKS = ("sRGB", "iCCP", "cICP", "PLTE", "tRNS")
_DENSITY_UNITS = ("aspect", "dpi", "dpcm")


def read_traits(data: bytes, metadata: Metadata, structure: Structure) -> Traits:
    name = format_of(data) or ""
    traits = {"format": name, "camera": "named" if metadata.make or metadata.model else "none"}
    if name == "JPEG":
        traits |= _of_jpeg(jpeg.read_header(data), structure)
    elif name == "PNG":
        traits |= _of_png(data, structure)
    elif structure.parts:
        traits["layout"] = _run(part.name for part in structure.parts)
    profile = {field.name: field.value for field in metadata.icc}
    traits["profile"] = f"{profile.get('Description', '')[:40]}, {profile['Size']}" if profile else "none"
    return traits


def _of_jpeg(header: jpeg.Header, structure: Structure) -> Traits:
    coding = header.coding()
    if coding is None:
        return {}
    quality = estimate_quality(coding)
    labels = [_label(each) for each in header.segments if each.name.startswith(("APP", "COM"))]
    coded = [part.name for part in structure.parts[1:] if not part.name.startswith(("APP", "COM", "EOI"))]
    digest = sha256(b"".join(table.astype(">u2").tobytes() for table in coding.tables)).hexdigest()[:8]
    huffman = b"".join(header.payloads(jpeg.DHT, b""))
    jfif = next(iter(header.payloads(jpeg.APP0, b"JFIF\0")), b"").ljust(7, b"\0")
    return {
        "layout": " ".join(coded[:MAX_NAMES]),
        "head": _run(each for each in labels if each in _HEAD),
        "Huffman tables": "standard" if sorted(huffman) == _standard_huffman() else "optimised",
        "quantisation": "libjpeg" if quality.standard else digest,
        "subsampling": coding.subsampling_words,
        "quality": str(quality.value),
        "segments": _run(labels),
        "density": f"{int.from_bytes(jfif[3:5])} {_DENSITY_UNITS[jfif[2] % 3]}" if any(jfif) else "none",
        SIZE: str(max(header.rows, header.columns)),
    }


def _of_png(data: bytes, structure: Structure) -> Traits:
    sizes = [len(chunk.body) for chunk in png_chunks(data) if chunk.name == "IDAT"]
    return {
        "layout": _run(part.name for part in structure.parts if part.name not in _COLOUR_CHUNKS),
        "chunk size": str(sizes[-2]) if len(sizes) > 1 else "one chunk",
        "segments": _run(part.name for part in structure.parts),
        SIZE: str(max(int.from_bytes(data[16:20]), int.from_bytes(data[20:24]))),
    }


def _label(segment: jpeg.Segment) -> str:
    known = (label for start, label in _LABELS.items() if segment.body.startswith(start))
    return segment.name if segment.marker == jpeg.COM else next(known, "APP")


def _run(names: Iterable[str]) -> str:
    return " ".join([name for name, _ in groupby(names)][:MAX_NAMES]) or "none"


@cache
def _standard_huffman() -> list[int]:
    """Sorted, since writers differ in the order of the four tables."""
    import simplejpeg

    header = jpeg.read_header(simplejpeg.encode_jpeg(np.zeros((8, 8, 3), np.uint8)))
    return sorted(b"".join(header.payloads(jpeg.DHT, b"")))
