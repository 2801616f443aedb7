"""The bytes of one file on their way in: hashed, and kept in memory or, if they are many, in a scratch file."""

import hashlib
import io
import uuid
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

MAX_IN_MEMORY = 1 << 26


@dataclass(frozen=True)
class Content:
    sha256: str
    size: int
    data: bytes = b""
    file: Path | None = None
    """In place of `data`. Whoever is handed it moves it away or calls `discard`."""

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(hashlib.sha256(data).hexdigest(), len(data), data)

    @classmethod
    def gather(cls, chunks: Iterable[bytes], scratch: Callable[[], Path] | None) -> Self:
        """Without `scratch`, only the hash and the size are kept."""
        digest, size, held, file = hashlib.sha256(), 0, [], None
        with ExitStack() as on_error, ExitStack() as closing:
            for chunk in chunks:
                digest.update(chunk)
                size += len(chunk)
                if scratch is None:
                    continue
                held.append(chunk)
                if size > MAX_IN_MEMORY:
                    if file is None:
                        file = scratch() / uuid.uuid4().hex
                        on_error.callback(file.unlink, missing_ok=True)
                        stream = closing.enter_context(file.open("xb"))
                    stream.writelines(held)
                    held.clear()
            closing.close()
            on_error.pop_all()
        return cls(digest.hexdigest(), size, b"".join(held), file)

    def open(self) -> BinaryIO:
        return self.file.open("rb") if self.file else io.BytesIO(self.data)

    def discard(self) -> None:
        if self.file:
            self.file.unlink(missing_ok=True)
