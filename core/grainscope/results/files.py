"""An `Analysis` as a folder of files that scripts read."""

import json
import os
import struct
from functools import lru_cache, partial
from itertools import count
from pathlib import Path

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from grainscope.model.analysis import Analysis
from grainscope.model.blockmap import BlockMap
from grainscope.photo.containers.chunks import png_file
from grainscope.results.storage import to_json
from grainscope.runtime.paths import is_misread

LONGEST_STEM = 245
"""Bytes of a name that leave room for a suffix within a file system's 255."""
_FILTER_UP = 2


def new_folder(parent: Path, name: str) -> Path:
    """Make `parent/name`, or `name-2`, `name-3`... if that is taken."""
    parent.mkdir(parents=True, exist_ok=True)
    if os.name == "nt" and is_misread(name):
        name = f"_{name.rstrip('. ')}"
    shortened = os.fsencode(name)[:LONGEST_STEM].decode(errors="ignore")
    for number in count(1):
        folder = parent / (name if number == 1 else f"{shortened}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        return folder
    raise AssertionError("unreachable")


def write_result(analysis: Analysis, folder: Path) -> None:
    """Write `mask.png`, `leads.png` and `score.png` if the photo could be read, and `result.json` last."""
    if analysis.width:
        (folder / "mask.png").write_bytes(_png(analysis.mask()))
        (folder / "leads.png").write_bytes(_png(analysis.lead_mask()))
        (folder / "score.png").write_bytes(_png(score_picture(analysis)))
    (folder / "result.json").write_text(json.dumps(to_json(analysis)), encoding="utf-8")


def _png(picture: NDArray[np.uint8]) -> bytes:
    return _grey_png(picture) if picture.any() else _black_png(picture.shape)


@lru_cache(16)
def _black_png(shape: tuple[int, int]) -> bytes:
    """Most masks are empty, and a case's photos have few sizes."""
    return _grey_png(np.zeros(shape, np.uint8))


def _grey_png(picture: NDArray[np.uint8]) -> bytes:
    """Each row as its difference from the one above, which most repeat. Image libraries take five times as long."""
    rows = np.full((len(picture), picture.shape[1] + 1), _FILTER_UP, np.uint8)
    rows[0, 1:] = picture[0]
    np.subtract(picture[1:], picture[:-1], out=rows[1:, 1:])
    header = struct.pack(">2I5B", *picture.shape[::-1], 8, 0, 0, 0, 0)
    return png_file(header, rows.data, partial(imagecodecs.zlibng_encode, level=2))


def score_picture(analysis: Analysis) -> NDArray[np.uint8]:
    """The combined score at full size, 0 to 255."""
    score = analysis.score
    if score is None:
        return np.zeros(analysis.shape, np.uint8)
    levels = (np.nan_to_num(score.values.astype(np.float32)).clip(0, 1) * 255).round().astype(np.uint8)
    return BlockMap(levels, score.cell, score.origin).full(analysis.shape)
