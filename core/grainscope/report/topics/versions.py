"""Versions of one picture, and what differs between them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property, partial

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.case import Case
from grainscope.case.examinations.versions import NAMED
from grainscope.case.review.second_review import Subject
from grainscope.case.versions import comparisons, links
from grainscope.case.versions.comparisons import Recorded
from grainscope.photo import registration
from grainscope.photo.registration import Shape, Transform
from grainscope.report import blocks, panels
from grainscope.report.blocks import Block
from grainscope.report.canvas import Canvas, View, compressed
from grainscope.report.figures import Figures
from grainscope.report.related import explained
from grainscope.report.topics import Topic
from grainscope.report.typesetting import Asset, Content
from grainscope.runtime.text import capitalised, counted
from grainscope.versions import display, wording
from grainscope.versions.embedded import embedded_photo
from grainscope.versions.picture import Picture
from grainscope.versions.rates import BASIS, RATES
from grainscope.versions.result import Relation

SIDE = 900
LISTED_REGIONS = 12
CLOSE_UP = 0.4
"""The largest region is also shown enlarged, if it and its surroundings span less than this share of the picture."""
SPREAD = 4
"""Pixels of the coarser picture over which enlarging and smoothing spread each one."""


class Versions(Topic):
    @cached_property
    def _outcomes(self) -> list[links.Outcome]:
        return links.outcomes(self.case.ledger)

    @cached_property
    def _groups(self) -> dict[int, list[int]]:
        """The others, by their source."""
        groups: dict[int, list[int]] = defaultdict(list)
        for exhibit, source in sorted(links.sources(self.case.ledger).items()):
            groups[source] += [exhibit] * (exhibit != source)
        return dict(groups)

    def deciding(self, exhibit: int, figures: Figures) -> list[Block]:
        """Of the first difference that counts against the exhibit, from whichever side."""
        keys = {key for point in self.known.telling(exhibit) for _, key in point.records}
        for each in sorted(links.differences(self.case.ledger, [exhibit]), key=lambda each: not each.stands):
            if each.pair.key in keys and (recorded := comparisons.recorded(self.case, each.pair)):
                whole, closer, *_ = comparison_figures(self.case, recorded, figures)
                if not closer["panels"]:
                    return [whole]
                caption = f"{closer['caption']} It is outlined in the whole picture, on the left."
                return [blocks.figure([whole["panels"][1], *closer["panels"][:2]], caption, 3)]
        return []

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        parts = []
        if (others := self._groups.get(exhibit)) and len(others) > NAMED:  # The answer names the first few.
            parts.append(blocks.paragraph(", ".join(self.known.rows[each].label for each in others), "Its versions:"))
        for difference in links.differences(self.case.ledger, [exhibit]):
            if difference.pair.questioned == exhibit:
                parts += self._difference(difference, figures)
        for each in comparisons.recorded_for(self.case, exhibit):
            if each.comparison.outcome is not Relation.DIFFERS:
                found = comparisons.with_traces(self.case, each.pair, each.comparison)
                sentences = " ".join(wording.sentences(found, each.names))
                parts.append(blocks.paragraph(sentences, f"Reference: {each.names.reference}."))
        return [blocks.heading("Other versions of this picture"), *parts] if parts else []

    def whole_case(self, in_full: Collection[int]) -> list[Block]:
        if not self._groups:
            return []
        rows = self.known.rows
        entries = [
            [
                f"Versions of {rows[source].label}",
                ", ".join(f"{rows[each].label} ({rows[each].version or 'not compared'})" for each in others),
            ]
            for source, others in self._groups.items()
        ]
        introduction = (
            "These exhibits come from one exposure each. The one named first has lost the least, by its size and "
            "metadata, and the others were compared with it. That does not show that it is itself unaltered."
        )
        return [blocks.heading("Versions of one picture"), blocks.paragraph(introduction), blocks.register(entries)]

    def reliability(self) -> list[Block]:
        if not self._outcomes:
            return []
        rows = [(rate.pairs, f"{capitalised(rate.words)} {rate.error}") for rate in RATES]
        table = blocks.table(("Pairs compared", "Errors"), rows, (3, 2))
        return [blocks.heading("The comparison of versions"), table, blocks.paragraph(BASIS, small=True)]

    def methods(self) -> list[Block]:
        text = (
            "Distinctive points of one picture are found again in the other (Lowe 2004), and the two are laid on each "
            "other to a fraction of a pixel (Lucas and Kanade 1981). Changes to the whole picture, in tone, colour and "
            "sharpness, are measured and allowed for. A region is outlined where what remains is far more than copying "
            "left elsewhere in the same two pictures. Two shots of one scene are told from two versions by the "
            "camera's movement and by their different grain, and are never reported as differing. The method shows "
            "that two pictures differ, and not who changed one or why. What only one of them shows is not compared."
        )
        return [blocks.heading("The comparison of versions"), blocks.paragraph(text)] if self._outcomes else []

    def glossary(self) -> Mapping[str, str]:
        meaning = (
            "A picture that comes from the same exposure as another: a copy, a crop, a screenshot or an edit of it."
        )
        return {"Version": meaning} if self._outcomes else {}

    def _difference(self, difference: links.Difference, figures: Figures) -> list[Block]:
        recorded = comparisons.recorded(self.case, difference.pair)
        assert recorded is not None
        pair, names = recorded.pair, recorded.names
        found = comparisons.with_traces(self.case, pair, recorded.comparison)
        other = names.reference if pair.embedded else self.case.exhibits.get(pair.reference).title
        parts = [blocks.paragraph(" ".join(wording.sentences(found, names)), f"Reference: {other}.")]
        if any(each.embedded for each in difference.pairs[1:]):
            parts.append(blocks.paragraph("The same difference shows against an earlier picture inside the file."))
        parts += comparison_figures(self.case, recorded, figures)
        rows = [(each.label, wording.region_words(found, each)) for each in found.regions[:LISTED_REGIONS]]
        if more := len(found.regions[LISTED_REGIONS:]):
            rows.append(("Others", f"{counted(more, 'smaller region')}"))
        cells = [(row.name, row.reference or "none", row.questioned or "none") for row in recorded.metadata]
        headings = "The file", capitalised(names.reference), names.questioned
        parts += [blocks.facts(rows), blocks.table(headings, cells, (1, 2, 2))]
        parts.append(blocks.bullets("Innocent causes to rule out", [*map(capitalised, wording.INNOCENT_CAUSES)]))
        if verdict := difference.verdict:
            title = f"The examiner {verdict.status} this difference"
            parts.append(blocks.opinion(title, verdict.reason, self.known.names.signed(verdict.who, verdict.time)))
        opinions = self.known.second_opinions.get(Subject.difference(difference.judged), ())
        return parts + self.known.names.second_opinions(opinions, "the difference")


def comparison_figures(case: Case, recorded: Recorded, figures: Figures) -> list[Block]:
    """Whatever is redacted in either picture is blank in all of them."""
    pair, names, found = recorded.pair, recorded.names, recorded.comparison
    reference, first = capitalised(names.reference), found.regions[0].label
    drawn = figures.draw(("versions", pair), partial(_aligned, case, recorded), pair.reference, pair.questioned)
    caption = (
        f"Look at the outlined region {first} of {names.questioned}, and at the same place in {names.reference}. The "
        "two are shown in one frame. A difference is bright on the right; grey is shown by one picture only."
    )
    if pair.embedded and figures.redaction_words(pair.questioned):
        caption += " Where they differ, both are black, since that part may show what was redacted."
    closer = f"Look at region {first} from closer, in {names.reference} and in {names.questioned}."
    parts = [blocks.figure(drawn[:3], caption, 3), blocks.figure(drawn[3:], closer, 3)]
    if display.is_cropped(found) and not pair.embedded:
        drawn = figures.draw(("cropped", pair), partial(_cropped, recorded), pair.reference, pair.questioned)
        caption = f"Look at what was cut off: {reference}, tinted where {names.questioned} shows nothing of it."
        parts.append(blocks.figure(drawn, caption, 3))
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

    near = View(canvas.around(found.regions[0].outline.box), SIDE // 2)
    is_small = max(near.box[2:]) < CLOSE_UP * max(shape)
    closer = row(near, []) if layer and is_small and not canvas.is_mostly_blank(near) else []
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
