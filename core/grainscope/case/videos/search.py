"""Find the videos that lie in others, and the stills that come from them. It carries on where it left off."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from grainscope.case.case import Case
from grainscope.case.errors import Altered
from grainscope.case.exhibits.carried_pictures import FRAME, decoder_versions, opened_video
from grainscope.case.videos.links import LINK, SEARCH, STILL, relate
from grainscope.case.videos.timelines import TIMELINE, Examined, required
from grainscope.intake.kinds import Kind
from grainscope.photo import UnreadablePhoto
from grainscope.render.colours import eight_bit_rgb
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, part, unwatched
from grainscope.video import stills
from grainscope.video.placing import UNLIKE, Span
from grainscope.video.timeline import Timeline

ASKED = 6
"""Frames of each video that are sought in all others. If two are found, the pair is looked at closely."""
MOST_SOURCES = 4
"""The nearest that are tried for each video or still. One fixed camera's recordings are all near one another."""


def update_video_versions(case: Case, progress: Progress = unwatched) -> None:
    """Relate each video and photo that is new since the last call to the rest."""
    videos = {
        each.exhibit: each for each in map(Examined.of, case.records.all(TIMELINE)) if each.track == 1 and each.findings
    }
    before, last = case.ledger.latest(SEARCH), max(case.exhibits.labels(), default=0)
    new = videos.keys() - set(before.get("videos", ()))
    if not videos or not (new or last > before["up_to"]):
        return
    copies = {exhibit for exhibit, first, _ in case.exhibits.duplicates() if first}
    search = _Search(case, {exhibit: each for exhibit, each in videos.items() if exhibit not in copies}, new)
    search.link_videos(part(progress, 0, 0.6))
    search.trace_stills(before.get("up_to", 0), part(progress, 0.6, 1))
    summary = f"Versions and stills of {counted(len(videos), 'video')} sought"
    case.records.add(SEARCH, {"videos": sorted(videos), "up_to": last}, summary, key="")


def trace_anew(case: Case, still: int, video: int, progress: Progress) -> tuple[int, float] | None:
    grey: Any = cv2.cvtColor(
        np.ascontiguousarray(eight_bit_rgb(case.exhibits.photo(still).upright())), cv2.COLOR_RGB2GRAY
    )
    with opened_video(case, video) as opened:
        return stills.trace(grey, opened, required(case, video).timeline(case), progress)


