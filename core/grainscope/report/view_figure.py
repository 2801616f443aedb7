"""A bookmarked view as a figure. It is made anew from the redacted pixels, and so are its words."""

import io
import re

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from grainscope.case.examinations.views import Bookmark
from grainscope.photo.metadata.record import Metadata
from grainscope.render.colours import colourise
from grainscope.render.panels import save_figure
from grainscope.report.blocks import Block, figure, listing, paragraph
from grainscope.report.canvas import Canvas, View, lossless
from grainscope.report.panels import legend, panel
from grainscope.report.typesetting import Content
from grainscope.runtime.work import bands
from grainscope.views import DECIDES_NOTHING, view
from grainscope.views.sheet import CURVE_COLOURS, Listing, Picture, Plot, Sheet

ON_A_PAGE = 12
FAINTEST = 4
"""Levels: paper shows no smaller difference."""
SIDE = 480
MOST_LINES = 40
REDACTED = "The bytes are not printed, since they could show what was redacted."
BLANKED = "It is made with the redacted areas black, and so differs from what the examiner saw."
PLACED = "The bytes are not printed, since they may hold a position, and positions are left out of this report."
_POSITION = re.compile(rb"GPSLat|[+-]\d\d\.\d{3,9}[+-]\d\d\d?\.\d{3}")
"""As XMP and a video write one."""


def draw_view(bookmark: Bookmark, gps: bool, canvas: Canvas) -> list[Block]:
    """The blocks that show the view. `gps` is whether the report may print positions."""
    chosen, data = view(bookmark.view), canvas.source.data
    if not chosen.of_pixels and not data:
        return [paragraph(REDACTED)]
    if not chosen.of_pixels and not gps and (Metadata(data).exif.directories.get("GPS") or _POSITION.search(data)):
        return [paragraph(PLACED)]
    sheet = bookmark.sheet(canvas.source)
    drawn = {each: _drawn(each, sheet) for each in sheet.panels if not isinstance(each, Listing)}
    plain = [each.spec.title for each, picture in drawn.items() if isinstance(each, Picture) and _is_plain(picture)]
    panels = [_panel(each, picture, canvas) for each, picture in drawn.items() if not _is_plain(picture)]
    across = min(len(panels), 3 if len(panels) <= 9 else 4)
    blocks = [figure(panels[slice(*span)], chosen.caption, across) for span in bands(len(panels), ON_A_PAGE)]
    words = [f"{bookmark.settings}.", sheet.words, DECIDES_NOTHING, *[BLANKED] * (not data)]
    words += [f"Of one plain colour, and not printed: {'; '.join(plain)}."] * bool(plain)
    return [*blocks, paragraph(" ".join(words)), *(_listed(each) for each in sheet.panels if isinstance(each, Listing))]


def _listed(own: Listing) -> Block:
    more = f", the first {MOST_LINES} lines" * (len(own.lines) > MOST_LINES)
    return listing(own.title + more, own.lines[:MOST_LINES] or ("None.",))


def _drawn(own: Picture | Plot, sheet: Sheet) -> NDArray[np.uint8]:
    return _plotted(own) if isinstance(own, Plot) else colourise(own.reduced(sheet.shape, SIDE), own.spec)[..., :3]


def _is_plain(picture: NDArray[np.uint8]) -> bool:
    return bool(np.ptp(picture, axis=(0, 1)).max() < FAINTEST)


def _panel(own: Picture | Plot, picture: NDArray[np.uint8], canvas: Canvas) -> Content:
    title, legends = (own.title, []) if isinstance(own, Plot) else (own.spec.title, [legend(own.spec)])
    return panel(
        canvas, View((0, 0, picture.shape[1], picture.shape[0]), SIDE), lossless(picture), title, legends=legends
    )


def _plotted(plot: Plot) -> NDArray[np.uint8]:
    from matplotlib.figure import Figure

    drawing = Figure((3.6, 2.7))
    axes = drawing.add_axes((0.25, 0.21, 0.7, 0.74), xlim=plot.x.limits, ylim=plot.y.limits)
    for (name, curve), colour in zip(plot.curves.items(), CURVE_COLOURS, strict=False):
        if plot.bars:
            edges = np.append(plot.places, plot.places[-1] + 1) - 0.5
            axes.stairs(curve, edges, baseline=plot.y.limits[0], fill=True, color=colour)
        else:
            axes.plot(plot.places, curve, color=colour, label=name)
    for axis, own in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
        axis.set_ticks([place for place, _ in own.ticks], [words for _, words in own.ticks], fontsize=11)
        axis.set_label_text(own.label, fontsize=11)
    if not plot.bars:
        axes.legend(loc="lower left", frameon=False, fontsize=11)
    save_figure(drawing, file := io.BytesIO())
    return np.asarray(Image.open(file).convert("RGB"))
