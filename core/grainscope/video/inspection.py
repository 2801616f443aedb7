"""What a video tells of itself, as the record that `grainscope inspect --json` prints."""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from grainscope.photo.formats import UnreadablePhoto
from grainscope.photo.inspection import modified_time, summary_record
from grainscope.photo.reading import opened
from grainscope.photo.summary import FileSummary
from grainscope.video.formats import VIDEO
from grainscope.video.reader import Video
from grainscope.video.summary import summarise_video


def inspect_video(path: Path, gps: bool = False, trust_list: str = "") -> dict[str, Any]:
    """Give the keys that a photo has. A file that cannot be read has them too, with its `problem`."""
    record: dict[str, Any] = {"name": path.name, "path": str(path), "kind": "video", "problem": "", "sha256": ""}
    try:
        with opened(path) as file:
            record["sha256"] = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            with Video(file) as video:
                facts = video.describe(1)[0]
            summary = replace(
                summarise_video(file, trust_list, path.name, modified_time(path)), carried=facts.further_tracks
            )
    except UnreadablePhoto as error:
        record |= {"problem": str(error), "format": "", "width": None, "height": None, "remarks": []}
        return record | summary_record(FileSummary(), gps)
    record |= {"format": facts.format + VIDEO, "width": facts.width, "height": facts.height, "remarks": facts.remarks}
    record |= {"codec": facts.codec, "seconds": facts.seconds, "frame_rate": facts.frame_rate}
    return record | summary_record(summary, gps)
