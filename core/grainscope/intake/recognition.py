"""What a file is, told by its first bytes and, only where those say nothing, by its name."""

import re
from enum import Enum

from grainscope.photo.folders import is_image_name, is_litter
from grainscope.photo.formats import format_of
from grainscope.video import formats

HEAD_BYTES = 4096


class Nature(Enum):
    PICTURE = "picture"
    VIDEO = "video"
    CONTAINER = "container"
    UNOPENED = "unopened"
    """It may hold pictures, in a format that is not read here."""
    ENCRYPTED = "encrypted"
    LITTER = "litter"
    OTHER = "other"


def _compiled(signatures: dict[str, bytes]) -> dict[str, re.Pattern[bytes]]:
    return {name: re.compile(pattern, re.DOTALL) for name, pattern in signatures.items()}


_CONTAINERS = _compiled(
    {
        "ZIP": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
        "7z": rb"7z\xbc\xaf\x27\x1c",
        "gzip": rb"\x1f\x8b\x08",
        "bzip2": rb"BZh[1-9]1AY&SY",
        "xz": rb"\xfd7zXZ\0",
        "compound file": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        "cache": rb"CMMM",
        "MBOX": rb"From [^\n]*\n[!-9;-~]+:",
        # Header lines, among which is one that only mail has. Apple Mail puts a byte count first.
        "mail": rb"(?:\xef\xbb\xbf)?(?:\d+ *\n)?(?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*?"
        rb"(?i:From|Received|MIME-Version|Message-ID|Return-Path|Delivered-To):",
        "PDF": rb".{0,1024}?%PDF-\d",
    }
)
_UNOPENED = _compiled(
    {
        "a RAR archive": rb"Rar!\x1a\x07",
        "an Outlook mailbox (PST or OST)": rb"!BDN",
        "an Outlook attachment (winmail.dat)": rb"\x78\x9f\x3e\x22",
        "a disk image": rb"[EL]VF2?[\x09\r]|KDMV|vhdxfile|QFI\xfb",
        "an Android backup": rb"ANDROID BACKUP\n",
        "a cabinet archive": rb"MSCF\0\0\0\0",
        "a Zstandard file": rb"\x28\xb5\x2f\xfd",
        "an RTF document": rb"\{\\rtf",
    }
)
_ENCRYPTED = _compiled(
    {
        "S/MIME": rb"\x30.{1,5}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x03",
        "PGP": rb"\s*-----BEGIN PGP MESSAGE-----",
    }
)
_SIGNATURES = {
    Nature.VIDEO: formats.SIGNATURES,
    Nature.ENCRYPTED: _ENCRYPTED,
    Nature.UNOPENED: _UNOPENED,
    Nature.CONTAINER: _CONTAINERS,
}
_CACHE_NAME = re.compile(r"\.?thumbdata|thumbcache|thumbs\.db|imgcache|.*\.ithmb$|thumbnails\.data$", re.IGNORECASE)
_BY_SUFFIX = {
    **dict.fromkeys(("zip", "ufdr", "docx", "xlsx", "pptx", "odt", "ods", "odp", "odg"), "ZIP"),
    **dict.fromkeys(("eml", "emlx", "mht"), "mail"),
    "tar": "TAR",
    "7z": "7z",
    "pdf": "PDF",
    "mbox": "MBOX",
    "tgz": "gzip",
}
"""A container whose start is damaged is then named as such, and is not passed over as no image."""


def recognise(name: str, head: bytes) -> tuple[Nature, str]:
    """With the format. A picture is taken whatever it is called, so no name can hide one."""
    found = format_of(head)
    if found in (None, "RAW") and is_tar(head):  # It starts with a member's name, and some RAW files with mere letters.
        return Nature.CONTAINER, "TAR"
    if found:
        return Nature.PICTURE, found
    if is_litter(name, head):
        return Nature.LITTER, ""
    for nature, signatures in _SIGNATURES.items():
        if found := _first(signatures, head):
            return nature, found
    if is_image_name(name):
        return Nature.PICTURE, ""
    if found := "cache" if _CACHE_NAME.match(name) else _BY_SUFFIX.get(suffix_of(name)[1:]):
        return Nature.CONTAINER, found
    return Nature.OTHER, ""


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def suffix_of(name: str) -> str:
    """In lower case. A member's name is never made into a `Path`."""
    stem, dot, suffix = name.rpartition(".")
    return f"{dot}{suffix}".lower() if stem else ""


def _first(signatures: dict[str, re.Pattern[bytes]], head: bytes) -> str:
    return next((name for name, signature in signatures.items() if signature.match(head)), "")
