"""TAR files, plain or compressed, and single files compressed with gzip, bzip2 or xz."""

import bz2
import gzip
import io
import lzma
import tarfile
from collections.abc import Iterator
from typing import IO, Any, Self, cast

from grainscope.intake.containers.member import CHUNK, Member, Opened, chunks_of
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_RATIO
from grainscope.intake.recognition import HEAD_BYTES, is_tar

_DECOMPRESSORS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
MAX_HEADER_BYTES = 16 * CHUNK
"""`tarfile` reads an extended header whole, however long it claims to be."""
MAX_PADDING = 16 * CHUNK
"""After so many zeros the archive has ended. Fewer may lie between two archives that were joined."""


class _Bounded:
    """The stream that `tarfile` reads, held to the container's limits."""

    def __init__(self, stream: IO[bytes], opened: Opened) -> None:
        self._stream, self._opened = stream, opened
        self.tell = stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= MAX_HEADER_BYTES:
            raise Refused(Reason.OVER_LIMIT, f"One of its headers claims over {MAX_HEADER_BYTES:,} bytes.")
        self._opened.pulse()
        self._allow(self.tell() + size)
        return self._stream.read(size)

    def seek(self, position: int) -> int:
        self._allow(position)
        return self._stream.seek(position)

    def _allow(self, position: int) -> None:
        self._opened.allowance.expect(size=position - self._opened.allowance.expanded)


def members(opened: Opened) -> Iterator[Member]:
    if opened.format == "TAR":
        yield from _archived(opened.file, opened)
        return
    with _DECOMPRESSORS[opened.format](opened.file) as stream:
        holds_archive = is_tar(stream.read(HEAD_BYTES))
        stream.seek(0)
        if holds_archive:
            yield from _archived(stream, opened)
        else:
            yield Member(opened.name.rpartition(".")[0] or opened.name, _single(stream, opened))


def _single(stream: IO[bytes], opened: Opened) -> Iterator[bytes]:
    """Nothing announces its size and nothing follows it, so it is held to the limit for the part read so far."""
    for chunk in chunks_of(stream):
        opened.allowance.expect(size=MAX_RATIO * (opened.allowance.size - opened.file.tell()))
        yield chunk


def _archived(stream: IO[bytes], opened: Opened) -> Iterator[Member]:
    zeros = unreadable = 0

    class Header(tarfile.TarInfo):
        """`tarfile` takes a damaged or missing header for the end of the archive. This counts them."""

        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            nonlocal zeros, unreadable
            try:
                header = super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                kind = type(error).__name__
                zeros += tarfile.BLOCKSIZE * (kind == "EOFHeaderError")
                unreadable += tarfile.BLOCKSIZE * (kind == "InvalidHeaderError")
                archive.ignore_zeros = zeros < MAX_PADDING
                raise
            zeros = 0
            return header

    bounded = cast(io.FileIO, _Bounded(stream, opened))
    with tarfile.TarFile(fileobj=bounded, tarinfo=Header, ignore_zeros=True, encoding="utf-8") as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            name = entry.name.removeprefix("./")
            if entry.isdir():
                opened.allowance.spend(members=1)
            elif entry.isreg():
                opened.allowance.expect(size=entry.size)
                content = archive.extractfile(entry)
                assert content is not None
                accessed, created = (_time(entry, key) for key in ("atime", "LIBARCHIVE.creationtime"))
                yield Member(
                    name, chunks_of(content), entry.size, entry.mtime or None, accessed=accessed, created=created
                )
            else:
                what = f"a link to {entry.linkname}" if entry.linkname else "a pipe or a device"
                yield Member(name, refused=Refused(Reason.NOT_A_FILE, f"It is {what}."))
    if unreadable:
        raise Refused(Reason.DAMAGED, f"{unreadable:,} bytes of it belong to no member that can be read.")
    if not zeros:
        raise Refused(Reason.DAMAGED, "It is cut off. The members before the cut were read.")


def _time(entry: tarfile.TarInfo, key: str) -> float | None:
    try:
        return float(entry.pax_headers.get(key, 0)) or None
    except ValueError:
        return None
