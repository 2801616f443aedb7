"""Microsoft's compound files: Outlook messages, Office files from before 2007, and Thumbs.db."""

import codecs
import struct
from collections.abc import Iterator
from dataclasses import replace

import compressed_rtf
import olefile

from grainscope.intake.containers.carving import carve_part
from grainscope.intake.containers.member import Member, Opened
from grainscope.intake.left_out import Reason, Refused
from grainscope.intake.limits import MAX_PARSED_BYTES
from grainscope.photo.formats import format_of

# An Outlook message keeps each long property in a stream that is named after it (MS-OXMSG 2.1, MS-OXPROPS).
_PROPERTIES, _STREAM = "__properties_version1.0", "__substg1.0_"
_ATTACHED_DATA, _UNICODE, _EIGHT_BIT = f"{_STREAM}37010102", "001F", "001E"
_ATTACHMENT_NAMES = ("3707", "3704", "3001")
_FACTS = {"subject": "0037", "sender": "0C1A"}
_BODIES = {"1000": "body.txt", "1013": "body.html", "1009": "body.rtf"}
"""Pictures can be written into the text of a message."""
_CODE_PAGE_TAGS = (0x3FFD0003, 0x3FDE0003)
# Excel cuts its drawings into records of 8 KB (MS-XLS 2.4.171, 2.4.58).
_DRAWING_GROUP, _CONTINUE, _FILE_PASSWORD = 0x00EB, 0x003C, 0x002F
_WORD_IS_ENCRYPTED = 0x0100


def members(opened: Opened) -> Iterator[Member]:
    with olefile.OleFileIO(opened.file) as compound:
        if compound.exists("EncryptedPackage") or compound.exists("EncryptedSummary"):
            raise Refused(Reason.ENCRYPTED, "The document needs a password.")
        for path in compound.listdir():
            size = compound.get_size(path)
            if size > MAX_PARSED_BYTES:
                refused = Refused(Reason.OVER_LIMIT, f"One part may have {MAX_PARSED_BYTES >> 20} MiB.")
                yield Member("/".join(path), size=size, refused=refused)
            elif path[-1].upper() == _ATTACHED_DATA.upper():
                yield _attachment(compound, path)
            elif path[-1].startswith(_STREAM) and (body := _BODIES.get(path[-1][len(_STREAM) :][:4])):
                name = "/".join([*_names(compound, path[:-1]), body])
                yield Member(name, _body(compound, path), facts=_facts(compound, path[:-1]), structural=True)
            elif not path[-1].startswith((_STREAM, _PROPERTIES)):
                opened.allowance.spend(size=size)
                yield from _pictures(opened, path, compound.openstream(path).read())


def _pictures(opened: Opened, path: list[str], data: bytes) -> Iterator[Member]:
    name = "/".join("".join(filter(str.isprintable, part)) for part in path)
    if path[-1] == "WordDocument" and int.from_bytes(data[10:12], "little") & _WORD_IS_ENCRYPTED:
        raise Refused(Reason.ENCRYPTED, "The document needs a password.")
    if data.startswith((b"PK\3\4", b"%PDF-")) or format_of(data) in ("BMP", "GIF", "TIFF"):  # An embedded file.
        yield Member(name, [data])
    elif path[-1] == "Workbook":
        yield from (replace(each, facts={}) for each in carve_part(opened, f"{name}/drawings", _drawings(data)))
    else:
        yield from carve_part(opened, name, [data])


def _drawings(workbook: bytes) -> Iterator[bytes]:
    position, in_drawings = 0, False
    while position + 4 <= len(workbook):
        kind, size = struct.unpack_from("<HH", workbook, position)
        if kind == _FILE_PASSWORD:
            raise Refused(Reason.ENCRYPTED, "The document needs a password.")
        in_drawings = kind == _DRAWING_GROUP or (in_drawings and kind == _CONTINUE)
        if in_drawings:
            yield workbook[position + 4 : position + 4 + size]
        position += 4 + size


def _attachment(compound: olefile.OleFileIO, path: list[str]) -> Member:
    data = compound.openstream(path).read()
    return Member("/".join(_names(compound, path)), [data], facts=_facts(compound, path[:-2]))


def _names(compound: olefile.OleFileIO, path: list[str]) -> list[str]:
    """Of the attachments on a path. An attached message is two storages deeper: the attachment, and the message."""
    return [
        next(filter(None, (_text(compound, path[:depth], each) for each in _ATTACHMENT_NAMES)), "attachment")
        for depth in range(1, len(path), 2)
    ]


def _facts(compound: olefile.OleFileIO, message: list[str]) -> dict[str, str]:
    return {key: text for key, tag in _FACTS.items() if (text := _text(compound, message, tag))}


def _body(compound: olefile.OleFileIO, path: list[str]) -> Iterator[bytes]:
    data = compound.openstream(path).read()
    if path[-1].upper().endswith(_UNICODE):
        yield data.decode("utf-16-le", "replace").encode()
    else:
        yield compressed_rtf.decompress(data) if data[8:12] == b"LZFu" else data


def _text(compound: olefile.OleFileIO, storage: list[str], tag: str) -> str:
    for kind in (_UNICODE, _EIGHT_BIT):
        if compound.exists(path := [*storage, f"{_STREAM}{tag}{kind}"]) and compound.get_size(path) < 4096:
            encoding = "utf-16-le" if kind == _UNICODE else _code_page(compound)
            return compound.openstream(path).read().decode(encoding, "replace").rstrip("\0")
    return ""


def _code_page(compound: olefile.OleFileIO) -> str:
    table = compound.openstream(_PROPERTIES).read()[32:] if compound.exists(_PROPERTIES) else b""
    values = dict(struct.iter_unpack("<I4xI4x", table[: len(table) // 16 * 16]))
    try:
        return codecs.lookup(f"cp{next((values[tag] for tag in _CODE_PAGE_TAGS if tag in values), 1252)}").name
    except LookupError:
        return "cp1252"
