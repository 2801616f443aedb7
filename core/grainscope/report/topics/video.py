"""Videos: their facts, their timelines, their versions, and the frames on either side of each place that matters."""

from collections.abc import Mapping
from functools import cached_property, partial

from grainscope.case import Subject
from grainscope.case.exhibits.carried_pictures import FRAME, frame_words, frames_taken, opened_video, place_of_frame
from grainscope.case.review.notes import Judgement
from grainscope.case.videos.judgements import JUDGEMENT, Place, places
from grainscope.case.videos.links import Link, video_links
from grainscope.case.videos.timelines import TIMELINE, Examined
from grainscope.intake.kinds import Kind
from grainscope.photo import Photo, UnreadablePhoto
from grainscope.report.blocks import Block, bullets, facts, figure, heading, opinion, paragraph
from grainscope.report.canvas import Canvas, View, compressed
from grainscope.report.figures import Figures
from grainscope.report.panels import panel
from grainscope.report.redaction import safe_to_decode
from grainscope.report.timeline_figure import draw_timeline
from grainscope.report.topics import Topic
from grainscope.report.typesetting import Content
from grainscope.video.rates import comb_rates, lead_rates, origin_rates, still_rates, version_rates

SIDE = 640
MOST_PICTURED, MOST_LISTED = 3, 20
"""Of the places that nobody has confirmed."""
_METHOD = (
    "A video's origin is read from the order and values of its container's parts and its encoder's settings (M. "
    "Iuliani and others, 2019). For its timeline every frame is decoded with FFmpeg. A lead is a frame in which part "
    "of the picture changes several times as much as in any of the eight before and after it, a picture that suddenly "
    "stands still, or a gap in the frames' times. Key frames of an earlier encoding can leave a comb in the frames' "
    "sizes (D. Vázquez-Padín and others, 2012). A version is placed in its source by matching small copies of their "
    "frames in order. Sound is hashed, and not examined."
)
_FRAMES = (
    "A frame that is made an exhibit is converted to RGB, turned as a player shows it, and kept as a PNG with no "
    "further loss. Frames are counted from 1 in the order in which they are shown. Most frames of a video are "
    "predicted from their neighbours, which removes the traces that the tests read and can copy one area to "
    "another. No error rate is claimed for a frame."
)
_INNOCENT = (
    "The recording was paused and resumed, or a recorder that waits for motion started again.",
    "The camera was jolted, a light was switched, or a screen in the scene changed.",
    "A busy phone or a poor connection dropped or repeated frames.",
    "The video was shortened openly, to fit a message or to keep to the point.",
)
_WITHHELD = "Since the case has redactions, only frames that were made exhibits are pictured."


