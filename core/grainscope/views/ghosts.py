"""JPEG ghosts (Farid 2009): an area changes least when it is saved again at a quality that it has had before."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import LayerSpec
from grainscope.runtime.work import Progress, bands, in_parallel, part, unwatched
from grainscope.traces.jpeg.blocks import on_grid
from grainscope.views.contract import GRID_SHIFTS, Option, View
from grainscope.views.selection import Selection
from grainscope.views.sheet import Axis, Picture, Plot, Sheet, too_small

CELL = 16
MAPS = 11
PIECE = 512
"""A multiple of `CELL`. Blocks are coded one by one, so pieces give what the whole would."""
QUALITIES = np.arange(30, 101)
SAMPLED_BLOCKS = 2048
LEAST_RANGE = 0.5
"""Levels. A flat area, which no quality changes, would otherwise have its rounding stretched."""
DIP = 0.9
"""A quality is named if its error is under this share of the errors both a little below and a little above it."""
GHOST = LayerSpec("view-ghost", "", "", "", (0.0, 1.0), "gray")
ERROR = LayerSpec("view-error", "", "", "levels", (0.0, 6.0), "inferno")
_QUALITY = Axis("quality", (30, 100), tuple((each, str(each)) for each in range(40, 101, 20)))
_ERROR = Axis("error, levels", (-1.0, 1.5), ((-1, "0.1"), (0, "1"), (1, "10")))


def squared_errors(luma: NDArray[np.uint8], quality: int) -> NDArray[np.float32]:
    """How far each pixel moves when this brightness is saved as a JPEG with the standard's table."""
    coded = cv2.imencode(".jpg", luma, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    change = cv2.absdiff(luma, cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE))
    return cv2.multiply(change, change, dtype=cv2.CV_32F)


def error_maps(luma: NDArray[np.uint8], qualities: range, progress: Progress = unwatched) -> NDArray[np.float32]:
    """(qualities, rows, columns): the mean squared error of each whole cell."""
    rows, columns = luma.shape[0] // CELL, luma.shape[1] // CELL
    maps = np.empty((len(qualities), rows, columns), np.float32)

    def measure(spans: tuple[tuple[int, int], tuple[int, int]]) -> None:
        (top, bottom), (left, right) = spans
        piece = np.ascontiguousarray(luma[top * CELL : bottom * CELL, left * CELL : right * CELL])
        for own, quality in zip(maps, qualities, strict=True):
            size = right - left, bottom - top
            own[top:bottom, left:right] = cv2.resize(squared_errors(piece, quality), size, interpolation=cv2.INTER_AREA)

    pieces = [(down, across) for down in bands(rows, PIECE // CELL) for across in bands(columns, PIECE // CELL)]
    in_parallel(measure, pieces, progress)
    return maps


def error_curve(luma: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The root mean squared error at each of `QUALITIES`, on blocks spread evenly over the plane."""
    blocks = on_grid(luma, (0, 0))
    count = blocks.shape[0] * blocks.shape[1]
    chosen = np.linspace(0, count - 1, min(count, SAMPLED_BLOCKS)).astype(int)
    strip = np.ascontiguousarray(blocks[np.divmod(chosen, blocks.shape[1])].transpose(1, 0, 2)).reshape(8, -1)
    return np.sqrt([squared_errors(strip, quality).mean() for quality in QUALITIES.tolist()])


def dips(curve: NDArray[np.float64]) -> list[int]:
    """The qualities at which the error is the least for some way around."""
    return [
        int(QUALITIES[at])
        for at in range(1, len(curve) - 1)
        if at == max(at - 3, 0) + curve[max(at - 3, 0) : at + 4].argmin()
        and curve[at] < DIP * min(curve[max(at - 6, 0) : at].max(), curve[at + 1 : at + 7].max())
    ]


def ghosts(
    selection: Selection, progress: Progress, show: str, lowest: int, step: int, across: int, down: int
) -> Sheet:
    luma, origin = selection.on_grid(down, across)
    if min(luma.shape) < CELL:
        return too_small(CELL + 8)
    qualities = range(lowest, 101, step)[:MAPS]
    errors = np.sqrt(error_maps(luma, qualities, part(progress, 0, 0.9)))
    if show == "ghosts":
        least = errors.min(axis=0)
        maps, spec = (errors - least) / np.maximum(errors.max(axis=0) - least, LEAST_RANGE), GHOST
    else:
        maps, spec = errors, ERROR
    pictures = [
        Picture(replace(spec, title=f"Quality {quality}"), selection.upright(BlockMap(values, CELL, origin)))
        for quality, values in zip(qualities, maps, strict=True)
    ]
    curves = {} if selection.is_whole else {"selection": error_curve(luma)}
    curves["photo"] = error_curve(Selection.of(selection.photo).on_grid(down, across)[0])
    found = {name: ", ".join(map(str, dips(curve))) for name, curve in curves.items()}
    words = [f"The {name}'s error {f'dips at quality {at}' if at else 'has no dip'}." for name, at in found.items()]
    shown = {name: np.log10(np.maximum(curve, 10 ** _ERROR.limits[0])) for name, curve in curves.items()}
    plot = Plot("Error by quality", _QUALITY, _ERROR, QUALITIES, shown)
    return Sheet((*pictures, plot), " ".join(words), (selection.box[3], selection.box[2]))


GHOSTS = View(
    "ghosts",
    "JPEG ghosts and error levels",
    "Look for an area that is darker than its surroundings at one quality, but not at the qualities on either side: "
    "it may have been saved at that quality before.",
    "The whole photo darkens at the file's own quality. Flat areas are dark, and edges bright, at every quality.",
    ghosts,
    (
        Option("show", "Show", "ghosts", ("ghosts", "errors")),
        Option("lowest", "Lowest quality", 50, range(30, 96)),
        Option("step", "Step", 5, range(1, 6)),
        *GRID_SHIFTS,
    ),
)
