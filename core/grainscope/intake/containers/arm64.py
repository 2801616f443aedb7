"""Undoing the ARM64 filter, which 7-Zip applies to programs by itself and py7zr lacks.

The filter makes the relative addresses in BL and ADRP instructions absolute, since those repeat more often.
"""

import numpy as np

METHOD = b"\x0a"


class Arm64Filter:
    def __init__(self, properties: bytes | None) -> None:
        self._address = int.from_bytes(properties or b"", "little")
        self._rest = b""

    def undo(self, data: bytes, is_last: bool) -> bytes:
        """Bytes short of a whole instruction are held back until more come."""
        data = self._rest + data
        words = np.frombuffer(data, "<u4", len(data) // 4).copy()
        calls, pages = np.flatnonzero(words >> 26 == 0x25), np.flatnonzero(words & 0x9F000000 == 0x90000000)
        words[calls] = 0x94000000 | (words[calls] - ((self._address + 4 * calls) >> 2)) & 0x03FFFFFF
        targets = (words[pages] >> 29 & 3) | (words[pages] >> 3 & 0x1FFFFC)
        is_near = (targets + 0x20000) & 0x1C0000 == 0  # Only those within 512 MiB are converted.
        pages = pages[is_near]
        steps = targets[is_near] - ((self._address + 4 * pages) >> 12)
        fields = (steps & 3) << 29 | (steps & 0x3FFFC) << 3 | -(steps & 0x20000) & 0xE00000
        words[pages] = words[pages] & 0x9000001F | fields
        self._address, self._rest = self._address + words.nbytes, data[words.nbytes :]
        return words.tobytes() + self._rest * is_last
