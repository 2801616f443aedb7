"""What can be confirmed or dismissed in a video: its leads, and its difference from a version."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.review.notes import Judgement, Verdict
from grainscope.case.review.people import Role
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.case.videos.links import Link, video_links
from grainscope.case.videos.timelines import TIMELINE, Examined

JUDGEMENT = declare(
    "video_judgement", RecordKind("the judgement of a place in a video", Bearing.STATED, disputable=True)
)


@dataclass(frozen=True)
class Place:
    """Somewhere in a video that calls for a look."""

    exhibit: int
    key: str
    label: str
    """By which the command line names it, such as `lead-2`."""
    words: str
    track: int
    before: int
    after: int
    """The frames on either side."""
    verdict: Verdict | None
    link: Link | None = None
    """If it is a difference from a version, and no lead."""

    @property
    def status(self) -> Judgement:
        return self.verdict.status if self.verdict else Judgement.OPEN


def places(case: Case, exhibit: int) -> list[Place]:
    """List a video's difference from its source, and then its leads."""
    verdicts = verdicts_of(case.records.all(JUDGEMENT, exhibit))
    links = (each for each in video_links(case) if each.version == exhibit and each.differs)
    tracks = map(Examined.of, case.records.all(TIMELINE, exhibit))
    return [*(difference_of(case, each, verdicts) for each in links), *leads_of(tracks, verdicts)]


def named(case: Case, exhibit: int, label: str) -> Place:
    if found := next((each for each in places(case, exhibit) if each.label == label.lower()), None):
        return found
    raise CaseError(f"{case.exhibits.get(exhibit).title} has no {label}. `case frame` lists its leads and difference.")


def verdicts_of(records: Iterable[Record]) -> dict[str, Verdict]:
    judged = (each for each in records if not each.facts["removed"])
    return {
        each.key: Verdict(Judgement(each.facts["status"]), each.facts["reason"], each.time, each.who) for each in judged
    }


def difference_of(case: Case, link: Link, verdicts: dict[str, Verdict]) -> Place:
    key, (first, second, *_) = link.difference_key, link.placement.spans
    words = f"It {link.changes(case.exhibits.get(link.source).label)}."
    return Place(link.version, key, "difference", words, 1, first.last, second.first, verdicts.get(key), link)


def leads_of(tracks: Iterable[Examined], verdicts: dict[str, Verdict]) -> Iterator[Place]:
    leads = ((own, lead) for own in tracks for lead in (own.findings.leads if own.findings else ()))
    for number, (own, lead) in enumerate(leads, 1):
        key, words = f"{own.record.key}/{lead.sign}/{lead.after}", f"Track {own.track}: " * (own.track > 1) + lead.words
        yield Place(own.exhibit, key, f"lead-{number}", words, own.track, lead.before, lead.after, verdicts.get(key))


def dismissed(case: Case) -> set[str]:
    return {each.key for each in case.records.all(JUDGEMENT) if each.facts["status"] == Judgement.DISMISSED}


def judge(case: Case, place: Place, status: Judgement, reason: str = "") -> None:
    """Confirm, dismiss or reopen. A confirmed lead is the examiner's own finding."""
    case.people.require(Role.EXAMINER)
    if status is not Judgement.OPEN and not reason.strip():
        raise CaseError(f"Give the reason why it is {status}.")
    facts = {"status": status, "reason": reason.strip(), "removed": status is Judgement.OPEN}
    what = (
        f"{'Difference' if place.link else 'Lead'} at frame {place.after} of {case.exhibits.get(place.exhibit).label}"
    )
    summary = f"{what} {'reopened' if status is Judgement.OPEN else status}"
    case.records.add(JUDGEMENT, facts, summary, exhibit=place.exhibit, key=place.key)
