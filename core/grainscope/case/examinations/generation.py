"""Signs that a picture was generated: what its file declares, a watermark, and the pattern in its pixels."""

from collections.abc import Iterator
from functools import partial

from grainscope.case.examinations.answers import Point, Question, State, Weight
from grainscope.case.examinations.contract import Examination, Scope
from grainscope.case.exhibits.descriptions import Description
from grainscope.case.runs.current_results import Standing
from grainscope.decision.generator_rates import generator_rates, watermark_rates
from grainscope.intake.kinds import Kind
from grainscope.model.whole_picture import watermark_sentence
from grainscope.runtime.text import counted

REGION_TEST = "generator"
_ALSO_ENHANCED = "Tools that enlarge or “enhance” a real photo with a neural network leave it too."
_ALSO_EDITED = "A real photo that the generator changed bears it too, and anyone can add it to a picture."
_DECLARED = {"partly": "Part declared", "possibly": "AI hinted"}
"""By the third word of the observation's title."""
_NOT_SHOWN = "That does not show that a camera took it."

_point = partial(Point, Question.GENERATED, topic="pattern")


class Generation(Examination):
    key = "generation"
    studies = ("generator", "watermarks")

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        for exhibit, description in scope.descriptions.items():
            yield from ((exhibit, point) for point in declared(description, (("description", str(exhibit)),)))
            if description.problem:
                yield exhibit, _point(State.NOT_TESTABLE, "Not testable", "The file could not be read.")
        for exhibit, standing in scope.standings.items():
            if exhibit not in scope.descriptions or scope.descriptions[exhibit].kind is not Kind.VIDEO:
                yield from ((exhibit, point) for point in _of_pixels(standing))


def declared(description: Description, records: tuple[tuple[str, str], ...] = ()) -> Iterator[Point]:
    for each in description.observed:
        if each.key == "generated":
            sentence = f"The file {each.title[0].lower()}{each.title[1:]}."
            caveat = "Such a declaration can be added or removed at will."
            brief = _DECLARED.get(each.title.split()[2], "Declared AI")
            yield _point(State.FOUND, brief, sentence, caveat, Weight.SIGN, topic="declared", records=records)


def _of_pixels(standing: Standing) -> Iterator[Point]:
    """A missing declaration or watermark shows nothing, so only the pattern can end in “nothing found”."""
    if standing.watermark:
        run, key = standing.watermark
        seen = partial(_point, topic="watermark", records=(("run", str(run)),), rates=partial(watermark_rates, key))
        yield seen(State.FOUND, "AI watermark", watermark_sentence(key), _ALSO_EDITED, Weight.SIGN)
    point = partial(_point, records=(("run", str(standing.run)),))
    if regions := standing.flagged_by.count(REGION_TEST):
        sentence = f"The fine pattern that image generators leave was seen in {counted(regions, 'region')} of it."
        yield point(State.FOUND, "Local pattern", sentence, _ALSO_ENHANCED, Weight.SIGN, topic="region")
    if standing.generator_pattern:
        sentence = "The picture as a whole bears the fine pattern that image generators leave."
        yield point(State.FOUND, "AI pattern", sentence, _ALSO_ENHANCED, Weight.SIGN, rates=generator_rates)
    elif standing.generator_pattern is False:
        sentence = "The picture as a whole does not bear the pattern that many image generators leave."
        yield point(State.NOTHING_FOUND, "Nothing found", sentence, _NOT_SHOWN, rates=generator_rates)
    else:
        sentence = "The pattern that image generators leave could not be tested in this file."
        yield point(State.NOT_TESTABLE, "Not testable", sentence, "That says nothing either way.")