class VideoTopic(Topic):
    @cached_property
    def _videos(self) -> set[int]:
        return {exhibit for exhibit, row in self.known.rows.items() if row.kind is Kind.VIDEO}

    @cached_property
    def _links(self) -> list[Link]:
        return video_links(self.case)

    @cached_property
    def _redacting(self) -> bool:
        return bool(self.case.reporting.all_redactions())

    def deciding(self, exhibit: int, figures: Figures) -> list[Block]:
        if exhibit not in self._videos:
            return []
        standing = (each for each in places(self.case, exhibit) if each.status is not Judgement.DISMISSED)
        if found := next((each for each in standing if each.link or each.verdict), None):
            return [self._both_sides(found, figures)]
        return [
            figure(
                self._frame(exhibit, 1, 1, figures), "Look at the first frame, by which the video can be recognised."
            )
        ]

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        if exhibit not in self._videos or not safe_to_decode(self.case, exhibit):
            return []
        try:
            with opened_video(self.case, exhibit) as video:
                rows, count = video.rows(), video.count()
        except UnreadablePhoto:
            return []
        label, own = self._label, places(self.case, exhibit)
        strip = [
            panel
            for number in sorted({1 + step * (count - 1) // 3 for step in range(4)})
            for panel in self._frame(exhibit, 1, number, figures)
        ]
        taken = [
            f"{label(each.exhibit or 0)} ({frame_words(*place_of_frame(each.facts))})"
            for each in self.case.records.all(FRAME)
            if each.facts["video"] == exhibit
        ]
        blocks = [
            heading("The video"),
            figure(strip, "Look at these frames for what the video shows, from its start to its end.", 4),
        ]
        blocks += [paragraph(_WITHHELD, small=True)] * self._redacting
        blocks.append(facts([*rows, ("Frames kept", ", ".join(taken) or "none")]))
        for track in map(Examined.of, self.case.records.all(TIMELINE, exhibit)):
            blocks += [*self._timeline(track, own, figures), facts(track.rows())]
        related = (each for each in self._links if exhibit in (each.version, each.source))
        blocks += [paragraph(each.words(label(each.version), label(each.source)), "Version.") for each in related]
        for number, each in enumerate(own):
            if each.verdict or number < MOST_LISTED:
                is_new = all(earlier.after != each.after for earlier in own[:number])
                pictured = is_new and (number < MOST_PICTURED or each.status is Judgement.CONFIRMED)
                blocks += [] if each.link else [paragraph(each.words, f"Lead {each.label.partition('-')[2]}.")]
                blocks += [*([self._both_sides(each, figures)] if pictured else []), *self._judged(each)]
        if len(own) > MOST_LISTED:
            blocks.append(
                paragraph(f"Of {len(own):,} places, those after the first {MOST_LISTED} are listed only if judged.")
            )
        return blocks + [bullets("Innocent explanations", _INNOCENT)] * bool(own)

    def reliability(self) -> list[Block]:
        rates = (
            (origin_rates, "Origin."),
            (lead_rates, "Leads."),
            (comb_rates, "Earlier encodings."),
            (version_rates, "Versions."),
            (still_rates, "Stills."),
        )
        return [heading("Video"), *(paragraph(words(), name) for words, name in rates)] if self._videos else []

    def methods(self) -> list[Block]:
        parts = [paragraph(_METHOD)] * bool(self._videos) + [paragraph(_FRAMES)] * bool(self.case.records.all(FRAME))
        return [heading("Video"), *parts] if parts else []

    def glossary(self) -> Mapping[str, str]:
        words = "A frame of a video that is stored whole. The others are stored as changes from their neighbours."
        return {"Key frame": words} if self._videos else {}

    def _label(self, exhibit: int) -> str:
        return self.case.exhibits.get(exhibit).label

    def _timeline(self, track: Examined, own: list[Place], figures: Figures) -> list[Block]:
        if (findings := track.findings) is None:
            return []
        marks = tuple((each.after, each.label) for each in own if each.track == track.track)
        panels = figures.draw(
            (TIMELINE, track.record.id, marks), lambda: [draw_timeline(track.timeline(self.case), findings, marks)]
        )
        of_track = f" of track {track.track}" * (track.track > 1)
        caption = f"In the timeline{of_track}, look for a lone peak or a flat stretch in the motion"
        return [figure(panels, f"{caption}{', where the upright lines are' * bool(marks)}.", 1)]

    def _both_sides(self, place: Place, figures: Figures) -> Block:
        before, after = (self._frame(place.exhibit, place.track, each, figures) for each in (place.before, place.after))
        if place.link and (missing := place.link.placement.missing):
            lost = self._frame(place.link.source, 1, sum(missing[0]) // 2, figures)
            source = self._label(place.link.source)
            caption = f"Look at the frames on either side of the join, and between them one that only {source} has."
            return figure([*before, *lost, *after], caption)
        return figure([*before, *after], f"Look for a leap between frames {place.before:,} and {place.after:,}.")

    def _frame(self, video: int, track: int, number: int, figures: Figures) -> list[Content]:
        """Draw a frame. Only an exhibit can be redacted, so where anything is, no other frame is shown."""
        title = f"{self._label(video)}, {frame_words(number, track)}"
        if self._redacting:
            kept = frames_taken(self.case, video, track).get(number)
            return figures.draw((FRAME, title), partial(_whole, title), kept) if kept else []

        def paint() -> list[Content]:
            with opened_video(self.case, video, track) as opened:
                frame = opened.frame(number, SIDE)
            return _whole(f"{title}, {frame.clock}", Canvas(Photo(frame.pixels), ()))

        return figures.draw((FRAME, video, track, number), paint) if safe_to_decode(self.case, video) else []

    def _judged(self, place: Place) -> list[Block]:
        if place.verdict is None:
            return []
        names, given = self.known.names, place.verdict
        opinions = self.known.second_opinions.get(Subject(place.exhibit, JUDGEMENT, place.key), ())
        own = opinion(f"The examiner {given.status} it", given.reason, names.signed(given.who, given.time))
        return [own, *names.second_opinions(opinions, "that judgement")]


def _whole(title: str, canvas: Canvas) -> list[Content]:
    view = View(canvas.whole, SIDE)
    return [panel(canvas, view, compressed(canvas.photo(view)), title)]
