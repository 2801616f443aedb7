"""All the figures of one exhibit."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from grainscope.case import Adopted, Judgement, Note
from grainscope.methods.paper.stages import CORRELATION, MIXTURE_SCORE, PATTERN, RESIDUAL, Stages
from grainscope.model.analysis import MASK, SCORE, UNTESTABLE
from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer
from grainscope.model.outline import Outline
from grainscope.render.colours import EXAMINER_COLOUR, LINKED_COLOUR, colourise
from grainscope.report.canvas import Canvas, View, compressed, lossless
from grainscope.report.case_facts import CaseFacts
from grainscope.report.examined import Examined
from grainscope.report.figures import Figures
from grainscope.report.layers import ExhibitLayers
from grainscope.report.panels import Mark, legend, marks_of, panel, scale_of, swatch, whole_layer
from grainscope.report.typesetting import Content
from grainscope.runtime.work import Progress

# Pixels along the longer side. All give over 200 dots an inch on the page; more only makes the file larger.
OVERVIEW, STAGE, CLOSE_UP, BOOKMARK, THUMBNAIL = 1100, 560, 480, 900, 260
STAGES = RESIDUAL, PATTERN, CORRELATION, MIXTURE_SCORE, SCORE, MASK
DETAIL = 160
"""The side of the enlargement in which single pixels can be seen."""
TINT = 0.35
"""The opacity of a mask over the photo, which must stay readable."""
DISMISSED_COLOUR = "#6b7480"


class RegionFigures:
    """Each method gives a figure's panels, or none where the report has no picture of the exhibit."""

    def __init__(self, known: CaseFacts, examined: Examined, figures: Figures, progress: Progress) -> None:
        self._known, self._examined, self._figures, self._progress = known, examined, figures, progress
        self._layers: ExhibitLayers | None = None
        self._run = examined.shown.id if examined.shown and examined.shown.maps_file else None

    def thumbnail(self) -> list[Content]:
        def paint(canvas: Canvas, _: ExhibitLayers) -> list[Content]:
            view = View(canvas.whole, THUMBNAIL)
            return [panel(canvas, view, compressed(canvas.photo(view)), f"Exhibit {self._examined.row.label}")]

        return self._draw("thumbnail", paint)

    def overview(self) -> list[Content]:
        """The photo, and beside it the same with all its regions."""
        marks, key = self._marks()

        def paint(canvas: Canvas, source: ExhibitLayers) -> list[Content]:
            view = View(canvas.whole, OVERVIEW)
            plain = picture = canvas.photo(view)
            legends = [swatch(colour, words) for colour, words in key.items()]
            for layer in self._tints(source):
                picture = canvas.layer(layer, view, picture, TINT)
                legends += [] if layer.spec == MASK else [legend(layer.spec)]
            panels = [panel(canvas, view, compressed(plain), "The photo")]
            if legends:
                title = "With its regions marked" if marks else "With the areas that were not tested"
                title = title if marks or self._examined.row.tests_tried else "With what the comparison methods mark"
                panels.append(panel(canvas, view, compressed(picture), title, marks, legends))
            return panels

        return self._draw(("overview", self._run, _fingerprint(marks)), paint)

    def close_ups(self, finding: Finding, run: int, own: bool = False) -> list[Content]:
        """`own` is for a lead that the examiner adopted."""
        marks = [replace(each, colour=EXAMINER_COLOUR) if own else each for each in marks_of([finding], labelled=False)]
        return self._draw(
            ("close-ups", run, finding.label, _fingerprint(marks)),
            lambda canvas, source: _close_ups(canvas, finding, source.stored(run)[1].get(finding.layer), marks),
        )

    def drawn(self, outline: Outline, label: str) -> list[Content]:
        marks = [Mark(outline, colour=EXAMINER_COLOUR)]

        def paint(canvas: Canvas, _: ExhibitLayers) -> list[Content]:
            view = View(canvas.around(outline.box), CLOSE_UP)
            picture = lossless(canvas.photo(view))
            titles = f"Region {label}, {scale_of(view)}", "The same, unmarked"
            return [panel(canvas, view, picture, titles[0], marks), panel(canvas, view, picture, titles[1])]

        return self._draw(("drawn", label, _fingerprint(marks)), paint)

    def stages(self) -> list[Content]:
        if (run := self._run) is None:
            return []

        def paint(canvas: Canvas, source: ExhibitLayers) -> list[Content]:
            analysis, layers = source.stored(run)
            return _stages(canvas, source.stages(analysis.settings), layers)

        return self._draw(("stages", run), paint)

    def note(self, note: Note) -> list[Content]:
        key = "note", note.points, note.box, note.layers, note.run, repr(note.view)
        return self._draw(key, lambda canvas, source: [_note(canvas, note, source)])

    def adopted_lead(self, adopted: Adopted) -> Finding | None:
        """With the sides that the examiner named, under the examiner's label. None for a drawn region."""
        if adopted.run is None:
            return None
        case = self._known.case
        analysis = case.own_findings.with_sides(adopted.run, case.runs.analysis(case.runs.get(adopted.run), maps=False))
        return next(replace(lead, label=adopted.label) for lead in analysis.leads if lead.label == adopted.lead)

    def _draw(self, key: Hashable, paint: Callable[[Canvas, ExhibitLayers], list[Content]]) -> list[Content]:
        exhibit = self._examined.row.id

        def with_layers(canvas: Canvas) -> list[Content]:
            self._layers = self._layers or ExhibitLayers(self._known.case, exhibit, canvas.source, self._progress)
            return paint(canvas, self._layers)

        return self._figures.draw(key, with_layers, exhibit)

    def _marks(self) -> tuple[list[Mark], dict[str, str]]:
        """Every region's outline, and what each colour among them means."""
        marks = []
        for region in self._examined.regions:
            dismissed = self._is_dismissed(region.run.id, region.label)
            marks += [
                replace(each, colour=DISMISSED_COLOUR) if dismissed else each for each in marks_of([region.finding])
            ]
        for adopted in self._known.adopted.get(self._examined.row.id, ()):
            lead = self.adopted_lead(adopted)
            own = marks_of([lead]) if lead else [Mark(self._known.case.own_findings.outline(adopted), adopted.label)]
            marks += [replace(each, colour=EXAMINER_COLOUR) for each in own]
        meanings = {
            MASK.colours: "Flagged by the tests",
            LINKED_COLOUR: "Linked region",
            DISMISSED_COLOUR: "Flagged, and dismissed by the examiner",
            EXAMINER_COLOUR: "The examiner's own finding",
        }
        return marks, {colour: words for colour, words in meanings.items() if colour in {each.colour for each in marks}}

    def _is_dismissed(self, run: int, label: str) -> bool:
        judgement = self._known.judgements.get((run, label))
        return judgement is not None and judgement.status is Judgement.DISMISSED

    def _tints(self, source: ExhibitLayers) -> list[Layer]:
        if self._run is None or (self._examined.row.tests_tried and not self._examined.row.tests_applied):
            return []
        analysis, layers = source.stored(self._run)
        kept = [each.finding for each in self._examined.regions if not self._is_dismissed(each.run.id, each.label)]
        mask = Layer(layers[MASK.key].spec, BlockMap(replace(analysis, findings=tuple(kept)).mask() > 0))
        return [layer for layer in (layers.get(UNTESTABLE.key), mask) if layer and layer.map.values.any()]


def _fingerprint(marks: Sequence[Mark]) -> Hashable:
    return tuple((each.label, each.colour, each.dashed, repr(each.outline.to_json())) for each in marks)


def _close_ups(canvas: Canvas, finding: Finding, deciding: Layer | None, marks: Sequence[Mark]) -> list[Content]:
    view = View(canvas.around(finding.outline.box), CLOSE_UP)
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
    panels = [whole_layer(canvas, layer, STAGE) for layer in shown]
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
