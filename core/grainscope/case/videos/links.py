"""What a case has recorded about the versions of its videos, and about stills from them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

from grainscope.case.case import Case
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.case.versions.links import VersionStanding
from grainscope.case.videos.timelines import required
from grainscope.runtime.text import capitalised, listed
from grainscope.runtime.work import Progress
from grainscope.video.findings import span_words
from grainscope.video.placing import Placement, Span, place
from grainscope.video.timeline import Timeline

Streams = Sequence[tuple[str, str, str]]

NAMED = 3
"""How many spans a sentence names."""


@dataclass(frozen=True)
class Link:
    """A video that lies, wholly or in part, in another."""

    key: str
    source: int
    version: int
    placement: Placement
    same_streams: tuple[str, ...]
    """`video` and `audio`, if all the streams of that kind have the same hashes in both."""
    established: bool
    """Whether there is reason to think that the source came first."""
    source_seconds: dict[str, float]
    seconds: dict[str, float]
    """Of the frames at the ends of spans, by their numbers."""

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls.of_facts(record.facts, record.key, record.exhibit or 0)

    @classmethod
    def of_facts(cls, facts: Mapping[str, Any], key: str = "", version: int = 0) -> Self:
        placement = Placement(tuple(Span(*each) for each in facts["spans"]), facts["frames"], facts["source_frames"])
        rest = tuple(facts["same_streams"]), facts.get("established", False), facts["source_seconds"], facts["seconds"]
        return cls(key, facts.get("source", 0), version, placement, *rest)

    @property
    def differs(self) -> bool:
        """Whether it is more than shortened at its ends."""
        return bool(self.placement.missing or self.placement.added or self.placement.reordered)

    @property
    def difference_key(self) -> str:
        return f"{self.version}/from/{self.source}"

    def coverage(self, source: str) -> str:
        """Say what of the source it shows, as the end of a sentence that starts with its name."""
        if "video" in self.same_streams and self.placement.frames == self.placement.source_frames:
            rest = "only the container differs" if "audio" in self.same_streams else "its sound differs"
            return f"has the very same picture stream as {source}: {rest}"
        first, last = self.placement.covered
        whole = first <= 3 and last >= self.placement.source_frames - 3
        return (
            f"runs from the start of {source} to its end"
            if whole
            else f"covers {self._in_source(first, last)} of {source}"
        )

    def changes(self, source: str) -> str:
        """Say how it differs between its ends, in the same way; nothing if it does not."""
        missing, added = self.placement.missing, self.placement.added
        lacks = _some([self._in_source(*each) for each in missing])
        holds = _some([span_words(*each, *(self.seconds[str(end)] for end in each)) for each in added])
        parts = [f"lacks {lacks} of {source}"] * bool(missing) + [f"has {holds} that {source} lacks"] * bool(added)
        return listed(parts + [f"shows parts of {source} in another order, or twice"] * self.placement.reordered)

    def words(self, version: str, source: str) -> str:
        return f"{capitalised(version)} {self.coverage(source)}." + f" It {self.changes(source)}." * self.differs

    def _in_source(self, first: int, last: int) -> str:
        return span_words(first, last, self.source_seconds[str(first)], self.source_seconds[str(last)])


def relate(
    source: Timeline, version: Timeline, theirs: Streams, ours: Streams, progress: Progress
) -> dict[str, Any] | None:
    """Place a video in another, given the streams of each. Returns the facts of a `Link`, if it is a version."""
    hashes = [
        {kind: [each[2] for each in own if each[0] == kind] for kind in ("video", "audio")} for own in (theirs, ours)
    ]
    same = [kind for kind, own in hashes[0].items() if own == hashes[1][kind]]
    whole = "video" in same and len(source) == len(version)
    if (found := Placement.whole(len(source)) if whole else place(source, version, progress)) is None:
        return None
    return {
        "spans": found.spans,
        "frames": found.frames,
        "source_frames": found.source_frames,
        "same_streams": same,
        "source_seconds": _times(source, found.covered, *found.missing),
        "seconds": _times(version, *found.added),
    }


def _times(timeline: Timeline, *spans: tuple[int, int]) -> dict[str, float]:
    return {str(number): round(float(timeline.seconds[number - 1]), 3) for number in chain(*spans)}


def video_standings(case: Case, dismissed: Collection[str]) -> dict[int, VersionStanding]:
    """Group each video under the first of its line of sources. `dismissed` has the keys of dismissed differences."""
    links, found = {each.version: each for each in video_links(case)}, {}
    for version, link in links.items():
        top = link.source
        for _ in links:
            if top not in links:
                break
            top = links[top].source
        differs = link.differs and link.difference_key not in dismissed
        found[top] = VersionStanding(top, "source")
        found[version] = VersionStanding(
            top, "differs" if link.differs else "same", differs, case.exhibits.get(link.source).label
        )
    return found


def video_links(case: Case) -> list[Link]:
    return [Link.of(each) for each in case.records.all(LINK)]


def _some(spans: list[str]) -> str:
    return listed(spans[:NAMED] + [f"{len(spans) - NAMED:,} more spans"] * (len(spans) > NAMED)) if spans else ""


def _replay_link(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    """It is placed from the stored timelines, whose own replay decodes the files again."""
    then = Link.of(record)
    source, version = required(case, then.source), required(case, then.version)
    now = relate(source.timeline(case), version.timeline(case), source.streams, version.streams, progress)
    if now is None or Link.of_facts(now).placement != then.placement:
        yield f"It no longer lies so in {case.exhibits.get(then.source).label}."


def _replay_still(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    from grainscope.case.videos.search import trace_anew

    now = trace_anew(case, record.exhibit or 0, record.facts["video"], progress)
    if not now or now[0] != record.facts["number"]:
        yield f"It was traced to frame {record.facts['number']:,}, and is now traced to {now[0] if now else 'none'}."


LINK = declare("video_link", RecordKind("a video's place in another", replay=_replay_link, automatic=True))
STILL = declare(
    "video_still",
    RecordKind("the tracing of a still to its frame", replay=_replay_still, disputable=True, automatic=True),
)
SEARCH = declare(
    "video_search",
    RecordKind("the search for versions of videos", Bearing.HOUSEKEEPING, automatic=True, about_all=True),
)
