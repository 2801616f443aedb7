"""The bytes of one file on their way in: hashed, and kept in memory or, if they are many, in a scratch file."""

import hashlib
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

MAX_IN_MEMORY = 1 << 26

Scratch = Callable[[], BinaryIO]
"""Gives a new file, open for writing and reading."""


@dataclass(frozen=True)
class Content:
    sha256: str
    size: int
    data: bytes = b""
    file: BinaryIO | None = None
    """In place of `data`. Whoever is handed it calls `discard` in the end."""

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(hashlib.sha256(data).hexdigest(), len(data), data)

    @classmethod
    def gather(cls, chunks: Iterable[bytes], scratch: Scratch | None) -> Self:
        """Without `scratch`, only the hash and the size are kept."""
        digest, size, held, file = hashlib.sha256(), 0, [], None
        try:
            for chunk in chunks:
                digest.update(chunk)
                size += len(chunk)
                if scratch is not None:
                    held.append(chunk)
                    if size > MAX_IN_MEMORY:
                        file = file or scratch()
                        file.writelines(held)
                        file.flush()
                        held.clear()
        except BaseException:
            cls("", size, file=file).discard()
            raise
        return cls(digest.hexdigest(), size, b"".join(held), file)

    def stream(self) -> BinaryIO:
        """At its start. Do not close it."""
        stream = self.file or io.BytesIO(self.data)
        stream.seek(0)
        return stream

    def discard(self) -> None:
        if self.file:
            try:
                self.file.close()
            finally:
                if isinstance(self.file.name, str):
                    Path(self.file.name).unlink(missing_ok=True)
