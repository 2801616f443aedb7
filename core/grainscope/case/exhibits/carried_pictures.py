"""Exhibits that are taken out of other exhibits: a video's frames, and the pictures that a photo carries."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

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
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress, unwatched

if TYPE_CHECKING:
    from grainscope.intake.video import Video


def add_taken_out(case: Case, parent: int, name: str, data: bytes, taken_as: str, rebuilt: str = "") -> Exhibit:
    """Make an exhibit of bytes that came out of another. Asked again, it returns the same exhibit.

    `taken_as` says what it is, such as `the depth map`. `rebuilt` says what a PNG was made from, such as `an HEVC
    picture`; it is empty if the bytes lie in the parent as they are.
    """
    return _add(case, parent, name, data, {"taken_as": taken_as, **({"rebuilt": rebuilt} if rebuilt else {})})


def add_frame(case: Case, exhibit: int, number: int, progress: Progress = unwatched) -> Exhibit:
    """Make a frame of a video an exhibit: every pixel as it decodes, in a PNG. Frames are numbered from 1."""
    import av

    case.ledger.require_writable()
    case.exhibits.check(exhibit)
    with opened_video(case, exhibit) as video:
        frame = video.frame(number, progress=progress)
    facts = {
        "frame": str(number),
        "seconds": f"{frame.seconds:.3f}",
        "rebuilt": "the decoded frame, upright and in RGB",
    }
    if frame.damaged:
        facts["damaged"] = "the video is damaged here, and the decoder filled in parts of the frame"
    name = f"{case.exhibits.get(exhibit).name.rsplit('.', 1)[0]} frame {number}.png"
    made_with = {**versions(), "av": av.__version__, "ffmpeg": av.ffmpeg_version_info}
    record = {"video": exhibit, "number": number, "versions": made_with}
    return _add(case, exhibit, name, frame_file(frame.pixels, number, frame.seconds), facts, record)


def frames_taken(case: Case, video: int) -> dict[int, int]:
    """For each frame of a video that is an exhibit, by its number, that exhibit."""
    records = case.records.all(FRAME)
    return {each.facts["number"]: each.exhibit for each in records if each.exhibit and each.facts["video"] == video}


@contextmanager
def opened_video(case: Case, exhibit: int) -> Iterator["Video"]:
    from grainscope.intake.video import Video

    found = case.exhibits.get(exhibit)
    if not case.exhibits.is_video(exhibit):
        raise CaseError(f"{found.title} is not a video.")
    with case.ledger.store.opened(found.original_file, f"The original of {found.title}") as file, Video(file) as video:
        yield video


def replay_frame(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    assert record.exhibit is not None
    with opened_video(case, record.facts["video"]) as video:
        fresh = video.frame(record.facts["number"], progress=progress).pixels
    stored = case.exhibits.photo(record.exhibit).pixels
    if stored.shape[:2] != fresh.shape[:2]:
        yield f"Frame {record.facts['number']} of the video has another size."
    elif differing := int(np.any(stored != fresh, axis=2).sum()):
        yield f"{differing:,} pixels differ from frame {record.facts['number']} of the video."


def _add(
    case: Case, parent: int, name: str, data: bytes, facts: Mapping[str, str], frame: Mapping[str, object] | None = None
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
                summary = f"{exhibit.label} is frame {frame['number']} of {outer.label}"
                case.records.add(FRAME, frame, summary, exhibit=exhibit.id)
    case.exhibits.describe(exhibit.id)
    return exhibit


FRAME = declare("frame", RecordKind("a frame", replay=replay_frame))
