"""The tests for local edits, with what the examiner made of their findings and found besides."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from grainscope.case.examinations.answers import Point, Question, State, Weight, examiners_own
from grainscope.case.examinations.contract import Examination, Open, Reviewable, Scope
from grainscope.case.review.notes import Judgement, Verdict
from grainscope.case.review.own_findings import ADOPTION
from grainscope.case.review.second_review import Subject
from grainscope.case.runs.current_results import Standing
from grainscope.case.runs.rates import edits_found_words, false_alarms_words
from grainscope.decision.corrections import CORRECTED
from grainscope.intake.kinds import Kind
from grainscope.model.outcome import Outcome
from grainscope.runtime.text import counted, listed

_point = partial(Point, Question.ALTERED, topic="tests")
_PENDING = _point(State.NOT_EXAMINED, "Pending", "It has not been analysed yet.")
_RUN_AGAIN = "The method has since been corrected, so this result should not be relied on until it is run again."


class Tests(Examination):
    key = "tests"
    studies = ("calibration",)

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        judgements = scope.case.notes.all_verdicts(scope.exhibits)
        videos = {exhibit for exhibit, each in scope.descriptions.items() if each.kind is Kind.VIDEO}
        for exhibit, standing in (each for each in scope.standings.items() if each[0] not in videos):
            cut_off = exhibit in scope.descriptions and "cut_off" in scope.descriptions[exhibit].keys
            yield from ((exhibit, point) for point in _of_tests(standing, judgements, cut_off))
        for exhibit, description in scope.descriptions.items():
            if exhibit not in scope.standings and exhibit not in videos:
                yield exhibit, _failed(description.problem) if description.problem else _PENDING
        adopted = defaultdict(list)
        for each in scope.case.own_findings.adopted(scope.exhibits):
            adopted[each.exhibit].append(each)
        for exhibit, own in adopted.items():
            sentence = f"The examiner marked {counted(len(own), 'region')} that the tests did not flag."
            caveat = "That is the examiner's own finding, and no test's."
            records = tuple((ADOPTION, each.key) for each in own)
            found = State.FOUND, "Examiner's finding", sentence, caveat, Weight.FINDING
            yield exhibit, _point(*found, topic="adopted", records=records, rates=examiners_own)

    def reviewable(self, scope: Scope) -> Iterator[Reviewable]:
        judgements = scope.case.notes.all_verdicts(scope.exhibits)
        acts = {Judgement.CONFIRMED: "the confirmation of", Judgement.DISMISSED: "the dismissal of"}
        for exhibit, standing in scope.standings.items():
            for run, label in standing.findings:
                act = acts.get(_status(judgements, (run, label)), "the finding in")
                name = scope.case.runs.region_name(standing, run, label)
                yield Reviewable(Subject.finding(exhibit, run, label), name, f"{act} region {name}")
        for each in scope.case.own_findings.adopted(scope.exhibits):
            yield Reviewable(Subject.adopted(each), each.label, f"finding {each.label}")

    def still_open(self, scope: Scope) -> Iterator[Open]:
        stand, judgements = scope.standings.items(), scope.case.notes.all_verdicts(scope.exhibits)
        yield Open("not_analysed", "Not analysed yet", scope.case.runs.pending())
        yield Open("failed", "The analysis failed", (each for each, own in stand if own.outcome is Outcome.FAILED))
        yield Open("corrected", CORRECTED.capitalize(), (each for each, own in stand if own.corrections))
        unjudged = (each for each, own in stand if Judgement.OPEN in (_status(judgements, one) for one in own.findings))
        yield Open("unjudged", "A finding is neither confirmed nor dismissed", unjudged)


def _of_tests(standing: Standing, judgements: Mapping[tuple[int, str], Verdict], cut_off: bool) -> Iterator[Point]:
    runs = tuple(("run", str(run)) for run in sorted({standing.run, *standing.tests.values()}))
    point = partial(_point, records=runs, rates=partial(_rates, standing))
    usable = f"{standing.tests_applied} of the {counted(standing.tests_tried, 'test')} could be used"
    again = _RUN_AGAIN * bool(standing.corrections)
    match standing.outcome:
        case Outcome.INCONSISTENT:
            statuses = [_status(judgements, each) for each in standing.findings]
            dismissed = set(statuses) == {Judgement.DISMISSED}
            brief, weight = ("Finding dismissed", Weight.NOTICE) if dismissed else ("Inconsistent", Weight.FINDING)
            sentence = f"The tests flagged {counted(len(statuses), 'region')} as inconsistent with the rest"
            caveat = again or "That can have innocent causes, and does not show who made a change, or why."
            note = f"as in {rare.as_strong:,} of {rare.photos:,} untouched" if (rare := standing.rarity) else ""
            first = point(State.FOUND, brief, f"{sentence}{_judged(statuses)}.", caveat, weight, note=note)
        case Outcome.NOTHING_FOUND:
            where = " in what the file holds of the picture" * cut_off
            sentence = f"The tests found no sign of alteration{where}; {usable}."
            missing = "Part of the picture is missing, and was not tested." * cut_off
            caveat = again or missing or "That does not show that there was none."
            note = f"{standing.tests_applied} of {counted(standing.tests_tried, 'test')} usable"
            first = point(State.NOTHING_FOUND, "Nothing found", sentence, caveat, note=note)
        case Outcome.FAILED:
            first = _failed(standing.reason)
        case Outcome.UNCALIBRATED:
            first = point(State.NOT_EXAMINED, "Uncalibrated", standing.reason)
        case _:
            sentence = "None of the tests could have found an edit in it." if standing.tests else standing.reason
            first = point(State.NOT_TESTABLE, "Not testable", sentence, again or "That says nothing either way.")
    yield first
    if again:
        yield point(first.state, "Run again", " ".join(standing.corrections), "", Weight.NOTICE, topic="corrected")
    if leads := len(standing.leads) * (not standing.findings):
        sentence = f"The tests point to {counted(leads, 'region')} where to look first."
        caveat = "Such leads are too common in untouched photos to count as findings."
        brief = "Lead" if leads == 1 else f"{leads} leads"
        yield point(first.state, brief, sentence, caveat, Weight.LEAD, topic="leads")


def _failed(reason: str) -> Point:
    return _point(State.NOT_TESTABLE, "Failed", reason, weight=Weight.NOTICE, topic="failed")


def _status(judgements: Mapping[tuple[int, str], Verdict], finding: tuple[int, str]) -> Judgement:
    return judgements[finding].status if finding in judgements else Judgement.OPEN


def _judged(statuses: Sequence[Judgement]) -> str:
    counts = {each: statuses.count(each) for each in (Judgement.CONFIRMED, Judgement.DISMISSED) if each in statuses}
    if list(counts.values()) == [len(statuses)]:
        return f", which the examiner {statuses[0]}"
    return f"; the examiner {listed(f'{each} {count}' for each, count in counts.items())}" * bool(counts)


def _rates(standing: Standing) -> str:
    if not (standing.tests_applied and standing.condition):
        return "No test could be used, so no rate applies."
    if standing.rates is None:
        return "Error rates were not kept for this choice of tests, or for the release that ran them."
    alarms = false_alarms_words(standing.rates, standing.condition)
    if standing.outcome is Outcome.NOTHING_FOUND:
        return f"{edits_found_words(standing.edits_found)} {alarms}"
    return f"{standing.rarity.sentence if standing.rarity else ''} {alarms}".lstrip()
