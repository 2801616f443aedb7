"""Folders of known truth: the Realistic Tampering Dataset and Columbia as distributed, and plain folders."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from grainscope.errors import GrainscopeError
from grainscope.photo import UnreadablePhoto, find_photos, read_photo

LOSSY_MASK_LEVEL = 0.2  # Compression stirs a mask's black to less than this share of white; its grey is above it.


class BadMask(GrainscopeError):
    """An edited photo cannot be scored."""


@dataclass(frozen=True)
class Item:
    path: Path
    edited: bool
    camera: str = ""
    """Empty where the layout does not tell."""
    mask: Path | None = None
    green_mask: bool = False
    """Columbia's: green is pasted, red is the host."""

    def truth(self, shape: tuple[int, int]) -> NDArray[np.bool_]:
        """True where the upright photo of this shape was edited. Raises `BadMask`."""
        if self.mask is None:
            raise BadMask(f"{self.path} has no mask.")
        try:
            mask = read_photo(self.mask)
        except UnreadablePhoto as error:
            raise BadMask(f"The mask {self.mask} cannot be read. {error}") from error
        pixels = mask.upright()
        if pixels.shape[:2] != shape:
            sizes = f"{pixels.shape[1]}×{pixels.shape[0]}, but its photo is {shape[1]}×{shape[0]}"
            raise BadMask(f"The mask {self.mask} is {sizes}.")
        if self.green_mask:
            edited = pixels[..., pixels.shape[2] // 2] > np.maximum(pixels[..., 0], pixels[..., -1])
        else:
            edited = reduce(np.maximum, np.moveaxis(pixels, 2, 0)) > (
                LOSSY_MASK_LEVEL * mask.white if mask.lossy else 0
            )
        if edited.all() or not edited.any():
            raise BadMask(f"The mask {self.mask} marks {'everything' if edited.any() else 'nothing'} as edited.")
        return edited


@dataclass(frozen=True)
class TruthSet:
    name: str
    items: tuple[Item, ...]


def read_sets(folders: list[Path]) -> list[TruthSet]:
    """Each is named after its folder, or by its whole path where two folders have one name."""
    folders = list(dict.fromkeys(folder.resolve() for folder in folders))
    names = [folder.name for folder in folders]
    return [TruthSet(each.name if names.count(each.name) == 1 else str(each), _items(each)) for each in folders]


def _items(root: Path) -> tuple[Item, ...]:
    if not root.is_dir():
        raise GrainscopeError(f"{root} is not a folder.")
    inner = [root, *sorted(path for path in root.rglob("*") if path.is_dir())]
    items = tuple(_plain(root)) or tuple(item for folder in inner for item in (*_rtd(folder), *_columbia(folder)))
    if not items:
        raise GrainscopeError(
            f"{root} is not a set: it has no images in forged/ or authentic/, and is laid out neither as the "
            "Realistic Tampering Dataset nor as Columbia."
        )
    return items


def _plain(folder: Path) -> Iterator[Item]:
    masks = _by_stem(folder, "masks")
    yield from (Item(path, True, mask=masks.get(path.stem.casefold())) for path in _images(folder, "forged"))
    yield from (Item(path, False) for path in _images(folder, "authentic"))


def _rtd(camera: Path) -> Iterator[Item]:
    masks = _by_stem(camera, "ground-truth")
    for path in _images(camera, "tampered-realistic"):
        yield Item(path, True, camera.name, masks.get(path.stem.casefold()))
    yield from (Item(path, False, camera.name) for path in _images(camera, "pristine"))


def _columbia(folder: Path) -> Iterator[Item]:
    """The untouched photos come with edge masks too, so the folder's name tells them from the splices."""
    masks = _by_stem(folder, "edgemask")
    edited = not folder.name.casefold().startswith("4cam_auth")
    if edited and not masks and not folder.name.casefold().startswith("4cam_splc"):
        return
    for path in find_photos([folder])[0]:
        if path.parent == folder:
            mask = masks.get(f"{path.stem}_edgemask".casefold()) if edited else None
            yield Item(path, edited, path.stem.partition("_")[0], mask, green_mask=True)


def _images(parent: Path, name: str) -> list[Path]:
    return find_photos(folder for folder in parent.iterdir() if folder.name.casefold() == name and folder.is_dir())[0]


def _by_stem(parent: Path, name: str) -> dict[str, Path]:
    return {path.stem.casefold(): path for path in _images(parent, name)}
