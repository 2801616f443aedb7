"""Versions of one picture, and the local differences between them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from grainscope.case.case import Case
from grainscope.case.examinations.answers import Point, Question, State, Weight
from grainscope.case.examinations.contract import Examination, Open, Reviewable, Scope
from grainscope.case.review.notes import Judgement
from grainscope.case.review.second_review import Subject
from grainscope.case.versions import links
from grainscope.case.versions.links import COMPARISON, MEMBERSHIP, SEARCH, Difference
from grainscope.intake.kinds import Kind
from grainscope.runtime.text import counted, listed
from grainscope.runtime.work import Progress
from grainscope.versions.result import Ground, Relation

NAMED = 3
"""How many other exhibits a sentence names."""
_REWRITTEN = frozenset({"thumbnail", "editor", "structure", "size", "credentials", "generated"})
"""Observations that keep a file from counting as its camera's own."""


def _rates() -> str:
    from grainscope.versions.rates import BASIS, RATES

    return " ".join([*(f"{rate.pairs}: {rate.words} {rate.error}." for rate in RATES), BASIS])


_point = partial(Point, Question.VERSION, rates=_rates)
_ALONE = _point(
    State.NOTHING_FOUND,
    "No other version",
    "No other version of this picture was found in the case.",
    "That does not show that none exists.",
    records=((SEARCH, ""),),
)
_NOT_SOUGHT = Point(
    Question.VERSION,
    State.NOT_TESTABLE,
    "Not testable",
    "Versions are not sought for an unreadable file, or for a picture of an icon's or sticker's size.",
)


class Versions(Examination):
    key = "versions"
    studies = ("versions",)
    doing = "Finding versions"

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        for each in scope.differences:
            yield from _of_difference(scope, each)
        yield from _of_groups(scope)
        for exhibit, first, later in scope.case.exhibits.duplicates(scope.exhibits):
            others = (first,) if first else tuple(later)
            names = _named(scope, others)
            brief, sentence = f"Copy of {names}", f"The file is byte for byte the same as {names}."
            brief = brief if first else "Has exact copies"
            related = others[:1] * bool(first)
            yield (
                exhibit,
                Point(Question.VERSION, State.FOUND, brief, sentence, "", Weight.FACT, "copy", others=related),
            )
        searched = scope.ledger.latest(SEARCH).get("up_to", 0)
        for exhibit, description in scope.descriptions.items():
            if description.problem or description.kind is Kind.ICON:
                yield exhibit, _NOT_SOUGHT
            elif exhibit <= searched and description.kind is Kind.PHOTO:
                yield exhibit, _ALONE

    def reviewable(self, scope: Scope) -> Iterator[Reviewable]:
        numbers: defaultdict[int, int] = defaultdict(int)
        for each in scope.differences:
            numbers[each.pair.questioned] += 1
            judged = each.judgement is not Judgement.OPEN
            words = f"{'the judgement of ' * judged}the difference from {each.reference}"
            yield Reviewable(
                Subject.difference(each.judged), f"difference-{numbers[each.pair.questioned]}", words, judged
            )

    def still_open(self, scope: Scope) -> Iterator[Open]:
        unjudged = (each.pair.questioned for each in scope.differences if each.judgement is Judgement.OPEN)
        yield Open("unjudged_difference", "A difference from a version is neither confirmed nor dismissed", unjudged)

    def follow_up(self, case: Case, progress: Progress, jobs: int | None) -> None:
        from grainscope.case.versions.search import update_versions

        update_versions(case, progress, jobs)


