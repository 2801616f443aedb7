"""What is known of a video apart from its frames, in the form that a photo's file has."""

from collections.abc import Iterator
from typing import IO

from grainscope.photo.credentials import Credentials, CredentialState, check_manifest
from grainscope.photo.dates.conflicts import ZONES
from grainscope.photo.dates.times import Event, Time, gather_times
from grainscope.photo.declarations import Extent
from grainscope.photo.observations import CUT_OFF, TOPICS, Observation, of_dates, of_declarations
from grainscope.photo.origin.file_names import name_habit
from grainscope.photo.origin.matching import Origin
from grainscope.photo.origin.names import Kind, kind_of, label
from grainscope.photo.origin.signatures import Catalogue, known_signatures
from grainscope.photo.summary import FileSummary
from grainscope.runtime.text import counted
from grainscope.video.container import Container, read_container
from grainscope.video.edits import Hidden, hidden_frames
from grainscope.video.marks import generation
from grainscope.video.metadata import VideoMetadata
from grainscope.video.origin import match_origins

ROUNDED_OFF = 2
"""Frames at the end. Writers round a track's length, and so hide this many without any trim."""
_C2PA = bytes.fromhex("d8fec3d61b0e483c92975828877ec481")


def summarise_video(
    file: IO[bytes], trust_list: str = "", name: str = "", modified: str = "", signatures: Catalogue | None = None
) -> FileSummary:
    """Read its origin, times and declarations without decoding. `modified` is the file system's time, in ISO form."""
    container = read_container(file)
    metadata = VideoMetadata(container)
    credentials = _credentials(container, trust_list)
    origins = match_origins(container, metadata, signatures or known_signatures())
    declared, generator = generation(metadata, credentials) or (None, "")
    if declared and generator and declared.extent is not Extent.PARTLY:
        made = Origin(generator, f"as {label(generator)} writes", f"The file {declared.evidence}.")
        origins = (made, *(each for each in origins if each.key != "camera"))
    times = (*metadata.times(), *gather_times(b"", metadata, credentials, name, modified))
    observations = [
        *of_declarations(declared, credentials),
        *of_dates(times, metadata),
        *_of_writer(metadata, origins),
        *_of_writing_time(times),
        *_of_end(container),
        *_of_trim(hidden_frames(container.boxes)[0]),
    ]
    habit = name_habit(name)
    return FileSummary(
        make=metadata.make,
        model=metadata.model,
        software=metadata.software,
        taken=metadata.taken,
        digitised=metadata.digitised,
        position=metadata.position,
        observations=tuple(sorted(observations, key=lambda each: list(TOPICS).index(each.key))),
        credentials=credentials,
        origins=origins,
        name_suggests=habit and f"named as {label(habit)} names files",
        times=times,
    )


def _credentials(container: Container, trust_list: str) -> Credentials:
    for box in container.boxes.all("uuid"):
        if box.read(16) == _C2PA:
            manifest = box.read()
            box.file.seek(0)
            return check_manifest(box.file, "video/mp4", manifest, trust_list=trust_list)
    return Credentials(CredentialState.NONE)


def _of_writer(metadata: VideoMetadata, origins: tuple[Origin, ...]) -> Iterator[Observation]:
    last = origins[0] if origins else None
    if last is None or last.key in ("camera", "screen_recording"):
        return
    if kind_of(last.key) is Kind.EDITOR and last.key != "apple_export":
        statement = f"The file is built {last.words}. Such programs are also used just to convert, shorten or shrink."
        yield Observation("editor", "Saved by an editor", statement)
    elif metadata.model and kind_of(last.key) is not Kind.GENERATOR:
        statement = (
            f"The metadata names a camera, but the file is built {last.words}, and is not as that camera left it. "
            "Sharing, trimming or exporting a video on the phone does this, and keeps the camera's tags."
        )
        yield Observation("structure", "Not built as its camera builds files", statement)


def _of_writing_time(times: tuple[Time, ...]) -> Iterator[Observation]:
    taken = next((each for each in times if each.event is Event.TAKEN), None)
    written = next((each for each in times if each.source.startswith("Container")), None)
    if not (taken and written and taken.moment and written.moment):
        return
    if written.moment.replace(tzinfo=None) - taken.moment.replace(tzinfo=None) > ZONES:
        statement = f"The video is dated {taken.text}, and its container was written at {written.text}."
        yield Observation(
            "dates", "Recorded as changed later", f"{statement} Exporting or sharing sets the second time."
        )


def _of_end(container: Container) -> Iterator[Observation]:
    if missing := sum(each.missing for each in container.boxes.all("mdat")):
        statement = f"The file ends {counted(missing, 'byte')} before its frames do."
        yield Observation(
            "cut_off", CUT_OFF, f"{statement} Recovery from a disk and interrupted transfers both do this."
        )


def _of_trim(hidden: Hidden) -> Iterator[Observation]:
    if hidden.before or hidden.between or hidden.after > ROUNDED_OFF:
        places = zip(hidden[:3], ("before the first frame shown", "between those shown", "after the last"), strict=True)
        yield Observation(
            "trimmed",
            "Trimmed without re-encoding",
            f"The file holds {counted(hidden.frames, 'frame')} ({hidden.seconds:.2f} s) that players do not show: "
            f"{', '.join(f'{count:,} {place}' for count, place in places if count)}. Trimming on a phone "
            "does this, and some recorders hide their first moments.",
        )
