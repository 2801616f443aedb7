"""Videos: cuts and freezes, their versions, and the frames and stills that come from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

from grainscope.case.case import Case
from grainscope.case.examinations.answers import Point, Question, State, Weight, examiners_own
from grainscope.case.examinations.contract import Examination, Open, Scope
from grainscope.case.exhibits.carried_pictures import FRAME, correction, frame_words, place_of_frame
from grainscope.case.exhibits.descriptions import Description
from grainscope.case.review.notes import Judgement
from grainscope.case.videos.judgements import JUDGEMENT, Place, difference_of, leads_of, verdicts_of
from grainscope.case.videos.links import LINK, SEARCH, STILL, Link, video_links
from grainscope.case.videos.timelines import TIMELINE, Examined, update_timelines
from grainscope.decision.corrections import CORRECTED
from grainscope.intake.kinds import Kind
from grainscope.runtime.text import capitalised, counted
from grainscope.runtime.work import Progress, part
from grainscope.video.findings import Findings
from grainscope.video.formats import clock
from grainscope.video.rates import comb_rates, lead_rates, still_rates, version_rates

TESTABLE = 0.5
"""If a cut would show at fewer of a video's places than this, finding none says nothing."""
_INNOCENT = "Editing, pausing a recorder and a faulty transfer can all do this."


class Video(Examination):
    key = "video"
    studies = ("video",)
    doing = "Examining videos"

    def points(self, scope: Scope) -> Iterator[tuple[int, Point]]:
        yield from _of_frames(scope)
        videos = [exhibit for exhibit, each in scope.descriptions.items() if each.kind is Kind.VIDEO]
        if not videos:
            return
        timelines, verdicts = scope.records(TIMELINE), verdicts_of(scope.case.records.all(JUDGEMENT))
        for link in video_links(scope.case):
            if scope.exhibits is None or link.version in videos or link.source in videos:
                yield from _of_link(scope, link, difference_of(scope.case, link, verdicts) if link.differs else None)
        searched = set(scope.ledger.latest(SEARCH).get("videos", ()))
        for exhibit in videos:
            tracks = [Examined.of(each) for each in timelines.get(exhibit, ())]
            own = _of_tracks(tracks, list(leads_of(tracks, verdicts)), is_screen(scope.descriptions[exhibit]))
            yield from ((exhibit, point) for point in own)
            yield from ((exhibit, point) for point in of_untested(scope.descriptions[exhibit]))
            if exhibit in searched:
                said = (
                    "No other version of this video was found in the case.",
                    "A cropped or wholly still one is missed.",
                )
                records = ((SEARCH, ""),)
                yield (
                    exhibit,
                    Point(
                        Question.VERSION,
                        State.NOTHING_FOUND,
                        "No other version",
                        *said,
                        records=records,
                        rates=version_rates,
                    ),
                )

    def still_open(self, scope: Scope) -> Iterator[Open]:
        verdicts, timelines = verdicts_of(scope.case.records.all(JUDGEMENT)), scope.records(TIMELINE)
        videos = [exhibit for exhibit, each in scope.descriptions.items() if each.kind is Kind.VIDEO]
        yield Open(
            "no_timeline", "A video's timeline is not measured yet", (each for each in videos if each not in timelines)
        )
        differences = (difference_of(scope.case, each, verdicts) for each in video_links(scope.case) if each.differs)
        unjudged = (each.exhibit for each in differences if not each.verdict and each.exhibit in videos)
        yield Open(
            "unjudged_video", "A video's difference from its source is neither confirmed nor dismissed", unjudged
        )
        wrong = (exhibit for exhibit, (record, *_) in scope.records(FRAME).items() if correction(scope.case, record))
        yield Open("corrected_frame", f"A frame was made by a {CORRECTED.partition(';')[0]}", wrong)

    def follow_up(self, case: Case, progress: Progress, jobs: int | None) -> None:
        update_timelines(case, part(progress, 0, 0.9), jobs)
        if case.records.all(TIMELINE):
            from grainscope.case.videos.search import update_video_versions

            update_video_versions(case, part(progress, 0.9, 1))


def of_findings(findings: Sequence[Findings], of_screen: bool, point: Callable[..., Point] = Point) -> Iterator[Point]:
    """Say what the timelines of a video's tracks show, whether in a case or not."""
    altered = partial(point, Question.ALTERED, topic="timeline", rates=lead_rates)
    seen, leads = min(each.sensitivity for each in findings), sum(each.lead_count for each in findings)
    state = State.NOTHING_FOUND if seen >= TESTABLE and not of_screen else State.NOT_TESTABLE
    if of_screen:
        sentence = "It is built like a screen recording, which jumps and stands still by itself."
        yield altered(state, "Not testable", sentence, "That says nothing either way.")
    elif leads:
        first = clock(min(lead.seconds for each in findings for lead in each.leads))
        sentence = (
            f"Its timeline points to {counted(leads, 'place')} where it may have been cut or frozen, from {first}."
        )
        caveat = "Such leads are too common in untouched videos to count as findings."
        yield altered(state, "Lead" if leads == 1 else f"{leads} leads", sentence, caveat, Weight.LEAD, topic="leads")
    elif state is State.NOTHING_FOUND:
        sentence = f"No cut or freeze was seen; a cut of one second would show at {seen:.0%} of its places."
        yield altered(state, "Nothing found", sentence, "Changes within its frames were not tested.")
    else:
        yield altered(
            state,
            "Not testable",
            "It is too short, too still or too restless for a cut to show.",
            "That says nothing either way.",
        )
    history = partial(point, Question.HISTORY, State.FOUND)
    if damaged := sum(each.damaged for each in findings):
        sentence = f"Its data is damaged, and {counted(damaged, 'frame')} may have parts that the decoder filled in."
        yield history(
            "Damaged", sentence, "Recovery from a disk and faulty transfers do this.", Weight.NOTICE, "cut_off"
        )
    if comb := next((each.comb for each in findings if each.comb), None):
        sentence = f"It appears to have been encoded before, with a key frame every {comb.step} frames."
        caveat = "Every messenger and editor encodes a video again."
        yield history("Encoded before", sentence, caveat, Weight.FACT, "comb", rates=comb_rates)


