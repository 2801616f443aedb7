"""A test card is written in each format, and must come back with its values, depth and orientation."""

import io
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.evaluation.generated import untouched
from grainscope.evaluation.sensor import raw_file
from grainscope.photo import decode_photo
from grainscope.photo.credentials import CredentialState, read_credentials
from grainscope.selftest.record import Check

LOSSY = 2.0  # Mean error in 8-bit levels. Exchanged channels, or a turn, would give ten times as much.

_DOWN, _ACROSS = np.mgrid[:48, :64]
CARD = np.dstack([60 + 2 * _ACROSS, 50 + 3 * _DOWN, 200 - _ACROSS - _DOWN]).astype(np.uint8)
_DEEP_CARD = (CARD * np.uint16(256) + (_DOWN * _ACROSS % 256)[..., None]).astype(np.uint16)
_FEW_COLOURS = CARD // 64 * 64
_LIGHT = 0.1 + _ACROSS / 128
_DEVELOPED_LIGHT = np.dstack([65535 * (1.099 * _LIGHT**0.45 - 0.099)] * 3).astype(np.uint16)  # The BT.709 curve.


class _Known(NamedTuple):
    encode: Callable[[], bytes]
    pixels: NDArray[Any]
    bit_depth: int
    tolerance: float = 0


def stored(name: str) -> bytes:
    """The card in a form that Grainscope can read but has no encoder for."""
    return (files("grainscope_resources") / "selftest" / name).read_bytes()


def _png() -> bytes:
    from imagecodecs import png_encode

    return bytes(png_encode(_DEEP_CARD))


def _jpeg_xl() -> bytes:
    from imagecodecs import jpegxl_encode

    return bytes(jpegxl_encode(_DEEP_CARD, lossless=True, effort=1))


def _tiff() -> bytes:
    import tifffile

    file = io.BytesIO()
    tifffile.imwrite(file, _DEEP_CARD, compression="lzw")
    return file.getvalue()


KNOWN = {
    "JPEG": _Known(partial(untouched(CARD).encoded, 95, 6), CARD, 8, LOSSY),
    "PNG": _Known(_png, _DEEP_CARD, 16),
    "TIFF": _Known(_tiff, _DEEP_CARD, 16),
    "WebP": _Known(partial(untouched(CARD).encoded, 95, format="WEBP"), CARD, 8, LOSSY),
    "AVIF": _Known(partial(untouched(CARD).encoded, 95, format="AVIF"), CARD, 8, LOSSY),
    "HEIC": _Known(partial(stored, "card.heic"), CARD, 8, LOSSY),
    "JPEG XL": _Known(_jpeg_xl, _DEEP_CARD, 16),
    "JPEG 2000": _Known(partial(untouched(CARD).encoded, format="JPEG2000"), CARD, 8),
    "RAW": _Known(partial(raw_file, _LIGHT), _DEVELOPED_LIGHT, 14, LOSSY),
    "GIF": _Known(partial(untouched(_FEW_COLOURS).encoded, format="GIF"), _FEW_COLOURS, 8),
    "BMP": _Known(partial(untouched(CARD).encoded, format="BMP"), CARD, 8),
}


def checks() -> list[Check]:
    return [*(Check(f"read {name}", partial(_decodes, name)) for name in KNOWN), Check("credentials", _credentials)]


def _decodes(name: str) -> tuple[bool, str]:
    known = KNOWN[name]
    photo = decode_photo(known.encode())
    error = 255 * np.abs(photo.upright() / photo.white - known.pixels / np.iinfo(known.pixels.dtype).max).mean()
    passed = (photo.format, photo.bit_depth) == (name, known.bit_depth) and error <= known.tolerance
    return passed, f"{photo.bit_depth} bits ({known.bit_depth}), mean error {error:.2f} (at most {known.tolerance:g})"


def _credentials() -> tuple[bool, str]:
    """A JPEG whose C2PA manifest store holds only noise."""

    def box(kind: bytes, content: bytes) -> bytes:
        return (len(content) + 8).to_bytes(4) + kind + content

    description = box(b"jumd", b"c2pa" + bytes.fromhex("00110010800000aa00389b71") + b"\x03c2pa\0")
    segment = b"JP\x02\x11\0\0\0\x01" + box(b"jumb", description + box(b"jumb", bytes(range(64))))
    jpeg = untouched(CARD).encoded(90)
    state = read_credentials(jpeg[:2] + b"\xff\xeb" + (len(segment) + 2).to_bytes(2) + segment + jpeg[2:]).state
    return state is CredentialState.INVALID, f"a damaged C2PA manifest is {state.value} (invalid)"
