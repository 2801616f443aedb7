"""The data of ICU, which Qt needs on Linux, without the parts that the window never reads."""

import ctypes
import re
import struct
from pathlib import Path

from stand_ins import zig

# Qt has its own names and formats for each locale, and breaks lines itself. Python, not Qt, decodes old encodings.
# What sorting, letter case and the offsets of time zones need stays, for every language.
_UNREAD = re.compile(
    rb"/(curr|lang|region|unit|zone|brkitr|translit|rbnf)/|^\w+/[a-z]{2,3}(_[A-Z0-9]\w*)?\.res$|/unames\.|\.cnv$"
)
_ALIGNMENT = 16


def lighter_icu(library: Path, folder: Path) -> Path | None:
    """Built in `folder`, if this library is ICU's data."""
    if not (version := re.fullmatch(r"libicudata\.so\.(\d+)", library.name)):
        return None
    symbol, whole = f"icudt{version[1]}_dat", library.read_bytes()
    start = whole.index(bytes((ctypes.c_char * 64).in_dll(ctypes.CDLL(str(library)), symbol)))
    folder.mkdir(parents=True, exist_ok=True)
    made, source, data = (folder / name for name in (library.name, "icu.s", "icu.dat"))
    data.write_bytes(without_unread(whole[start:]))
    lines = ".section .rodata", f".globl {symbol}", f".type {symbol}, %object", f".balign {_ALIGNMENT}", f"{symbol}:"
    source.write_text("\n".join([*lines, f'.incbin "{data}"', ""]), "utf-8")
    zig("cc", "-shared", "-s", "-nostdlib", f"-Wl,-soname,{library.name}", "-o", made, source)
    return made


def without_unread(package: bytes) -> bytes:
    """A package is a header, a count, the offsets of each item's name and data, the names, and the items in order."""
    (length,) = struct.unpack_from("=H", package)
    header, body = package[:length], package[length:]
    (count,) = struct.unpack_from("=I", body)
    names, starts = zip(*struct.iter_unpack("=II", body[4 : 4 + 8 * count]), strict=True)
    spans = zip(names, starts, (*starts[1:], len(body)), strict=True)
    items = {body[name : body.index(0, name)]: body[start:stop] for name, start, stop in spans}
    items = {name: item for name, item in items.items() if not _UNREAD.search(name)}

    made = bytearray(struct.pack("=I", len(items)) + bytes(8 * len(items)))
    for column, parts in enumerate(([name + b"\0" for name in items], list(items.values()))):
        for row, part in enumerate(parts):
            made += bytes(column * (-(length + len(made)) % _ALIGNMENT))
            struct.pack_into("=I", made, 4 + 8 * row + 4 * column, len(made))
            made += part
    return header + made
