"""The figures of one exhibit's regions and stages."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from grainscope.case import Adopted, Judgement
from grainscope.methods.paper.stages import CORRELATION, MIXTURE_SCORE, PATTERN, RESIDUAL
from grainscope.model.analysis import MASK, SCORE, UNTESTABLE
from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer
from grainscope.model.outline import Outline
from grainscope.render.colours import EXAMINER_COLOUR, LINKED_COLOUR, colourise
from grainscope.render.overlays import Overlays
from grainscope.render.words import CAPTION as WORDS
from grainscope.render.words import word_strip
from grainscope.report.blocks import Block, figure, heading, together
from grainscope.report.canvas import Canvas, View, compressed, lossless
from grainscope.report.case_facts import CaseFacts
from grainscope.report.figures import Figures
from grainscope.report.layers import ExhibitLayers
from grainscope.report.panels import CLOSE_UP, Mark, legend, marks_of, panel, scale_of, swatch, whole_layer
from grainscope.report.topics.tests.results import Results
from grainscope.report.typesetting import Content

OVERVIEW, STAGE = 1100, 560
"""Pixels along the longer side. They give over 200 dots an inch on the page; more only makes the file larger."""
STAGES = RESIDUAL, PATTERN, CORRELATION, MIXTURE_SCORE, SCORE, MASK
DETAIL = 160
"""The side of the enlargement in which single pixels can be seen."""
TINT = 0.35
"""The opacity of a mask over the photo, which must stay readable."""
DISMISSED_COLOUR = "#6b7480"


class RegionFigures:
    """Each method gives a figure's panels, or none where the report has no picture of the exhibit."""

    def __init__(self, known: CaseFacts, results: Results, figures: Figures) -> None:
        self._known, self._results, self._figures = known, results, figures
        self._run = results.shown.id if results.shown and results.shown.maps_file else None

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
                title = title if marks or self._results.row.tests_tried else "With what the comparison methods mark"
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

    def own_region(self, outline: Outline, label: str) -> list[Content]:
        marks = [Mark(outline, colour=EXAMINER_COLOUR)]

        def paint(canvas: Canvas, _: ExhibitLayers) -> list[Content]:
            view = View(canvas.around(outline.box), CLOSE_UP)
            picture = lossless(canvas.photo(view))
            titles = f"Region {label}, {scale_of(view)}", "The same, unmarked"
            return [panel(canvas, view, picture, titles[0], marks), panel(canvas, view, picture, titles[1])]

        return self._draw(("own region", label, _fingerprint(marks)), paint)

    def stages(self) -> list[Block]:
        """Unlike the others, the whole figure with its heading."""
        if (run := self._run) is None:
            return []

        def paint(canvas: Canvas, source: ExhibitLayers) -> list[Content]:
            return _stages(canvas, source.overlays(run), source.stored(run)[1])

        return self._draw(("stages", run), paint)

    def adopted_lead(self, adopted: Adopted) -> Finding | None:
        """With the sides that the examiner named, under the examiner's label. None for a drawn region."""
        if adopted.run is None:
            return None
        case = self._known.case
        analysis = case.own_findings.with_sides(adopted.run, case.runs.analysis(case.runs.get(adopted.run), maps=False))
        return next(replace(lead, label=adopted.label) for lead in analysis.leads if lead.label == adopted.lead)

    def _draw(self, key: Hashable, paint: Callable[[Canvas, ExhibitLayers], list[Content]]) -> list[Content]:
        exhibit = self._results.row.id
        return self._figures.draw(key, lambda canvas: paint(canvas, self._figures.layers(exhibit)), exhibit)

    def _marks(self) -> tuple[list[Mark], dict[str, str]]:
        """Every region's outline, and what each colour among them means."""
        marks = []
        for region in self._results.regions:
            dismissed = self.is_dismissed(region.run.id, region.label)
            marks += [
                replace(each, colour=DISMISSED_COLOUR) if dismissed else each for each in marks_of([region.finding])
            ]
        for adopted in self._known.adopted.get(self._results.row.id, ()):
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

    def is_dismissed(self, run: int, label: str) -> bool:
        judgement = self._known.judgements.get((run, label))
        return judgement is not None and judgement.status is Judgement.DISMISSED

    def _tints(self, source: ExhibitLayers) -> list[Layer]:
        if self._run is None or (self._results.row.tests_tried and not self._results.row.tests_applied):
            return []
        analysis, layers = source.stored(self._run)
        kept = [each.finding for each in self._results.regions if not self.is_dismissed(each.run.id, each.label)]
        mask = Layer(layers[MASK.key].spec, BlockMap(replace(analysis, findings=tuple(kept)).mask() > 0))
        return [layer for layer in (layers.get(UNTESTABLE.key), mask) if layer and layer.map.values.any()]


def _fingerprint(marks: Sequence[Mark]) -> Hashable:
    return tuple((each.label, each.colour, each.dashed, repr(each.outline.to_json())) for each in marks)


def _close_ups(canvas: Canvas, finding: Finding, deciding: Layer | None, marks: Sequence[Mark]) -> list[Content]:
    view = View(canvas.around(finding.outline.box), CLOSE_UP)
    if canvas.is_mostly_blank(view):
        return [{"plain": f"Region {finding.label}, which is redacted"}]
    panels = [panel(canvas, view, lossless(canvas.photo(view)), f"Region {finding.label}, {scale_of(view)}", marks)]
    if finding.compared:
        strip = word_strip(canvas.pixels, finding)
        panels.append(panel(canvas, View((0, 0, strip.shape[1], strip.shape[0]), STAGE), lossless(strip), WORDS))
    elif deciding:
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


def _stages(canvas: Canvas, overlays: Overlays, layers: dict[str, Layer]) -> list[Block]:
    steps, reduction = overlays.stages, View(canvas.whole, STAGE).reduction
    shown = [*steps.layers(), *(layers[key] for key in (SCORE.key, MASK.key) if key in layers)]
    panels = [whole_layer(canvas, overlays.at(layer, reduction), STAGE) for layer in shown]
    pattern, spec = steps.pattern, overlays.pattern
    tiles = [colourise(pattern.centred[..., channel], spec)[..., :3] for channel in range(len(pattern.channels))]
    gap = np.full((steps.block_size, 1, 3), 255, np.uint8)
    strip = np.concatenate([piece for tile in tiles for piece in (tile, gap)][:-1], axis=1)
    title = f"{spec.title}, {steps.block_size} × {steps.block_size}: {', '.join(pattern.channels)}"
    strip_view = View((0, 0, strip.shape[1], strip.shape[0]), STAGE)
    panels.insert(1, panel(canvas, strip_view, lossless(strip), title, legends=[legend(spec)]))
    blanked = " They are computed with the redacted areas blanked." * bool(canvas.redactions)
    caption = f"Look at the pattern, and where the other maps depart from it. {overlays.words(PATTERN.key)}{blanked}"
    return [together(heading("Stages of the analysis"), figure(panels, caption, 3))]
