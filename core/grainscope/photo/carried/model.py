"""A picture or video inside a file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from grainscope.photo.formats import UnreadablePhoto
from grainscope.photo.model import Photo


class Kind(StrEnum):
    THUMBNAIL = "thumbnail"
    PREVIEW = "preview"
    ORIGINAL = "original"
    VIEW = "view"
    GAIN_MAP = "gain_map"
    DEPTH_MAP = "depth_map"
    MATTE = "matte"
    INGREDIENT = "ingredient"
    OTHER = "other"
    UNLISTED = "unlisted"
    CLIP = "clip"

    @property
    def words(self) -> str:
        return _WORDS.get(self, self.value.replace("_", " "))

    @property
    def shows_scene(self) -> bool:
        """Whether it may show what the photo shows, in natural tones."""
        return self in (Kind.THUMBNAIL, Kind.PREVIEW, Kind.ORIGINAL, Kind.UNLISTED)


_WORDS = {
    Kind.ORIGINAL: "embedded original",
    Kind.VIEW: "further view or page",
    Kind.INGREDIENT: "thumbnail of an ingredient",
    Kind.OTHER: "further picture",
    Kind.UNLISTED: "picture that no index lists",
    Kind.CLIP: "video",
}


@dataclass(frozen=True)
class Carried:
    key: str
    """The same whenever this file is read, and different for each thing that it carries."""
    kind: Kind
    place: str
    """Such as `in the EXIF block`."""
    suffix: str
    _read: Callable[[], bytes] = field(repr=False, compare=False)
    exact: bool = True
    """Whether `read` gives a file that is stored inside, and not a PNG of decoded pixels."""
    span: tuple[int, int] | None = None
    """Where it starts and ends, if it lies in the file in one piece."""

    @property
    def words(self) -> str:
        return f"{self.kind.words}, {self.place}"

    @property
    def lies_as_the_photo(self) -> bool:
        """Whether it is stored turned as the photo is stored, unless it has an orientation of its own."""
        return self.exact and self.kind is not Kind.UNLISTED and not self.key.startswith("c2pa:")

    def read(self) -> bytes:
        """A file of its own. Raises `UnreadablePhoto`."""
        try:
            return self._read()
        except UnreadablePhoto:
            raise
        except Exception as error:  # Each decoder has errors of its own.
            raise UnreadablePhoto(f"The {self.kind.words} is damaged, or of a kind not supported.") from error


def stored_at(data: bytes, start: int, end: int, suffix: str, kind: Kind, place: str) -> Carried:
    return Carried(f"at:{start}", kind, place, suffix, lambda: data[start:end], span=(start, end))


def as_png(photo: Photo) -> bytes:
    """Upright, and without loss."""
    from imagecodecs import png_encode

    return bytes(png_encode(np.ascontiguousarray(photo.upright()), level=1))