class _Search:
    def __init__(self, case: Case, videos: Mapping[int, Examined], new: set[int]) -> None:
        self._case, self._videos, self._new = case, videos, new
        self._timeline = lru_cache(2)(lambda exhibit: videos[exhibit].timeline(case))
        described = case.exhibits.descriptions(list(videos))
        self._originals = {each for each, own in described.items() if own.as_a_camera_writes}
        self._pixels = {each: own.width * own.height for each, own in described.items()}

    def link_videos(self, progress: Progress) -> None:
        if not self._new or len(self._videos) < 2:
            return
        asked = {
            exhibit: timeline.likeness[np.linspace(0, len(timeline) - 1, ASKED + 2).astype(int)[1:-1]]
            for exhibit, timeline in self._timelines(part(progress, 0, 0.1))
        }
        near: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for exhibit, timeline in self._timelines(part(progress, 0.1, 0.5)):
            others = [each for each in asked if each != exhibit and self._new & {each, exhibit}]
            found = stills.nearness(timeline, np.vstack([asked[each] for each in others])) if others else np.zeros(0)
            for other, error in zip(others, np.sort(found.reshape(-1, ASKED))[:, 1].tolist(), strict=True):
                version, source = sorted((exhibit, other), key=self._precedence)
                near[version][source] = min(error, near[version].get(source, error))
        linked = {each.exhibit: each.facts["source"] for each in self._case.records.all(LINK)}
        for number, (version, sources) in enumerate(near.items()):
            for source in self._worth_trying({each: error for each, error in sources.items() if error < UNLIKE}):
                if version in linked and self._precedence(linked[version]) >= self._precedence(source):
                    break
                if self._link(source, version, lambda _, done=number: progress(0.5 + done / len(near) / 2)):  # type: ignore[misc]
                    break

    def trace_stills(self, searched: int, progress: Progress) -> None:
        """Sift the photos by their thumbnails. A frame that was taken out here needs no tracing."""
        known = {each.exhibit for kind in (FRAME, STILL) for each in self._case.records.all(kind)}
        likenesses: dict[int, Any] = {}
        for row in self._case.triage():
            progress(0)
            if row.kind is Kind.PHOTO and row.thumbnail and row.id not in known and (self._new or row.id > searched):
                with suppress(OSError, cv2.error):
                    grey: Any = cv2.imdecode(np.fromfile(row.thumbnail, np.uint8), cv2.IMREAD_GRAYSCALE)
                    likenesses |= {} if grey is None else {row.id: stills.likeness_of(grey)}
        near: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for video, timeline in self._timelines(part(progress, 0, 0.5)) if likenesses else ():
            if photos := [each for each in likenesses if video in self._new or each > searched]:
                found = stills.nearness(timeline, np.vstack([likenesses[each] for each in photos])).reshape(-1, 2)
                for at in np.flatnonzero(found.min(axis=1) < stills.NEAR):
                    near[photos[at]][video] = float(found[at].min())
        for number, (still, videos) in enumerate(near.items()):
            progress(0.5 + number / len(near) / 2)
            for video in self._worth_trying(videos):
                with suppress(Altered, UnreadablePhoto):
                    if traced := trace_anew(self._case, still, video, lambda _: progress(0.5)):
                        self._keep_still(still, video, *traced)
                        break

    def _timelines(self, progress: Progress) -> Iterator[tuple[int, Timeline]]:
        for number, exhibit in enumerate(self._videos):
            progress(number / len(self._videos))
            with suppress(Altered):  # Verification names it. The others must still be searched.
                yield exhibit, self._timeline(exhibit)

    def _worth_trying(self, errors: Mapping[int, float]) -> list[int]:
        """Choose the nearest videos and the likeliest sources, and put the likeliest source first."""
        ranked = sorted(errors, key=self._precedence, reverse=True)
        nearest = sorted(errors, key=errors.__getitem__)[:MOST_SOURCES]
        return [each for place, each in enumerate(ranked) if place < 2 or each in nearest]

    def _precedence(self, exhibit: int) -> tuple[bool, float, int, int]:
        """Rank a video as a source: a camera's own file first, then the longer, the larger and the earlier."""
        findings = self._videos[exhibit].findings
        return (
            exhibit in self._originals,
            round(4 * findings.seconds) if findings else 0,
            self._pixels[exhibit],
            -exhibit,
        )

    def _link(self, source: int, version: int, progress: Progress) -> bool:
        streams = self._videos[source].streams, self._videos[version].streams
        if (facts := relate(self._timeline(source), self._timeline(version), *streams, progress)) is None:
            return False
        established = self._came_first(source, version, [Span(*each) for each in facts["spans"]])
        facts |= {"source": source, "established": established, "versions": decoder_versions()}
        summary = (
            f"{self._case.exhibits.get(version).label} found to be a version of {self._case.exhibits.get(source).label}"
        )
        self._case.records.add(LINK, facts, summary, exhibit=version, key=str(version))
        return True

    def _came_first(self, source: int, version: int, spans: list[Span]) -> bool:
        """A source did if it alone is a camera's file, or if it runs on smoothly wherever the version jumps."""
        if source in self._originals and version not in self._originals:
            return True
        ours, theirs = (
            {lead.after for lead in own.leads} if (own := self._videos[each].findings) else set()
            for each in (version, source)
        )
        joins = list(pairwise(spans))
        return bool(joins) and all(
            any(abs(lead - after.first) <= 3 for lead in ours)
            and not any(min(abs(lead - before.source_last), abs(lead - after.source_first)) <= 3 for lead in theirs)
            for before, after in joins
        )

    def _keep_still(self, still: int, video: int, number: int, likeness: float) -> None:
        seconds = float(self._timeline(video).seconds[number - 1])
        facts = {
            "video": video,
            "number": number,
            "seconds": seconds,
            "likeness": likeness,
            "versions": decoder_versions(),
        }
        summary = (
            f"{self._case.exhibits.get(still).label} traced to frame {number} of {self._case.exhibits.get(video).label}"
        )
        self._case.records.add(STILL, facts, summary, exhibit=still, key=str(still))
