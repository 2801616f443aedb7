"""Find a case's versions, and compare each with its source. It can be stopped, and carries on where it left off."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from grainscope.batch import for_each_photo
from grainscope.case.case import Case
from grainscope.case.errors import Altered
from grainscope.case.exhibits.descriptions import Description
from grainscope.case.versions import comparisons
from grainscope.case.versions.links import INDEX, MEMBERSHIP, SEARCH, Pair, outcomes, sources
from grainscope.intake.kinds import Kind
from grainscope.photo import UnreadablePhoto, carried
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, bands, part, unwatched
from grainscope.versions import signature
from grainscope.versions.embedded import embedded_versions
from grainscope.versions.grouping import find_groups, read_signatures
from grainscope.versions.signature import Signature

SIGNATURES_A_RECORD = 250


def update_versions(case: Case, progress: Progress = unwatched, jobs: int | None = None) -> None:
    """Group the exhibits that are new since the last call, and make the comparisons that are missing."""
    searched = case.ledger.latest(SEARCH).get("up_to", 0)
    last = case.ledger.query("SELECT coalesce(max(id), 0) FROM exhibits WHERE reference = ''")[0][0]
    if last > searched:
        listed = dict.fromkeys(each for each in case.exhibits.labels() if each <= last)
        copies = {
            each: first for each, first, _ in case.exhibits.duplicates() if first in listed and each in listed and first
        }
        new = {each: case.exhibits.description(each) or Description() for each in listed if each > searched}
        aside = case.runs.set_aside()  # A file that has taken the program down is not opened again.
        pictures = {exhibit: each for exhibit, each in new.items() if each.kind is Kind.PHOTO and exhibit not in aside}
        _compare(case, _embedded_pairs(case, pictures, progress), part(progress, 0, 0.1), jobs)
        firsts = [each for each in pictures if each not in copies]
        signatures = _signatures(case, firsts, part(progress, 0.1, 0.35), jobs)
        usable = {
            exhibit: each for exhibit, each in signatures.items() if exhibit not in aside and exhibit not in copies
        }
        _regroup(case, usable, copies, searched, last, part(progress, 0.35, 0.6))
    pairs = [Pair(source, exhibit) for exhibit, source in sources(case.ledger).items() if source != exhibit]
    _compare(case, pairs, part(progress, 0.6, 1), jobs)


def _embedded_pairs(case: Case, described: dict[int, Description], progress: Progress) -> list[Pair]:
    """Every thumbnail was checked at intake, so only one that showed something else is compared in full.

    A RAW file's previews are the camera's own development, which ours cannot be held to. An unlisted picture in a
    file that is as its camera wrote it is the camera's too, and may be what a second lens saw.
    """
    pairs = []
    for exhibit, description in described.items():
        progress(0)
        if description.format == "RAW" or not description.carried:
            continue
        try:
            inside = embedded_versions(case.exhibits.data(exhibit))
        except Altered:
            continue
        passed_over = {
            carried.Kind.THUMBNAIL: "thumbnail" not in description.keys,
            carried.Kind.UNLISTED: any(each.key == "camera" for each in description.origins),
        }
        pairs += [Pair(exhibit, exhibit, each.key) for each in inside if not passed_over.get(each.kind)]
    return pairs


def _signatures(case: Case, exhibits: list[int], progress: Progress, jobs: int | None) -> dict[int, Signature]:
    """Those that the case keeps, after adding these exhibits'."""
    known: dict[int, Signature] = {}
    for record in case.records.all(INDEX):
        known |= signature.from_bytes(case.records.read(record, "signatures.npz"))
        progress(0)
    new = [each for each in exhibits if each not in known]
    inverted = set(filter(case.exhibits.is_inverted, (*known, *new)))
    for start, stop in bands(len(new), SIGNATURES_A_RECORD):
        paths = {each: case.exhibits.path(each) for each in new[start:stop]}
        if read := read_signatures(paths, part(progress, start / len(new), stop / len(new)), jobs, inverted)[0]:
            summary = f"{counted(len(read), 'picture')} indexed, to find their versions"
            files = {"signatures.npz": signature.to_bytes(dict(sorted(read.items())))}
            case.records.add(INDEX, {"exhibits": sorted(read)}, summary, files=files)
            known |= read
    return known | {each: replace(known[each], inverted=True) for each in inverted if each in known}


def _regroup(
    case: Case, signatures: dict[int, Signature], copies: dict[int, int], searched: int, last: int, progress: Progress
) -> None:
    """`copies` gives the first exhibit with the same bytes as each later one, which follows it into its group."""

    def read(exhibit: int) -> bytes:
        try:
            return case.exhibits.data(exhibit)
        except Altered as error:
            raise UnreadablePhoto(str(error)) from error

    before = sources(case.ledger)
    settled = {each: before.get(each, each) for each in signatures if each <= searched}
    groups = find_groups(signatures, read, progress, {each: to for each, to in settled.items() if to in signatures})
    now = {member: group.source for group in groups for member in group.members}
    now |= {
        each: now.get(first, first) for copy, first in copies.items() if first in signatures for each in (first, copy)
    }
    with case.batch():
        for exhibit in sorted(each for each in before.keys() | now.keys() if before.get(each) != now.get(each)):
            label, source = case.exhibits.get(exhibit).label, now.get(exhibit)
            if source is None:
                summary = f"{label} no longer has versions"
            elif source == exhibit:
                summary = f"{label} taken as the source of its versions"
            else:
                summary = f"{label} found to be a version of {case.exhibits.get(source).label}"
            case.records.add(MEMBERSHIP, {"source": source}, summary, exhibit=exhibit, key=str(exhibit))
        summary = (
            f"Versions sought among {counted(len(signatures), 'picture')}: {counted(len(set(now.values())), 'group')}"
        )
        case.records.add(SEARCH, {"up_to": last}, summary, key="")


def _compare(case: Case, pairs: list[Pair], progress: Progress, jobs: int | None) -> None:
    """Pairs of the same two files are compared once, and a source is decoded once for all its copies."""
    made, alike = {each.pair for each in outcomes(case.ledger)}, defaultdict(list)
    for pair in sorted(pairs, key=lambda each: each.reference):
        if pair not in made and pair.reversed not in made:
            files = [
                (case.exhibits.get(each).sha256, case.exhibits.is_inverted(each))
                for each in (pair.reference, pair.questioned)
            ]
            alike[*files, pair.embedded].append(pair)
    waiting, source = list(alike.values()), lru_cache(1)(case.exhibits.photo)
    done: list[object] = []

    def work(index: int, watch: Progress) -> None:
        with suppress(Altered):  # Its analysis and verification say so. The other pairs must still be compared.
            found = comparisons.measured(case, waiting[index][0], watch, source)
            with case.batch():
                for pair in waiting[index]:
                    comparisons.record(case, pair, *found)

    paths = [case.exhibits.path(first.reference) for first, *_ in waiting]
    done.extend(for_each_photo(paths, work, jobs, lambda *_: progress(len(done) / len(waiting))))
