"""What a reader is given, and what it yields."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, BinaryIO

from grainscope.intake.left_out import Refused
from grainscope.intake.limits import Allowance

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
    """What else the container says of it, by the keys of `provenance.FACTS`."""
    refused: Refused | None = None
    structural: bool = False
    """A part of a document and no file that anyone put there, so it is not listed unless it holds a picture."""


def chunks_of(stream: IO[bytes] | io.BufferedIOBase, size: int = CHUNK) -> Iterator[bytes]:
    while chunk := stream.read(size):
        yield chunk
