"""Find a case's versions, and compare each with its source. It can be stopped, and carries on where it left off."""

from dataclasses import replace

from grainscope.batch import for_each_photo
from grainscope.case.case import Case
from grainscope.case.errors import Altered
from grainscope.case.runs.register import RunStatus
from grainscope.case.triage import TriageRow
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
        rows = {row.id: row for row in case.triage() if row.id <= last}
        pictures = [each for each, row in rows.items() if _is_searched(case, row)]
        _compare(
            case,
            _embedded_pairs(case, [rows[each] for each in pictures if each > searched], progress),
            part(progress, 0, 0.1),
            jobs,
        )
        signatures = _signatures(case, pictures, part(progress, 0.1, 0.35), jobs)
        _regroup(case, signatures, searched, last, part(progress, 0.35, 0.6))
    pairs = [Pair(source, exhibit) for exhibit, source in sources(case.ledger).items() if source != exhibit]
    _compare(case, pairs, part(progress, 0.6, 1), jobs)


def _is_searched(case: Case, row: TriageRow) -> bool:
    """A file that has taken the program down is not opened again."""
    set_aside = row.run is not None and case.runs.get(row.run).status is RunStatus.SET_ASIDE
    return row.kind not in (Kind.VIDEO, Kind.ICON) and not set_aside


def _embedded_pairs(case: Case, rows: list[TriageRow], progress: Progress) -> list[Pair]:
    """Every thumbnail was checked at intake, so only one that showed something else is compared in full.

    A RAW file's previews are the camera's own development, which ours cannot be held to. An unlisted picture in a
    file that is as its camera wrote it is the camera's too, and may be what a second lens saw.
    """
    pairs = []
    for row in rows:
        progress(0)
        description = case.exhibits.description(row.id)
        if row.format == "RAW" or not (description and description.carried):
            continue
        try:
            inside = embedded_versions(case.exhibits.data(row.id))
        except Altered:
            continue
        passed_over = {
            carried.Kind.THUMBNAIL: "thumbnail" not in description.keys,
            carried.Kind.UNLISTED: "camera" in row.origins,
        }
        pairs += [Pair(row.id, row.id, each.key) for each in inside if not passed_over.get(each.kind)]
    return pairs


def _signatures(case: Case, exhibits: list[int], progress: Progress, jobs: int | None) -> dict[int, Signature]:
    known: dict[int, Signature] = {}
    for record in case.records.all(INDEX):
        known |= signature.from_bytes(case.records.read(record, "signatures.npz"))
        progress(0)
    new = [each for each in exhibits if each not in known]
    inverted = set(filter(case.exhibits.is_inverted, exhibits))
    for start, stop in bands(len(new), SIGNATURES_A_RECORD):
        paths = {each: case.exhibits.path(each) for each in new[start:stop]}
        if read := read_signatures(paths, part(progress, start / len(new), stop / len(new)), jobs, inverted)[0]:
            summary = f"{counted(len(read), 'picture')} indexed, to find their versions"
            files = {"signatures.npz": signature.to_bytes(dict(sorted(read.items())))}
            case.records.add(INDEX, {"exhibits": sorted(read)}, summary, files=files)
            known |= read
    return {each: replace(known[each], inverted=each in inverted) for each in exhibits if each in known}


def _regroup(case: Case, signatures: dict[int, Signature], searched: int, last: int, progress: Progress) -> None:
    def read(exhibit: int) -> bytes:
        try:
            return case.exhibits.data(exhibit)
        except Altered as error:
            raise UnreadablePhoto(str(error)) from error

    before = sources(case.ledger)
    settled = {each: before.get(each, each) for each in signatures if each <= searched}
    groups = find_groups(signatures, read, progress, {each: to for each, to in settled.items() if to in signatures})
    now = {member: group.source for group in groups for member in group.members}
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
        summary = f"Versions sought among {counted(len(signatures), 'picture')}: {counted(len(groups), 'group')}"
        case.records.add(SEARCH, {"up_to": last}, summary, key="")


def _compare(case: Case, pairs: list[Pair], progress: Progress, jobs: int | None) -> None:
    made = {each.pair for each in outcomes(case.ledger)}
    pairs = [pair for pair in pairs if pair not in made and pair.reversed not in made]
    done: list[object] = []

    def work(index: int, watch: Progress) -> None:
        try:
            comparisons.compare(case, pairs[index], watch)
        except Altered:  # Its analysis and verification say so. The other pairs must still be compared.
            return

    paths = [case.exhibits.path(pair.reference) for pair in pairs]
    done.extend(for_each_photo(paths, work, jobs, lambda *_: progress(len(done) / len(pairs))))
