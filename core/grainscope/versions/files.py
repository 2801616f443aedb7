"""A comparison as a folder of files that scripts read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.errors import GrainscopeError
from grainscope.runtime.outputs import Output, check_folder, whole_or_nothing
from grainscope.runtime.paths import real_path
from grainscope.runtime.version import versions
from grainscope.versions import wording
from grainscope.versions.comparison import Examined
from grainscope.versions.metadata_table import Row
from grainscope.versions.result import Comparison

NAMES = "mask.png", "reference.png", "questioned.png", "difference.png", "result.json"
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


def check_destination(folder: Path, inputs: Sequence[Path]) -> None:
    """Only an earlier comparison's files may be replaced, and not if one of them is now being compared."""
    check_folder(folder, NAMES, ("result.json", Output("a comparison", _is_comparison)))
    for path in inputs:
        if real_path(path).parent == real_path(folder) and real_path(path).name.lower() in NAMES:
            raise GrainscopeError(f"{path} would be replaced by the result. Choose another folder.")


def _is_comparison(path: Path) -> bool:
    stored = json.loads(path.read_bytes())
    return isinstance(stored, dict) and {"ground", "questioned"} <= stored.keys()


def write_comparison(examined: Examined, metadata: Sequence[Row], folder: Path, *, layers: bool = False) -> None:
    """Write `mask.png` if both files could be read, and `result.json` last. `layers` adds the aligned pictures."""
    found, overlay, difference = examined.comparison, examined.overlay, examined.difference
    pictures: dict[str, NDArray[np.uint8]] = {"mask": found.mask()} if found.questioned.width else {}
    if layers and overlay and difference:
        pictures["reference"] = overlay.reference[..., ::-1] * overlay.shared[..., None]
        pictures["questioned"] = overlay.questioned[..., ::-1]
        pictures["difference"] = cv2.convertScaleAbs(difference.levels)
    folder.mkdir(parents=True, exist_ok=True)
    result = {**described(found), "metadata": [row._asdict() for row in metadata], "versions": versions()}
    contents = {f"{name}.png": cv2.imencode(".png", each, _QUICK_PNG)[1].tobytes() for name, each in pictures.items()}
    for name in NAMES[:-1]:  # None of an earlier comparison may stay beside the new result.
        (folder / name).unlink(missing_ok=True)
    for name, data in (contents | {"result.json": json.dumps(result).encode()}).items():
        with whole_or_nothing(folder / name) as file:
            file.write(data)
