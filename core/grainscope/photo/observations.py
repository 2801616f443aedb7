"""Plain observations about a file. They describe its history; none is a finding, and none changes an outcome."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from grainscope.photo.credentials import Credentials, CredentialState
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.model import Photo
from grainscope.photo.structure import Structure

SAME_MOMENT = timedelta(minutes=5)
"""A camera may take this long to finish a long exposure or a night photo."""
CUT_OFF = "Cut off or damaged"

_EDITORS = re.compile(
    r"photoshop|lightroom|camera raw|adobe (express|bridge|imageready|fireworks|illustrator)|\bgimp\b|paint\.net"
    r"|paint ?shop|pixelmator|affinity|snapseed|picsart|facetune|meitu|\bcanva\b|photopea|pixlr|\bfotor\b|\bvsco"
    r"|luminar|capture one|capture nx|viewnx|digital photo professional|\bdxo\b|darktable|rawtherapee|\bkrita\b"
    r"|digikam|shotwell|acdsee|acd systems|irfanview|xnview|faststone|photoscape|picasa|iphoto|^photos \d|^aperture"
    r"|windows (live )?photo|photo ?editor|imagemagick|graphicsmagick|graphicconverter|gd-jpeg|topaz|\bcorel",
    re.IGNORECASE,
)
_GENERATORS = re.compile(
    r"midjourney|dall.?e\b|stable ?diffusion|novelai|adobe firefly|comfyui|invokeai|made with google ai", re.IGNORECASE
)
_GENERATION_SETTINGS = re.compile(r"Steps: \d+, Sampler: |\"class_type\"")
_SOURCE_TYPE = re.compile(r"(composite(?:d?With)?)?trainedAlgorithmicMedia", re.IGNORECASE)
_PROGRAM_FIELDS = ("CreatorTool", "softwareAgent", "Originating program", "Software")


@dataclass(frozen=True)
class Observation:
    key: str
    title: str
    """A few words, for a table."""
    statement: str
    """What the file records, then the ordinary reasons for it. It never holds a position."""


def observe(
    photo: Photo, metadata: Metadata, structure: Structure, credentials: Credentials, thumbnail_differs: bool
) -> Iterator[Observation]:
    """The most telling first."""
    if photo.jpeg and photo.missing is not None:
        yield Observation(
            "cut_off",
            CUT_OFF,
            "The file does not hold the whole picture. Recovery from a disk and interrupted transfers both do this.",
        )
    yield from _generated(metadata, credentials)
    if thumbnail_differs:
        yield Observation(
            "thumbnail",
            "Thumbnail shows something else",
            "The thumbnail embedded in the file differs from the photo. Programs that crop, filter or retouch a photo "
            "often keep the old thumbnail, and some cameras stamp a date on only one of the two.",
        )
    if credentials.state is CredentialState.INVALID:
        yield Observation("credentials", "Content Credentials are invalid", credentials.state.meaning)
    if editors := [name for name in _programs(metadata) if _EDITORS.search(name)]:
        yield Observation(
            "editor",
            "Saved by an editor",
            f"The metadata names {_quoted(editors)}. Such programs are also used just to convert, turn or resize.",
        )
    yield from _size(photo, metadata)
    yield from _dates(metadata)
    if (trailer := structure.trailer) and not trailer.expected:
        yield Observation(
            "trailer",
            "Data after the end of the image",
            f"{trailer.size:,} bytes follow the end of the image, and hold {trailer.content}. Many cameras and phones "
            "keep previews or records of their own there, and file recovery leaves remnants.",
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


def _programs(metadata: Metadata) -> list[str]:
    fields = (*metadata.xmp, *metadata.iptc, *metadata.texts)
    named = [field.value for field in fields if field.name.endswith(_PROGRAM_FIELDS)]
    # A comment is free text, and may say where a photo was taken: only the program's name is taken from it.
    commented = [
        found[0] for field in metadata.texts if field.name == "Comment" if (found := _EDITORS.search(field.value))
    ]
    return list(dict.fromkeys(name[:80] for name in (metadata.software, *named, *commented) if name))


def _quoted(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names[:3])


def _generated(metadata: Metadata, credentials: Credentials) -> Iterator[Observation]:
    declared = [field.value for field in metadata.xmp if field.name.endswith("DigitalSourceType")]
    sources = [found for text in (*declared, *credentials.actions) if (found := _SOURCE_TYPE.search(text))]
    credits = [field.value[:80] for field in (*metadata.xmp, *metadata.iptc) if field.name == "Credit"]
    programs = [name for name in (*_programs(metadata), *credits, credentials.generator) if _GENERATORS.search(name)]
    free_texts = [text for _, text in metadata.blocks.texts] + [metadata.user_comment]
    if sources:
        evidence = f"gives its source as “{sources[0][0]}”"
    elif programs:
        evidence = f"names {_quoted(programs)}"
    elif any(_GENERATION_SETTINGS.search(text) for text in free_texts):
        evidence = "holds the settings of an image generator"
    else:
        return
    partly = bool(sources) and all(found[1] for found in sources)
    yield Observation(
        "generated",
        "Declares itself partly AI-generated" if partly else "Declares itself AI-generated",
        f"The file {evidence}. This is the file's own declaration, which can be added or removed at will.",
    )


def _size(photo: Photo, metadata: Metadata) -> Iterator[Observation]:
    recorded = metadata.recorded_size
    if recorded and photo.format != "RAW" and sorted(recorded) != sorted(photo.shape):
        yield Observation(
            "size",
            "Size differs from the recorded size",
            f"The metadata records {recorded[0]} × {recorded[1]} pixels, and the photo has {photo.shape[1]} × "
            f"{photo.shape[0]}. Resizing for sharing and cropping both do this.",
        )


def _dates(metadata: Metadata) -> Iterator[Observation]:
    try:
        taken, modified = (datetime.fromisoformat(text[:19]) for text in (metadata.taken, metadata.modified))
        later = modified - taken > SAME_MOMENT
    except (ValueError, TypeError):  # A date is absent or impossible, or only one has a time zone.
        return
    if later:
        yield Observation(
            "dates",
            "Recorded as changed later",
            f"The metadata records the photo as taken at {metadata.taken} and the file as changed at "
            f"{metadata.modified}. Importing, turning or tagging a photo can set the second time.",
        )
