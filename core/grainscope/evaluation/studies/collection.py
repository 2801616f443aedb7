"""The public files that all studies draw on, and the folds that keep like files together."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from scipy.cluster.hierarchy import DisjointSet
from sklearn.model_selection import GroupKFold

FOLDS = 5
_PHOTO_IN_NAME = {
    "casia": re.compile(r"[a-z]{3}_?\d{4,5}"),  # The host and the donor.
    "columbia": re.compile(r"^.+_\d+(?=_sub_)"),  # Its untouched files are several crops of each photo.
    "comofod": re.compile(r"^\d+"),
    "coverage": re.compile(r"^\d+"),
    "grip": re.compile(r"^TP_C\d+_\d+"),
    "documents": re.compile(r"^[^.]+"),
    "composites": re.compile(r"^[^.]+"),
}
"""Sets that come whole from one repository are divided by the photos that a file's name tells."""
_SAME_PHOTOS = {"casia1": "casia", "casia2": "casia", "more-columbia": "columbia", "otmfd": "comofod"}


@dataclass(frozen=True)
class Listed:
    """One public file."""

    path: Path
    name: str
    """As listed, such as `phones/authentic/a.jpg`."""
    source: str
    """The owner of its repository, since one person's repositories hold one person's files."""
    first_name: str
    """The file's name in that repository."""
    fold: int

    @property
    def folder(self) -> str:
        return self.name.split("/")[0]

    @property
    def kind(self) -> str:
        """The folder within the set, such as `authentic` or `whatsapp`."""
        return self.name.split("/")[1]

    @property
    def photo(self) -> str:
        """What it shows. Files that were cut or made from one photo share it, where their names tell."""
        return self.name if self.folder.startswith("casia") else next(iter(_photos(self.name)), self.name)

    @property
    def mask(self) -> Path:
        return self.path.parents[1] / "masks" / f"{self.path.stem}.png"


@dataclass(frozen=True)
class Collection:
    """Each `*.tsv` in `data` or `corpus` lists files by `path`, `source` and `source_path`; they lie in either."""

    data: Path
    corpus: Path
    cache: Path
    """For scripted files and measurements."""

    def files(self, *folders: str) -> list[Listed]:
        """Those under any of these folders, such as `phones` or `casia1/forged`, in the order of their names."""
        return [each for each in self._listed if each.name.startswith(tuple(f"{folder}/" for folder in folders))]

    @cached_property
    def _listed(self) -> list[Listed]:
        rows = []
        for listing in (*self.data.glob("*.tsv"), *self.corpus.glob("*.tsv")):
            with listing.open(encoding="utf-8") as lines:
                rows += [row for row in csv.DictReader(lines, delimiter="\t") if "/masks/" not in row["path"]]
        rows.sort(key=lambda row: row["path"])
        owners = [row["source"].partition("/")[0] for row in rows]
        folds = folds_of([_links(row["path"], owner) for row, owner in zip(rows, owners, strict=True)])
        return [
            Listed(self._place(row["path"]), row["path"], owner, PurePosixPath(row["source_path"]).name, fold)
            for row, owner, fold in zip(rows, owners, folds, strict=True)
        ]

    def _place(self, name: str) -> Path:
        return self.data / name if (self.data / name).exists() else self.corpus / name


def folds_of(links: list[list[str]]) -> list[int]:
    """A fold for each file, from the names that link it to others. Files that share a name share a fold."""
    linked = DisjointSet(name for names in links for name in names)
    for names in links:
        for name in names:
            linked.merge(names[0], name)
    folds = [0] * len(links)
    for fold, (_, members) in enumerate(GroupKFold(FOLDS).split(links, groups=[linked[names[0]] for names in links])):
        for member in members:
            folds[member] = fold
    return folds


def _links(name: str, owner: str) -> list[str]:
    folder = name.partition("/")[0]
    return (_photos(name) or [name]) if _SAME_PHOTOS.get(folder, folder) in _PHOTO_IN_NAME else [owner]


def _photos(name: str) -> list[str]:
    folder = name.partition("/")[0]
    family = _SAME_PHOTOS.get(folder, folder)
    found = _PHOTO_IN_NAME[family].findall(PurePosixPath(name).name) if family in _PHOTO_IN_NAME else []
    return [f"{family}/{photo.replace('_', '')}" for photo in found]
