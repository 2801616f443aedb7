"""The signatures of video origins, and how often origins, leads and versions of videos are right."""

import functools
import json
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from grainscope.evaluation.clips import ENCODINGS, read_footage
from grainscope.evaluation.studies.collection import Collection, Listed
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.photo.origin.names import Kind, kind_of
from grainscope.photo.origin.signatures import Catalogue, Sample, as_json, learn
from grainscope.runtime.work import Progress
from grainscope.video.comb import SHORTEST, TEETH, find_comb
from grainscope.video.container import read_container
from grainscope.video.leads import find_leads
from grainscope.video.marks import marks_in
from grainscope.video.metadata import VideoMetadata
from grainscope.video.origin import sample_of
from grainscope.video.placing import place
from grainscope.video.reader import Video
from grainscope.video.stills import trace
from grainscope.video.summary import summarise_video
from grainscope.video.timeline import Timeline, measure

NEAR, STILL_SIDE = 3, 640
EDITS = ("uncut", "cut", "cut again", "frozen")
LABELS = {"camera": "camera", "whatsapp": "whatsapp", "telegram": "telegram", "screen-recording": "screen_recording"}
"""The clips of the other folders, of editors and generators, are learnt from only where they are exports."""


def run(collection: Collection, progress: Progress) -> Report:
    clips = collection.files("videos")
    samples = [(clip, sample) for clip in clips if (sample := _sample(clip))]
    (cache := collection.cache / "video").mkdir(parents=True, exist_ok=True)
    recorded = collection.files("videos/camera", "videos/whatsapp")  # Most of the others were cut before.
    copies = {}
    for number, clip in enumerate(recorded):
        progress(number / len(recorded))
        copies[clip] = scripted(clip.path, cache)
    rates = _origin_rates(clips, samples) | _edit_rates(copies, cache) | _stranger_rates(recorded)
    return Report({"video_signatures": as_json(learn(sample for _, sample in samples)), "video_rates": rates})


def _sample(clip: Listed) -> Sample | None:
    """Give what a clip teaches. One that names its writer teaches nothing, as others use that writer too."""
    with clip.path.open("rb") as file:
        container = read_container(file)
        metadata = VideoMetadata(container)
        marks = {key for key, _ in marks_in(container, metadata)} - {"whatsapp", "apple_export", "imovie"}
        exported = "apple_export" if metadata.make == "Apple" else "imovie" * bool(container.boxes["moov/udta/thmb"])
        key = LABELS.get(clip.kind, exported)
        telling = key and not marks and not container.format.startswith("MPEG")  # All writers build those alike.
        return sample_of(file, key, kind_of(key) or Kind.EDITOR) if telling else None


def _origin_rates(clips: list[Listed], samples: list[tuple[Listed, Sample]]) -> dict[str, list[int]]:
    """Judge each clip by the signatures of the other repositories."""
    originals, others = [], []
    for clip in clips:
        known = Catalogue(learn(sample for each, sample in samples if each.source != clip.source))
        with clip.path.open("rb") as file:
            first = next((each.key for each in summarise_video(file, signatures=known).origins), "")
        if clip.kind == "camera":
            originals.append(first)
        else:
            others.append(
                (first, first == LABELS[clip.kind] if clip.kind in LABELS else first not in ("", *LABELS.values()))
            )
    return {
        "originals_known": tally(first == "camera" for first in originals),
        "originals_put_down": tally(first not in ("", "camera") for first in originals),
        "others_named": tally(first not in ("", "camera") for first, _ in others),
        "others_as_labelled": tally(right for _, right in others),
        "others_passing": tally(first == "camera" for first, _ in others),
    }


def _edit_rates(copies: dict[Listed, list[dict[str, Any]]], cache: Path) -> dict[str, list[int]]:
    outcomes = defaultdict(list)
    for clip, own in copies.items():
        for copy in own:
            timeline, at = timeline_of(cache / copy["file"]), copy["at"]
            leads, placed = find_leads(timeline), place(timeline_of(clip.path), timeline)
            near = any(min(abs(lead.before + 1 - at), abs(lead.after - at)) <= NEAR for lead in leads)
            if copy["edit"] == "uncut":
                outcomes["uncut_with_lead"].append(bool(leads))
                keys = np.diff(np.flatnonzero(timeline_of(clip.path).types == ord("I")))
                if len(keys) >= TEETH and len(set(keys)) == 1 and keys[0] >= SHORTEST:
                    outcomes["combs_found"].append(bool(find_comb(timeline)))
                outcomes["uncut_said_to_differ"].append(bool(placed and len(placed.spans) > 1))
            elif copy["edit"] == "frozen":
                outcomes["freezes_found"].append(near)
            else:
                cut = copy["played"][at - 2] + 2, copy["played"][at - 1]
                missing = placed.missing if placed else []
                outcomes["cuts_found"].append(near)
                outcomes["cuts_placed"].append(len(missing) == 1 and np.abs(np.subtract(missing[0], cut)).max() <= NEAR)
    return {name: tally(own) for name, own in outcomes.items()}


def _stranger_rates(clips: list[Listed]) -> dict[str, list[int]]:
    """Set each clip, and a reduced JPEG of one of its frames, against the clip itself and its source's other clips."""
    outcomes = defaultdict(list)
    for clip in clips:
        timeline = timeline_of(clip.path)
        if clip.kind == "camera":
            outcomes["originals_with_comb"].append(bool(find_comb(timeline)))
        with clip.path.open("rb") as file, Video(file) as video:
            number = 1 + len(timeline) // 3
            grey = cv2.cvtColor(video.frame(number, STILL_SIDE).pixels, cv2.COLOR_RGB2GRAY)
            still: Any = cv2.imdecode(
                cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, 75))[1], cv2.IMREAD_GRAYSCALE
            )
            found = trace(still, video, timeline)
        outcomes["stills_traced"].append(bool(found and abs(found[0] - number) <= NEAR))
        for other in (each for each in clips if each.source == clip.source and each is not clip):
            theirs = timeline_of(other.path)
            outcomes["strangers_linked"].append(bool(place(theirs, timeline)))
            with other.path.open("rb") as file, Video(file) as video:
                outcomes["stills_misplaced"].append(bool(trace(still, video, theirs)))
    return {name: tally(own) for name, own in outcomes.items()}


def scripted(source: Path, cache: Path) -> list[dict[str, Any]]:
    """Make a clip's edited copies, unless the cache has them. Each has its `edit`, `file`, `at` and `played`."""
    listing = cache / f"{source.stem}.json"
    if not listing.exists():
        rng, copies = np.random.default_rng(zlib.crc32(source.name.encode())), []
        if footage := read_footage(source, ENCODINGS[rng.integers(len(ENCODINGS))]):
            scripts = (footage.played, 0), footage.cut(rng), footage.cut(rng), footage.frozen(rng)
            for edit, (played, at) in zip(EDITS, scripts, strict=True):
                copies.append({"edit": edit, "file": f"{source.stem} {edit}.mp4", "at": at, "played": played.tolist()})
                footage.encode(played, cache / f"{source.stem} {edit}.mp4")
        listing.write_text(json.dumps(copies))
    return list(json.loads(listing.read_text()))


@functools.cache
def timeline_of(path: Path) -> Timeline:
    with path.open("rb") as file, Video(file) as video:
        return measure(video, threads=1)
