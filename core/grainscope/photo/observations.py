"""Plain observations about a file. They describe its history; none is a finding, and none changes an outcome."""

from collections.abc import Iterator
from dataclasses import dataclass

from grainscope.model.orientation import upright_shape
from grainscope.photo.carried.in_items import is_cropped
from grainscope.photo.containers.heif import Heif
from grainscope.photo.credentials import Credentials, CredentialState
from grainscope.photo.dates.conflicts import changed_later, conflicts
from grainscope.photo.dates.times import Time
from grainscope.photo.declarations import Declaration, Extent, declaration
from grainscope.photo.evidence import FileEvidence
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.model import Photo
from grainscope.photo.programs import editors, quoted

CUT_OFF = "Cut off or damaged"
CHANGED = "Changed since signing"
DATES_CONFLICT = "Dates conflict"
DECLARES = "Declares itself"

TOPICS = {
    "cut_off": CUT_OFF,
    "generated": "Declared AI-generated",
    "thumbnail": "Thumbnail differs",
    "credentials": "Credentials invalid",
    "date_conflict": DATES_CONFLICT,
    "trimmed": "Trimmed",
    "editor": "Saved by an editor",
    "structure": "Not built as its camera builds",
    "cropped": "Shown cropped",
    "size": "Size differs",
    "dates": "Changed later",
    "trailer": "Data after the image",
    "certificate": "Certificate not accepted",
    "broken": "Metadata damaged",
    "no_camera": "No camera recorded",
}
"""Every key, the most telling first, with a label for menus."""

_DECLARED = {
    Extent.WHOLLY: f"{DECLARES} AI-generated",
    Extent.PARTLY: f"{DECLARES} partly AI-generated",
    Extent.POSSIBLY: f"{DECLARES} possibly AI-generated",
}


@dataclass(frozen=True)
class Observation:
    key: str
    title: str
    """A few words, for a table."""
    statement: str
    """What the file records, then the ordinary reasons for it. It never holds a position."""


def observe(photo: Photo, evidence: FileEvidence, thumbnail_differs: bool) -> list[Observation]:
    """The most telling first."""
    found = [
        *_of_picture(photo, evidence, thumbnail_differs),
        *of_declarations(declaration(photo.data, evidence.metadata, evidence.credentials), evidence.credentials),
        *_of_writer(photo, evidence),
        *of_dates(evidence.times, evidence.metadata),
        *_of_trailer(evidence),
    ]
    return sorted(found, key=lambda each: list(TOPICS).index(each.key))


def _of_picture(photo: Photo, evidence: FileEvidence, thumbnail_differs: bool) -> Iterator[Observation]:
    if photo.jpeg and photo.missing is not None:
        yield Observation(
            "cut_off",
            CUT_OFF,
            "The file does not hold the whole picture. Recovery from a disk and interrupted transfers both do this.",
        )
    if thumbnail_differs:
        yield Observation(
            "thumbnail",
            "Thumbnail shows something else",
            "The thumbnail embedded in the file differs from the photo. Programs that crop, filter or retouch a photo "
            "often keep the old thumbnail, and some cameras stamp a date on only one of the two.",
        )
    shapes = [photo.shape]
    if photo.format in ("HEIC", "AVIF"):
        layout = Heif(photo.data)
        shapes += [layout.shape, layout.shown_shape]
        if is_cropped(layout, photo.format):
            stored, shown = (" × ".join(map(str, upright_shape(each, photo.orientation)[::-1])) for each in shapes[1:])
            yield Observation(
                "cropped",
                "Shown cropped",
                f"The file stores {stored} pixels, and is shown cropped to {shown}. Viewers hide the rest. "
                "Programs crop so to avoid compressing the picture again.",
            )
    recorded = evidence.metadata.recorded_size
    if recorded and photo.format != "RAW" and sorted(recorded) not in map(sorted, shapes):
        yield Observation(
            "size",
            "Size differs from the recorded size",
            f"The metadata records {recorded[0]} × {recorded[1]} pixels, and the photo has {photo.shape[1]} × "
            f"{photo.shape[0]}. Resizing for sharing and cropping both do this.",
        )


def of_declarations(declared: Declaration | None, credentials: Credentials) -> Iterator[Observation]:
    if declared:
        yield Observation(
            "generated",
            _DECLARED[declared.extent],
            f"The file {declared.evidence}. This is the file's own declaration, which can be added or removed at will.",
        )
    if credentials.state is CredentialState.INVALID:
        title = CHANGED if credentials.changed else "Content Credentials cannot be checked"
        yield Observation("credentials", title, credentials.meaning)
    elif credentials.state is CredentialState.CERTIFICATE:
        statement = f"{credentials.meaning} {credentials.problems[0]}"
        yield Observation("certificate", "Signer's certificate is not accepted", statement)


def _of_writer(photo: Photo, evidence: FileEvidence) -> Iterator[Observation]:
    metadata = evidence.metadata
    if names := editors(metadata):
        yield Observation(
            "editor",
            "Saved by an editor",
            f"The metadata names {quoted(names)}. Such programs are also used just to convert, turn or resize.",
        )
    if evidence.foreign_writer:
        yield Observation(
            "structure",
            "Not built as its camera builds files",
            f"The metadata names a camera, and the file is built as {evidence.foreign_writer} builds files, unlike "
            "the known originals of that maker. Any program that saves a photo again and keeps its metadata does "
            "this, as do photo services, and some camera apps and untried models.",
        )
    if metadata.broken:
        yield Observation(
            "broken",
            "Metadata is damaged",
            f"Part of the metadata could not be read ({', '.join(metadata.broken)}). "
            "Faulty software is the usual cause.",
        )
    elif not metadata.make and not metadata.model and photo.format != "RAW":
        yield Observation(
            "no_camera",
            "No camera recorded",
            "The metadata names no camera. Messengers, websites and screenshots ordinarily leave none.",
        )


def of_dates(times: tuple[Time, ...], metadata: Metadata) -> Iterator[Observation]:
    if found := list(conflicts(times, metadata)):
        yield Observation(
            "date_conflict",
            DATES_CONFLICT,
            f"{' '.join(found)} No time zone explains this. A clock that was set wrongly does, "
            "as does a date that was changed afterwards.",
        )
    if changed_later(metadata.taken, metadata.modified):
        yield Observation(
            "dates",
            "Recorded as changed later",
            f"The metadata records the photo as taken at {metadata.taken} and the file as changed at "
            f"{metadata.modified}. Importing, turning or tagging a photo can set the second time.",
        )


def _of_trailer(evidence: FileEvidence) -> Iterator[Observation]:
    if (trailer := evidence.trailer) and not trailer.expected:
        yield Observation(
            "trailer",
            "Carries an unlisted picture" if trailer.unlisted_picture else "Data after the end of the image",
            f"{trailer.size:,} bytes follow the end of the image, and hold {trailer.content}. Many cameras and phones "
            "keep previews, a motion photo's video or records of their own there, and file recovery leaves remnants.",
        )
