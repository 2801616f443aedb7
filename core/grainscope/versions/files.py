"""A comparison as a folder of files that scripts read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.errors import GrainscopeError
from grainscope.runtime.version import versions
from grainscope.versions import wording
from grainscope.versions.comparison import Examined
from grainscope.versions.metadata_table import Row
from grainscope.versions.result import Comparison

_QUICK_PNG = cv2.IMWRITE_PNG_COMPRESSION, 1, cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE


def described(found: Comparison) -> dict[str, Any]:
    """Its facts, and the words made from them."""
    words = {
        "reason": wording.reason(found),
        "caution": wording.caution(found),
        "changes": wording.changes(found),
        "nearer": found.nearer,
    }
    return {**found.to_json(), **words}


def require_free(folder: Path) -> None:
    """Nothing is overwritten: a file of such a name may be an earlier result, or one of the pictures."""
    for name in "result.json", "mask.png", "reference.png", "questioned.png", "difference.png":
        if (folder / name).exists():
            raise GrainscopeError(f"{folder} already holds {name}. Give another folder.")


def write_comparison(examined: Examined, metadata: Sequence[Row], folder: Path, *, layers: bool = False) -> None:
    """Write `mask.png` if both files could be read, and `result.json` last. `layers` adds the aligned pictures."""
    found, overlay, difference = examined.comparison, examined.overlay, examined.difference
    pictures: dict[str, NDArray[np.uint8]] = {"mask": found.mask()} if found.questioned.width else {}
    if layers and overlay and difference:
        pictures["reference"] = overlay.reference[..., ::-1] * overlay.shared[..., None]
        pictures["questioned"] = overlay.questioned[..., ::-1]
        pictures["difference"] = cv2.convertScaleAbs(difference.levels)
    folder.mkdir(parents=True, exist_ok=True)
    for name, picture in pictures.items():
        (folder / f"{name}.png").write_bytes(cv2.imencode(".png", picture, _QUICK_PNG)[1])
    result = {**described(found), "metadata": [row._asdict() for row in metadata], "versions": versions()}
    (folder / "result.json").write_text(json.dumps(result), encoding="utf-8")
