"""The files that were offered and not taken in, and why."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from grainscope.errors import Cancelled, GrainscopeError


class Reason(StrEnum):
    NOT_AN_IMAGE = "not_an_image"
    LITTER = "litter"
    NO_PICTURES = "no_pictures"
    NOT_A_FILE = "not_a_file"
    UNSUPPORTED = "unsupported"
    ENCRYPTED = "encrypted"
    DAMAGED = "damaged"
    UNREADABLE = "unreadable"
    OVER_LIMIT = "over_limit"

    @property
    def words(self) -> str:
        return _WORDS[self]

    @property
    def may_hide_pictures(self) -> bool:
        """Whether the file could not be looked into, so that the examiner must be told."""
        return self not in (Reason.NOT_AN_IMAGE, Reason.LITTER, Reason.NO_PICTURES, Reason.NOT_A_FILE)


_WORDS = {
    Reason.NOT_AN_IMAGE: "not an image",
    Reason.LITTER: "system file",
    Reason.NO_PICTURES: "no picture found inside",
    Reason.NOT_A_FILE: "link, placeholder or device",
    Reason.UNSUPPORTED: "format not opened",
    Reason.ENCRYPTED: "encrypted",
    Reason.DAMAGED: "damaged",
    Reason.UNREADABLE: "could not be read",
    Reason.OVER_LIMIT: "over a limit",
}


@dataclass(frozen=True, slots=True)
class LeftOut:
    source: str
    """The whole path, through any containers."""
    path: str
    """The same from the file or folder that was added."""
    reason: Reason
    detail: str = ""
    size: int | None = None
    sha256: str = ""
    """Empty if the file could not be read to its end."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def bytes_words(self) -> str:
        return "" if self.size is None else f"{self.size:,}"

    @property
    def statement(self) -> str:
        if self.reason is Reason.UNREADABLE:
            return self.detail
        return f"{self.reason.words}. {self.detail}".rstrip()


class Refused(GrainscopeError):
    """One file, or the rest of one container, cannot be taken. The others go on."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(detail or reason.words)
        self.reason, self.detail = reason, detail


@contextmanager
def reading() -> Iterator[None]:
    """Around the reading of evidence, and never around writing: a full disk is not the fault of the source."""
    try:
        yield
    except (GrainscopeError, Cancelled):
        raise
    except MemoryError as error:
        raise Refused(Reason.UNREADABLE, "There was not enough free memory. Add it again to retry.") from error
    except Exception as error:  # Each library has errors of its own, and a damaged file can raise any of them.
        if isinstance(error, OSError) and error.errno:
            raise Refused(Reason.UNREADABLE, f"The file cannot be read ({error.strerror}).") from error
        detail = " ".join(str(error).split()).rstrip(".")[:200] or type(error).__name__
        raise Refused(Reason.DAMAGED, f"Reading stopped at an error ({detail}).") from error
