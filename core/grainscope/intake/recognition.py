"""What a file is, told by its first bytes and, only where those say nothing, by its name."""

import re
from enum import Enum

from grainscope.photo.folders import is_image_name, is_litter
from grainscope.photo.formats import format_of
from grainscope.video import formats

HEAD_BYTES = 4096
CACHE, SOUND, DATABASE, WIDE_TEXT, OTHER_FILE = "cache", "sound or font", "database", "UTF-16 text", "other file"
"""Formats that have no reader of their own, and are searched."""


class Nature(Enum):
    PICTURE = "picture"
    VIDEO = "video"
    CONTAINER = "container"
    UNOPENED = "unopened"
    """It may hold pictures, in a format that is not read here."""
    ENCRYPTED = "encrypted"
    LITTER = "litter"
    OTHER = "other"
    """It is searched for pictures before it is said to be none."""


def _compiled(signatures: dict[str, bytes]) -> dict[str, re.Pattern[bytes]]:
    return {name: re.compile(pattern, re.DOTALL) for name, pattern in signatures.items()}


_CMS, _PKCS = rb"\x30.{1,5}\x06", rb"\x2a\x86\x48\x86\xf7\x0d\x01"
"""How a message of RFC 5652 starts, up to the length of its type's identifier; and how that identifier starts."""
_CONTAINERS = _compiled(
    {
        "ZIP": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
        "7z": rb"7z\xbc\xaf\x27\x1c",
        "gzip": rb"\x1f\x8b\x08",
        "bzip2": rb"BZh[1-9]1AY&SY",
        "xz": rb"\xfd7zXZ\0",
        "compound file": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        CACHE: rb"CMMM",
        "signed file": _CMS + rb"\x09" + _PKCS + rb"\x07\x02",
        "EMF": rb"\x01\0\0\0.{36} EMF",
        "WMF": rb"(\xd7\xcd\xc6\x9a.{18})?[\x01\x02]\0\x09\0\0[\x01\x03]",
        "MBOX": rb"From [^\n]*\n[!-9;-~]+:",
        # Header lines, among which is one that only mail has. Apple Mail puts a byte count first.
        "mail": rb"(?:\xef\xbb\xbf)?(?:\d+ *\n)?(?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*?"
        rb"(?i:From|Received|MIME-Version|Message-ID|Return-Path|Delivered-To|Content-Type(?=:\s*(?:multipart|image)/)|"
        rb"Content-Transfer-Encoding):",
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
        "an Ogg video": rb"OggS.{24,999}theora",
    }
)
_ENCRYPTED = _compiled(
    {
        # Enveloped or encrypted data; or authenticated enveloped data (RFC 5083), as AES-GCM gives.
        "S/MIME": _CMS + rb"(\x09%b\x07[\x03\x04\x06]|\x0b%b\x09\x10\x01\x17)" % (_PKCS, _PKCS),
        "PGP": rb"\s*-----BEGIN PGP MESSAGE-----",
    }
)
_OTHER_PICTURES = _compiled(
    {
        "Photoshop": rb"8BPS\0[\x01\x02]",
        "GIMP": rb"gimp xcf ",
        "icon": rb"\0\0[\x01\x02]\0[\x01-\x20]\0...\0.{5}.{2}\0..\0\0|icns\0",
        "Netpbm": rb"P[1-6Ff]\s+(#.*?\n\s*)?\d+\s+\d+\s|P7\nWIDTH",
        "HDR": rb"\x76\x2f\x31\x01|#\?(RADIANCE|RGBE)\n",
        "texture": rb"DDS \x7c\0|\xabKTX |AAPL\r\n\x1a\n|\x13\xab\xa1\x5c|PVR\x03|qoif\0",
        "JPEG XR": rb"II\xbc[\0\x01]",
        "DICOM": rb".{128}DICM",
        "DjVu": rb"AT&TFORM",
        "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
        "PCX": rb"\x0a[\0-\x05]\x01[\x01\x02\x04\x08]",
    }
)
_OTHER_PICTURE_SUFFIXES = (".tga", ".pct", ".pict", ".xbm", ".xpm", ".yuv", ".rgb", ".fits", ".cdr", ".wbmp")
_SEARCHED = _compiled(
    {
        WIDE_TEXT: rb"\xff\xfe([ -~]\0){2}|\xfe\xff(\0[ -~]){2}",
        SOUND: rb"ID3[\2-\4]|\xff[\xe2\xe3\xf1-\xf3\xf9-\xfb]|OggS|fLaC|caff|.?#!(AMR|SILK)|....ftypM4[ABP] "
        rb"|RIFF....WAVE|FORM....AIF|wOF[F2]",
        DATABASE: rb"SQLite format 3\0|\x37\x7f\x06[\x82\x83]|\xd9\xd5\x05\xf9\x20\xa1\x63\xd7",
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
    if found := CACHE if _CACHE_NAME.match(name) else _BY_SUFFIX.get(suffix_of(name)[1:]):
        return Nature.CONTAINER, found
    if found := _first(_OTHER_PICTURES, head) or suffix_of(name) * name.lower().endswith(_OTHER_PICTURE_SUFFIXES):
        return Nature.UNOPENED, f"a picture in a rare format ({found})"
    return Nature.OTHER, _first(_SEARCHED, head) or OTHER_FILE


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def suffix_of(name: str) -> str:
    """In lower case. A member's name is never made into a `Path`."""
    stem, dot, suffix = name.rpartition(".")
    return f"{dot}{suffix}".lower() if stem else ""


def _first(signatures: dict[str, re.Pattern[bytes]], head: bytes) -> str:
    return next((name for name, signature in signatures.items() if signature.match(head)), "")
