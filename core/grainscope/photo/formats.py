"""Which format a file has, told by its first bytes, and how much of it we are willing to read."""

import re

from grainscope.errors import GrainscopeError

MAX_PIXELS = 250_000_000
"""Above any phone or medium-format camera, and about what a laptop with 16 GB can analyse."""
MAX_BYTES = 2**31
"""An uncompressed 16-bit photo of `MAX_PIXELS`, with transparency, just fits."""
SIGNATURE_BYTES = 64

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WebP": rb"RIFF....WEBP",
    # Canon CRW, CR2 and CR3, Fujifilm, Olympus, Panasonic, Minolta and Sigma. Other makers' RAW files are TIFFs.
    "RAW": rb"II....HEAPCCDR|II\*\0....CR|....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0|\0MRM|FOVb",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(....)*?avi[fs]",
    "HEIC": rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n",
    "JPEG 2000": rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  \r\n\x87\n",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
}
_ANY_SIGNATURE = re.compile(b"|".join(b"(?P<f%d>%b)" % each for each in enumerate(_SIGNATURES.values())), re.DOTALL)
EXTENSIONS = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".thm"),
    "PNG": (".png", ".apng"),
    "WebP": (".webp",),
    "RAW": (
        *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos", ".mrw"),
        *(".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
    ),
    "TIFF": (".tif", ".tiff"),
    "AVIF": (".avif",),
    "HEIC": (".heic", ".heif", ".hif"),
    "JPEG XL": (".jxl",),
    "JPEG 2000": (".jp2", ".j2k", ".jpx", ".jpf"),
    "GIF": (".gif",),
    "BMP": (".bmp",),
}


class UnreadablePhoto(GrainscopeError):
    """The file is no photo that can be analysed; the message says why."""

    sha256 = ""
    """The file's hash, set by `read_photo` unless the file is absent or too large to hash at once."""


def format_of(data: bytes) -> str | None:
    found = _ANY_SIGNATURE.match(data, 0, SIGNATURE_BYTES)
    return list(_SIGNATURES)[int(found.lastgroup[1:])] if found and found.lastgroup else None


def require_format(data: bytes) -> str:
    if not data:
        raise UnreadablePhoto("The file is empty.")
    if found := format_of(data):
        return found
    raise UnreadablePhoto(f"The file is not an image in a format that Grainscope reads ({', '.join(_SIGNATURES)}).")


def refuse_oversized(rows: int, columns: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise UnreadablePhoto(
            f"The file claims {columns:,} x {rows:,} pixels ({rows * columns / 1e6:,.0f} megapixels), "
            f"which is over the limit of {MAX_PIXELS // 10**6} megapixels."
        )
