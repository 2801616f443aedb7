"""Which camera or program writes videos that are built like this one."""

from collections.abc import Iterator, Sequence
from typing import IO

from grainscope.photo.origin.matching import Origin
from grainscope.photo.origin.names import Kind, kind_of, label
from grainscope.photo.origin.signatures import Catalogue, Sample, Signature
from grainscope.photo.origin.traits import Traits
from grainscope.runtime.text import counted
from grainscope.video.container import Container, read_container
from grainscope.video.marks import marks_in
from grainscope.video.metadata import VideoMetadata
from grainscope.video.traits import read_traits

_CAMCORDER = b"\x47\x40\x1f"
"""How the packet starts that holds a transport stream's selection table."""
_MAKERS_BOXES = {"CNTH", "CNCV", "NCDT", "PANA", "FIRM", "MVTG", "PENT", "OLYM", "TAGS", "LEIC", "RICO", "AMBA"}


def match_origins(container: Container, metadata: VideoMetadata, catalogue: Catalogue) -> tuple[Origin, ...]:
    """List the likeliest first. A camera is named only if nothing marks a program, whatever the camera's tags say."""
    found: dict[str, Origin] = {}
    for key, basis in marks_in(container, metadata):
        found.setdefault(key, Origin(key, f"as {label(key)} writes", basis))
    traits = read_traits(container)
    if not found and (basis := _as_a_camera(container, metadata, traits, catalogue.of_videos)):
        return (Origin("camera", "as a camera writes", basis),)
    if "ffmpeg" in found:
        found.pop("x264", None)
    fits = list(_programs(traits, catalogue.of_videos, exactly=bool(found)))
    for origin in fits[:1] if not found else ():
        found[origin.key] = origin
    # The laboratory may know which program it is that uses a library.
    own = {each.origin for each in catalogue.of_videos if each.own}
    found |= {each.key: each for each in fits if each.key in own and each.key not in found}
    return tuple(sorted(found.values(), key=lambda each: kind_of(each.key) is Kind.LIBRARY))


def sample_of(file: IO[bytes], origin: str, kind: Kind, name: str = "") -> Sample:
    return Sample(origin, kind, read_traits(read_container(file)), "" if kind is Kind.CAMERA else name)


def _as_a_camera(container: Container, metadata: VideoMetadata, traits: Traits, known: Sequence[Signature]) -> str:
    """Say what shows it to be a camera's original, if anything does."""
    # An AVCHD record lies in the stream, so it outlives a change of container; a camcorder's own table does not.
    records = [each for each in metadata.records if each.source != "AVCHD record" or _CAMCORDER in container.head]
    boxes = {box.name for box in container.boxes["moov/udta"].children}
    if records or boxes & _MAKERS_BOXES or metadata.exif.directories or metadata.make == "DJI":
        return "It holds its maker's own records, which programs drop when they write a video anew."
    alike = sum(each.files for each in known if each.kind is Kind.CAMERA and not _differing(traits, each))
    return f"It is built like {counted(alike, 'original')}. Apps that record can build alike." if alike else ""


def _programs(traits: Traits, known: Sequence[Signature], exactly: bool) -> Iterator[Origin]:
    """Yield the programs whose signatures fit, or differ only in the phone's encoder. The closest comes first."""
    fits = [(each, _differing(traits, each)) for each in known if each.kind is not Kind.CAMERA]
    fits = [(each, off) for each, off in fits if len(off) <= (not exactly) and set(off) <= {"parameter sets"}]
    for each, off in sorted(fits, key=lambda fit: (fit[0].kind is Kind.LIBRARY, len(fit[1]), -fit[0].files)):
        name, samples = (
            each.label or label(each.origin),
            counted(each.files, "sample") + " of the laboratory's" * each.own,
        )
        if off:
            yield Origin(
                each.origin, f"close to what {name} writes", f"It is built like {samples}, except in: {off[0]}."
            )
        else:
            yield Origin(
                each.origin, f"as {name} writes", f"It is built like {samples}. Other programs can build alike."
            )


def _differing(traits: Traits, signature: Signature) -> list[str]:
    return [name for name, value in signature.traits.items() if traits.get(name) != value]
