"""What a file tells of itself, as the record that `grainscope inspect --json` prints."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from grainscope.photo.formats import UnreadablePhoto
from grainscope.photo.reading import read_photo
from grainscope.photo.summary import FileSummary, summarise
from grainscope.runtime.paths import reachable


def inspect_file(path: Path, gps: bool = False, trust_list: str = "") -> dict[str, Any]:
    """A file that cannot be read has the same keys, with its `problem`."""
    record: dict[str, Any] = {"name": path.name, "path": str(path), "kind": "photo"}
    try:
        photo = read_photo(path)
    except UnreadablePhoto as error:
        summary = FileSummary()
        record |= {"problem": str(error), "sha256": error.sha256, "format": "", "width": None, "height": None}
        record["remarks"] = []
    else:
        summary = summarise(photo, trust_list, path.name, modified_time(path))
        height, width = photo.upright_shape
        record |= {"problem": "", "sha256": photo.sha256, "format": photo.format, "width": width, "height": height}
        record["remarks"] = list(photo.remarks)
    return record | summary_record(summary, gps)


def modified_time(path: Path) -> str:
    return (datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=reachable(path).stat().st_mtime)).isoformat()


def summary_record(summary: FileSummary, gps: bool) -> dict[str, Any]:
    credentials = summary.credentials
    record: dict[str, Any] = {
        "camera": summary.camera,
        "software": summary.software,
        "date": summary.date,
        "orientation": summary.orientation,
        "observations": [asdict(each) for each in summary.observations],
        "origins": [each.key for each in summary.origins],
        "origin_details": [asdict(each) for each in summary.origins],
        "name_suggests": summary.name_suggests,
        "times": [{"source": each.source, "time": each.text} for each in summary.times],
        "carried": list(summary.carried),
        "credentials": credentials.state.value,
        "credential_details": {"words": credentials.words, "meaning": credentials.meaning}
        | {name: value for name, value in asdict(credentials).items() if name not in ("state", "sources")},
    }
    if gps:
        record["position"] = summary.position and asdict(summary.position)
    return record
