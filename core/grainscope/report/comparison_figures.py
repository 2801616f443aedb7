"""The figures of a comparison of versions. Whatever is redacted in either picture is blank in all of them."""

from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.case import Case
from grainscope.case.versions.comparisons import Recorded
from grainscope.photo import registration
from grainscope.photo.registration import Shape, Transform
from grainscope.report import blocks, panels
from grainscope.report.blocks import Block
from grainscope.report.canvas import Canvas, View, compressed
from grainscope.report.figures import Figures
from grainscope.report.related import explained
from grainscope.report.typesetting import Asset, Content
from grainscope.runtime.text import capitalised
from grainscope.versions import display
from grainscope.versions.embedded import embedded_photo
from grainscope.versions.picture import Picture

SIDE = 900
LISTED_REGIONS = 12
CLOSE_UP = 0.4
"""The largest region is also shown enlarged, if it and its surroundings span less than this share of the picture."""
SPREAD = 4
"""Pixels of the coarser picture over which enlarging and smoothing spread each one."""


def comparison_figures(case: Case, recorded: Recorded, figures: Figures) -> list[Block]:
    pair, names, found = recorded.pair, recorded.names, recorded.comparison
    reference = capitalised(names.reference)
    drawn = figures.draw(("versions", pair), partial(_aligned, case, recorded), pair.reference, pair.questioned)
    caption = (
        f"{reference} is laid on {names.questioned}, and keeps its own tones. The difference is bright where the two "
        "are apart. Grey is shown by one picture only."
    )
    if pair.embedded and drawn and figures.redaction_words(pair.questioned):
        caption += " Where they differ, both are black, since that part may show what was redacted."
    parts = [blocks.figure(drawn[:3], caption, 3), blocks.figure(drawn[3:], f"Around {found.regions[0].label}.", 3)]
    if display.is_cropped(found) and not pair.embedded:
        drawn = figures.draw(("cropped", pair), partial(_cropped, recorded), pair.reference, pair.questioned)
        parts.append(blocks.figure(drawn, f"{reference}, tinted where {names.questioned} shows nothing of it.", 3))
    return parts


def _aligned(case: Case, recorded: Recorded, reference: Canvas, canvas: Canvas) -> list[Content]:
    """Both pictures and their difference; and the same again, closer."""
    pair, names, found = recorded.pair, recorded.names, recorded.comparison
    assert found.transform is not None
    shape = found.questioned.shape
    if pair.embedded:  # Its host's redactions cover it only where the two agree: a thing may have been moved.
        source = Picture.of(embedded_photo(case.exhibits.photo(pair.questioned), pair.embedded))
        hidden = np.zeros(shape, np.bool_)
        if canvas.redactions:
            hidden = ~explained(source, Picture(canvas.pixels), found.transform)[1]
    else:
        source, hidden = Picture(reference.pixels), _redacted(reference, found.transform, shape)
    under = display.aligned(source.pixels, found.transform, shape)
    layer = display.difference_layer(display.remeasured(found, source, Picture(canvas.pixels)))
    cell = round(SPREAD * max(1, registration.zoom(found.transform), 1 / found.resolution))
    marks = [panels.Mark(each.outline, each.label * (at < LISTED_REGIONS)) for at, each in enumerate(found.regions)]

    def row(view: View, marks: list[panels.Mark]) -> list[Content]:
        left, top, width, height = view.box
        blanked = hidden[np.ix_(*view.positions(view.size))][..., None]

        def safe(picture: NDArray[np.uint8]) -> Asset:
            return compressed(np.where(blanked, np.uint8(0), canvas.blank(picture, view, cell)))

        theirs = cv2.resize(under[top : top + height, left : left + width], view.size, interpolation=cv2.INTER_AREA)
        made = [
            panels.panel(canvas, view, safe(theirs), capitalised(names.reference)),
            panels.panel(canvas, view, safe(canvas.photo(view)), names.questioned, marks),
        ]
        if layer:
            legends = [panels.legend(layer.spec)]
            made.append(panels.panel(canvas, view, safe(canvas.layer(layer, view)), layer.spec.title, (), legends))
        return made

    box = canvas.around(found.regions[0].outline.box)
    closer = row(View(box, SIDE // 2), []) if layer and max(box[2:]) < CLOSE_UP * max(shape) else []
    return row(View(canvas.whole, SIDE), marks) + closer


def _cropped(recorded: Recorded, reference: Canvas, canvas: Canvas) -> list[Content]:
    found, view = recorded.comparison, View(reference.whole, SIDE // 2)
    assert found.transform is not None
    picture = display.with_crop_tinted(reference.photo(view), found)
    back = registration.scaling(found.reference.shape, picture.shape) @ np.linalg.inv(found.transform)
    picture[_redacted(canvas, back, (picture.shape[0], picture.shape[1]))] = 0
    return [panels.panel(reference, view, compressed(picture), recorded.names.reference)]


def _redacted(canvas: Canvas, transform: Transform, shape: Shape) -> NDArray[np.bool_]:
    """A photo's redacted areas, with their margin, in another frame."""
    view = View(canvas.whole, 2 * SIDE)
    blank = ~canvas.blank(np.full((*view.size[::-1], 1), 255, np.uint8), view)[..., 0]
    return (
        registration.warped(blank, transform @ registration.scaling(blank.shape, (canvas.height, canvas.width)), shape)
        > 0
    )
