"""Follow a sequential JPEG's Huffman codes (ITU-T T.81, F.2.2) to the first that cannot be right.

libjpeg says that a file is corrupt, but not where. Only files that it complained of come here.
"""

import re
from functools import cache

import numpy as np
import simplejpeg
from numpy.typing import NDArray

from grainscope.photo.containers.jpeg import DHT, DRI, Header, read_header
from grainscope.runtime.kernel import kernel

SPARE_BYTES = 8
"""Some cameras leave a few bytes after the last code, and pad them as they like."""
HABIT = 3
"""Stray bytes after this many restart intervals are the writer's habit."""
_RESTART = re.compile(rb"\xff([\xd0-\xd7])")


def first_bad_row(scan: bytes, header: Header, closed: bool, most_spare: int | None = None) -> int:
    """The first pixel row that `scan`, the coded data, does not properly cover: the height if it covers all.

    `closed` tells whether an end marker follows it. Bytes left over after the last unit are stray, and harmless,
    if the codes before them are padded as an encoder pads them and they are not themselves the end of a coded picture.
    If they are, data was gained somewhere before. With `most_spare`, the padding must be right, and no more bytes
    than that may follow it, zeros included.
    """
    height, width = header.unit
    across = -(-header.columns // width)
    total = across * -(-header.rows // height)
    interval = next((int.from_bytes(body) for body in reversed(header.payloads(DRI, b""))), 0) or total
    tables, blocks = _code_tables(header), _blocks_of_a_unit(header)
    pieces = _RESTART.split(scan)
    spare_bytes: list[int] = []
    gains: list[tuple[int, int]] = []
    bad = total
    for index, first in enumerate(range(0, total, interval)):
        last = 2 * index == len(pieces) - 1
        if 2 * index >= len(pieces) or (index and pieces[2 * index - 1][0] & 7 != (index - 1) % 8):
            bad = first
            break
        coded = pieces[2 * index].rstrip(b"\xff").replace(b"\xff\0", b"\xff")
        stream, wanted = np.frombuffer(coded + bytes(8), np.uint8), min(interval, total - first)
        done, bits = _follow(stream, 0, 8 * len(coded), tables, blocks, wanted)
        if done < wanted:
            # Data that ends as an encoder ends it was not cut: something was lost before, nobody can say where.
            bad = first + (done if last and not (closed and _is_padding(coded, bits)) else 0)
            break
        used = -(-bits // 8)
        spare, padded = len(coded[used:].strip(b"\0\xff")), _is_padding(coded[:used], bits)
        doubtful = most_spare is not None and (not padded or len(coded) - used > most_spare)
        if spare <= SPARE_BYTES and not doubtful:
            continue
        if doubtful or not padded or (last and not closed):
            bad = first
            break
        if _is_padding(coded, _follow(stream, bits, 8 * len(coded), tables, blocks, 8 * len(coded))[1]):
            gains.append((first, spare))
        else:
            spare_bytes.append(spare)
    habitual = max(spare_bytes) if len(spare_bytes) >= HABIT else 0
    bad = min([bad, *(first for first, spare in gains if spare > habitual)])
    return header.rows if bad == total else bad // across * height


def zeros_are_flat(header: Header) -> bool:
    """Whether zero bits code blocks with no change and no detail, as tables made for a mostly flat picture do."""
    return not (_code_tables(header)[_blocks_of_a_unit(header), 0] & 255).any()


def _is_padding(coded: bytes, start: int) -> bool:
    """Whether all that follows this bit is the ones that fill the last byte."""
    spare = 8 * len(coded) - start
    return spare < 8 and ~int.from_bytes(coded[-1:]) & ((1 << spare) - 1) == 0


def _blocks_of_a_unit(header: Header) -> NDArray[np.int64]:
    """For each block, the numbers of its DC and its AC table."""
    blocks = []
    for component, choice in zip(header.components, header.segments[-1].body[2::2], strict=False):
        count = component.across * component.down if len(header.components) > 1 else 1
        blocks += [(choice >> 4 & 3, 4 + (choice & 3))] * count
    return np.array(blocks, np.int64).reshape(-1, 2)


def _code_tables(header: Header) -> NDArray[np.uint16]:
    """For 4 DC and 4 AC tables and any next 16 bits: 256 times the code's length, plus its symbol. 0: no such code."""
    tables = np.zeros((8, 1 << 16), np.uint16)
    for body in header.payloads(DHT, b"") or _customary_tables():
        while len(body) > 17:
            lengths = np.repeat(np.arange(1, 17), list(body[1:17]))
            symbols = np.frombuffer(body[17 : 17 + len(lengths)], np.uint8)[:256]
            kept = lengths[: len(symbols)]
            entries = np.repeat(kept * 256 + symbols, 1 << (16 - kept))[: 1 << 16]
            tables[(body[0] >> 4 & 1) * 4 + (body[0] & 3), : len(entries)] = entries
            body = body[17 + len(lengths) :]
    return tables


@cache
def _customary_tables() -> list[bytes]:
    """Those of annex K, which frames from video leave out, and which libjpeg writes by default."""
    return read_header(simplejpeg.encode_jpeg(np.zeros((8, 8, 3), np.uint8))).payloads(DHT, b"")


@kernel
def _follow(
    coded: NDArray[np.uint8], bit: int, length: int, tables: NDArray[np.uint16], blocks: NDArray[np.int64], units: int
) -> tuple[int, int]:
    """How many whole units lie between `bit` and `length` before a fault, up to `units`, and the bit after them."""
    for unit in range(units):
        start = bit
        for block in range(len(blocks)):
            index = 0
            while index < 64:
                at = bit >> 3
                window = (int(coded[at]) << 16 | int(coded[at + 1]) << 8 | int(coded[at + 2])) >> (8 - (bit & 7))
                entry = int(tables[blocks[block, 1 if index else 0], window & 0xFFFF])
                zeros, size = entry >> 4 & 15, entry & 15
                bit += (entry >> 8) + size
                if entry == 0 or bit > length:
                    return unit, start
                if index and size == 0 and zeros != 15:
                    break
                index += zeros + 1
                if index > 64:
                    return unit, start
    return units, bit
