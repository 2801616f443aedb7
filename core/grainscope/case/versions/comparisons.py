"""Comparisons of two pictures as records, and the examiner's judgement of each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.handover.replay import MASK_TOLERANCE
from grainscope.case.review.notes import Judgement, Verdict
from grainscope.case.review.people import Role
from grainscope.case.storage.records import Record
from grainscope.case.versions.links import COMPARISON, JUDGEMENT, Pair, difference_in
from grainscope.photo import Photo, UnreadablePhoto
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress, unwatched
from grainscope.versions import comparison as comparing
from grainscope.versions.embedded import embedded_photo, embedded_versions
from grainscope.versions.metadata_table import Row, main_rows
from grainscope.versions.precedence import trace_signs
from grainscope.versions.result import Comparison, Relation
from grainscope.versions.wording import Names


@dataclass(frozen=True, eq=False)
class Recorded:
    pair: Pair
    comparison: Comparison
    names: Names
    metadata: list[Row]
    time: str
    who: str

    @classmethod
    def of(cls, record: Record) -> Self:
        facts = record.facts
        assert record.exhibit is not None
        pair = Pair(facts["reference"], record.exhibit, facts["embedded"])
        metadata = [Row(*row) for row in facts["metadata"]]
        return cls(
            pair, Comparison.from_json(facts["result"]), Names(*facts["names"]), metadata, record.time, record.who
        )


def recorded(case: Case, pair: Pair) -> Recorded | None:
    record = case.records.get(COMPARISON, pair.key)
    return Recorded.of(record) if record else None


def recorded_for(case: Case, questioned: int) -> list[Recorded]:
    """Those in which this exhibit is the questioned picture; any that differ come first."""
    found = map(Recorded.of, case.records.all(COMPARISON, questioned))
    return sorted(found, key=lambda each: each.comparison.outcome is not Relation.DIFFERS)


def photos_of(case: Case, pair: Pair, reference: Callable[[int], Photo] | None = None) -> tuple[Photo, Photo]:
    """`reference` may give a photo that is decoded already. Raises `Altered` or `UnreadablePhoto`."""
    questioned = case.exhibits.photo(pair.questioned)
    if pair.embedded:
        return embedded_photo(questioned, pair.embedded), questioned
    return (reference or case.exhibits.photo)(pair.reference), questioned


def names_of(case: Case, pair: Pair) -> Names:
    label = case.exhibits.get(pair.questioned).label
    if not pair.embedded:
        return Names(case.exhibits.get(pair.reference).label, label)
    inside = embedded_versions(case.exhibits.data(pair.questioned))
    kind = next((each.kind.words for each in inside if each.key == pair.embedded), "picture")
    return Names(f"the {kind} inside {label}", label)


def compare(case: Case, pair: Pair, progress: Progress = unwatched) -> Recorded:
    """The pair's comparison, which is made and recorded unless the case has it already."""
    if pair.reference == pair.questioned and not pair.embedded:
        raise CaseError("An exhibit cannot be compared with itself.")
    if earlier := recorded(case, pair):
        return earlier
    case.ledger.require_writable()
    return record(case, pair, *measured(case, pair, progress))


def record(case: Case, pair: Pair, found: Comparison, metadata: list[Row]) -> Recorded:
    """A pair's first comparison stands, since a judgement may rest on it."""
    names = names_of(case, pair)
    facts = {
        "reference": pair.reference,
        "embedded": pair.embedded,
        "names": [names.reference, names.questioned],
        "result": found.to_json(),
        "metadata": metadata,
        "versions": versions(),
    }
    summary = f"{names.questioned} compared with {names.reference}: {found.outcome.words}"
    with case.batch():
        earlier = recorded(case, pair)
        return earlier or Recorded.of(
            case.records.add(COMPARISON, facts, summary, exhibit=pair.questioned, key=pair.key)
        )


def with_traces(case: Case, pair: Pair, found: Comparison) -> Comparison:
    """With what the two exhibits' own results say about which was altered, or with which carries the other."""
    runs = [case.runs.current(each) for each in (pair.reference, pair.questioned)]
    if pair.embedded:
        return found.from_carried()
    if not found.regions or not all(run and run.has_result for run in runs):
        return found
    reference, questioned = (case.runs.analysis(run, maps=False) for run in runs if run)
    return found.with_signs(*trace_signs(found, reference, questioned))


def judgement(case: Case, pair: Pair) -> Verdict | None:
    """That of the difference which the pair shows; None while it is open."""
    return found.verdict if (found := difference_in(case.ledger, pair)) else None


def judge(case: Case, pair: Pair, status: Judgement, reason: str = "") -> None:
    case.people.require(Role.EXAMINER)
    status, found = Judgement(status), recorded(case, pair)
    if found is None or found.comparison.outcome is not Relation.DIFFERS:
        raise CaseError("Only a recorded difference can be confirmed or dismissed.")
    if status is not Judgement.OPEN and not reason.strip():
        raise CaseError(f"Give the reason why the difference is {status}.")
    change = "reopened" if status is Judgement.OPEN else status
    summary = f"Difference between {found.names.questioned} and {found.names.reference} {change}"
    case.records.add(
        JUDGEMENT, {"status": status, "reason": reason.strip()}, summary, exhibit=pair.questioned, key=pair.key
    )


def replay_comparison(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    stored = Recorded.of(record)
    before, now = stored.comparison, measured(case, stored.pair, progress)[0]
    subject = f"Against {stored.names.reference}"
    if before.outcome is not now.outcome:
        yield f"{subject}, the outcome was {before.outcome.words}, and is now {now.outcome.words}."
    elif before.questioned.shape != now.questioned.shape:
        yield f"{subject}, the picture's size has changed."
    elif before.regions or now.regions:
        first, second = before.mask(), now.mask()
        if (differing := np.count_nonzero(first != second)) > MASK_TOLERANCE * np.count_nonzero(first | second):
            yield f"{subject}, the masks differ in {differing:,} pixels."


def measured(
    case: Case, pair: Pair, progress: Progress, reference: Callable[[int], Photo] | None = None
) -> tuple[Comparison, list[Row]]:
    """Compare the pair, and record nothing."""
    try:
        photos = photos_of(case, pair, reference)
    except UnreadablePhoto as error:
        return comparing.failed(str(error)), []
    return comparing.compare(*photos, progress).comparison, main_rows(*photos)
