"""Videos outside a case: what `grainscope inspect` and `grainscope compare` tell of them, in the words of a case."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from grainscope.case.examinations import generation, history, video
from grainscope.case.examinations.answers import Answer, Question
from grainscope.case.exhibits.carried_pictures import decoder_versions
from grainscope.case.exhibits.descriptions import Description
from grainscope.case.videos.links import Link, relate
from grainscope.photo.formats import UnreadablePhoto
from grainscope.photo.inspection import modified_time, summary_record
from grainscope.photo.reading import opened
from grainscope.photo.summary import FileSummary
from grainscope.runtime.outputs import whole_or_nothing
from grainscope.runtime.work import Progress, part, unwatched
from grainscope.versions.files import NAMES
from grainscope.versions.result import Relation
from grainscope.video.findings import Findings
from grainscope.video.formats import VIDEO
from grainscope.video.reader import Video
from grainscope.video.streams import stream_hashes
from grainscope.video.summary import summarise_video
from grainscope.video.timeline import measure


def inspect_video(
    path: Path, gps: bool = False, trust_list: str = "", timeline: bool = False, progress: Progress = unwatched
) -> dict[str, Any]:
    """Give the keys that a photo has, and its answers. With `timeline`, decode every frame of every track for them."""
    record: dict[str, Any] = {"name": path.name, "path": str(path), "kind": "video", "problem": "", "sha256": ""}
    findings = []
    try:
        with opened(path) as file:
            record["sha256"] = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            with Video(file) as first:
                facts = first.describe(1)[0]
            summary = summarise_video(file, trust_list, path.name, modified_time(path))
            for track in range(tracks := len(facts.tracks) * timeline):
                with Video(file, track + 1) as each:
                    findings.append(Findings.of(measure(each, part(progress, track / tracks, (track + 1) / tracks))))
            streams = stream_hashes(file) if timeline else []
    except UnreadablePhoto as error:
        record |= {"problem": str(error), "format": "", "width": None, "height": None, "remarks": []}
        return record | summary_record(FileSummary(), gps)
    record |= {"format": facts.format + VIDEO, "width": facts.width, "height": facts.height, "remarks": facts.remarks}
    record |= summary_record(replace(summary, carried=facts.further_tracks), gps)
    record |= {"codec": facts.codec, "seconds": facts.seconds, "frame_rate": facts.frame_rate}
    if timeline:
        record["streams"] = [each._asdict() for each in streams]
        record["timelines"] = [
            own.to_json() | {"leads": [asdict(lead) | {"words": lead.words} for lead in own.leads]} for own in findings
        ]
    described = Description.of_summary(summary, record["format"], facts.width, facts.height, facts.bit_depth)
    return record | {"answers": _answers(described, findings)}


def compare_videos(reference: Path, questioned: Path, folder: Path, progress: Progress = unwatched) -> dict[str, Any]:
    """Place one video in another, and write `result.json` into a folder that `check_destination` has allowed."""
    result: dict[str, Any] = {"kind": "video", "ground": "frames", "versions": decoder_versions()}
    timelines, streams = [], []
    for number, (role, path) in enumerate({"reference": reference, "questioned": questioned}.items()):
        with opened(path) as file, Video(file) as each:
            timelines.append(measure(each, part(progress, 0.45 * number, 0.45 * (number + 1))))
            streams.append(stream_hashes(file))
        result[role] = {"frames": len(timelines[-1]), "streams": [each._asdict() for each in streams[-1]]}
    if facts := relate(timelines[0], timelines[1], streams[0], streams[1], part(progress, 0.9, 1)):
        link = Link.of_facts(facts)
        found, outcome = link.placement, Relation.DIFFERS if link.differs else Relation.SAME
        result |= {"outcome": outcome, "reason": link.words("the questioned video", "the reference")}
        result |= {"spans": [each._asdict() for each in found.spans], "same_streams": link.same_streams}
        result |= {"covered": found.covered, "missing": found.missing, "added": found.added}
    else:
        reason = "The questioned video was not found in the reference. A cropped or wholly still one is missed."
        result |= {"outcome": Relation.UNRELATED, "reason": reason}
    folder.mkdir(parents=True, exist_ok=True)
    for name in NAMES[:-1]:  # None of an earlier comparison may stay beside the new result.
        (folder / name).unlink(missing_ok=True)
    with whole_or_nothing(folder / NAMES[-1]) as target:
        target.write(json.dumps(result).encode())
    return result


def _answers(description: Description, findings: list[Findings]) -> dict[str, Any]:
    points = [*history.of_file(description), *generation.declared(description), *video.of_untested(description)]
    points += video.of_findings(findings, video.is_screen(description)) if findings else ()
    return {each: Answer.of(each, (point for point in points if point.question is each)).to_json() for each in Question}
