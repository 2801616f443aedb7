"""The search of a file that has no reader of its own: a cache, a web page, a database, or what is not known at all.

Whole JPEG and PNG files are taken, and so is what is written out as text or compressed with zlib. If a sign of any
other picture remains, the file is refused in the end, since it cannot be said to hold none.
"""

import codecs
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import simplejpeg

from grainscope.intake.containers import as_text
from grainscope.intake.containers.member import CHUNK, Member, Opened, chunks_of
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.recognition import CACHE, DATABASE, HEAD_BYTES, SOUND, WIDE_TEXT, Nature, recognise
from grainscope.photo.formats import EXTENSIONS, MAX_PIXELS, format_of

MAX_CARVED_BYTES = 32 * CHUNK
_JPEG, _PNG = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n"
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_START_OF_IMAGE, _END_OF_IMAGE, _START_OF_SCAN, _FIRST_SEGMENT = 0xD8, 0xD9, 0xDA, 0xC0
_MAX_SEGMENTS = 1000
_SURE_START = re.compile(rb"\xff\xd8\xff(?:\xe0..JF|\xe1..Ex|\xee..Ad|\xdb\0[\x43\x84])|\x89PNG.{8}IHDR", re.DOTALL)
"""Unlike the bare signatures, these do not come about by chance."""
_SIGNS = {
    re.compile(pattern, re.DOTALL): words
    for pattern, words in {
        rb"GIF8[79]a.{0,6}[\0-\x08]": "a GIF picture",
        rb"WEBPVP8": "a WebP picture",
        rb"II\*\0\x08\0\0\0[^\0]\0.[\0\1]": "a TIFF picture",
        rb"MM\0\*\0\0\0\x08\0[^\0][\0\1]": "a TIFF picture",
        rb"[(l|]\0\0\0(?!\0\0)..\0\0(?!\0\0)..(?:\0\0|\xff\xff)\x01\0[\1\4\x08\x10\x18 ]\0[\0-\3]\0\0\0": "a bitmap",
        rb"ftyp(?<=\0\0\0.ftyp)(?!M4[ABP] )[ -~]{4}": "a HEIC picture or a video",
        rb"jP  \r\n\x87\n": "a JPEG 2000 picture",
        rb"PK\x03\x04[\x0a-\x3f]\0.[\0\x08][\0\x08]\0": "a ZIP file",
        rb"%PDF-\d\.\d[\r\n]": "a PDF",
        rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0{16}": "an Office file",
        rb"-----BEGIN PGP MESSAGE-----": "an encrypted message",
        rb"=ybegin (?:line|part|size)=": "a file in yEnc",
        rb"\(This file must be converted with BinHex": "a file in BinHex",
    }.items()
}
_STARTS = re.compile(_JPEG), re.compile(_PNG)
_ZLIB = re.compile(rb"x[\x01\x5e\x9c\xda]")
_SHORTEST_UNKNOWN = 1024
"""Bytes. A shorter run of digits is a hash, a key or a token, unless it starts as a small picture does."""
_BLOCK, _SHORTEST_BLOCK, _RANDOM_BITS = 4096, 2048, 7.6
"""Compressed or encrypted bytes have about 7.9 bits of entropy each; programs and tables of numbers have less."""


class _Piece(NamedTuple):
    """What was made of the bytes at one place."""

    end: int
    member: Member | None = None
    sign: str = ""
    """What seems to be there, and could not be taken."""


def members(opened: Opened) -> Iterator[Member]:
    head = opened.file.read(HEAD_BYTES)
    opened.file.seek(0)
    chunks: Iterable[bytes] = chunks_of(opened.file)
    if opened.format == WIDE_TEXT:
        chunks = (text.encode() for text in codecs.iterdecode(chunks, "utf-16", "replace"))
    # SQLite cuts a long value into pages. Joined as they lie, a JPEG might decode, and then look like an edit.
    page = (int.from_bytes(head[16:18]) if head.startswith(b"SQLite") else 1) if opened.format == DATABASE else 0
    member = None
    for member in _Search(opened, "", page, may_look_random=opened.format == SOUND).through(chunks):
        yield member
    if opened.format == CACHE and member is None and opened.allowance.size > HEAD_BYTES:
        raise Refused(Reason.UNSUPPORTED, "It is a cache of pictures, and keeps them in a form that is not read.")


