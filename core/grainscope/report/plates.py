"""All the figures of one exhibit."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from grainscope.analysis import Analysis
from grainscope.case import Case, Note, NoteKind, Run
from grainscope.methods.paper.stages import CORRELATION, MIXTURE_SCORE, PATTERN, RESIDUAL, Stages
from grainscope.model.analysis import MASK, SCORE, UNTESTABLE
from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer
from grainscope.model.outline import Outline
from grainscope.render.colours import EXAMINER_COLOUR, LINKED_COLOUR, colourise
from grainscope.report.canvas import Canvas, View, compressed, lossless
from grainscope.report.layers import ExhibitLayers
from grainscope.report.panels import (
    Mark,
    legend,
    marks_of,
    panel,
    scale_of,
    swatch,
)
from grainscope.report.typesetting import Asset, Content
from grainscope.runtime.work import Progress

# Pixels along the longer side. All give over 200 dots an inch on the page; more only makes the file larger.
OVERVIEW, STAGE, CLOSE_UP, BOOKMARK, THUMBNAIL = 1100, 560, 480, 900, 200
STAGES = RESIDUAL, PATTERN, CORRELATION, MIXTURE_SCORE, SCORE, MASK
DETAIL = 160
"""The side of the enlargement in which single pixels can be seen."""
TINT = 0.35
"""The opacity of a mask over the photo, which must stay readable."""


@dataclass(frozen=True)
class Plates:
    thumbnail: Asset
    overview: list[Content]
    regions: dict[str, list[Content]]
    """By the region's label."""
    stages: list[Content]
    figures: dict[str, Content]
    """Those of notes and of comparisons, by their keys."""


PlateCache = dict[Hashable, Plates]
"""Start with an empty one. It spares a preview from drawing again what has not changed."""


def plates_of(
    case: Case, exhibit: int, run: Run | None, notes: Sequence[Note], known: PlateCache, progress: Progress
) -> tuple[Hashable, Plates]:
    """The figures, and the key under which to cache them."""
    drawn = [note for note in notes if note.kind is not NoteKind.TEXT]
    geometry = tuple((note.key, note.points, note.box, note.layers, repr(note.view)) for note in drawn)
    key = exhibit, run and run.id, case.reporting.redactions(exhibit), geometry, len(case.cameras.comparisons(exhibit))
    return key, known.get(key) or _draw(case, exhibit, run, drawn, progress)


def _draw(case: Case, exhibit: int, run: Run | None, notes: Sequence[Note], progress: Progress) -> Plates:
    photo = case.exhibits.photo(exhibit)
    canvas = Canvas(photo, case.reporting.redactions(exhibit))
    source = ExhibitLayers(case, exhibit, photo, progress)
    whole = View(canvas.whole, OVERVIEW)
    overview = [panel(canvas, whole, compressed(canvas.photo(whole)), "The photo")]
    regions: dict[str, list[Content]] = {}
    stage_panels: list[Content] = []
    if run and run.maps_file:
        analysis, layers = source.stored(run.id)
        overview.append(_overlay(canvas, analysis, layers))
        regions = {each.label: _close_ups(canvas, each, layers.get(each.layer)) for each in analysis.findings}
        stage_panels = _stages(canvas, source.stages(analysis.settings), layers)
    figures = {note.key: _note(canvas, note, source) for note in notes}
    for comparison in case.cameras.comparisons(exhibit):
        if layer := case.cameras.layer(comparison):
            figures[comparison.key] = _whole_layer(canvas, layer)
    thumbnail = compressed(canvas.photo(View(canvas.whole, THUMBNAIL)))
    return Plates(thumbnail, overview, regions, stage_panels, figures)


def _whole_layer(canvas: Canvas, layer: Layer) -> Content:
    view = View(canvas.whole, STAGE)
    picture = canvas.layer(layer, view)
    asset = compressed(picture) if layer.spec.kind == "picture" else lossless(picture)
    return panel(canvas, view, asset, layer.spec.title, legends=[legend(layer.spec)])


