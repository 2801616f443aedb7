"""A timeline as rows of bars, which the window and the report both draw."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.video.findings import Findings
from grainscope.video.leads import repeated
from grainscope.video.timeline import Timeline

COLOURS = {
    "I": "#e69f00",
    "P": "#3f8fd2",
    "B": "#8a94a3",
    "damaged": "#d6453d",
    "motion": "#1fa187",
    "other": "#b279c9",
}
"""They read on white and on black."""
LEGEND = {"key frame (I)": "I", "predicted (P)": "P", "predicted both ways (B)": "B", "damaged": "damaged"}


class Row(NamedTuple):
    name: str
    height: int
    """In proportion to the others."""
    series: tuple[tuple[str, NDArray[Any]], ...]
    """Colours, each with a value from 0 to 1 for every frame. Later ones are drawn over earlier ones."""


def chart_rows(timeline: Timeline, findings: Findings) -> list[Row]:
    """Scale each measure by its square root, so that small values stay in sight beside a peak."""
    sizes = np.sqrt(timeline.sizes / max(1, timeline.sizes.max()))
    by_type = [(COLOURS[letter], sizes * (timeline.types == ord(letter))) for letter in "IPB"]
    late = np.clip(np.log2(np.maximum(timeline.steps / timeline.period, 1)) / 3, 0, 1)
    teeth = np.isin(np.arange(1, len(timeline) + 1), findings.comb.teeth if findings.comb else [])
    return [
        Row("Frame sizes", 3, (*by_type, (COLOURS["damaged"], 0.4 * timeline.damaged))),
        Row("Motion", 3, ((COLOURS["motion"], np.sqrt(timeline.motion / max(4, timeline.motion.max()))),)),
        Row("Time gaps", 1, ((COLOURS["other"], np.maximum(late * (late > 0.1), timeline.jumps != 0)),)),
        Row("Repeated", 1, ((COLOURS["other"], repeated(timeline)),)),
        Row("Earlier keys", 1, ((COLOURS["I"], teeth),)),
    ]


def bars(values: NDArray[Any], width: int) -> NDArray[np.float64]:
    """Fit the values to at most `width` bars. Each has the highest of its frames, so that no peak is lost."""
    count = min(width, len(values))
    return np.maximum.reduceat(values.astype(np.float64), np.arange(count) * len(values) // count)
