"""Unsorted reference photos as cameras, and any photo tried against those."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grainscope.camera import METHOD
from grainscope.camera.clusters import QUARTERS, Cluster, Rules
from grainscope.camera.correlation import Plane
from grainscope.camera.enrolment import AGREEMENT
from grainscope.camera.fingerprint import Reference
from grainscope.camera.grouping import gather
from grainscope.camera.localisation import agreements
from grainscope.camera.matching import Pattern
from grainscope.camera.noise import Noise, extract_noise, obstacle, turned
from grainscope.camera.results import Cause, Match, Shape, comparable, size_words
from grainscope.camera.scenes import Sketch, same_scenes, sketch
from grainscope.camera.sources import Source
from grainscope.detectors.sensor.contract import Compared
from grainscope.model.orientation import as_stored, inverse
from grainscope.photo import Photo, UnreadablePhoto
from grainscope.photo.formats import SIGNATURE_BYTES, require_format
from grainscope.photo.header import claimed_shape
from grainscope.photo.metadata.record import Metadata
from grainscope.photo.reading import opened, read_file
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, part, unwatched

UNVOUCHED = Rules(AGREEMENT, least_likeness=0.3, distinct_scenes=True)
"""Nobody says that these photos are one camera's, so a second device of the model and a burst must be kept out."""
FEWEST_REFERENCES = 3
"""Two photos can agree because they are versions of each other."""
MORE_WOULD_HELP = "More originals from the camera that took it, at the same size, lens and zoom, would help."


class Kind(NamedTuple):
    """What files say of themselves. Only photos of one kind can be one camera's references."""

    model: str
    shape: Shape
    """With the long side across."""


@dataclass(frozen=True, eq=False)
class Camera:
    """A fingerprint, with what it takes to leave a reference out of it again."""

    name: str
    pattern: Pattern
    """The sum of the references' noise."""
    energy: Plane
    """The sum of their separate energies, for each cell."""
    references: tuple[Reference, ...]
    quarters: tuple[int, ...]
    """The turns anticlockwise that bring each, as stored, into line."""
    sketches: Sketch
    sources: Sequence[Source]

    def places_of(self, photo: Photo) -> list[int]:
        """The references that would agree with a photo by its scene: itself, its versions and its burst."""
        own = [place for place, each in enumerate(self.references) if each.sha256 == photo.sha256]
        return sorted({*own, *same_scenes(photo.shared(sketch), self.sketches)})

    def without(self, places: Sequence[int], photo: Photo, noise: Noise) -> "Camera":
        """The camera as if these references had never been given. One of them may be `photo`."""
        if not places:
            return self
        total, energy = self.pattern.values.copy(), self.energy.copy()
        for place in places:
            own = noise if self.references[place].sha256 == photo.sha256 else extract_noise(self.sources[place].load())
            one = Cluster.of(place, own)
            turns = (self.quarters[place] - one.turns[place]) % 4
            total -= turned(one.total, QUARTERS[turns])
            energy -= np.rot90(one.energy, turns)
        pattern = Pattern(total)
        pattern.repeats = self.pattern.repeats
        kept = [place for place in range(len(self.references)) if place not in places]
        references, quarters = tuple(self.references[at] for at in kept), tuple(self.quarters[at] for at in kept)
        sources = [self.sources[at] for at in kept]
        return Camera(self.name, pattern, energy.clip(0), references, quarters, self.sketches[kept], sources)


class Known(NamedTuple):
    """A camera that is read only if a photo has its shape."""

    shape: Shape
    camera: Callable[[], Camera]


