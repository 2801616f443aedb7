"""Versions of one picture, and what differs between them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from grainscope.case.review.second_review import Subject
from grainscope.case.storage.ledger import person_of, readable_time
from grainscope.case.versions import comparisons, links
from grainscope.report import blocks
from grainscope.report.blocks import Block
from grainscope.report.comparison_figures import LISTED_REGIONS, comparison_figures
from grainscope.report.figures import Figures
from grainscope.report.topics import Topic
from grainscope.runtime.text import capitalised, counted
from grainscope.versions import wording
from grainscope.versions.rates import BASIS, RATES
from grainscope.versions.result import Relation


class Versions(Topic):
    order = 30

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

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        parts = []
        if others := self._groups.get(exhibit):
            labels = ", ".join(self.case.exhibits.get(each).label for each in others)
            parts.append(
                blocks.paragraph(f"The case holds {counted(len(others), 'other version')} of this picture: {labels}.")
            )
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
        labels = {each.id: each.label for each in self.case.exhibits.all()}
        standings = links.version_standings(self.case.ledger, ())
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
            parts.append(blocks.opinion(title, verdict.reason, _by(verdict.who, verdict.time)))
        subject = Subject.difference(difference.judged)
        for each in self.case.reviews.opinions(subject.exhibit).get(subject, ()):
            title = f"The reviewer {'agrees' if each.agrees else 'disagrees'}{' (since changed)' * each.outdated}"
            parts.append(blocks.opinion(title, each.reason, _by(each.who, each.time), reviewer=True))
        return parts


def _by(who: str, time: str) -> str:
    return ", ".join(filter(None, (person_of(who), readable_time(time))))
