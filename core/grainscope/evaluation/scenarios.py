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
from grainscope.evaluation.lifelike import LIFELIKE, lifelike
from grainscope.evaluation.lives import sent
from grainscope.evaluation.sensor import Picture, Rng, develop
from grainscope.photo import read_photo
from grainscope.render.colours import eight_bit_rgb

HEIGHT, WIDTH = 1024, 1536
SCENARIOS = {
    "developed": "scene re-shot on a simulated Bayer sensor, developed by LibRaw, edited, kept lossless",
    "lossless": "camera file, edited, saved as PNG",
    "resaved": "camera file, edited, saved as JPEG at quality 85 to 98",
    "messenger": "camera file, edited, shrunk and saved as JPEG at quality 70 to 80",
    "lifelike": "camera file, edited along the scene's outlines, saved as JPEG at quality 85 to 98",
    "sent": "whole camera file, edited along the scene's outlines, shrunk to 1,600 pixels, saved at quality 70 to 80",
}
_LIFELIKE = ("lifelike", "sent")
_QUALITIES = {"resaved": (85, 99), "messenger": (70, 81), "lifelike": (85, 99), "sent": (70, 81)}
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
    shoot = {"developed": reshot, "sent": _whole}.get(scenario, _cropped)
    first = index % len(photos)
    second = (first + int(rng.integers(1, len(photos)))) % len(photos)
    host, donor = shoot(_read(photos[first]), rng), shoot(_read(photos[second]), rng)
    edit, twin = _edit(scenario, index, photos), untouched(host)
    if scenario in _LIFELIKE:
        forged = lifelike(edit, host, donor, rng)
    else:
        mask = blob(host.shape, rng)
        forged = Sample(edited(edit, host, donor, mask, rng), mask > 0)
    quality = {name: int(rng.integers(*limits)) for name, limits in _QUALITIES.items()}.get(scenario)
    if scenario == "messenger":
        forged, twin = forged.resized(_MESSENGER_SCALE), twin.resized(_MESSENGER_SCALE)
    elif scenario == "sent":
        forged, twin = sent(forged), sent(twin)

    pair = pair_files(scenario, index, photos, out)
    pair.mask.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(forged.mask * np.uint8(255)).save(pair.mask, compress_level=1)
    forged.save(pair.forged, quality)
    twin.save(pair.twin, quality)
    return pair


def pair_files(scenario: str, index: int, photos: Sequence[Path], out: Path) -> Pair:
    """Where `make_pair` writes."""
    folder, suffix, stem = (
        out / scenario,
        "jpg" if scenario in _QUALITIES else "png",
        f"{index:03}_{_edit(scenario, index, photos)}",
    )
    return Pair(
        photos[index % len(photos)],
        folder / "forged" / f"{stem}.{suffix}",
        folder / "masks" / f"{stem}.png",
        folder / "authentic" / f"{index:03}_twin.{suffix}",
    )


def _edit(scenario: str, index: int, photos: Sequence[Path]) -> str:
    edits = LIFELIKE if scenario in _LIFELIKE else EDITS
    return edits[(index + index // len(photos)) % len(edits)]


def _read(path: Path) -> Picture:
    """As stored; one too narrow is transposed, which keeps its grids at the origin."""
    pixels = eight_bit_rgb(read_photo(path).pixels)
    if not large_enough((pixels.shape[0], pixels.shape[1])):
        raise GrainscopeError(f"{path} is smaller than the {WIDTH}×{HEIGHT} pixels that a scenario needs.")
    return pixels if pixels.shape[1] >= WIDTH else np.ascontiguousarray(pixels.swapaxes(0, 1))


def _whole(photo: Picture, rng: Rng) -> Picture:
    return photo


def _cropped(photo: Picture, rng: Rng) -> Picture:
    """Crop at a multiple of 16, which keeps the photo's JPEG and Bayer grids at the origin."""
    top = 16 * rng.integers((photo.shape[0] - HEIGHT) // 16 + 1)
    left = 16 * rng.integers((photo.shape[1] - WIDTH) // 16 + 1)
    return photo[top : top + HEIGHT, left : left + WIDTH].copy()


def reshot(photo: Picture, rng: Rng, shape: tuple[int, int] = (HEIGHT, WIDTH)) -> Picture:
    """Resampling first wipes out the real camera's traces."""
    scale = max(shape[0] / photo.shape[0], shape[1] / photo.shape[1]) * 1.01
    scene = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return develop(scene[: shape[0], : shape[1]], rng)