@dataclass(frozen=True)
class Cameras:
    """Called with a photo, it gives the `sensor` test what it needs."""

    known: Sequence[Known]

    @classmethod
    def of(cls, cameras: Sequence[Camera]) -> "Cameras":
        return cls([Known(each.pattern.shape, partial(cameras.__getitem__, at)) for at, each in enumerate(cameras)])

    def __call__(self, photo: Photo, progress: Progress = unwatched) -> Compared:
        if not any(comparable(photo.shape, each.shape) for each in self.known):
            return Compared(f"No fingerprint fits its size, {size_words(photo.upright_shape)}. {MORE_WOULD_HELP}")
        return self.compare(photo, extract_noise(photo, progress=part(progress, 0, 0.6)), progress)

    def compare(self, photo: Photo, noise: Noise, progress: Progress = unwatched) -> Compared:
        """Find the camera whose fingerprint the photo's noise fits best, and measure that fit cell by cell."""
        fitting = [each for each in self.known if comparable(photo.shape, each.shape)]
        if cause := obstacle(noise):
            return Compared(cause.words)
        tried: list[_Tried] = []
        for number, each in enumerate(fitting):
            progress(0.6 + 0.3 * number / len(fitting))
            tried += filter(None, [_tried(photo, noise, each.camera())])
        if not tried:
            return Compared(f"Nearly all references of its size show this same scene. {MORE_WOULD_HELP}")
        camera, found = max(
            tried,
            key=lambda each: (
                bool(each.match.matched),
                each.match.model_only and not each.match.matched,
                each.match.best_pce,
            ),
        )
        facts = {"method": METHOD, "match": found.to_json(), "cameras_tried": len(tried), "closest": camera.name}
        if not found.matched and found.cause is not Cause.SHARED_ONLY:  # A shared pattern still shows a paste.
            fingerprints = counted(len(tried), "fingerprint")
            return Compared(f"It matches none of the {fingerprints} of its shape. {MORE_WOULD_HELP}", (), facts)
        used = camera.references
        facts["references"] = [each._asdict() for each in used]
        facts |= {"camera": camera.name} if found.matched else {}
        related = " or of a related device" * found.model_only
        whose = f"the fingerprint of {camera.name}{related}, from {counted(len(used), 'photo')}"
        if found.scale < 1:
            return Compared(f"It carries {whose}, but resizing left too little of it to test regions.", (), facts)
        energy = as_stored(camera.energy, found.turn)
        pattern = turned(camera.pattern.values, inverse(found.turn))
        return Compared(f"It carries {whose}.", tuple(agreements(photo, noise, pattern, energy)), facts)


class _Tried(NamedTuple):
    camera: Camera
    match: Match


def _tried(photo: Photo, noise: Noise, camera: Camera) -> _Tried | None:
    left_out = camera.places_of(photo)
    if len(camera.references) - len(left_out) < FEWEST_REFERENCES - 1:
        return None
    is_reference = any(each.sha256 == photo.sha256 for each in camera.references)
    camera = camera.without(left_out, photo, noise)
    found = camera.pattern.as_whole_frame(noise, is_reference)
    return _Tried(camera, found) if found else None


def sort_kind(sources: Sequence[Source], progress: Progress = unwatched) -> list[Camera]:
    """The cameras among photos of one kind, largest first and not yet named."""
    grouping = gather(sources, UNVOUCHED, progress)
    return [
        Camera(
            "",
            Pattern(cluster.total),
            cluster.energy,
            tuple(Reference(sources[index].name, grouping.hashes[index]) for index in cluster.summed),
            tuple(cluster.turns[index] for index in cluster.summed),
            np.array([grouping.sketches[index] for index in cluster.summed]),
            [sources[index] for index in cluster.summed],
        )
        for cluster in grouping.clusters
        if len(cluster.summed) >= FEWEST_REFERENCES
    ]


def sort_files(
    references: Sequence[Path], wanted: Sequence[Path] | None = None, progress: Progress = unwatched
) -> list[Camera]:
    """The cameras among any mix of photos: all, or those that could have taken one of the `wanted` photos."""
    kinds: dict[Kind, list[Source]] = defaultdict(list)
    shapes = {_shape(path) for path in wanted or ()}
    for path in references:
        shape = _shape(path)
        if wanted is None or (0, 0) in (shape, *shapes) or any(comparable(each, shape) for each in shapes):
            kinds[Kind(_model(path), shape)].append(Source.of_file(path))
    worthwhile = {kind: sources for kind, sources in kinds.items() if len(sources) >= FEWEST_REFERENCES}
    cameras: list[Camera] = []
    done, count = 0, sum(map(len, worthwhile.values()))
    for kind, sources in worthwhile.items():
        for camera in sort_kind(sources, part(progress, done / count, (done + len(sources)) / count)):
            cameras.append(replace(camera, name=f"Camera {len(cameras) + 1}" + f" ({kind.model})" * bool(kind.model)))
        done += len(sources)
    return cameras


def _shape(path: Path) -> Shape:
    """As the header claims it, with the long side across; (0, 0) if it does not tell."""
    try:
        with opened(path) as stream:
            shape = claimed_shape(stream, require_format(stream.read(SIGNATURE_BYTES)))
    except UnreadablePhoto:
        return 0, 0
    return min(shape), max(shape)


def _model(path: Path) -> str:
    try:
        return Metadata(read_file(path)).model
    except UnreadablePhoto:
        return ""
