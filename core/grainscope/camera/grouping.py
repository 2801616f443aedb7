"""Sort photos by likely sensor with no references, by the correlation of their noise (Caldelli et al. 2010)."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from grainscope.camera.correlation import Correlator
from grainscope.camera.noise import extract_noise
from grainscope.camera.results import THRESHOLD, Cause, grouped_words
from grainscope.camera.sources import Source
from grainscope.errors import GrainscopeError
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, bands, part, unwatched

LARGEST_PATCH, SMALLEST_PATCH = 2048, 512
PATCH_PIXELS = 1 << 28
"""For all photos together, at two bytes each: the more photos, the smaller the central patch that stands for each."""
NUMBERS_AT_ONCE = 1 << 22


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


@dataclass(eq=False)
class _Cluster:
    turns: dict[int, int]
    signature: NDArray[np.float16]
    """The mean of its members' noise, scaled to a mean square of 1."""

    def turned(self, quarters: int) -> NDArray[np.float32]:
        return np.rot90(self.signature, quarters).astype(np.float32)

    def absorb(self, other: "_Cluster", quarters: int) -> None:
        self.signature = _scaled(
            self.turned(0) * len(self.turns) ** 0.5 + other.turned(quarters) * len(other.turns) ** 0.5
        )
        self.turns |= {index: (turn + quarters) % 4 for index, turn in other.turns.items()}


def group_photos(sources: Sequence[Source], progress: Progress = unwatched, joining: float = THRESHOLD) -> Grouping:
    """Only photos of one size are compared, in any quarter turn. A photo that cannot be read fails alone.

    `joining` is the PCE at which a single photo joins another, or a group. Two groups always need `THRESHOLD`.
    """
    grouping = Grouping()
    side = max(SMALLEST_PATCH, min(LARGEST_PATCH, isqrt(PATCH_PIXELS // max(1, len(sources)))))
    by_size: dict[tuple[int, ...], list[_Cluster]] = defaultdict(list)
    for index, source in enumerate(sources):
        step = part(progress, 0.8 * index / len(sources), 0.8 * (index + 1) / len(sources))
        step(0)
        try:
            photo = source.load()
        except GrainscopeError as error:
            grouping.failed[index] = str(error)
            continue
        noise = extract_noise(photo, _centre(photo, side), step)
        if obstacle := noise.obstacle():
            grouping.not_testable[index] = obstacle
            continue
        portrait = int(photo.shape[0] > photo.shape[1])
        signature = _scaled(np.rot90(noise.evidence(), portrait))
        by_size[tuple(sorted(photo.shape))].append(_Cluster({index: portrait}, signature))

    for number, ((short, long), clusters) in enumerate(by_size.items()):
        if len(clusters) == 1:
            (index,) = clusters[0].turns
            grouping.not_testable[index] = Cause.ONLY_OF_ITS_SIZE
            continue
        step = part(progress, 0.8 + 0.2 * number / len(by_size), 0.8 + 0.2 * (number + 1) / len(by_size))
        for cluster in _merged(clusters, (0, 1, 2, 3) if short == long else (0, 2), joining, step):
            grouping.turns |= cluster.turns
            if len(cluster.turns) > 1:
                grouping.groups.append(sorted(cluster.turns))
            else:
                grouping.alone += cluster.turns
    grouping.groups.sort(key=lambda group: (-len(group), group))
    grouping.alone.sort()
    return grouping


def _centre(photo: Photo, side: int) -> tuple[slice, slice]:
    """With equal margins, so that it is the same part of the sensor however the photo was turned."""
    top, left = (max(0, (length - side) // 2) for length in photo.shape)
    return np.s_[top : photo.shape[0] - top, left : photo.shape[1] - left]


def _scaled(plane: NDArray[np.float32]) -> NDArray[np.float16]:
    return (plane / max(float(np.sqrt(np.square(plane).mean())), 1e-12)).astype(np.float16, order="C")


def _merged(clusters: list[_Cluster], turns: Sequence[int], joining: float, progress: Progress) -> list[_Cluster]:
    """Join the likeliest pairs first. A group's mean is cleaner than any photo, so each round can reach weaker ones."""
    done = 0.0
    while len(clusters) > 1:
        step = part(progress, done, (1 + done) / 2)
        done = (1 + done) / 2
        founders = [next(iter(cluster.turns.items())) for cluster in clusters]
        home = {index: cluster for cluster in clusters for index in cluster.turns}
        refused = set()
        candidates = _candidates(clusters, turns, joining, part(step, 0, 0.5))
        for number, (first, second, quarters) in enumerate(candidates):
            step(0.5 + 0.5 * number / len(candidates))
            (one, one_turn), (other, other_turn) = founders[first], founders[second]
            host, guest = home[one], home[other]
            # Either may have been turned since the round began, by joining another.
            quarters = (quarters + host.turns[one] - one_turn - guest.turns[other] + other_turn) % 4
            if host is guest or (host, guest, quarters) in refused:
                continue
            needed = joining if 1 in (len(host.turns), len(guest.turns)) else THRESHOLD
            if Correlator(host.turned(0)).peak(guest.turned(quarters)).pce > needed:
                host.absorb(guest, quarters)
                home |= dict.fromkeys(guest.turns, host)
            else:
                refused.add((host, guest, quarters))
        remaining = list(dict.fromkeys(home.values()))
        if len(remaining) == len(clusters):
            break
        clusters = remaining
    return clusters


def _candidates(
    clusters: list[_Cluster], turns: Sequence[int], joining: float, progress: Progress
) -> list[tuple[int, int, int]]:
    """The pairs, and the second's turn, that could pass; best first. For white noise this statistic is the PCE."""
    rows, columns = clusters[0].signature.shape
    products = np.zeros((len(turns), len(clusters), len(clusters)))
    for top, bottom in bands(rows, max(1, NUMBERS_AT_ONCE // (columns * len(clusters)))):
        progress(top / rows)
        strips = [
            np.array([np.rot90(cluster.signature, turn)[top:bottom] for cluster in clusters], np.float32)
            for turn in turns
        ]
        flat = np.reshape(strips, (len(turns), len(clusters), -1))
        products += flat[0] @ flat.swapaxes(1, 2)
    best = np.triu(products.max(axis=0), 1)
    pairs = sorted(np.argwhere(best > np.sqrt(joining * rows * columns)).tolist(), key=lambda pair: -best[*pair])
    return [(first, second, turns[int(products[:, first, second].argmax())]) for first, second in pairs]
