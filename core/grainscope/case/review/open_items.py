"""What is still to be done in a case before its report is final."""

from collections.abc import Iterator
from dataclasses import dataclass

from grainscope.case.case import Case
from grainscope.case.examinations.answers import Weight
from grainscope.case.examinations.contract import Open, Scope
from grainscope.case.examinations.registry import EXAMINATIONS, answers, reviewable
from grainscope.case.exhibits.register import REVIEW, Review
from grainscope.case.review.second_review import ReviewState, review_state
from grainscope.case.storage.ledger import person_of
from grainscope.runtime.text import counted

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
    """List what is open. None of it forbids a final report: that is the examiner's decision."""
    scope, labels, items = Scope(case), case.exhibits.labels(), []
    examinations = [each for examination in EXAMINATIONS for each in examination.still_open(scope)]
    for key, words, exhibits in (*examinations, *_of_verdicts(scope, list(labels)), *_of_review(scope)):
        if ids := tuple(sorted(labels.keys() & set(exhibits))):
            more = f" and {len(ids) - NAMED:,} more" if len(ids) > NAMED else ""
            items.append(OpenItem(key, f"{words}: {', '.join(labels[each] for each in ids[:NAMED])}{more}.", ids))
    return items + list(_whole_case(case))


def _of_verdicts(scope: Scope, exhibits: list[int]) -> Iterator[Open]:
    verdicts = scope.case.verdicts.all()
    matters = {each.exhibit or 0 for each in scope.case.records.all(REVIEW) if each.facts["status"] == Review.FLAGGED}
    for exhibit, own in answers(scope, exhibits).items():
        if any(each.first.matters and each.first.weight < Weight.MATCH for each in own.values()):
            matters.add(exhibit)
    yield Open("no_verdict", "No verdict has been given", matters - verdicts.keys())
    scales = {question: scope.case.verdicts.scale(question) for question in set().union(*verdicts.values())}
    off_scale = (each for each, own in verdicts.items() if any(own[one].level not in scales[one] for one in own))
    yield Open("off_scale", "The verdict's level is no longer on the scale", off_scale)


def _of_review(scope: Scope) -> Iterator[Open]:
    opinions = scope.case.reviews.opinions()
    subjects = [
        (each.subject.exhibit, review_state(opinions.get(each.subject, ())))
        for own in reviewable(scope).values()
        for each in own
        if each.expected or each.subject in opinions
    ]
    for state, words in (
        (ReviewState.DISAGREED, "A reviewer disagrees"),
        (ReviewState.CHANGED, "A judgement has changed since it was reviewed"),
        (ReviewState.UNREVIEWED, "A verdict or finding has not been reviewed"),
    ):
        yield Open(state.value, words, [exhibit for exhibit, own in subjects if own is state])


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