def carve_part(opened: Opened, name: str, chunks: Iterable[bytes], may_look_random: bool = False) -> Iterator[Member]:
    """Search one part of a container, such as a stream. A refusal names that part, and does not end the others."""
    try:
        yield from _Search(opened, f"{name}/", 0, may_look_random).through(chunks)
    except Refused as refusal:
        if refusal.reason is not Reason.UNSUPPORTED:
            raise
        yield Member(name, refused=refusal)


class _Search:
    """Each member is named after its offset. A picture inside a whole one, such as its thumbnail, stays where it is."""

    def __init__(self, opened: Opened, folder: str, page: int, may_look_random: bool) -> None:
        self._opened, self._folder, self._page, self._may_look_random = opened, folder, page, may_look_random
        self._held, self._passed = bytearray(), 0
        self._doubt = ""

    def through(self, chunks: Iterable[bytes]) -> Iterator[Member]:
        more, ended = iter(chunks), False
        while not ended:
            while len(self._held) < 2 * MAX_CARVED_BYTES and not ended:
                self._opened.pulse()
                chunk = next(more, None)
                self._held += chunk or b""
                ended = chunk is None
            yield from self._up_to(len(self._held) if ended else len(self._held) - MAX_CARVED_BYTES)
        if self._doubt:
            raise Refused(Reason.UNSUPPORTED, self._doubt)

    def _up_to(self, limit: int) -> Iterator[Member]:
        held = self._held
        ways: list[tuple[Callable[[int], int], Callable[[int], _Piece]]] = [
            *((partial(self._find, start), self._picture) for start in _STARTS),
            (partial(self._find, _ZLIB), self._inflated),
            (partial(self._find, as_text.UUENCODED), self._uuencoded),
            (partial(as_text.run_marks(held).find, b"\1" * as_text.SHORTEST_LINE), self._digits),
            *((partial(self._find, sign), partial(_sign, words)) for sign, words in _SIGNS.items() if not self._doubt),
        ]
        position = explained = 0
        starts = {way: at for way, (find, _) in enumerate(ways) if 0 <= (at := find(0)) < limit}
        while starts:
            self._opened.pulse()
            start = starts[way := min(starts, key=starts.__getitem__)]
            position, member, sign = ways[way][1](start)
            first, last = self._passed + start, self._passed + position - 1
            if member and (
                position - start > MAX_CARVED_BYTES or (self._page and first // self._page < last // self._page)
            ):
                member, sign = None, "a picture or another file"
            if member:
                self._check_readable(explained, start)
                explained = position
                yield member
            elif sign and not self._doubt:
                self._doubt = f"At byte {first:,} it holds what may be {sign}, which could not be taken out."
            for way in [way for way, at in starts.items() if at < position]:
                starts[way] = ways[way][0](position)
                if not 0 <= starts[way] < limit:
                    del starts[way]
        done = max(position, limit)
        self._check_readable(explained, done)
        del held[:done]
        self._passed += done

    def _find(self, pattern: re.Pattern[bytes], position: int) -> int:
        return found.start() if (found := pattern.search(self._held, position)) else -1

    def _check_readable(self, start: int, end: int) -> None:
        """Bytes that look random can hide anything from a search."""
        for at in range(start, end - _SHORTEST_BLOCK + 1, _BLOCK):
            if self._doubt or self._may_look_random:
                return
            if (block := self._held[at : min(end, at + _BLOCK)]).isascii():
                continue
            counts = np.bincount(np.frombuffer(block, np.uint8))
            shares = counts[counts > 0] / counts.sum()
            if -(shares @ np.log2(shares)) > _RANDOM_BITS:
                self._doubt = f"From byte {self._passed + at:,} it is compressed or encrypted in an unknown way."

    def _name(self, start: int, data: bytes) -> str:
        return f"{self._folder}offset {self._passed + start}{EXTENSIONS.get(format_of(data) or '', ('',))[0]}"

    def _picture(self, start: int) -> _Piece:
        if not (end := _picture_end(self._held, start)):
            return _Piece(start + 1, sign="a part of a picture" if _SURE_START.match(self._held, start) else "")
        data = bytes(self._held[start:end])
        return _Piece(end, Member(self._name(start, data), [data], facts={"carved_at": str(self._passed + start)}))

    def _unwrapped(self, start: int, end: int, data: bytes, coding: str, name: str = "") -> _Piece:
        if data.startswith((_JPEG, _PNG)) and not name and not _picture_end(bytearray(data), 0):
            return _Piece(end, sign="a part of a picture")
        facts = {"decoded": f"{coding} at byte {self._passed + start}"}
        path = self._folder + name if name else self._name(start, data)
        return _Piece(end, Member(path, [data], facts=facts, structural=not name))

    def _inflated(self, start: int) -> _Piece:
        """Old Office files keep metafiles and embedded documents so."""
        codec, data, end = zlib.decompressobj(), bytearray(), start
        try:
            while not codec.eof and end < len(self._held) and len(data) <= MAX_CARVED_BYTES:
                packed = self._held[end : end + _BLOCK]
                data += codec.decompress(packed)
                end += len(packed) - len(codec.unused_data)
        except zlib.error:
            pass
        if codec.eof and data:
            return self._unwrapped(start, end, bytes(data), "compressed data")
        self._opened.allowance.spend(size=len(data))
        return _Piece(start + 1, sign="a large compressed file" * (len(data) > MAX_CARVED_BYTES))

    def _uuencoded(self, start: int) -> _Piece:
        end, data, name = as_text.read_uuencoded(self._held, start)
        if data is None:
            return _Piece(end, sign="a part of a uuencoded file")
        return self._unwrapped(start, end, data, "uuencoded text", name)

    def _digits(self, start: int) -> _Piece:
        end, data, coding = as_text.read_run(self._held, start)
        if len(data) < _SHORTEST_UNKNOWN:
            is_file = bool(_SURE_START.match(data)) or format_of(data) in ("GIF", "WebP")
        else:  # A list of hashes is hexadecimal too.
            is_file = coding == "base64" or recognise("", data[:HEAD_BYTES])[0] is not Nature.OTHER or _has_sign(data)
        return self._unwrapped(start, end, data, f"{coding} text") if is_file else _Piece(end)


def _sign(words: str, start: int) -> _Piece:
    return _Piece(start + 1, sign=words)


def _has_sign(data: bytes) -> bool:
    return any(sign.search(data) for sign in (_SURE_START, *_SIGNS))


def _picture_end(data: bytearray, start: int) -> int:
    return _jpeg_end(data, start) if data.startswith(_JPEG, start) else _png_end(data, start)


def _jpeg_end(data: bytearray, start: int) -> int:
    """0 unless its segments follow each other up to an end marker, and it decodes without a fault.

    A cache reuses its slots, and half of one picture joined to half of another must never reach the tests.
    """
    position = start + 2
    for _ in range(_MAX_SEGMENTS):
        header = data[position : position + 4]
        if len(header) < 2 or header[0] != 0xFF or header[1] < _FIRST_SEGMENT or header[1] == _START_OF_IMAGE:
            return 0
        if header[1] == _END_OF_IMAGE:
            return position + 2 if _decodes(bytes(data[start : position + 2])) else 0
        position += 1 if header[1] == 0xFF else 2 + int.from_bytes(header[2:])
        if header[1] == _START_OF_SCAN:
            if not (marker := _MARKER.search(data, position, start + MAX_CARVED_BYTES)):
                return 0
            position = marker.start()
    return 0


def _decodes(jpeg: bytes) -> bool:
    try:
        rows, columns, colours, _ = simplejpeg.decode_jpeg_header(jpeg)
        if rows * columns > MAX_PIXELS:
            return False
        simplejpeg.decode_jpeg(jpeg, "CMYK" if colours in ("CMYK", "YCCK") else "GRAY", min_height=1, strict=True)
    except ValueError:
        return False
    return True


def _png_end(data: bytearray, start: int) -> int:
    """0 unless every chunk up to the last has its checksum."""
    position = start + len(_PNG)
    while (end := position + 12 + int.from_bytes(data[position : position + 4])) <= len(data):
        if zlib.crc32(data[position + 4 : end - 4]) != int.from_bytes(data[end - 4 : end]):
            break
        if data[position + 4 : position + 8] == b"IEND":
            return end
        if not data[position + 4 : position + 8].isalpha():
            break
        position = end
    return 0
