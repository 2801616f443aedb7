"""The records that cameras keep in a video in their makers' own forms."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from grainscope.photo.exif import EXIF_LABEL
from grainscope.photo.metadata.record import as_recorded
from grainscope.photo.metadata.tags import unlabelled_text
from grainscope.video.container import Container

_AVCHD_MAKERS = {0x0103: "Panasonic", 0x0108: "Sony", 0x1011: "Canon", 0x1104: "JVC"}
_NIKON_BYTES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8}
_CANON = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")


class Record(NamedTuple):
    source: str
    make: str = ""
    model: str = ""
    taken: str = ""


def makers_records(container: Container) -> list[Record]:
    found = (*_avchd(container), *_nikon(container), *_sony(container), *_gopro(container), *_dahua(container))
    return [each for each in found if any(each[1:])]


def makers_exif(container: Container) -> bytes:
    """Find the EXIF that Canon, Panasonic and others keep with a thumbnail. A cover picture's is not the video's."""
    movie = container.boxes["moov"]
    own = [each for each in movie["udta"].children if each.name.isupper() and each.name != "XMP_"]
    for box in (*own, *(each for each in movie.all("uuid") if each.read(16) == _CANON)):
        body = box.read(1 << 17)
        if found := re.search(rb"(?:%b|CMT1)(?=II\*\0|MM\0\*)" % EXIF_LABEL, body):
            return body[found.end() :]
    return b""


def _avchd(container: Container) -> Iterator[Record]:
    """A message in the stream, of five bytes a field, with the date in binary-coded decimals."""
    body = container.track.lead.partition(b"MDPM")[2].replace(b"\0\0\x03", b"\0\0")
    fields = {body[at]: body[at + 1 : at + 5] for at in range(1, min(len(body) - 4, 5 * sum(body[:1])), 5)}
    taken = ""
    if 0x18 in fields and 0x19 in fields:
        zone, digits = fields[0x18][0], (fields[0x18][1:] + fields[0x19]).hex()
        offset = f"{'-' if zone & 32 else '+'}{zone >> 1 & 15:02}:{30 * (zone & 1):02}" * (zone & 30 != 30)
        taken = re.sub(r"(....)(..)(..)(..)(..)(..)", r"\1-\2-\3 \4:\5:\6", digits) + offset if digits.isdigit() else ""
    make = _AVCHD_MAKERS.get(int.from_bytes(fields.get(0xE0, b"")[:2]), "")
    model = b"".join(fields.get(tag, b"") for tag in (0xE4, 0xE5, 0xE6)) if make == "Sony" else b""
    yield Record("AVCHD record", make, _text(model), taken)


def _nikon(container: Container) -> Iterator[Record]:
    body, position, fields = container.boxes["moov/udta/NCDT/NCTG"].read(1 << 16), 0, {}
    while position + 8 <= len(body):
        tag, kind, count = struct.unpack_from(">IHH", body, position)
        fields[tag] = _text(body[position + 8 : position + 8 + count])
        position += 8 + count * _NIKON_BYTES.get(kind, 1)
    taken = fields.get(0x12, "").strip(":0 ") and as_recorded(fields[0x12] + fields.get(0x19, ""))
    yield Record("Nikon's record", fields.get(1, ""), fields.get(2, ""), taken)


def _sony(container: Container) -> Iterator[Record]:
    xml = unlabelled_text(container.boxes["meta/xml "].read(1 << 16))
    names = ("Device manufacturer", "Device [^>]{0,80}modelName", "CreationDate value")
    make, model, taken = (next(iter(re.findall(f'<{name}="([^"]{{1,80}})"', xml)), "") for name in names)
    yield Record("Sony's record", make, model, as_recorded(taken))


def _gopro(container: Container) -> Iterator[Record]:
    records = container.boxes["moov/udta"]
    if records["FIRM"] and records["CAME"]:
        yield Record("GoPro's record", "GoPro", _text(records["GPMF"].read(1 << 16).partition(b"MINFc")[2][3:35]))


def _dahua(container: Container) -> Iterator[Record]:
    if container.format == "Dahua DAV":
        packed = int.from_bytes(container.head.partition(b"DHAV")[2][12:16], "little")
        day = f"{2000 + (packed >> 26)}-{packed >> 22 & 15:02}-{packed >> 17 & 31:02}"
        clock = f"{packed >> 12 & 31:02}:{packed >> 6 & 63:02}:{packed & 63:02}"
        yield Record("Recorder's clock", taken=f"{day} {clock}" if packed else "")


def _text(value: bytes) -> str:
    return unlabelled_text(value.partition(b"\0")[0]).strip()
