"""What a reader is given, and what it yields."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING, BinaryIO

from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_PARSED_BYTES, Allowance
from grainscope.photo.formats import MAX_PIXELS

if TYPE_CHECKING:
    from PIL.Image import Image

CHUNK = 1 << 20


@dataclass(frozen=True)
class Opened:
    file: BinaryIO
    """At its start. It can seek."""
    name: str
    format: str
    allowance: Allowance
    code_page: str
    """For the names in a ZIP file that are not Unicode."""
    pulse: Callable[[], None]
    """To be called during long work that yields nothing. It raises `Cancelled` to stop."""


@dataclass(frozen=True)
class Member:
    name: str
    """Its path inside, with `/` between the parts. Only ever text."""
    chunks: Iterable[bytes] = ()
    """To be read before the next member is asked for."""
    size: int | None = None
    """As the container announces it."""
    modified: float | None = None
    """Seconds since 1970, if the container records a time with its zone."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """What else the container says of it, by the keys of `sources.FACTS`."""
    refused: Refused | None = None
    structural: bool = False
    """A part of a document and no file that anyone put there, so it is not listed unless it holds a picture."""
    accessed: float | None = None
    created: float | None = None


def chunks_of(stream: IO[bytes] | io.BufferedIOBase, size: int = CHUNK) -> Iterator[bytes]:
    while chunk := stream.read(size):
        yield chunk


def whole(opened: Opened) -> bytes:
    """The container's bytes, for a format that cannot be read as a stream."""
    if opened.allowance.size > MAX_PARSED_BYTES:
        raise Refused(Reason.OVER_LIMIT, f"A file of its kind may have {MAX_PARSED_BYTES >> 20} MiB.")
    return opened.file.read()


def expect_pixels(opened: Opened, pixels: int, bits: int = 8) -> None:
    """Count bare pixels against the limits, before they are decoded."""
    if pixels > MAX_PIXELS:
        raise Refused(Reason.OVER_LIMIT, f"It claims over {MAX_PIXELS // 10**6} megapixels.")
    opened.allowance.spend(size=max(0, pixels) * bits // 8)


def as_png(picture: "Image") -> bytes:
    png = io.BytesIO()
    (picture.convert("RGB") if picture.mode in ("CMYK", "LAB") else picture).save(png, "PNG", compress_level=3)
    return png.getvalue()
