"""One call for a generated photo, untouched or edited, with its mask."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from grainscope.evaluation.edits import blob, edited
from grainscope.evaluation.scenes import scene
from grainscope.evaluation.sensor import Picture, develop, develop_bilinear
from grainscope.model.orientation import as_stored
from grainscope.photo import Photo, decode_photo

AREAS = (0.08, 0.12)  # Larger than the scenarios', so that the edit spans enough blocks in a small photo.
_ORIENTATION_TAG = 0x0112


@dataclass(frozen=True, eq=False)
class Sample:
    """An upright picture of known truth."""

    pixels: Picture
    """(rows, columns, 3)."""
    mask: NDArray[np.bool_]
    """True where it was edited."""

    def encoded(self, quality: int | None = None, orientation: int = 1, format: str = "") -> bytes:
        """A file: in Pillow's `format` if given, else JPEG if there is a quality, else PNG."""
        image = Image.fromarray(np.ascontiguousarray(as_stored(self.pixels, orientation)))
        exif = Image.Exif()
        exif[_ORIENTATION_TAG] = orientation
        options = {"compress_level": 1} if quality is None else {"quality": quality}
        file = io.BytesIO()
        tags = {} if orientation == 1 else {"exif": exif}
        image.save(file, format or ("PNG" if quality is None else "JPEG"), **options, **tags)
        return file.getvalue()

    def save(self, path: Path, quality: int | None = None, orientation: int = 1) -> Path:
        """Write it in the format that the suffix names, making the folder if need be."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.encoded(quality, orientation, Image.registered_extensions()[path.suffix.lower()]))
        return path

    def photo(self, quality: int | None = None, orientation: int = 1) -> Photo:
        return decode_photo(self.encoded(quality, orientation))

    def compressed(self, quality: int) -> "Sample":
        """After one pass through JPEG."""
        return replace(self, pixels=np.asarray(Image.open(io.BytesIO(self.encoded(quality)))))

    def resized(self, factor: float) -> "Sample":
        pixels, mask = (
            cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
            for picture in (self.pixels, self.mask * np.uint8(255))
        )
        return Sample(pixels, mask > 127)


def untouched(pixels: Picture) -> Sample:
    return Sample(pixels, np.zeros(pixels.shape[:2], np.bool_))


def generate(
    shape: tuple[int, int] = (384, 512),
    seed: int = 0,
    edit: str | None = None,
    *,
    period: int | None = None,
    camera_quality: int | None = None,
    prnu: NDArray[np.float64] | None = None,
    areas: tuple[float, float] = AREAS,
) -> Sample:
    """A generated scene, shot on a simulated sensor. With one seed, the untouched photo is the edited one's twin.

    `edit` is one of `edits.EDITS`. `period` is one of `sensor.MOSAICS`, demosaiced bilinearly; without it the sensor
    is Bayer and LibRaw develops it. `camera_quality` is a JPEG pass before the edit, and `prnu` is from
    `sensor.sensitivity`.
    """
    rng = np.random.default_rng(seed)

    def shoot(gains: NDArray[np.float64] | None) -> Picture:
        view = scene(shape, rng)
        pixels = develop(view, rng, gains) if period is None else develop_bilinear(view, rng, period, gains)
        return pixels if camera_quality is None else untouched(pixels).compressed(camera_quality).pixels

    host = shoot(prnu)
    if edit is None:
        return untouched(host)
    mask = blob(shape, rng, areas)
    donor = shoot(None) if edit.startswith("splice") else host
    return Sample(edited(edit, host, donor, mask, rng), mask > 0)
