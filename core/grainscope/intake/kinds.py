"""Whether an exhibit is a photo, a video, or one of the icons and stickers that fill a phone."""

from enum import StrEnum

from grainscope.photo.formats import EXTENSIONS
from grainscope.video.formats import VIDEO

MAX_ICON_SIDE = 192
"""An Android launcher icon at the highest screen density."""
STICKER_SIDE = 512
"""The size that WhatsApp, Telegram and Signal set for stickers."""

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".wmv", ".flv", ".mpg", ".mts", ".m2ts", ".ts"),
    *(".dav", ".h264", ".264", ".h265", ".265", ".hevc"),
)
CONTAINER_SUFFIXES = (
    *(".zip", ".ufdr", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".7z", ".pdf", ".eml", ".emlx", ".mht", ".mbox", ".msg"),
    *(".docx", ".xlsx", ".pptx", ".doc", ".xls", ".ppt", ".odt", ".ods", ".odp", ".odg"),
)
SUFFIXES = (*(suffix for each in EXTENSIONS.values() for suffix in each), *VIDEO_SUFFIXES, *CONTAINER_SUFFIXES)
"""For file dialogs. Intake itself goes by a file's content."""


class Kind(StrEnum):
    PHOTO = "photo"
    VIDEO = "video"
    ICON = "icon"


def kind_of(format: str, width: int, height: int, camera: str = "") -> Kind:
    """From an exhibit's description. A small JPEG is no icon: it may be all that is left of a deleted photo."""
    if format.endswith(VIDEO):
        return Kind.VIDEO
    if camera or format not in ("PNG", "WebP", "GIF", "BMP"):
        return Kind.PHOTO
    side = max(width, height)
    is_sticker = (width == height and side <= STICKER_SIDE) or (format == "WebP" and side == STICKER_SIDE)
    return Kind.ICON if side <= MAX_ICON_SIDE or is_sticker else Kind.PHOTO
