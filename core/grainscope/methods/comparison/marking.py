"""The result of a comparison method."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result

TOO_SMALL_OR_BLANK = Result(Outcome.NOT_TESTABLE, "The photo is too small or too blank for this method.")


def marked(
    score: NDArray[np.float32], threshold: float, cell: int, layers: tuple[Layer, ...], measurements: dict[str, Any]
) -> Result:
    """Mark the blocks whose score is above the threshold. A score of NaN means that the block could not be tested."""
    mask = score > threshold
    return Result(
        Outcome.UNCALIBRATED,
        f"This comparison method marks {mask.mean():.0%} of the photo. It marks part of nearly every photo, "
        "untouched ones too, so that is no finding.",
        layers=layers,
        score=BlockMap(score, cell),
        untestable=BlockMap(np.isnan(score), cell),
        mask=BlockMap(mask, cell),
        measurements=measurements | {"block_size": cell, "threshold": round(threshold, 4)},
    )
