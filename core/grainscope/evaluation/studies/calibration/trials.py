"""The files that a calibration is measured on: real ones, their ordinary lives, and scripted edits of them."""

import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np
import rawpy
from PIL import Image

from grainscope.evaluation import scenarios
from grainscope.evaluation.cutouts import montage, unedited
from grainscope.evaluation.documents import document
from grainscope.evaluation.edits import EDITS, blend, blob, edited
from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.lifelike import LIFELIKE, lifelike, object_in
from grainscope.evaluation.lives import LIVES, dated, lived, sent
from grainscope.evaluation.sensor import Picture, Rng
from grainscope.evaluation.studies.collection import FOLDS
from grainscope.photo import read_photo
from grainscope.render.colours import eight_bit_rgb
from grainscope.runtime.outputs import whole_or_nothing

OTHER_WAYS = {"saved by an editor": unedited, "dated": dated}
DEVELOPED_SHAPES = ((600, 900), (600, 900), (768, 1152), (1024, 1536))
FINISHED_SHARE = 0.3
"""Of developed photos, those that get a tone curve and colour; and those that are sharpened, as in a camera."""
LARGEST_HOST = (1200, 1600)
"""Edits that stay at full size are made in a part of a larger photo, which is quicker and has the same traces."""


@dataclass(frozen=True)
class Trial:
    """One file of known truth."""

    set: str
    path: Path
    source: str
    """The photo that it was made from. Rates count these, not files."""
    fold: int
    """Photos that are alike share one, so that a fit sees all of them or none."""
    mask: Path | None = None
    """None if it is untouched."""
    make: Callable[[], object] | None = None
    """Writes `path` and `mask`, if they are made by a script."""
    fitted: bool = True
    """False for a set that is only ever scored."""

    def made(self) -> Path:
        """Its path, once the file is there."""
        if self.make and not self.path.exists():
            self.make()
        return self.path


def lives(life: str, photos: Sequence[Trial], folder: Path) -> Iterator[Trial]:
    """Each photo after one of `LIVES` or `OTHER_WAYS`, or `developed`; a RAW file after a demosaicer."""

    def make(photo: Trial, path: Path) -> None:
        rng = _rng(path)
        if life in LIVES:
            _write(path, lived(life, _upright(photo.path), rng))
        elif life in OTHER_WAYS:
            _write(path, OTHER_WAYS[life](_upright(photo.path), rng))
        else:
            pixels = _developed(_upright(photo.path), rng) if life == "developed" else _demosaiced(photo.path, life)
            _write(path, untouched(_finished(pixels, rng)).encoded())

    for index, photo in enumerate(photos):
        path = folder / life / f"{index:03}_{photo.path.name}"
        yield replace(photo, set=life, path=path, make=partial(make, photo, path))


