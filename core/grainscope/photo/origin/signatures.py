"""Signatures: the traits of files whose origin is known. They are learnt from samples, and kept as JSON."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from grainscope.errors import GrainscopeError
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.origin.names import Kind
from grainscope.photo.origin.traits import BUILD, SIZE, Traits, read_traits
from grainscope.photo.structure import read_structure
from grainscope.runtime.laboratory import laboratory_folder
from grainscope.runtime.text import read_text

UNKNOWN = ""
"""The origin of files from anywhere. They tell how common a structure is."""
USUAL_SIZE_FILES = 2
"""A longer side that recurs in a messenger's or a screen's files is its limit, or the screen."""
_OF_A_CAMERA = ("format", "layout", "head", "Huffman tables", "quantisation", "camera")
_OF_A_LIBRARY = tuple(name for name in BUILD if name not in ("head", "camera", "subsampling"))
_OF_A_VIDEO_PROGRAM = ("format", "writer", "brands", "records", "device")
_OF_VIDEO = {
    Kind.CAMERA: ("format", "writer", "index", "finish", "device", "shape", "pace", "bit rate"),
    Kind.MESSENGER: (*_OF_A_VIDEO_PROGRAM, "size", "layout", "parameter sets"),
    Kind.SCREENSHOT: (*_OF_A_VIDEO_PROGRAM, "shape"),
    Kind.EDITOR: (*_OF_A_VIDEO_PROGRAM, "finish"),
}


@dataclass(frozen=True)
class Signature:
    origin: str
    kind: Kind
    traits: Mapping[str, str]
    """A trait that is left out may have any value."""
    files: int = 1
    label: str = ""
    """A camera's maker; or the name of an origin that Grainscope has none for."""
    sizes: tuple[int, ...] = ()
    """Longer sides that recur."""
    models: int = 0
    """How many of this maker's models were seen in all."""
    own: bool = False
    """Whether it is the laboratory's."""


class Sample(NamedTuple):
    origin: str
    kind: Kind
    traits: Traits
    label: str = ""
    model: str = ""


def maker_of(metadata: Metadata) -> str:
    """One word, since `NIKON` and `NIKON CORPORATION` are one maker."""
    return next(iter((metadata.make or metadata.model).split()), "").strip(",").capitalize()


def sample_of(data: bytes, origin: str, kind: Kind, label: str = "") -> Sample:
    metadata = Metadata(data)
    traits = read_traits(data, metadata, read_structure(data))
    if kind is Kind.CAMERA:
        return Sample("camera", kind, traits, maker_of(metadata), metadata.model)
    return Sample(origin, kind, traits, label)


def as_a_camera_writes(traits: Mapping[str, str]) -> Traits:
    """Most cameras choose their tables for each photo, so only their being libjpeg's or not is kept."""
    kept = {name: traits[name] for name in _OF_A_CAMERA if name in traits}
    return kept | ({"quantisation": "own"} if kept.get("quantisation", "libjpeg") != "libjpeg" else {})


def learn(samples: Iterable[Sample]) -> list[Signature]:
    groups: dict[tuple[str, Kind, str, str], list[Sample]] = defaultdict(list)
    sides: dict[str, Counter[int]] = defaultdict(Counter)
    models: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        groups[sample.origin, sample.kind, sample.label, json.dumps(_kept(sample))].append(sample)
        if sample.kind in (Kind.MESSENGER, Kind.SCREENSHOT) and SIZE in sample.traits:
            sides[sample.origin][int(sample.traits[SIZE])] += 1
        if sample.model:
            models[sample.label].add(sample.model)
    signatures = []
    for (origin, kind, label, traits), group in sorted(groups.items()):
        seen = {int(sample.traits.get(SIZE, 0)) for sample in group}
        sizes = tuple(sorted(side for side in seen if sides[origin][side] >= USUAL_SIZE_FILES))
        signatures.append(Signature(origin, kind, json.loads(traits), len(group), label, sizes, len(models[label])))
    return signatures


def _is_of_video(traits: Mapping[str, str]) -> bool:
    return "writer" in traits


def _kept(sample: Sample) -> Traits:
    if _is_of_video(sample.traits):
        names = _OF_VIDEO.get(sample.kind, _OF_A_VIDEO_PROGRAM)
        kept = {name: sample.traits[name] for name in names if name in sample.traits}
        if kept.get("finish") == "as recorded":  # That tells it from an export at any bit rate.
            kept.pop("bit rate", None)
        # Apps shrink videos with the camera's own library, so a thrifty original needs more to tell it by.
        return kept | ({"brands": sample.traits["brands"]} if kept.get("bit rate") == "low" else {})
    if sample.kind is Kind.CAMERA:
        return as_a_camera_writes(sample.traits)
    if sample.kind is Kind.LIBRARY and sample.origin != UNKNOWN:
        free = ("layout",) if sample.traits["format"] == "PNG" else ()  # The caller chooses a PNG's chunks.
        return {name: value for name, value in sample.traits.items() if name in _OF_A_LIBRARY and name not in free}
    return {name: value for name, value in sample.traits.items() if name != SIZE}


def as_json(signatures: Sequence[Signature]) -> str:
    """One on each line, without the fields that are empty."""
    rows = ({name: value for name, value in asdict(each).items() if value or name == "origin"} for each in signatures)
    return "[\n" + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]\n"


def from_json(text: str) -> tuple[Signature, ...]:
    return tuple(
        Signature(**row | {"kind": Kind(row["kind"]), "traits": {**row["traits"]}, "sizes": (*row.get("sizes", ()),)})
        for row in json.loads(text)
    )


def own_folder() -> Path:
    return laboratory_folder() / "signatures"


class Catalogue:
    """Signatures to match files with. It is equal only to itself, so it is quick to use as a key."""

    def __init__(self, signatures: Iterable[Signature]) -> None:
        every = tuple(signatures)
        self.signatures = tuple(each for each in every if not _is_of_video(each.traits))
        self.of_videos = tuple(each for each in every if _is_of_video(each.traits))
        self.sizes = {str(size) for each in self.signatures for size in each.sizes}


def known_signatures() -> Catalogue:
    """Those that come with Grainscope, and the laboratory's as they are now."""
    folder = own_folder()
    own = sorted(folder.glob("*.json")) if folder.is_dir() else ()
    return _catalogue(tuple((path, path.stat().st_mtime_ns) for path in own))


@lru_cache(maxsize=1)
def _catalogue(own: tuple[tuple[Path, int], ...]) -> Catalogue:
    return Catalogue([*_shipped(), *(each for path, _ in own for each in _own(path))])


def _shipped() -> tuple[Signature, ...]:
    tables = (files("grainscope_resources") / name for name in ("signatures.json", "video_signatures.json"))
    return tuple(each for table in tables for each in from_json(table.read_text("utf-8")))


def _own(path: Path) -> tuple[Signature, ...]:
    try:
        return tuple(replace(each, own=True) for each in from_json(read_text(path)))
    except (GrainscopeError, ValueError, TypeError, KeyError) as error:
        logging.getLogger(__name__).warning("The signatures in %s cannot be read, and are not used: %r", path, error)
        return ()
