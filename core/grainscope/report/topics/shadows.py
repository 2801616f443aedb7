"""The examiner's constructions on shadows and reflections, and their rulers."""

from collections.abc import Collection
from functools import cached_property, partial

from grainscope.case import Subject
from grainscope.case.examinations.shadows import GEOMETRY, Construction, constructions, titled
from grainscope.report.blocks import Block, bullets, facts, figure, heading, opinion, paragraph, table
from grainscope.report.figures import Figures
from grainscope.report.shadow_figure import draw_construction
from grainscope.report.topics import Topic
from grainscope.runtime.text import capitalised, counted
from grainscope.shadows import sun
from grainscope.shadows.geometry import Pair
from grainscope.shadows.perspective import Line
from grainscope.shadows.wording import Kind

TITLE = "Shadows, reflections and perspective"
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
_RULER = (
    "Edges that are parallel in a scene meet in one point of its photo. Two level directions give the horizon, and "
    "with it one known height gives the others on the same level ground (A. Criminisi, I. Reid and A. Zisserman, "
    "Single view metrology, International Journal of Computer Vision, 2000). Each range covers 95% of the ways to "
    "place the points within their circles; it does not cover posture, sloping ground or a lens that bends lines. "
    "It decides nothing."
)
_SUN = (
    "The sun's height and bearing at the stated time and place are calculated by the astral library. They are set "
    "against the directions that the marked shadows allow, given the lens and how the camera was held. The photo is "
    f"taken to be uncropped and level within {sun.ROLL_ERROR:.0f}°; the lens may be {sun.FOCAL_ERROR:.0%} off, and the "
    f"sun {sun.SLACK:.0f}°. It decides nothing."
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
            exhibit: {
                title: each for title, each in titled(own).items() if each.in_report and (each.pairs or each.sighting)
            }
            for exhibit, own in by_exhibit.items()
        }
        return {exhibit: own for exhibit, own in chosen.items() if own}

    def annotated(self) -> Collection[int]:
        return self._printed.keys()

    def deciding(self, exhibit: int, figures: Figures) -> list[Block]:
        return [_figure(each, figures) for each in self._printed.get(exhibit, {}).values() if each.solution.conflict][
            :1
        ]

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        blocks = []
        for title, each in self._printed.get(exhibit, {}).items():
            blocks += [heading(f"{title}, marked by the examiner"), _figure(each, figures), *self._words(each)]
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
        printed = [each for own in self._printed.values() for each in own.values()]
        parts = []
        if any(each.kind is not Kind.RULER for each in printed):
            parts += [paragraph(_METHOD), paragraph(_REFERENCES, "References.", small=True)]
        parts += [paragraph(_RULER, "Ruler.")] * any(each.kind is Kind.RULER for each in printed)
        parts += [paragraph(_SUN, "The sun.")] * any(each.sighting for each in printed)
        return [heading(TITLE), *parts] if parts else []

    def _sun(self, construction: Construction) -> list[Block]:
        if not ((given := construction.sighting) and (photo := self.case.exhibits.description(construction.exhibit))):
            return []
        stated = {
            "Place": f"{given.latitude}° north, {given.longitude}° east" if self.choices.gps else "Not printed",
            "Lens": given.focal and f"{given.focal:g} mm, as for 35 mm film",
            "Camera's tilt": given.tilt is not None and f"{given.tilt:g}° ± {given.tilt_error:g}°",
            "Camera's heading": given.heading is not None and f"{given.heading:g}° ± {given.heading_error:g}°",
        }
        words = paragraph(construction.sun_words((photo.height, photo.width)), "The sun.")
        return [words, facts([(name, value) for name, value in stated.items() if value])]

    def _words(self, construction: Construction) -> list[Block]:
        start, end = map(capitalised, construction.kind.ends)
        rows = [
            (_named(number, pair), *(f"x {x:,.1f}, y {y:,.1f}, ± {radius:g}" for (x, y), radius in pair.discs))
            for number, pair in enumerate(construction.pairs, 1)
        ]
        names = self.known.names
        saved = counted(len(self.case.records.history(GEOMETRY, construction.key)), "version")
        blocks = [
            opinion(
                "The examiner's marks",
                construction.text or "No comment was entered.",
                names.signed(construction.who, construction.time),
            ),
            paragraph(construction.statement, "What follows from the marks."),
            *self._sun(construction),
            *([table(("Pair", f"{start}, in pixels", f"{end}, in pixels"), rows, (3, 4, 4))] if rows else []),
            paragraph(f"The case keeps {saved} of these marks; this is the latest.", small=True),
        ]
        subject = Subject(construction.exhibit, GEOMETRY, construction.key)
        blocks += names.second_opinions(self.known.second_opinions.get(subject, ()), "the marks")
        causes = bullets("Innocent explanations", construction.kind.innocent_causes)
        return [*blocks, causes] if construction.solution.conflict else blocks


def _named(number: int, pair: Pair) -> str:
    return (
        f"{number}  {Line(pair.role).words}" + f", known: {pair.metres:g} m" * bool(pair.metres)
        if pair.role
        else str(number)
    )


def _figure(construction: Construction, figures: Figures) -> Block:
    key, paint = (GEOMETRY, construction.pairs, construction.kind), partial(draw_construction, construction)
    return figure(
        figures.draw(key, paint, construction.exhibit) if construction.pairs else [], _caption(construction), 1
    )


def _caption(construction: Construction) -> str:
    if construction.kind is Kind.RULER:
        return (
            "Check that each numbered line follows an edge of the scene; thin lines carry them on to where they meet."
        )
    start, end = construction.kind.ends
    words = f"Each pair runs from a point on the {start}, by its number, to the {end}. Circles show the uncertainty."
    if construction.solution.conflict:
        return f"{words} The wedges of the conflicting pairs, drawn both ways, have no place in common on one side."
    meeting = "the light's image can be" if construction.kind is Kind.SHADOWS else "the lines can meet"
    return f"{words} The wedges overlap where {meeting}, which may lie beyond the figure."
