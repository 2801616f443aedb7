"""One panel of a figure: a picture, with outlines drawn over it as vectors, and a legend."""

from collections.abc import Sequence
from dataclasses import dataclass

from grainscope.model.analysis import MASK
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outline import Outline
from grainscope.render.colours import LINKED_COLOUR, colour_table
from grainscope.render.legends import ends
from grainscope.render.opening import is_plain
from grainscope.report.canvas import Canvas, View, compressed, grid, lossless
from grainscope.report.typesetting import Asset, Content

LEGEND_STOPS = 17
CLOSE_UP = 480
"""Pixels along the longer side."""


@dataclass(frozen=True)
class Mark:
    outline: Outline
    label: str = ""
    colour: str = MASK.colours
    dashed: bool = False
    joined_to: Outline | None = None


def marks_of(findings: Sequence[Finding], labelled: bool = True) -> list[Mark]:
    marks = []
    for finding in findings:
        marks.append(Mark(finding.outline, finding.label if labelled else "", dashed=finding.undecided))
        if finding.linked:
            label = f"{finding.label}′" if labelled else ""
            colour = MASK.colours if finding.linked in finding.marked else LINKED_COLOUR
            marks.append(Mark(finding.linked, label, colour, True, finding.outline if labelled else None))
    return marks


def panel(
    canvas: Canvas, view: View, picture: Asset, title: str, marks: Sequence[Mark] = (), legends: Sequence[Content] = ()
) -> Content:
    left, top, width, height = view.box
    return {
        "picture": picture,
        "aspect": width / height,
        "title": title,
        "outlines": _outlines(canvas, view, marks) if marks else None,
        "labels": [
            {
                "text": mark.label,
                "colour": mark.colour,
                "x": (_corner(mark.outline)[0] - left) / width,
                "y": (_corner(mark.outline)[1] - top) / height,
            }
            for mark in marks
            if mark.label
        ],
        "legends": list(legends),
    }


def whole_layer(canvas: Canvas, layer: Layer, side: int) -> Content:
    """For a map that shows nothing, a panel without a picture, which `figure` turns into a line of text."""
    if is_plain(layer):
        return {"plain": layer.spec.title}
    view = View(canvas.whole, side)
    picture = canvas.layer(layer, view)
    asset = compressed(picture) if layer.spec.kind == "picture" else lossless(picture)
    return panel(canvas, view, asset, layer.spec.title, legends=[legend(layer.spec)])


def legend(spec: LayerSpec) -> Content:
    if spec.kind == "mask":
        return swatch(spec.colours, spec.title)
    table = colour_table("gray" if spec.kind == "picture" else spec.colours)
    stops = [f"#{bytes(table[round(step * 255 / (LEGEND_STOPS - 1)), :3]).hex()}" for step in range(LEGEND_STOPS)]
    low, high = ends(spec)
    return {"colours": stops, "low": low, "high": high, "text": ""}


def swatch(colour: str, text: str) -> Content:
    return {"colours": [colour], "text": text}


def scale_of(view: View) -> str:
    return "every pixel" if view.reduction == 1 else f"reduced 1:{view.reduction:.1f}"


def _corner(outline: Outline) -> tuple[int, int]:
    """The point of the outline that is nearest to the top left, where its label goes."""
    ring = max(outline.rings, key=len)
    x, y = ring[ring.sum(axis=1).argmin()].tolist()
    return x, y


def _outlines(canvas: Canvas, view: View, marks: Sequence[Mark]) -> Asset:
    width, height = grid(view)

    def centre(outline: Outline) -> str:
        left, top, across, down = outline.box
        x, y = (left + across / 2 - view.box[0]) / view.box[2], (top + down / 2 - view.box[1]) / view.box[3]
        return f"{x * width:.0f} {y * height:.0f}"

    paths = []
    for mark in marks:
        path = canvas.trace(mark.outline, view)
        if mark.joined_to:
            path += f"M{centre(mark.outline)}L{centre(mark.joined_to)}"
        dashes = ' stroke-dasharray="14 8"' if mark.dashed else ""
        paths.append(f'<path d="{path}" stroke="white" stroke-width="7"/>')
        paths.append(f'<path d="{path}" stroke="{mark.colour}" stroke-width="4"{dashes}/>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" '
        f'fill="none" stroke-linejoin="round">{"".join(paths)}</svg>'
    )
    return Asset(svg)
