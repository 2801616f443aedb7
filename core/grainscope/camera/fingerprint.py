"""A sensor's fingerprint, and its file: a ZIP archive of a description and the pattern."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.camera.results import size_words
from grainscope.errors import GrainscopeError
from grainscope.photo.formats import MAX_PIXELS
from grainscope.runtime.outputs import Output, check_file, whole_or_nothing
from grainscope.runtime.version import __version__

FORMAT, VERSION = "grainscope-fingerprint", 1
SUFFIX = ".fingerprint"
ADVISED_REFERENCES = 20
MAX_DESCRIPTION_BYTES = 1 << 24
_DESCRIPTION, _PATTERN, _SAMPLE = "fingerprint.json", "pattern.f16", np.dtype("<f2")


class Reference(NamedTuple):
    name: str
    sha256: str


@dataclass(frozen=True, eq=False)
class Fingerprint:
    pattern: NDArray[np.float16]
    """The sensor's pattern at any scale, (rows, columns), lying as the first reference is stored."""
    references: tuple[Reference, ...]
    made_by: str = __version__

    @property
    def size_words(self) -> str:
        return size_words(self.pattern.shape)

    def to_bytes(self) -> bytes:
        """The same fingerprint always gives the same bytes."""
        description = {
            "format": FORMAT,
            "version": VERSION,
            "made_by": self.made_by,
            "width": self.pattern.shape[1],
            "height": self.pattern.shape[0],
            "references": [each._asdict() for each in self.references],
        }
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_DESCRIPTION), json.dumps(description, indent=2))
            archive.writestr(zipfile.ZipInfo(_PATTERN), self.pattern.astype(_SAMPLE).tobytes())
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fingerprint":
        return _read(io.BytesIO(data), "The file")


def load_fingerprint(path: Path) -> Fingerprint:
    if not path.is_file():
        raise GrainscopeError(f"There is no fingerprint file {path}.")
    with path.open("rb") as stream:
        return _read(stream, path.name)


FINGERPRINT = Output("a Grainscope fingerprint", lambda path: bool(load_fingerprint(path)))


def save_fingerprint(fingerprint: Fingerprint, path: Path) -> None:
    """An older fingerprint may be replaced, but a slip of the hand must not put one in the place of a photo."""
    check_file(path, FINGERPRINT)
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_or_nothing(path) as file:
        file.write(fingerprint.to_bytes())


def advice(references: int) -> str:
    if references >= ADVISED_REFERENCES:
        return ""
    return f"{ADVISED_REFERENCES} or more bright, smooth photos, such as of a cloudy sky, give a stronger one."


def _read(stream: IO[bytes], name: str) -> Fingerprint:
    try:
        with zipfile.ZipFile(stream) as archive:
            with archive.open(_DESCRIPTION) as member:
                description = json.loads(member.read(MAX_DESCRIPTION_BYTES))
            if description["format"] != FORMAT:
                raise ValueError
            if description["version"] > VERSION:
                raise GrainscopeError(
                    f"{name} is a fingerprint of format {description['version']}, from a newer Grainscope; "
                    f"this one reads format {VERSION}."
                )
            rows, columns = description["height"], description["width"]
            size = archive.getinfo(_PATTERN).file_size
            if not 0 < rows * columns <= MAX_PIXELS or size != rows * columns * _SAMPLE.itemsize:
                raise ValueError
            pattern = np.frombuffer(archive.read(_PATTERN), _SAMPLE).reshape(rows, columns)
            if not np.isfinite(pattern).all():
                raise ValueError
            references = tuple(Reference(str(each["name"]), str(each["sha256"])) for each in description["references"])
            return Fingerprint(pattern, references, str(description["made_by"]))
    except (zipfile.BadZipFile, zlib.error, KeyError, TypeError, ValueError, RuntimeError, EOFError, OSError) as error:
        raise GrainscopeError(f"{name} is not a Grainscope fingerprint, or is damaged.") from error