def _of_difference(scope: Scope, difference: Difference) -> Iterator[tuple[int, Point]]:
    """Either side may be the altered one, unless the other is established as the source."""
    pair, source = difference.pair, _established_source(scope, difference)
    judged = "" if difference.judgement is Judgement.OPEN else f", which the examiner {difference.judgement}"
    weight = Weight.FINDING if difference.stands else Weight.NOTICE
    regions, records = counted(difference.regions, "region"), tuple((COMPARISON, each.key) for each in difference.pairs)
    sides = {pair.reference: scope.label(pair.questioned), pair.questioned: difference.reference}
    for exhibit, other in sides.items():
        short = "its earlier picture" if pair.embedded else other
        brief = f"Differs from {short}" if difference.stands else "Difference dismissed"
        sentence = f"Its content differs from {other} in {regions}{judged}."
        if difference.ground is Ground.CUT_OUT:
            brief = f"Shares a part with {short}" if difference.stands else brief
            sentence = f"One part of it is also in {other}, in other surroundings{judged}."
        others = tuple(each for each in sides if each != exhibit)
        point = partial(Point, state=State.FOUND, topic="difference", records=records, others=others, rates=_rates)
        if source == exhibit and not pair.embedded:
            sentence = f"{other} appears to have been made from it, and differs in {regions}{judged}."
            caveat = "This file is built as its camera writes, which does not show that it is itself unaltered."
            found = point(Question.VERSION, brief=f"Source of {other}", sentence=sentence, caveat=caveat)
            yield exhibit, replace(found, weight=Weight.NOTICE, topic="source")
            continue
        caveat = "The comparison does not show which of the two was changed, by whom or why."
        if source:
            earlier = (
                "That picture was made before it" if pair.embedded else f"{other} appears to be the camera's own file"
            )
            caveat = f"{earlier}; the comparison does not show who made the change, or why."
        for question in Question.ALTERED, Question.VERSION:
            yield exhibit, point(question, brief=brief, sentence=sentence, caveat=caveat, weight=weight)


def _established_source(scope: Scope, difference: Difference) -> int | None:
    """The side that is its camera's own file, if the other is not and no sign speaks for the other.

    Size and detail alone establish nothing: an edit can be kept large while its original was sent small.
    """
    pair = difference.pair
    if pair.embedded:
        return pair.reference
    described = scope.case.exhibits.descriptions([pair.reference, pair.questioned])
    originals = [
        exhibit for exhibit, each in described.items() if each.as_a_camera_writes and not each.keys & _REWRITTEN
    ]
    role = "reference" if originals == [pair.reference] else "questioned"
    return originals[0] if len(originals) == 1 and difference.favoured <= {role} else None


def _of_groups(scope: Scope) -> Iterator[tuple[int, Point]]:
    sources = links.sources(scope.ledger, scope.exhibits)
    members: defaultdict[int, list[int]] = defaultdict(list)
    if scope.exhibits is None or any(exhibit == source for exhibit, source in sources.items()):
        for exhibit, source in sorted(links.sources(scope.ledger).items()):
            members[source] += [exhibit] * (exhibit != source)
    same = {}
    for each in links.outcomes(scope.ledger, scope.exhibits, either_side=True):
        if each.relation is Relation.SAME and not each.pair.embedded:
            same[each.pair.questioned, each.pair.reference] = same[each.pair.reference, each.pair.questioned] = (
                each.pair
            )
    differing = {side for each in scope.differences for side in (each.pair, each.pair.reversed)}
    point = partial(_point, State.FOUND, weight=Weight.FACT, topic="group")
    for exhibit, source in sources.items():
        link = ((MEMBERSHIP, str(exhibit)),)
        if exhibit == source:
            others = members[source]
            sentence = f"The case holds {counted(len(others), 'other version')} of it: {_named(scope, others)}."
            caveat = "This one has lost the least, which does not show that it is itself unaltered."
            yield exhibit, point("Has versions", sentence, caveat, records=link)
        elif (exhibit, source) not in same and links.Pair(source, exhibit) not in differing:
            label = scope.label(source)
            sentence, caveat = f"It appears to be a version of {label}.", "No comparison has shown what differs."
            yield exhibit, point(f"Version of {label}", sentence, caveat, records=link, others=(source,))
    for (exhibit, other), pair in same.items():
        if sources.get(exhibit) != exhibit:
            label = scope.label(other)
            sentence = f"It is the same picture as {label}, with no local difference in what both show."
            caveat = "That does not show that either is unaltered."
            yield (
                exhibit,
                point(f"Same as {label}", sentence, caveat, records=((COMPARISON, pair.key),), others=(other,)),
            )


def _named(scope: Scope, exhibits: Sequence[int]) -> str:
    more = [f"{len(exhibits) - NAMED:,} more"] * (len(exhibits) > NAMED)
    return listed([*map(scope.label, exhibits[:NAMED]), *more])
