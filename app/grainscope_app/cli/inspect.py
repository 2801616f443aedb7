"""`grainscope inspect` and `grainscope learn-origin`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from grainscope.errors import GrainscopeError, SettingsError
from grainscope.runtime.work import Progress
from grainscope_app.cli import options
from grainscope_app.cli.terminal import complain, note, say

NAME_WIDTH = 14
Files = Annotated[list[Path], typer.Argument(metavar="IMAGE|VIDEO|FOLDER...", show_default=False)]


def inspect(
    sources: Files,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of objects.")] = False,
    gps: Annotated[bool, typer.Option("--gps", help="Include the recorded position.")] = False,
    trust_list: Annotated[
        Path | None, typer.Option(metavar="PEM", help="Root certificates to check Content Credentials against.")
    ] = None,
    timeline: Annotated[bool, typer.Option("--timeline", help="Decode videos, to look for cuts and freezes.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Tell what happened to each file: its origin, dates, declarations and Content Credentials."""
    from grainscope.batch import for_each_photo
    from grainscope.photo.certificates import read_trust_list
    from grainscope.photo.inspection import inspect_file
    from grainscope.video.formats import is_video_file

    def read(at: int, progress: Progress) -> dict[str, Any]:
        if not is_video_file(paths[at]):
            return inspect_file(paths[at], gps, certificates)
        from grainscope.case.videos.inspection import inspect_video

        return inspect_video(paths[at], gps, certificates, timeline, progress)

    certificates = read_trust_list(trust_list) if trust_list else ""
    paths = _files_in(sources)
    records: dict[int, dict[str, Any]] = {}
    printed = 0
    for index, record in for_each_photo(paths, read, jobs):
        records[index] = record
        while printed in records:
            if problem := records[printed]["problem"]:
                complain(f"{paths[printed]}: {problem}")
            elif not as_json:
                _print(records[printed])
            printed += 1
    if as_json:
        print(json.dumps([records[index] for index in range(len(paths))], indent=2))
    raise typer.Exit(int(any(record["problem"] for record in records.values())))


def _files_in(sources: list[Path]) -> list[Path]:
    """Find at least one photo or video. Whatever is skipped is named."""
    from grainscope.photo import find_photos
    from grainscope.video.formats import is_video_file

    paths, others = find_photos(sources)
    for path in others:
        if is_video_file(path):
            paths.append(path)
        else:
            note(f"skipped, not an image or a video: {path}")
    if not paths:
        raise GrainscopeError("No image or video was found.")
    return paths


def _print(record: dict[str, Any]) -> None:
    say(record["path"])
    for name, lines in _rows(record):
        for number, line in enumerate(filter(None, lines)):
            say(f"  {'' if number else name:{NAME_WIDTH}}{line}")
    say("")


def _rows(record: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    from grainscope.photo.metadata.position import Position

    yield "File", [f"{record['format']}, {record['width']} × {record['height']}", *record["remarks"]]
    yield "Camera", [record["camera"]]
    yield "Software", [record["software"]]
    if "position" in record:
        yield "Position", [str(Position(**record["position"])) if record["position"] else "none recorded"]
    origins = [f"{each['words']}. {each['basis']}" for each in record["origin_details"]]
    yield "Built", origins or ["like no writer that is known"]
    yield "Name", [record["name_suggests"]]
    width = max((len(each["time"]) for each in record["times"]), default=0)
    yield "Times", [f"{each['time']:{width}}  {each['source']}" for each in record["times"]]
    yield "Carries", record["carried"]
    details = record["credential_details"]
    signed = details["signer"] and f"signed by {details['signer']} {details['signed']}".strip()
    yield "Credentials", [details["words"], *details["problems"], signed, *details["actions"], details["address"]]
    yield "Not signed", details["unsigned"]
    yield "Observations", [f"{each['title']}. {each['statement']}" for each in record["observations"]] or ["none"]
    yield "Streams", [f"{each['sha256']}  {each['kind']}, {each['codec']}" for each in record.get("streams", ())]
    for number, track in enumerate(record.get("timelines", ()), 1):
        yield f"Leads {number}" if number > 1 else "Leads", [each["words"] for each in track["leads"]] or ["none"]
    for question, answer in record.get("answers", {}).items():
        yield question.capitalize(), [answer["statement"]]


def learn_origin(
    key: Annotated[str, typer.Argument(metavar="KEY", help="Such as whatsapp, camera, or a new one.")],
    sources: Files,
    kind: Annotated[
        Literal["messenger", "screenshot", "editor"], typer.Option(help="What a new origin is.")
    ] = "messenger",
    name: Annotated[str, typer.Option(metavar="TEXT", help="What a new origin is called in reports.")] = "",
) -> None:
    """Learn the laboratory's own signatures of an origin, from files that are known to have it.

    They replace those learnt under this key before.
    """
    from grainscope.photo import UnreadablePhoto
    from grainscope.photo.origin.names import Kind, kind_of
    from grainscope.photo.origin.signatures import as_json, learn, own_folder, sample_of
    from grainscope.photo.reading import opened, read_file
    from grainscope.runtime.outputs import whole_or_nothing
    from grainscope.runtime.text import counted
    from grainscope.video.formats import is_video_file

    if not re.fullmatch(r"[a-z][a-z0-9_]{1,39}", key):
        raise SettingsError("A key has 2 to 40 small letters, digits or underscores, and starts with a letter.")
    samples = []
    for path in _files_in(sources):
        try:
            if is_video_file(path):
                from grainscope.video import origin

                with opened(path) as file:
                    samples.append(origin.sample_of(file, key, kind_of(key) or Kind(kind), name))
                continue
            samples.append(sample_of(read_file(path), key, kind_of(key) or Kind(kind), name))
        except UnreadablePhoto as error:
            raise GrainscopeError(f"{path}: {error}") from error
        if "layout" not in samples[-1].traits:
            raise GrainscopeError(f"{path}: a {samples[-1].traits['format']} file has no structure to learn.")
    signatures, target = learn(samples), own_folder() / f"origin-{key}.json"
    target.parent.mkdir(parents=True, exist_ok=True)
    with whole_or_nothing(target) as file:
        file.write(as_json(signatures).encode())
    say(f"Learnt {counted(len(signatures), 'signature')} from {counted(len(samples), 'file')}: {target}")
