"""What a photo has been through. It explains which tests apply, and is never a finding."""

from enum import StrEnum


class Condition(StrEnum):
    NEVER_COMPRESSED = "never_compressed"
    ONE_JPEG = "one_jpeg"
    DECOMPRESSED = "decompressed"
    RESAVED = "resaved"
    RESIZED = "resized"
    HEIC = "heic"
    VIDEO_FRAME = "video_frame"
    PAGE = "page"
    SCREENSHOT = "screenshot"
    OTHER = "other"

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Condition.NEVER_COMPRESSED: "never compressed",
    Condition.ONE_JPEG: "one JPEG pass",
    Condition.DECOMPRESSED: "one JPEG pass, then saved without loss",
    Condition.RESAVED: "re-saved",
    Condition.RESIZED: "resized or messenger-like",
    Condition.HEIC: "HEIC or AVIF",
    Condition.VIDEO_FRAME: "a frame of a video",
    Condition.PAGE: "a scanned or photographed page",
    Condition.SCREENSHOT: "a screenshot or a computer-made page",
    Condition.OTHER: "other or unknown",
}
