"""Versions of one picture, and what differs between them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.case import Judgement, comparisons, versions
from grainscope.case.comparisons import Recorded
from grainscope.case.ledger import person_of, readable_time
from grainscope.case.reviews import Subject
from grainscope.photo import registration
from grainscope.report import blocks, panels
from grainscope.report.blocks import Block
from grainscope.report.canvas import Canvas, View, compressed
from grainscope.report.easel import Easel
from grainscope.report.topics import Observation, Topic
from grainscope.report.typesetting import Asset, Content
from grainscope.runtime.text import capitalised, counted
from grainscope.versions import display, wording
from grainscope.versions.embedded import embedded_photo
from grainscope.versions.geometry import Geometry
from grainscope.versions.picture import Picture
from grainscope.versions.rates import BASIS, RATES
from grainscope.versions.result import Ground, Relation

SIDE = 900
LISTED_REGIONS = 12
CLOSE_UP = 0.4
"""A region whose surroundings span less than this share of the picture is also shown enlarged."""


class Versions(Topic):
    order = 30

    @cached_property
    def _outcomes(self) -> list[versions.Outcome]:
        return versions.outcomes(self.case.ledger)

    @cached_property
    def _groups(self) -> dict[int, list[int]]:
        """The others, by their source."""
        groups: dict[int, list[int]] = defaultdict(list)
        for exhibit, source in sorted(versions.sources(self.case.ledger).items()):
            groups[source] += [exhibit] * (exhibit != source)
        return dict(groups)

    def summary(self) -> Mapping[int, Sequence[Observation]]:
        found = defaultdict(list)
        for each in self._outcomes:
            if each.relation is Relation.DIFFERS:
                judged = "has not yet judged" if each.judgement is Judgement.OPEN else each.judgement
                sentence = f"Its content differs in part from {each.reference}. The examiner {judged} this."
                headline = "Differs from a version" if each.stands else "Difference from a version, dismissed"
                found[each.pair.questioned].append(Observation(headline, sentence, each.stands))
        return found

    def exhibit(self, exhibit: int, easel: Easel) -> list[Block]:
        parts = []
        if others := self._groups.get(exhibit):
            labels = ", ".join(self.case.exhibits.get(each).label for each in others)
            parts.append(
                blocks.paragraph(f"The case holds {counted(len(others), 'other version')} of this picture: {labels}.")
            )
        for each in comparisons.recorded_for(self.case, exhibit):
            if each.comparison.outcome is Relation.DIFFERS:
                parts += self._difference(each, easel)
            else:
                sentences = " ".join(wording.sentences(each.comparison, each.names))
                parts.append(blocks.paragraph(sentences, f"Compared with {each.names.reference}."))
        return [blocks.heading("Other versions of this picture"), *parts] if parts else []

    def whole_case(self, in_full: Collection[int]) -> list[Block]:
        if not self._groups:
            return []
        labels = {each.id: each.label for each in self.case.exhibits.all()}
        standings = versions.version_standings(self.case.ledger)
        entries = [
            [
                f"Versions of {labels[source]}",
                ", ".join(f"{labels[each]} ({standings[each].role or 'not compared'})" for each in others),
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

    def _difference(self, recorded: Recorded, easel: Easel) -> list[Block]:
        pair, names = recorded.pair, recorded.names
        found = comparisons.with_traces(self.case, pair, recorded.comparison)
        other = names.reference if pair.embedded else self.case.exhibits.get(pair.reference).title
        parts = [blocks.paragraph(" ".join(wording.sentences(found, names)), f"Compared with {other}.")]
        drawn = easel.draw(("versions", pair), partial(self._paint, recorded), pair.reference, pair.questioned)
        caption = (
            f"{capitalised(names.reference)} is laid on {names.questioned}, and keeps its own tones. The difference is "
            "bright where the two are apart; grey is shown by one picture only."
        )
        parts.append(blocks.figure(drawn, caption, 3))
        rows = [(each.label, wording.region_words(found, each)) for each in found.regions[:LISTED_REGIONS]]
        if more := len(found.regions[LISTED_REGIONS:]):
            rows.append(("Others", f"{counted(more, 'smaller region')}"))
        cells = [(row.name, row.reference or "none", row.questioned or "none") for row in recorded.metadata]
        headings = "The file", capitalised(names.reference), names.questioned
        parts += [blocks.facts(rows), blocks.table(headings, cells, (1, 2, 2))]
        parts.append(blocks.bullets("Innocent causes to rule out", [*map(capitalised, wording.INNOCENT_CAUSES)]))
        if verdict := comparisons.judgement(self.case, pair):
            title = f"The examiner {verdict.status} this difference"
            parts.append(blocks.opinion(title, verdict.reason, _by(verdict.who, verdict.time)))
        subject = Subject(pair.questioned, versions.JUDGEMENT, pair.key)
        for each in self.case.reviews.opinions(pair.questioned).get(subject, ()):
            title = f"The reviewer {'agrees' if each.agrees else 'disagrees'}{' (since changed)' * each.outdated}"
            parts.append(blocks.opinion(title, each.reason, _by(each.who, each.time), reviewer=True))
        return parts

    def _paint(self, recorded: Recorded, reference: Canvas, canvas: Canvas) -> list[Content]:
        """Whatever is redacted in either picture is blank in the difference and in the other's panel too."""
        found, names = recorded.comparison, recorded.names
        assert found.transform is not None
        shape = found.questioned.shape
        if recorded.pair.embedded:
            source = Picture.of(
                embedded_photo(self.case.exhibits.photo(recorded.pair.questioned), recorded.pair.embedded)
            )
            hidden = np.zeros(shape, np.bool_)
        else:
            source = Picture(reference.pixels)
            overview = View(reference.whole, 2 * SIDE)
            blank = ~reference.blank(np.full((*overview.size[::-1], 1), 255, np.uint8), overview)[..., 0]
            onto = found.transform @ registration.scaling(blank.shape, source.shape)
            hidden = registration.warped(blank, onto, shape) > 0
        under = display.aligned(source.pixels, found.transform, shape)
        layer = display.difference_layer(display.remeasured(found, source, Picture(canvas.pixels)))
        cell = round(4 * max(1, registration.zoom(found.transform)))  # Enlarging and smoothing spread each pixel.
        marks = [panels.Mark(each.outline, each.label) for each in found.regions]
        marks[LISTED_REGIONS:] = [replace(each, label="") for each in marks[LISTED_REGIONS:]]

        def row(view: View, suffix: str) -> list[Content]:
            left, top, width, height = view.box
            blanked = hidden[np.ix_(*view.positions(view.size))][..., None]

            def redacted(picture: NDArray[np.uint8]) -> Asset:
                return compressed(np.where(blanked, np.uint8(0), canvas.blank(picture, view, cell)))

            theirs = cv2.resize(under[top : top + height, left : left + width], view.size, interpolation=cv2.INTER_AREA)
            made = [
                panels.panel(canvas, view, redacted(theirs), capitalised(names.reference) + suffix),
                panels.panel(
                    canvas, view, redacted(canvas.photo(view)), names.questioned + suffix, () if suffix else marks
                ),
            ]
            if layer:
                legends = [panels.legend(layer.spec)]
                made.append(
                    panels.panel(canvas, view, redacted(canvas.layer(layer, view)), f"Difference{suffix}", (), legends)
                )
            return made

        drawn = row(View(canvas.whole, SIDE), "")
        box = canvas.around(found.regions[0].outline.box)
        if max(box[2:]) < CLOSE_UP * max(shape):
            drawn += row(View(box, SIDE // 2), f", around {found.regions[0].label}")
        cropped = Geometry.of(found.transform, found.reference, found.questioned).cropped
        if cropped and found.ground is not Ground.CUT_OUT and not recorded.pair.embedded:
            view = View(reference.whole, SIDE)
            tinted = compressed(display.with_crop_tinted(reference.photo(view), found))
            drawn.append(
                panels.panel(reference, view, tinted, f"{names.reference}, tinted where {names.questioned} ends")
            )
        return drawn


def _by(who: str, time: str) -> str:
    return ", ".join(filter(None, (person_of(who), readable_time(time))))