def _overlay(canvas: Canvas, analysis: Analysis, layers: dict[str, Layer]) -> Content:
    view = View(canvas.whole, OVERVIEW)
    picture, legends = canvas.photo(view), []
    mask = layers[MASK.key]
    if mask.map.values.any():
        legends.append(swatch(mask.spec.colours, "Inconsistent" if analysis.findings else mask.spec.title))
    if any(finding.linked and finding.linked not in finding.marked for finding in analysis.findings):
        legends.append(swatch(LINKED_COLOUR, "Linked region"))
    untestable = layers.get(UNTESTABLE.key)
    if not analysis.tests_applied[0] and not legends:
        untestable = Layer(UNTESTABLE, BlockMap(np.ones((1, 1), np.bool_)))
    if untestable and untestable.map.values.any():
        picture = canvas.layer(untestable, view, picture, TINT)
        legends.append(legend(UNTESTABLE))
    picture = canvas.layer(mask, view, picture, TINT)
    title = "With the regions found" if analysis.findings else f"With the result: {analysis.outcome.words}"
    return panel(canvas, view, compressed(picture), title, marks_of(analysis.findings), legends)


def _close_ups(canvas: Canvas, finding: Finding, deciding: Layer | None) -> list[Content]:
    view = View(canvas.around(finding.outline.box), CLOSE_UP)
    marks = marks_of([finding], labelled=False)
    panels = [panel(canvas, view, lossless(canvas.photo(view)), f"Region {finding.label}, {scale_of(view)}", marks)]
    if deciding:
        under = canvas.photo(view) if deciding.spec.kind == "mask" else None
        picture = canvas.layer(deciding, view, under, 1 if under is None else TINT)
        panels.append(panel(canvas, view, lossless(picture), deciding.spec.title, marks, [legend(deciding.spec)]))
    if finding.linked:
        other = View(canvas.around(finding.linked.box), CLOSE_UP)
        title = f"Linked region {finding.label}′, {scale_of(other)}"
        panels.append(panel(canvas, other, lossless(canvas.photo(other)), title, marks))
    side = min(DETAIL, view.box[2] // 2)
    if (view.reduction > 1 or not finding.linked) and (place := _on_the_border(canvas, finding.outline, side // 2)):
        detail = View(canvas.centred_on(*place, side), DETAIL)
        left, top, _, _ = detail.box
        title = f"Edge of {finding.label}, from x {left:,}, y {top:,}: every pixel, unmarked"
        panels.append(panel(canvas, detail, lossless(canvas.photo(detail)), title))
    return panels


def _on_the_border(canvas: Canvas, outline: Outline, room: int) -> tuple[int, int] | None:
    """The unredacted point of the outline that is nearest the photo's centre, so not one on the photo's own edge."""
    points = canvas.unredacted(np.concatenate(outline.rings), room)
    if not len(points):
        return None
    x, y = points[np.abs(points - (canvas.width // 2, canvas.height // 2)).sum(axis=1).argmin()].tolist()
    return x, y


def _stages(canvas: Canvas, steps: Stages, layers: dict[str, Layer]) -> list[Content]:
    shown = [*steps.layers(), *(layers[key] for key in (SCORE.key, MASK.key) if key in layers)]
    panels = [_whole_layer(canvas, layer) for layer in shown]
    pattern = steps.pattern
    tiles = [colourise(pattern.centred[..., channel], PATTERN)[..., :3] for channel in range(len(pattern.channels))]
    gap = np.full((steps.block_size, 1, 3), 255, np.uint8)
    strip = np.concatenate([piece for tile in tiles for piece in (tile, gap)][:-1], axis=1)
    title = f"{PATTERN.title}, {steps.block_size} × {steps.block_size}: {', '.join(pattern.channels)}"
    strip_view = View((0, 0, strip.shape[1], strip.shape[0]), STAGE)
    panels.insert(1, panel(canvas, strip_view, lossless(strip), title, legends=[legend(PATTERN)]))
    return panels


def _note(canvas: Canvas, note: Note, source: ExhibitLayers) -> Content:
    marks = []
    box = canvas.clipped(note.box) if note.box else canvas.whole
    if note.points:
        outline = Outline((np.array(note.points).round().astype(np.int32),))
        marks, box = [Mark(outline, colour=EXAMINER_COLOUR)], canvas.around(outline.box)
    view = View(box, CLOSE_UP if marks else BOOKMARK)
    picture = canvas.photo(view)
    shown, legends = [], []
    for key, opacity in note.layers:
        if layer := source.as_bookmarked(note, key):
            picture = canvas.layer(layer, view, picture, opacity)
            legends.append(legend(layer.spec) | {"text": f"{layer.spec.title} ({layer.spec.unit})".removesuffix(" ()")})
        shown.append(f"{layer.spec.title} at {opacity:.0%}" if layer else f"the layer {key} cannot be drawn")
    title = "; ".join([f"{box[2]:,} × {box[3]:,} pixels from x {box[0]:,}, y {box[1]:,}, {scale_of(view)}", *shown])
    return panel(canvas, view, lossless(picture), title, marks, legends)
