"""Photos of one size, gathered by their noise as they arrive, in bounded memory and linear time."""

from dataclasses import dataclass, field
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grainscope.camera.correlation import Products, dot
from grainscope.camera.noise import Noise, turned
from grainscope.camera.results import THRESHOLD
from grainscope.camera.scenes import Sketch, same_scenes

MOST_SUMMED = 256
"""So many photos' noise fits into 16 bits. More would add little to a fingerprint."""
WAITING_BYTES = 5 << 27
"""For the photos that have found no other yet. Beyond it, the oldest are let go."""
QUARTERS = {0: 1, 1: 8, 2: 3, 3: 6}
"""The EXIF orientation for each number of quarter turns anticlockwise."""


class Rules(NamedTuple):
    joining: float
    """The PCE at which a single photo joins another, or a cluster. Two clusters always need `THRESHOLD`."""
    least_likeness: float = 0.0
    """Of two clusters, as a share of that within them. Two devices of one model are alike, but far less."""
    distinct_scenes: bool = False
    """Whether a photo is passed over if one of the same scene came before it."""


@dataclass(eq=False)
class Cluster:
    total: NDArray[Any]
    """The sum of its summed photos' noise, with the long side across."""
    turns: dict[int, int]
    """For each photo, the quarter turns anticlockwise that bring it, as stored, into line with `total`."""
    summed: list[int]
    energy: NDArray[np.float32]
    """The sum of those photos' own energies, for each cell."""
    lengths: list[float]
    """The root of each one's whole energy."""
    length: float = field(init=False)

    def __post_init__(self) -> None:
        self.length = sqrt(dot(self.total, self.total))

    @classmethod
    def of(cls, index: int, noise: Noise) -> "Cluster":
        portrait = int(noise.shape[0] > noise.shape[1])
        noise = turned(noise, QUARTERS[portrait])
        energy = Products.of(noise, noise).first_energy
        return cls(noise, {index: portrait}, [index], energy, [sqrt(energy.sum(dtype=np.float64))])

    @property
    def likeness(self) -> float | None:
        """The mean correlation of two of its photos; None for a single one."""
        own = sum(length**2 for length in self.lengths)
        return max(0, self.length**2 - own) / (sum(self.lengths) ** 2 - own) if len(self.lengths) > 1 else None

    def absorb(self, other: "Cluster", quarters: int) -> None:
        self.turns |= {index: (turn + quarters) % 4 for index, turn in other.turns.items()}
        if len(self.summed) + len(other.summed) <= MOST_SUMMED:
            self.total = self.total.astype(np.int16, copy=False)
            self.total += turned(other.total, QUARTERS[quarters])
            self.energy = self.energy + np.rot90(other.energy, quarters)
            self.summed, self.lengths = self.summed + other.summed, self.lengths + other.lengths
            self.__post_init__()


class Gathering:
    """Each photo meets the clusters so far. A cluster that has grown meets the waiting photos again."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._sketches: list[Sketch] = []
        self._tried_at: dict[Cluster, int] = {}
        self.clusters: list[Cluster] = []
        """Of one photo or more, oldest first."""
        self.let_go: list[int] = []

    def is_new_scene(self, sketch: Sketch) -> bool:
        """Against the latest photos that were, since a burst's come together. The sketch is then remembered."""
        if self._rules.distinct_scenes and self._sketches and same_scenes(sketch, np.array(self._sketches)):
            return False
        self._sketches = [*self._sketches[-MOST_SUMMED:], sketch]
        return True

    def add(self, photo: Cluster, may_wait: bool = True) -> None:
        waiting = [each for each in self.clusters if len(each.turns) == 1]
        host = self._join(photo, self.grown) or (self._join(photo, waiting) if may_wait else None)
        if host:
            # Trying the others again each time that it doubles keeps the work linear.
            if len(host.summed) >= 2 * self._tried_at.get(host, 0):
                self._draw_in(host)
        elif may_wait:
            self.clusters.append(photo)

    def make_room(self, most_bytes: int) -> None:
        waiting = [each for each in self.clusters if len(each.turns) == 1]
        for each in waiting[: max(0, len(waiting) - most_bytes // waiting[0].total.nbytes)] if waiting else ():
            self.clusters.remove(each)
            self.let_go += each.turns

    def settle(self) -> None:
        for cluster in self.grown:
            if cluster in self.clusters and len(cluster.summed) > self._tried_at.get(cluster, 0):
                self._draw_in(cluster)

    @property
    def grown(self) -> list[Cluster]:
        """The clusters of two photos or more."""
        return [each for each in self.clusters if len(each.turns) > 1]

    def _draw_in(self, host: Cluster) -> None:
        while len(host.summed) > self._tried_at.get(host, 0):
            self._tried_at[host] = len(host.summed)
            for other in [each for each in self.clusters if each is not host]:
                if self._join(other, [host]):
                    self.clusters.remove(other)

    def _join(self, guest: Cluster, hosts: list[Cluster]) -> Cluster | None:
        """Add the guest to the likeliest host that will have it."""
        rows, columns = guest.total.shape
        ways = {each: turned(guest.total, QUARTERS[each]) for each in range(0, 4, 1 + (rows != columns)) if hosts}
        pairs = [(dot(host.total, way), host, quarters) for host in hosts for quarters, way in ways.items()]
        for product, host, quarters in sorted(pairs, key=lambda pair: -pair[0] / pair[1].length):
            needed = self._rules.joining if 1 in (len(host.turns), len(guest.turns)) else THRESHOLD
            if product < sqrt(needed / guest.total.size) * host.length * guest.length:  # The PCE of white noise.
                continue
            within = [each for each in (host.likeness, guest.likeness) if each is not None]
            between = product / (sum(host.lengths) * sum(guest.lengths))
            if within and between < self._rules.least_likeness * np.prod(within) ** (1 / len(within)):
                continue
            if Products.of(host.total, ways[quarters]).pce(needed) > needed:
                host.absorb(guest, quarters)
                return host
        return None
