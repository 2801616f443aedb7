"""The examiner's constructions on shadows and reflections."""

from collections.abc import Collection
from functools import cached_property, partial

from grainscope.case import Subject
from grainscope.case.examinations.shadows import GEOMETRY, Construction, constructions, titled
from grainscope.report.attribution import Names
from grainscope.report.blocks import Block, bullets, figure, heading, opinion, paragraph, table
from grainscope.report.figures import Figures
from grainscope.report.shadow_figure import draw_construction
from grainscope.report.topics import Topic
from grainscope.runtime.text import capitalised, counted
from grainscope.shadows.wording import Kind

TITLE = "Shadows and reflections"
_METHOD = (
    "A point on a shadow, the point that casts it and the light lie on one straight line, and stay so in a photo. The "
    "examiner marks such pairs of points, each with a circle for how exactly it can be placed. All lines through both "
    "circles form a wedge, and if there was one light, all wedges overlap where it is. A light behind the camera "
    "appears on the opposite side, so the reversed wedges are tried too. Lines from objects to their images in one "
    "flat mirror must meet in the same way. The software only works out whether the wedges overlap."
)
_REFERENCES = (
    "E. Kee, J. O'Brien and H. Farid, Exposing photo manipulation with inconsistent shadows, ACM Transactions on "
    "Graphics, 2013. J. O'Brien and H. Farid, Exposing photo manipulation with inconsistent reflections, the same, "
    "2012."
)


class ShadowsTopic(Topic):
    order = 60

    @cached_property
    def _printed(self) -> dict[int, dict[str, Construction]]:
        """By exhibit and title. They are numbered as in the window, with those that are not printed."""
        by_exhibit: dict[int, list[Construction]] = {}
        for each in constructions(self.case):
            by_exhibit.setdefault(each.exhibit, []).append(each)
        chosen = {
            exhibit: {title: each for title, each in titled(own).items() if each.in_report and each.pairs}
            for exhibit, own in by_exhibit.items()
        }
        return {exhibit: own for exhibit, own in chosen.items() if own}

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        blocks = []
        for title, each in self._printed.get(exhibit, {}).items():
            panels = figures.draw((GEOMETRY, each.pairs, each.kind), partial(draw_construction, each), exhibit)
            blocks += [
                heading(f"{title}, marked by the examiner"),
                figure(panels, _caption(each), 1),
                *self._words(each),
            ]
        return blocks

    def whole_case(self, in_full: Collection[int]) -> list[Block]:
        blocks = []
        for exhibit, own in self._printed.items():
            for title, each in () if exhibit in in_full else own.items():
                label = self.case.exhibits.get(exhibit).label
                blocks += [heading(f"{label}: {title}, marked by the examiner"), *self._words(each)]
        return blocks

    def reliability(self) -> list[Block]:
        words = (
            "No error rate is claimed. The result follows from the points and uncertainties that the examiner chose, "
            "which are listed so that another examiner can check them."
        )
        return [heading(TITLE), paragraph(words)] if self._printed else []

    def methods(self) -> list[Block]:
        parts = [heading(TITLE), paragraph(_METHOD), paragraph(_REFERENCES, "References.", small=True)]
        return parts if self._printed else []

    def _words(self, construction: Construction) -> list[Block]:
        start, end = map(capitalised, construction.kind.ends)
        rows = [
            (str(number), *(f"x {x:,.1f}, y {y:,.1f}, ± {radius:g}" for (x, y), radius in (pair[::2], pair[1::2])))
            for number, pair in enumerate(construction.pairs, 1)
        ]
        names = Names(self.case, self.choices.accounts)
        saved = counted(len(self.case.records.history(GEOMETRY, construction.key)), "version")
        blocks = [
            opinion(
                "The examiner's marks",
                construction.text or "No comment was entered.",
                names.signed(construction.who, construction.time),
            ),
            paragraph(construction.statement, "What follows from the marks."),
            table(("Pair", f"{start}, in pixels", f"{end}, in pixels"), rows, (1, 4, 4)),
            paragraph(f"The case keeps {saved} of these marks; this is the latest.", small=True),
        ]
        subject = Subject(construction.exhibit, GEOMETRY, construction.key)
        blocks += names.second_opinions(self.case.reviews.opinions(subject.exhibit).get(subject, ()), "the marks")
        causes = bullets("Innocent explanations", construction.kind.innocent_causes)
        return [*blocks, causes] if construction.solution.conflict else blocks


def _caption(construction: Construction) -> str:
    start, end = construction.kind.ends
    words = f"Each pair runs from a point on the {start}, by its number, to the {end}. Circles show the uncertainty."
    if construction.solution.conflict:
        return f"{words} The wedges of the conflicting pairs, drawn both ways, have no place in common on one side."
    meeting = "the light's image can be" if construction.kind is Kind.SHADOWS else "the lines can meet"
    return f"{words} The wedges overlap where {meeting}, which may lie beyond the figure."
