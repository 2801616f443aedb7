"""Sort photos by likely sensor with no references, by the correlation of their noise (Caldelli et al. 2010)."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from math import isqrt
from typing import NamedTuple

import numpy as np

from grainscope.camera.clusters import WAITING_BYTES, Cluster, Gathering, Rules
from grainscope.camera.noise import extract_noise, obstacle, without_repeats
from grainscope.camera.results import THRESHOLD, Cause, grouped_words
from grainscope.camera.scenes import Sketch, sketch
from grainscope.camera.sources import Source, in_order
from grainscope.errors import GrainscopeError
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, part, unwatched

SMALLEST_PATCH = 512


@dataclass
class Grouping:
    """Photos are given by their place in the list of sources."""

    groups: list[list[int]] = field(default_factory=list)
    """Of two photos or more, largest first."""
    alone: list[int] = field(default_factory=list)
    """Their noise is like no other photo's of their size. That does not show that the sensor is another."""
    not_testable: dict[int, Cause] = field(default_factory=dict)
    failed: dict[int, str] = field(default_factory=dict)
    turns: dict[int, int] = field(default_factory=dict)
    """Quarter turns anticlockwise that bring a photo, as stored, into line with the rest of its group."""
    clusters: list[Cluster] = field(default_factory=list)
    """Each group's summed noise."""
    hashes: dict[int, str] = field(default_factory=dict)
    sketches: dict[int, Sketch] = field(default_factory=dict)

    def group_of(self, index: int) -> int | None:
        """Counted from 1."""
        return next((number for number, group in enumerate(self.groups, 1) if index in group), None)

    def outcome(self, index: int) -> str:
        kinds: dict[str, Container[int]] = {
            "failed": self.failed,
            "not_testable": self.not_testable,
            "alone": self.alone,
        }
        return next((name for name, members in kinds.items() if index in members), "grouped")

    def cause(self, index: int) -> Cause:
        """Why a photo is in no group."""
        return Cause.UNREADABLE if index in self.failed else self.not_testable.get(index, Cause.UNLIKE_OTHERS)

    def reason(self, index: int) -> str:
        if number := self.group_of(index):
            return grouped_words(number)
        return self.failed.get(index) or self.cause(index).words


class _Read(NamedTuple):
    cluster: Cluster
    size: tuple[int, ...]
    sha256: str
    sketch: Sketch


def group_photos(sources: Sequence[Source], progress: Progress = unwatched) -> Grouping:
    """Compare every two photos of one size. The more there are, the smaller the middle part that stands for each."""
    side = max(SMALLEST_PATCH, isqrt(WAITING_BYTES // max(1, len(sources))))
    return gather(sources, Rules(THRESHOLD), progress, side)


def gather(sources: Sequence[Source], rules: Rules, progress: Progress = unwatched, side: int = 0) -> Grouping:
    """Group photos by the middle `side` pixels each way, or the whole. A photo that cannot be read fails alone."""
    grouping, counts = Grouping(), Counter[tuple[int, ...]]()
    by_size: dict[tuple[int, ...], Gathering] = defaultdict(lambda: Gathering(rules))
    firsts: dict[str, int] = {}

    def read(index: int) -> _Read | None:
        try:
            photo = sources[index].load()
        except GrainscopeError as error:
            grouping.failed[index] = str(error)
            return None
        noise = extract_noise(photo, _centre(photo, side) if side else np.s_[:, :])
        if cause := obstacle(noise):
            grouping.not_testable[index] = cause
            return None
        if side:  # Nothing here keeps models apart, and related ones share what repeats.
            noise = np.rint(without_repeats(noise)).clip(-127, 127).astype(np.int8)
        return _Read(Cluster.of(index, noise), tuple(sorted(photo.shape)), photo.sha256, sketch(photo))

    sizes = {}
    for index, photo in in_order(read, range(len(sources)), part(progress, 0, 0.9)):
        if photo:
            sizes[index], grouping.hashes[index], gathering = photo.size, photo.sha256, by_size[photo.size]
            counts[photo.size] += 1
            if firsts.setdefault(photo.sha256 or str(index), index) == index and gathering.is_new_scene(photo.sketch):
                grouping.sketches[index] = photo.sketch
                gathering.add(photo.cluster)
                for each in by_size.values() if not side else ():
                    each.make_room(WAITING_BYTES // len(by_size))
    again = [index for each in by_size.values() if each.grown for index in each.let_go]
    for _, photo in in_order(read, again, part(progress, 0.9, 1)):
        if photo:
            by_size[photo.size].add(photo.cluster, may_wait=False)
    for gathering in by_size.values():
        gathering.settle()

    clusters = [cluster for each in by_size.values() for cluster in each.clusters]
    homes = {index: cluster for cluster in clusters for index in cluster.turns}
    for index, sha256 in grouping.hashes.items():  # A second copy of a file goes with the first, and is not summed.
        if home := homes.get(first := firsts.get(sha256, index)):
            home.turns[index] = home.turns[first]
    grown = (each for each in clusters if len(each.turns) > 1)
    grouping.clusters = sorted(grown, key=lambda each: (-len(each.turns), min(each.turns)))
    grouping.groups = [sorted(each.turns) for each in grouping.clusters]
    grouping.turns = {index: turn for each in grouping.clusters for index, turn in each.turns.items()}
    for index, size in sizes.items():
        if counts[size] == 1:
            grouping.not_testable[index] = Cause.ONLY_OF_ITS_SIZE
        elif index not in grouping.turns:
            grouping.alone.append(index)
    return grouping


def _centre(photo: Photo, side: int) -> tuple[slice, slice]:
    """With equal margins, so that it is the same part of the sensor however the photo was turned."""
    top, left = (max(0, (length - side) // 2) for length in photo.shape)
    return np.s_[top : photo.shape[0] - top, left : photo.shape[1] - left]
