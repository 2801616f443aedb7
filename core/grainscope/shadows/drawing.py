"""What is drawn behind a construction's pairs, for the window and the report alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grainscope.shadows.geometry import SCALE, Box, Pair, Point, crossing, region, solve, wedges
from grainscope.shadows.perspective import DIRECTIONS, Line, measure
from grainscope.shadows.wording import Kind

AGREEING, CONFLICTING, REGION = "#ffd23f", "#ff4d6d", "#3ddcff"
"""The colours of a pair, of one in the conflicting set, and of where the light can be, or of the horizon."""
LINE_COLOURS: dict[str, str] = {
    Line.ALONG: "#ff9f43",
    Line.ACROSS: "#7ee081",
    Line.UPRIGHT: AGREEING,
    Line.LENGTH: "#d9b8ff",
}
WEDGE_OPACITY, REGION_OPACITY = 0.12, 0.7


class Shade(NamedTuple):
    corners: list[Point]
    """Of a polygon; or the two ends of a line."""
    colour: str
    opacity: float
    pair: int | None = None


class Drawing(NamedTuple):
    colours: list[str]
    """One for each pair."""
    shades: list[Shade]
    legend: dict[str, str]
    """What each colour means."""


def drawing(kind: Kind, pairs: Sequence[Pair], box: Box) -> Drawing:
    if kind is Kind.RULER:
        return _ruler(pairs, box)
    solution = solve(pairs)
    colours = [CONFLICTING if index in solution.conflict else AGREEING for index in range(len(pairs))]
    shades = [Shade(corners, colours[index], WEDGE_OPACITY, index) for index, corners in wedges(pairs, solution, box)]
    if sum(pair.has_direction for pair in pairs) > 1:
        shades += [Shade(region(pairs, box, behind), REGION, REGION_OPACITY) for behind in (False, True)]
    legend = {AGREEING: "Pair and its wedge"} if AGREEING in colours else {}
    meeting = "Where the light can be" if kind is Kind.SHADOWS else "Where the lines can meet"
    return Drawing(
        colours, shades, legend | ({CONFLICTING: "Conflicting pair"} if solution.conflict else {REGION: meeting})
    )


def _ruler(pairs: Sequence[Pair], box: Box) -> Drawing:
    colours = [LINE_COLOURS[pair.role] for pair in pairs]
    shades = [
        Shade(crossing(np.cross(*np.column_stack([np.array(pair[:2]) / SCALE, (1, 1)])), box), colour, 0, index)
        for index, (pair, colour) in enumerate(zip(pairs, colours, strict=True))
        if pair.role in DIRECTIONS and pair.has_direction
    ]
    legend = {LINE_COLOURS[role]: role.words.capitalize() for role in Line if LINE_COLOURS[role] in colours}
    if (horizon := measure(tuple(pairs)).horizon) is None:
        return Drawing(colours, shades, legend)
    return Drawing(
        colours, [*shades, Shade(crossing(horizon, box), REGION, REGION_OPACITY)], legend | {REGION: "Horizon"}
    )
