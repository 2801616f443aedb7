"""What is still to be done in a case before its report is final."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grainscope.case.case import Case
from grainscope.case.exhibits.register import Review
from grainscope.case.review.notes import Judgement
from grainscope.case.review.second_review import ReviewState, Subject, review_state
from grainscope.case.runs.current_results import standings
from grainscope.case.storage.ledger import from_json, person_of
from grainscope.case.versions import links
from grainscope.decision.corrections import CORRECTED
from grainscope.model.outcome import Outcome
from grainscope.runtime.text import counted
from grainscope.versions.result import Relation

NEEDED_PARTS = ("conclusions", "qualifications", "request", "declaration")
NAMED = 8
"""How many exhibits a sentence names."""


@dataclass(frozen=True)
class OpenItem:
    key: str
    words: str
    """A whole sentence."""
    exhibits: tuple[int, ...] = ()


def open_items(case: Case) -> list[OpenItem]:
    """None of them forbids a final report: that is the examiner's decision."""
    labels = {row[0]: row[1] for row in case.ledger.query("SELECT id, label FROM exhibits WHERE reference = ''")}
    items = []
    for key, words, exhibits in _by_exhibit(case):
        if ids := tuple(sorted(labels.keys() & set(exhibits))):
            more = f" and {len(ids) - NAMED:,} more" if len(ids) > NAMED else ""
            items.append(OpenItem(key, f"{words}: {', '.join(labels[each] for each in ids[:NAMED])}{more}.", ids))
    return items + list(_whole_case(case))


def _by_exhibit(case: Case) -> Iterator[tuple[str, str, Iterable[int]]]:
    stand, verdicts, adopted = standings(case.ledger), case.verdicts.all(), case.own_findings.adopted()
    yield "not_analysed", "Not analysed yet", case.runs.pending()
    yield "failed", "The analysis failed", (each for each in stand if stand[each].outcome is Outcome.FAILED)
    yield "corrected", CORRECTED.capitalize(), (each for each in stand if stand[each].corrections)

    findings = [Subject.finding(each, *finding) for each in stand for finding in stand[each].findings]
    judged = {
        f"{run}/{label}"
        for (run, label), verdict in case.notes.all_verdicts().items()
        if verdict.status is not Judgement.OPEN
    }
    unjudged = (finding.exhibit for finding in findings if finding.key not in judged)
    yield "unjudged", "A finding is neither confirmed nor dismissed", unjudged
    differences = [each for each in links.outcomes(case.ledger) if each.relation is Relation.DIFFERS]
    unjudged = (each.pair.questioned for each in differences if each.judgement is Judgement.OPEN)
    yield "unjudged_difference", "A difference from a version is neither confirmed nor dismissed", unjudged

    flagged = {
        row["exhibit"] for row in case.ledger.in_force("review") if from_json(row["body"])["status"] == Review.FLAGGED
    }
    generated = {each for each in stand if stand[each].generator_pattern}
    matters = flagged | generated | {each.exhibit for each in findings} | {each.exhibit for each in adopted}
    matters |= {each.pair.questioned for each in differences if each.stands}
    yield "no_verdict", "No verdict has been given", matters - verdicts.keys()
    scale = case.verdicts.scale() if verdicts else ()
    off_scale = (each for each, verdict in verdicts.items() if verdict.level not in scale)
    yield "off_scale", "The verdict's level is no longer on the scale", off_scale

    opinions = case.reviews.opinions()
    subjects = {*map(Subject.verdict, verdicts), *findings, *map(Subject.adopted, adopted)}
    subjects |= {Subject.difference(each.pair) for each in differences if each.judgement is not Judgement.OPEN}
    for state, words in (
        (ReviewState.DISAGREED, "A reviewer disagrees"),
        (ReviewState.CHANGED, "A judgement has changed since it was reviewed"),
        (ReviewState.UNREVIEWED, "A verdict or finding has not been reviewed"),
    ):
        yield state.value, words, [each.exhibit for each in subjects if review_state(opinions.get(each, ())) is state]


def _whole_case(case: Case) -> Iterator[OpenItem]:
    if not case.details().examiner.strip():
        yield OpenItem("examiner", "The case names no examiner.")
    write_up = vars(case.reporting.write_up())
    if empty := [part for part in NEEDED_PARTS if not write_up[part].strip()]:
        yield OpenItem("parts", f"Not written yet: {', '.join(empty)}.")
    sign_offs = case.reviews.sign_offs()
    if not sign_offs:
        yield OpenItem("no_sign_off", "No reviewer has signed off the case.")
    for each in sign_offs:
        if each.changes:
            words = f"Unreviewed since {person_of(each.who)} signed off: {counted(len(each.changes), 'change')}."
            exhibits = tuple(sorted({entry.exhibit for entry in each.changes if entry.exhibit}))
            yield OpenItem("changed_since_sign_off", words, exhibits)
