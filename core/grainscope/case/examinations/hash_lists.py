"""Exhibits whose hashes are on an agency's lists of known or notable files."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

from grainscope.case.case import Case
from grainscope.case.examinations.answers import Point, Question, State, Weight
from grainscope.case.examinations.contract import Examination, Open, Scope
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.intake.hash_lists import ALGORITHMS, search
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, unwatched


class Listing(StrEnum):
    """What the examiner takes a list for, in order of precedence. Each is also the topic of its points."""

    NOTABLE = "notable"
    KNOWN = "known"


class HashLists(Examination):
    key = "hash_lists"

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        wanted = None if scope.exhibits is None else set(scope.exhibits)
        for record in scope.case.records.all(HASH_LIST):
            listing, basis = Listing(record.facts["listing"]), ((HASH_LIST, record.key),)
            weight = Weight.SIGN if listing is Listing.NOTABLE else Weight.FACT
            for exhibit, digest, category in record.facts["matches"]:
                if wanted is None or exhibit in wanted:
                    where = f"“{record.facts['name']}”" + f", in category {category}" * bool(category)
                    sentence = f"Its {ALGORITHMS[len(digest)]} hash is on the list of {listing} files {where}."
                    said = f"{listing.capitalize()} file", sentence, "Grainscope does not check what a list claims."
                    yield (
                        exhibit,
                        Point(Question.HISTORY, State.FOUND, *said, weight, listing, records=basis, rates=_exact),
                    )

    def still_open(self, scope: Scope) -> Iterator[Open]:
        if applied := [each.facts["up_to"] for each in scope.case.records.all(HASH_LIST)]:
            later = (each for each in scope.case.exhibits.labels() if each > min(applied))
            yield Open("hash_list", "Added since a hash list was applied, and not sought in it", later)


def apply_list(case: Case, path: Path, listing: Listing, progress: Progress = unwatched) -> Record:
    """Record which exhibits a list holds. The list is not kept; applied again, it replaces its earlier result."""
    case.ledger.require_writable()
    hashes = case.exhibits.hashes()
    searched = search(path, {digest for own in hashes.values() for digest in own}, progress)
    matches = [
        [exhibit, digest, searched.found[digest]]
        for exhibit, own in hashes.items()
        if (digest := next((each for each in reversed(own) if each in searched.found), ""))
    ]
    facts = {"name": path.name, "listing": listing, "hashes": searched.hashes, "up_to": max(hashes, default=0)}
    summary = (
        f"List of {listing} files applied ({searched.hashes:,} hashes, SHA-256 {searched.sha256}): "
        f"it holds {counted(len(matches), 'exhibit')}"
    )
    return case.records.add(HASH_LIST, facts | {"matches": matches}, summary, key=searched.sha256)


def _exact() -> str:
    return "Hashes do not agree by chance, though two files can be made on purpose to share an MD5 or SHA-1 hash."


def _replay(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    for exhibit, digest, _ in record.facts["matches"]:
        if digest not in case.exhibits.measure_hashes(exhibit):
            yield f"{case.exhibits.get(exhibit).title} does not have the hash {digest}."


HASH_LIST = declare("hash_list", RecordKind("a hash list", replay=_replay, about_all=True))