def edits(life: str, hosts: Sequence[Trial], donors: Sequence[Trial], folder: Path) -> Iterator[Trial]:
    """A scripted edit of each host, then `lossless`, `re-saved`, `sent` or `avif`; `developed` first; a `montage`."""
    kinds = ("object",) if life == "montage" else (*LIFELIKE, *EDITS)

    def make(host: Trial, edit: str, path: Path) -> None:
        rng = _rng(path)
        others = [each for each in donors if each.fold == host.fold and each.source != host.source]
        picture, donor = _upright(host.path), _upright(others[rng.integers(len(others))].path)
        if life == "montage":
            return _write_edit(path, *montage(picture, donor, rng))
        if life == "developed":
            picture, donor = (_finished(_developed(each, rng), rng) for each in (picture, donor))
        elif life != "sent":
            top, left = (
                16 * rng.integers(max(spare, 0) // 16 + 1) for spare in np.subtract(picture.shape[:2], LARGEST_HOST)
            )
            picture = picture[top : top + LARGEST_HOST[0], left : left + LARGEST_HOST[1]].copy()
        if edit in LIFELIKE:
            sample = lifelike(edit, picture, donor, rng)
        else:
            mask = blob(picture.shape, rng, (0.005, 0.03) if edit == "inpaint" else (0.01, 0.1))
            large = np.greater_equal(donor.shape, picture.shape).all()
            sample = Sample(
                edited(edit, picture, donor if large else cv2.resize(donor, mask.shape[::-1]), mask, rng), mask > 0
            )
        quality = {"re-saved": int(rng.integers(75, 99)), "sent": int(rng.integers(70, 86))}.get(life)
        saved = sent(sample) if life == "sent" else sample
        return _write_edit(path, saved, _avif(saved.pixels) if life == "avif" else saved.encoded(quality))

    for index, host in enumerate(hosts):
        edit = kinds[index % len(kinds)]
        path = folder / f"edited-{life}" / f"{index:03}_{edit}_{host.path.name}"
        yield replace(host, set=f"edited, {life}", path=path, mask=_mask_of(path), make=partial(make, host, edit, path))


def two_cameras(hosts: Sequence[Trial], donors: Sequence[Trial], folder: Path) -> Iterator[Trial]:
    """A large part of another photo, pasted pixel for pixel into each host and kept without loss."""

    def make(host: Trial, path: Path) -> None:
        rng = _rng(path)
        others = [each for each in donors if each.fold == host.fold and each.source != host.source]
        pictures = _upright(host.path), _upright(others[rng.integers(len(others))].path)
        rows, columns = np.minimum(*(each.shape[:2] for each in pictures))
        picture, donor = (np.ascontiguousarray(each[:rows, :columns]) for each in pictures)
        mask = object_in(donor, rng, (0.06, 0.35))
        sample = Sample(blend(picture, np.roll(donor, rng.integers(2, size=2), (0, 1)), mask, 0.3), mask > 0)
        _write_edit(path, sample, sample.encoded())

    for index, host in enumerate(hosts):
        path = folder / "two-cameras" / f"{index:03}_{host.path.name}"
        yield replace(host, set="edited, two cameras", path=path, mask=_mask_of(path), make=partial(make, host, path))


def documents(count: int, folder: Path) -> Iterator[Trial]:
    """Generated pages, saved again: each untouched, and every second one with a word rewritten too."""

    def make(seed: int, path: Path, rewritten: bool) -> None:
        quality = (None, 85, 90, 95, 95, 100)[np.random.default_rng(seed).integers(6)]
        page = document(np.random.default_rng(seed), rewritten=rewritten)
        _write_edit(path, page, page.encoded(quality))

    for seed in range(count):
        name, path = f"page {seed}", folder / "pages" / str(seed)
        yield Trial("pages", path, name, seed % FOLDS, make=partial(make, seed, path, False))
        if seed % 2:
            path = folder / "edited-pages" / str(seed)
            yield Trial("edited, pages", path, name, seed % FOLDS, _mask_of(path), partial(make, seed, path, True))


def scenario(name: str, kind: str, photos: Sequence[Trial], count: int, folder: Path) -> Iterator[Trial]:
    """The forgeries of one of `scenarios.SCENARIOS`. Nothing is fitted to them."""
    paths = [photo.path for photo in photos]
    for index in range(count):
        pair = scenarios.pair_files(kind, index, paths, folder)
        make = partial(scenarios.make_pair, kind, index, paths, folder)
        yield replace(photos[index % len(photos)], set=name, path=pair.forged, mask=pair.mask, make=make, fitted=False)


@lru_cache(maxsize=4)
def _upright(path: Path) -> Picture:
    return eight_bit_rgb(read_photo(path).upright())


def _developed(picture: Picture, rng: Rng) -> Picture:
    """A small picture is shrunk a little too, which wipes out its own traces."""
    rows, columns = DEVELOPED_SHAPES[rng.integers(len(DEVELOPED_SHAPES))]
    shape = min(rows, picture.shape[0] * 5 // 6), min(columns, picture.shape[1] * 5 // 6)
    return scenarios.reshot(picture, rng, shape)


def _demosaiced(path: Path, demosaicer: str) -> Picture:
    with rawpy.imread(str(path)) as raw:
        return eight_bit_rgb(
            raw.postprocess(demosaic_algorithm=rawpy.DemosaicAlgorithm[demosaicer], use_camera_wb=True)
        )


def _finished(picture: Picture, rng: Rng) -> Picture:
    for step in ("filtered", "sharpened"):
        picture = LIVES[step](picture, rng) if rng.uniform() < FINISHED_SHARE else picture
    return picture


def _rng(path: Path) -> Rng:
    return np.random.default_rng(zlib.crc32(f"{path.parent.name}/{path.name}".encode()))


def _mask_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.mask.png")


def _avif(picture: Picture) -> bytes:
    """It stands for HEIC, for which there is no encoder among the product's libraries."""
    Image.fromarray(picture).save(file := io.BytesIO(), "AVIF", quality=80, speed=9)
    return file.getvalue()


def _write_edit(path: Path, sample: Sample, data: bytes) -> None:
    if sample.mask.any():
        _write(_mask_of(path), cv2.imencode(".png", sample.mask * np.uint8(255))[1].tobytes())
    _write(path, data)


def _write(path: Path, data: bytes) -> None:
    """Whole or not at all, since a rebuild that was stopped goes on from the files that it finds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_or_nothing(path) as file:
        file.write(data)
