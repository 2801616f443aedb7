"""Exhibits that are taken out of other exhibits: a video's frames, and the pictures that a photo carries."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.exhibits.entrance import Entrance
from grainscope.case.exhibits.register import Exhibit
from grainscope.case.exhibits.sources import Sources
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.intake.content import Content
from grainscope.intake.found import Found, Place
from grainscope.photo.video_frame import frame_file
from grainscope.runtime.text import capitalised
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress, unwatched

if TYPE_CHECKING:
    from grainscope.video.reader import Video

METHOD = 2
"""Of taking out a frame. The first, which records do not name, gave wrong colours above 8 bits."""


def add_taken_out(case: Case, parent: int, name: str, data: bytes, taken_as: str, rebuilt: str = "") -> Exhibit:
    """Make an exhibit of bytes that came out of another. Asked again, it returns the same exhibit.

    `taken_as` says what it is, such as `the depth map`. `rebuilt` says what a PNG was made from, such as `an HEVC
    picture`; it is empty if the bytes lie in the parent as they are.
    """
    return _add(case, parent, name, data, {"taken_as": taken_as, **({"rebuilt": rebuilt} if rebuilt else {})})


def add_frame(
    case: Case, exhibit: int, number: int, progress: Progress = unwatched, *, track: int = 1, hidden: bool = False
) -> Exhibit:
    """Make a frame of a video an exhibit: every pixel as it decodes, in a PNG. Frames and tracks are numbered from 1.

    With `hidden`, it is counted among the frames that a trim hides.
    """
    case.ledger.require_writable()
    case.exhibits.check(exhibit)
    with opened_video(case, exhibit, track, hidden) as video:
        frame, remarks = video.frame(number, progress=progress), video.describe(1)[0].remarks
    words = frame_words(number, track, hidden)
    facts = {
        "frame": str(number),
        **({"frame_among": f"the {'hidden ' * hidden}frames of video track {track}"} if hidden or track > 1 else {}),
        **({} if hidden else {"seconds": f"{frame.seconds:.3f}"}),
        "rebuilt": "the decoded frame, upright and in RGB",
        **({"video_remarks": " ".join(remarks)} if remarks else {}),
    }
    if frame.damaged:
        facts["damaged"] = "the video is damaged here, and the decoder may have filled in parts of the frame"
    name = f"{case.exhibits.get(exhibit).name.rsplit('.', 1)[0]} {words}.png"
    record = {"video": exhibit, "number": number, "track": track, "hidden": hidden, "method": METHOD}
    data = frame_file(frame.pixels, number, frame.seconds, frame.colour)
    return _add(case, exhibit, name, data, facts, record | {"versions": decoder_versions()})


def decoder_versions() -> dict[str, str]:
    import av

    return {**versions(), "av": av.__version__, "ffmpeg": av.ffmpeg_version_info}


def frame_words(number: int, track: int = 1, hidden: bool = False) -> str:
    """Name a frame, such as `frame 7` or `hidden frame 7 of track 2`."""
    return f"{'hidden ' * hidden}frame {number}{f' of track {track}' * (track > 1)}"


def place_of_frame(facts: Mapping[str, Any]) -> tuple[int, int, bool]:
    """Read from a frame's record its number, its track and whether it is hidden."""
    return facts["number"], facts.get("track", 1), facts.get("hidden", False)


def frames_taken(case: Case, video: int, track: int = 1, hidden: bool = False) -> dict[int, int]:
    """Find the exhibit of each frame that was rightly taken out of a video, by its number."""
    return {
        each.facts["number"]: each.exhibit
        for each in case.records.all(FRAME)
        if each.exhibit and (each.facts["video"], *place_of_frame(each.facts)[1:]) == (video, track, hidden)
        if not correction(case, each)
    }


def correction(case: Case, record: Record) -> str:
    """Say why a stored frame should not be relied on; nothing if there is no such reason."""
    if "method" in record.facts:
        return ""
    video = case.exhibits.description(record.facts["video"])
    return (
        "This frame was made by a method since corrected, which gave wrong colours from 4:2:0 video of more than "
        "8 bits. Take the frame out again."
    ) * bool(video and video.bit_depth > 8)


@contextmanager
def opened_video(case: Case, exhibit: int, track: int = 1, hidden: bool = False) -> Iterator["Video"]:
    from grainscope.video.reader import Video

    found = case.exhibits.get(exhibit)
    if not case.exhibits.is_video(exhibit):
        raise CaseError(f"{found.title} is not a video.")
    with (
        case.ledger.store.opened(found.original_file, f"The original of {found.title}") as file,
        Video(file, track, hidden) as video,
    ):
        yield video


def replay_frame(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    assert record.exhibit is not None
    number, track, hidden = place_of_frame(record.facts)
    with opened_video(case, record.facts["video"], track, hidden) as video:
        fresh = video.frame(number, progress=progress).pixels
    stored, words = case.exhibits.photo(record.exhibit).pixels, frame_words(number, track, hidden)
    if stored.shape[:2] != fresh.shape[:2]:
        yield f"{capitalised(words)} of the video has another size."
    elif differing := int(np.any(stored != fresh, axis=2).sum()):
        yield f"{differing:,} pixels differ from {words} of the video. {correction(case, record)}".strip()


def _add(
    case: Case, parent: int, name: str, data: bytes, facts: Mapping[str, str], frame: Mapping[str, Any] | None = None
) -> Exhibit:
    outer, name = case.exhibits.get(parent), name.replace("/", "-")
    path = Sources(case.ledger).paths([parent])[parent]
    found = Found(Place(f"{outer.source}/{name}", f"{path}/{name}", facts=facts), Content.of(data))
    entrance = Entrance(case, outer.received_from)
    stored = entrance.store([found])
    with case.batch():
        if (exhibit := entrance.known(found)) is None:
            [exhibit] = entrance.enter([found], stored, parent)
            if frame:
                summary = f"{exhibit.label} is {frame_words(*place_of_frame(frame))} of {outer.label}"
                case.records.add(FRAME, frame, summary, exhibit=exhibit.id)
    case.exhibits.describe(exhibit.id)
    return exhibit


FRAME = declare("frame", RecordKind("a frame", replay=replay_frame))
