"""Each video track's timeline, measured once and kept in the case."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

from grainscope.case.case import Case
from grainscope.case.errors import Altered, CaseError
from grainscope.case.exhibits.carried_pictures import decoder_versions, opened_video
from grainscope.case.exhibits.descriptions import is_passing
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.intake.kinds import Kind
from grainscope.runtime.text import counted
from grainscope.runtime.work import CORES, Progress, part, unwatched
from grainscope.video.findings import Findings
from grainscope.video.formats import UnreadableVideo
from grainscope.video.timeline import Timeline, measure

FILE = "timeline.npz"


@dataclass(frozen=True)
class Examined:
    record: Record
    exhibit: int
    track: int
    findings: Findings | None
    """None if it could not be decoded; `problem` then says why."""
    problem: str
    streams: tuple[tuple[str, str, str], ...]
    """The kind, codec and SHA-256 of each of the file's streams."""

    @classmethod
    def of(cls, record: Record) -> Self:
        facts = record.facts
        findings = facts["findings"] and Findings.from_json(facts["findings"])
        streams = tuple(map(tuple, facts["streams"]))
        return cls(record, record.exhibit or 0, facts["track"], findings, facts["problem"], streams)

    def timeline(self, case: Case) -> Timeline:
        return Timeline.from_bytes(case.records.read(self.record, FILE))

    def rows(self) -> list[tuple[str, str]]:
        hashes = [(f"{kind.capitalize()} SHA-256", sha256) for kind, _, sha256 in self.streams]
        return [*(self.findings.rows() if self.findings else [("Timeline", self.problem)]), *hashes]


def examined(case: Case, exhibit: int, track: int = 1) -> Examined | None:
    return Examined.of(record) if (record := case.records.get(TIMELINE, f"{exhibit}/{track}")) else None


def required(case: Case, exhibit: int) -> Examined:
    if (found := examined(case, exhibit)) is None:
        raise CaseError(f"{case.exhibits.get(exhibit).title} has no timeline.")
    return found


def examine(case: Case, exhibit: int, track: int = 1, progress: Progress = unwatched, threads: int = CORES) -> Examined:
    """Measure a track's timeline and hash the file's streams, unless that has been done."""
    from grainscope.video.streams import stream_hashes

    if earlier := examined(case, exhibit, track):
        return earlier
    case.ledger.require_writable()
    case.exhibits.check(exhibit)
    facts: dict[str, Any] = {"track": track, "findings": None, "problem": "", "streams": []}
    facts["versions"] = decoder_versions()
    try:
        with opened_video(case, exhibit, track) as video:
            timeline = measure(video, part(progress, 0, 0.93), threads)
            streams = stream_hashes(video.file, part(progress, 0.93, 0.98)) if track == 1 else []
    except UnreadableVideo as error:
        if is_passing(error):
            raise
        facts, files, outcome = facts | {"problem": str(error)}, {}, "it cannot be decoded"
    else:
        findings = Findings.of(timeline, part(progress, 0.98, 1))
        facts |= {"findings": findings.to_json(), "streams": streams}
        files, outcome = {FILE: timeline.to_bytes()}, counted(findings.lead_count, "lead")
    summary = f"Timeline of {f'track {track} of ' * (track > 1)}{case.exhibits.get(exhibit).label}: {outcome}"
    with case.batch():
        return examined(case, exhibit, track) or Examined.of(
            case.records.add(TIMELINE, facts, summary, exhibit=exhibit, key=f"{exhibit}/{track}", files=files)
        )


def update_timelines(case: Case, progress: Progress = unwatched, jobs: int | None = None) -> None:
    """Examine every track that has no timeline yet. A file that has taken the program down is not opened again."""
    done, listed = {each.key for each in case.records.all(TIMELINE)}, case.exhibits.labels()
    aside = case.runs.set_aside()
    waiting = [
        (exhibit, track)
        for exhibit, description in case.exhibits.descriptions().items()
        if description.kind is Kind.VIDEO and exhibit in listed and exhibit not in aside
        for track in range(1, 2 + len(description.carried))
        if f"{exhibit}/{track}" not in done
    ]
    for number, (exhibit, track) in enumerate(waiting):
        try:
            examine(
                case, exhibit, track, part(progress, number / len(waiting), (number + 1) / len(waiting)), jobs or CORES
            )
        except (Altered, UnreadableVideo):  # Verification names the one, and the other is tried again next time.
            continue


def _replay(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    from grainscope.video.streams import stream_hashes

    then = Examined.of(record)
    if then.findings is None:
        return
    with opened_video(case, then.exhibit, then.track) as video:
        now = Findings.of(measure(video, progress))
        if then.streams and tuple(stream_hashes(video.file)) != then.streams:
            yield "Its streams have other hashes."
    if now.frames != then.findings.frames:
        yield f"It had {counted(then.findings.frames, 'frame')}, and now has {now.frames:,}."
    before, after = ({(each.sign, each.before, each.after) for each in own.leads} for own in (then.findings, now))
    if before != after:
        yield f"Of its leads, {len(before - after)} are no longer found, and {len(after - before)} are new."


TIMELINE = declare("video_timeline", RecordKind("a video's timeline", replay=_replay, automatic=True))
