"""The records that Samsung's cameras and gallery append to a file. Their index is at the very end."""

import struct
from typing import NamedTuple

MAX_RECORDS = 200


class Record(NamedTuple):
    name: str
    start: int
    content: int
    """Where its content starts, after the name."""
    end: int


def samsung_records(data: bytes) -> list[Record]:
    if not data.endswith(b"SEFT"):
        return []
    index = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    if index < 0 or data[index : index + 4] != b"SEFH":
        return []
    count = min(int.from_bytes(data[index + 8 : index + 12], "little"), (len(data) - index - 20) // 12, MAX_RECORDS)
    records = []
    for number in range(count):
        back, size = struct.unpack_from("<II", data, index + 16 + 12 * number)
        start = index - back
        content = start + 8 + int.from_bytes(data[start + 4 : start + 8], "little")
        if start >= 0 and content <= start + size <= index:
            records.append(Record(data[start + 8 : content][:80].decode("latin-1"), start, content, start + size))
    return sorted(records, key=lambda record: record.start)
