"""Scripted forgeries and their untouched twins, made from real photos. A scenario is a life that a photo can have.

A twin has the same life without the edit, so re-saving alone must never count as a finding.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from grainscope.errors import GrainscopeError
from grainscope.evaluation.edits import EDITS, blob, edited
from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.sensor import Picture, Rng, develop
from grainscope.photo import read_photo
from grainscope.render.colours import eight_bit_rgb

HEIGHT, WIDTH = 1024, 1536
SCENARIOS = {
    "developed": "scene re-shot on a simulated Bayer sensor, developed by LibRaw, edited, kept lossless",
    "lossless": "camera file, edited, saved as PNG",
    "resaved": "camera file, edited, saved as JPEG at quality 85 to 98",
    "messenger": "camera file, edited, shrunk and saved as JPEG at quality 70 to 80",
}
_QUALITIES = {"resaved": (85, 99), "messenger": (70, 81)}
_MESSENGER_SCALE = 0.8


@dataclass(frozen=True)
class Pair:
    """The files of one forgery and its twin."""

    source: Path
    forged: Path
    mask: Path
    twin: Path


def large_enough(shape: tuple[int, int]) -> bool:
    return min(shape) >= HEIGHT and max(shape) >= WIDTH


def make_pair(scenario: str, index: int, photos: Sequence[Path], out: Path, seed: int = 0) -> Pair:
    """Write pair number `index` into `out/scenario/{forged,masks,authentic}`, from two or more photos, taken in turn.

    The same photos, seed and index give the same files.
    """
    rng = np.random.default_rng([seed, list(SCENARIOS).index(scenario), index])
    shoot = _reshot if scenario == "developed" else _cropped
    first = index % len(photos)
    second = (first + int(rng.integers(1, len(photos)))) % len(photos)
    host, donor = shoot(_read(photos[first]), rng), shoot(_read(photos[second]), rng)
    edit = EDITS[(index + index // len(photos)) % len(EDITS)]
    mask = blob(host.shape, rng)
    forged, twin = Sample(edited(edit, host, donor, mask, rng), mask > 0), untouched(host)
    quality = {name: int(rng.integers(*limits)) for name, limits in _QUALITIES.items()}.get(scenario)
    if scenario == "messenger":
        forged, twin = forged.resized(_MESSENGER_SCALE), twin.resized(_MESSENGER_SCALE)

    folder, suffix = out / scenario, "png" if quality is None else "jpg"
    mask_file = folder / "masks" / f"{index:03}_{edit}.png"
    mask_file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(forged.mask * np.uint8(255)).save(mask_file, compress_level=1)
    return Pair(
        photos[first],
        forged.save(folder / "forged" / f"{index:03}_{edit}.{suffix}", quality),
        mask_file,
        twin.save(folder / "authentic" / f"{index:03}_twin.{suffix}", quality),
    )


def _read(path: Path) -> Picture:
    """As stored; one too narrow is transposed, which keeps its grids at the origin."""
    pixels = eight_bit_rgb(read_photo(path).pixels)
    if not large_enough((pixels.shape[0], pixels.shape[1])):
        raise GrainscopeError(f"{path} is smaller than the {WIDTH}×{HEIGHT} pixels that a scenario needs.")
    return pixels if pixels.shape[1] >= WIDTH else np.ascontiguousarray(pixels.swapaxes(0, 1))


def _cropped(photo: Picture, rng: Rng) -> Picture:
    """Crop at a multiple of 16, which keeps the photo's JPEG and Bayer grids at the origin."""
    top = 16 * rng.integers((photo.shape[0] - HEIGHT) // 16 + 1)
    left = 16 * rng.integers((photo.shape[1] - WIDTH) // 16 + 1)
    return photo[top : top + HEIGHT, left : left + WIDTH].copy()


def _reshot(photo: Picture, rng: Rng) -> Picture:
    """Resampling first wipes out the real camera's traces."""
    scale = max(HEIGHT / photo.shape[0], WIDTH / photo.shape[1]) * 1.01
    scene = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return develop(scene[:HEIGHT, :WIDTH], rng)