def is_screen(description: Description) -> bool:
    return any(each.key == "screen_recording" for each in description.origins)


def of_untested(description: Description) -> Iterator[Point]:
    """Answer the two questions for which a video's frames are not read."""
    untested = partial(Point, state=State.NOT_TESTABLE, brief="Not testable")
    if "generated" not in description.keys:
        sentence = "It does not declare that it was generated."
        yield untested(Question.GENERATED, sentence=sentence, caveat="That says nothing either way.")
    named = f"; its metadata names {description.camera}" * bool(description.camera)
    caveat = "Anyone can change what a file records." * bool(named)
    yield untested(
        Question.CAMERA, sentence=f"A video is not compared with cameras' fingerprints{named}.", caveat=caveat
    )


def _of_tracks(tracks: list[Examined], leads: list[Place], of_screen: bool) -> Iterator[Point]:
    point = partial(Point, records=tuple((TIMELINE, each.record.key) for each in tracks))
    if findings := [each.findings for each in tracks if each.findings]:
        yield from of_findings(findings, of_screen, point)
    elif tracks:
        for question in Question.ALTERED, Question.VERSION:
            yield point(question, State.NOT_TESTABLE, "Not testable", tracks[0].problem)
    else:
        yield Point(Question.ALTERED, State.NOT_EXAMINED, "Pending", "Its timeline has not been measured yet.")
    if confirmed := [each for each in leads if each.status is Judgement.CONFIRMED]:
        said = (
            f"The examiner finds a break in the recording at {counted(len(confirmed), 'place')}.",
            "That is the examiner's own finding, and no test's.",
        )
        records = tuple((JUDGEMENT, each.key) for each in confirmed)
        yield Point(
            Question.ALTERED,
            State.FOUND,
            "Examiner's finding",
            *said,
            Weight.FINDING,
            "adopted",
            records=records,
            rates=examiners_own,
        )


def _of_link(scope: Scope, link: Link, difference: Place | None) -> Iterator[tuple[int, Point]]:
    """Either side of a difference may be the altered one, unless the source is established."""
    source, version = scope.label(link.source), scope.label(link.version)

    def said(exhibit: int, question: Question, brief: str, *rest: Any) -> tuple[int, Point]:
        point = replace(Point(question, State.FOUND, brief, *rest), rates=version_rates)
        return exhibit, replace(point, records=((LINK, link.key),), others=(link.source + link.version - exhibit,))

    caveat = "" if "video" in link.same_streams else "The frames were matched in time, and not compared in detail."
    grouped = caveat, Weight.FACT, "group"
    yield said(link.version, Question.VERSION, f"Version of {source}", f"It {link.coverage(source)}.", *grouped)
    yield said(link.source, Question.VERSION, "Has versions", f"{version} {link.coverage('it')}.", *grouped)
    if difference is None:
        return
    judged = f", which the examiner {difference.status}" * bool(difference.verdict)
    stands = difference.status is not Judgement.DISMISSED
    theirs = f"{version} {link.changes('it')}{judged}."
    sides = [(link.version, source, f"It {link.changes(source)}{judged}.")]
    if link.established:
        caveat = "This one appears to be the earlier, which does not show that it is itself unaltered."
        yield said(link.source, Question.VERSION, f"Source of {version}", theirs, caveat, Weight.NOTICE, "source")
    else:
        sides.append((link.source, version, theirs))
    caveat = _INNOCENT if link.established else "The comparison does not show which of the two was changed, or why."
    for (exhibit, other, sentence), question in product(sides, (Question.ALTERED, Question.VERSION)):
        brief, weight = (f"Differs from {other}", Weight.FINDING) if stands else ("Difference dismissed", Weight.NOTICE)
        yield said(exhibit, question, brief, sentence, caveat, weight, "difference")


def _of_frames(scope: Scope) -> Iterator[tuple[int, Point]]:
    for exhibit, (record, *_) in scope.records(FRAME).items():
        point = partial(Point, Question.HISTORY, State.FOUND, records=((FRAME, record.key),))
        video = scope.label(record.facts["video"])
        if words := correction(scope.case, record):
            yield exhibit, point("Method since corrected", words, "", Weight.NOTICE, "corrected")
        sentence = f"It is {frame_words(*place_of_frame(record.facts))} of {video}, taken out in this case."
        yield exhibit, point(f"Frame of {video}", sentence, "", Weight.FACT, "frame")
    for record in scope.case.records.all(STILL):
        still, facts = record.exhibit or 0, record.facts
        if scope.exhibits is None or still in scope.exhibits or facts["video"] in scope.exhibits:
            video, frame = scope.label(facts["video"]), f"frame {facts['number']:,}"
            caveat = "Neighbouring frames can look the same, and small changes were not sought."
            point = partial(Point, Question.VERSION, State.FOUND, records=((STILL, record.key),), rates=still_rates)
            said = f"It shows the same picture as {frame} of {video}, at {clock(facts['seconds'])}."
            yield still, point(f"Still from {video}", said, caveat, Weight.FACT, "group", others=(facts["video"],))
            said = capitalised(
                f"{scope.label(still)} shows the same picture as its {frame}, at {clock(facts['seconds'])}."
            )
            yield facts["video"], point("Has a still", said, caveat, Weight.FACT, "group", others=(still,))
