"""Files that are written out as text: in base64, in hexadecimal or uuencoded."""

import binascii
import re
import string

SHORTEST_LINE = 32
_WIDEST_WRAPPED_LINE = 1000
_IN_A_RUN = bytes(chr(byte) in f"{string.ascii_letters}{string.digits}+/\\%" for byte in range(256))
# JSON and addresses escape the two signs; XML, JSON and addresses escape the end of a line.
_DIGITS = rb"((?:[A-Za-z0-9+/]++|\\/|(?:%|\\u00)2[BbFf])++)"
_FIRST_LINE = re.compile(_DIGITS)
_NEXT_LINE = re.compile(
    rb"(?:\r?\n[ \t]*+|[ \r]++|(?:&#(?:1[03]|x0?[AaDd]);|\\[rn]|%0[AaDd])++\s*+)"
    + _DIGITS
    + rb"(?=[\s=\"'<)}\]&\\%]|\Z)"
)
_ESCAPE = re.compile(rb"\\/|(?:%|\\u00)2[BbFf]")
_HEXADECIMAL = re.compile(rb"[0-9A-Fa-f]+")
UUENCODED = re.compile(rb"begin [0-7]{3,4} ([^\r\n]{1,255})\r?\n(?=[!-M][ -`]{2})")
_UUENCODED_LINE = re.compile(rb"(?:(end)\b|([ -`]{0,90})\r?\n)")


def run_marks(data: bytearray) -> bytearray:
    """1 for each byte that can be part of a run of base64 or hexadecimal digits, else 0."""
    return data.translate(_IN_A_RUN)


def read_run(data: bytearray, start: int) -> tuple[int, bytes, str]:
    """Where the run of digits at `start` ends, the bytes that it stands for, and the name of its coding.

    It goes on over lines of one width, and ends with the first that is shorter.
    """
    line, lines, end = _FIRST_LINE.match(data, start), list[bytes](), start + 1
    while line:
        lines.append(_unescaped(line[1]))
        end, width = line.end(), len(lines[-1])
        if not (len(lines[-2]) if lines[1:] else SHORTEST_LINE) <= width <= _WIDEST_WRAPPED_LINE:
            break
        line = _NEXT_LINE.match(data, end)
    digits = b"".join(lines)
    if _HEXADECIMAL.fullmatch(digits):
        return end, binascii.a2b_hex(digits[: len(digits) // 2 * 2]), "hexadecimal"
    return end, binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"=="), "base64"


def _unescaped(digits: bytes) -> bytes:
    if b"\\" not in digits and b"%" not in digits:
        return digits
    return _ESCAPE.sub(lambda escape: b"+" if escape[0][-1] in b"Bb" else b"/", digits)


def read_uuencoded(data: bytearray, start: int) -> tuple[int, bytes | None, str]:
    """Where the file that `UUENCODED` finds at `start` ends, its bytes unless it is cut off, and its name."""
    heading = UUENCODED.match(data, start)
    assert heading is not None
    name, end, parts = heading[1].decode(errors="backslashreplace").strip(), heading.end(), list[bytes]()
    while line := _UUENCODED_LINE.match(data, end):
        end = line.end()
        if line[1]:
            return end, b"".join(parts), name
        if line[2]:  # Some programs put a checksum after the digits that the line's first sign counts.
            parts.append(binascii.a2b_uu(line[2][: 1 + -(-((line[2][0] - 32) % 64) * 4 // 3)]))
    return end, None, name
