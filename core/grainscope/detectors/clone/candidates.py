"""Groups of matches that one movement explains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.matching import Matches
from grainscope.detectors.clone.scene import Points, mapped, sampling
from grainscope.runtime.kernel import kernel

Affine = tuple[complex, complex, complex]
"""What a step across and a step down become, and where the origin goes."""

SQUARE = 80.0  # overview pixels; matches vote for a pair of such squares and a turn
SECTORS = 8
LEAST_WEIGHT = 2.5  # about five matches
MOST_SEEDS = 400  # this and the next two bound the work on text, tiles and brickwork
MOST_GROWN = 36
MOST = 12
TOLERANCE = 2.0  # overview pixels
LARGEST_SCALE = 2.5
SLIDE = 1.8  # standard deviations of a region's points; moved by less, it covers about half of itself


@dataclass(frozen=True, eq=False)
class Candidate:
    transform: Points
    """3x3, from a place in the first region to its counterpart, in photo pixels."""
    points: Points
    """The matched keypoints of the first region."""
    weight: float
    """About as much as the number of matches."""
    full_size: bool = False
    """Found in the photo itself, and so known to the nearest pixel."""

    @property
    def slides(self) -> bool:
        """Whether the points land among themselves, as along an edge or a pattern. A copy hides what it lands on."""
        shift = (mapped(self.transform, self.points) - self.points).mean(axis=0)
        return bool(shift @ np.linalg.solve(np.cov(self.points.T) + np.eye(2), shift) < SLIDE**2)


def find_candidates(matches: Matches, step: float) -> list[Candidate]:
    """The best-supported movements, best first. The first region is the one that shows the content smaller."""
    free = np.ones(len(matches.here), np.bool_)
    to_photo = sampling(step)
    found, grown = [], 0
    for seed in _seeds(matches):
        members = _agreeing(matches, seed[free[seed]])
        if len(members) < 3:
            continue
        if (grown := grown + 1) > MOST_GROWN:
            break
        members, row = _grown(matches, members, free)
        transform = np.array([np.real(row), np.imag(row), [0, 0, 1]])
        free[members] = free[members - len(free) // 2] = False
        if (weight := float(matches.weight[members].sum())) < LEAST_WEIGHT:
            continue
        here, there = _points(matches.here[members]), _points(matches.there[members])
        small, large = np.linalg.svd(transform[:2, :2], compute_uv=False)[::-1]
        if not 1 / LARGEST_SCALE < small <= large < LARGEST_SCALE:
            continue
        if small * large < 1:
            transform, here = np.linalg.inv(transform), there
        transform = to_photo @ transform @ np.linalg.inv(to_photo)
        found.append(Candidate(transform, mapped(to_photo, here), weight))
    return sorted(found, key=lambda candidate: -candidate.weight)[:MOST]


def _points(places: NDArray[np.complex128]) -> Points:
    return np.stack([places.real, places.imag], axis=-1)


def _seeds(matches: Matches) -> list[NDArray[np.intp]]:
    """The matches in each of the heaviest bins, on two staggered grids."""
    squares = np.hstack([_points(matches.here), _points(matches.there)]) / SQUARE
    sector = np.angle(matches.turn) * SECTORS / (2 * np.pi)
    keys = []
    for grid, shift in enumerate((0.5, 0.0)):
        key = ((sector + 0.5 - grid / 4) % SECTORS).astype(np.int64) * 4 + 2 * matches.mirrored + grid
        for column in (squares + shift).astype(np.int64).T:
            key = key * 4096 + column
        keys.append(key)
    _, bins, counts = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    weights = np.bincount(bins, np.tile(matches.weight, 2)) * (counts >= 3)
    order, ends = np.sort(bins * len(bins) + np.arange(len(bins))) % max(len(sector), 1), np.cumsum(counts)
    heaviest = np.argsort(-weights, kind="stable")[:MOST_SEEDS]
    return [order[ends[each] - counts[each] : ends[each]][:64] for each in heaviest if weights[each]]


@kernel
def _agreeing(matches: Matches, seed: NDArray[np.intp]) -> NDArray[np.intp]:
    """The largest part of a bin that one of its matches predicts."""
    agree, best = np.zeros(len(seed), np.bool_), seed[:0].copy()
    for one in seed:
        for at, other in enumerate(seed):
            step = matches.here[other] - matches.here[one]
            predicted = matches.turn[one] * (step.conjugate() if matches.mirrored[one] else step)
            agree[at] = abs(matches.there[other] - matches.there[one] - predicted) < TOLERANCE + 0.15 * abs(predicted)
        if agree.sum() > len(best):
            best = seed[agree]
    return best


@kernel
def _grown(matches: Matches, members: NDArray[np.intp], free: NDArray[np.bool_]) -> tuple[NDArray[np.intp], Affine]:
    """Fit an affine map and take in the matches that it predicts, further out each time."""
    here, there, first = matches.here, matches.there, members[0]
    turn, pool, count = matches.turn[members].mean(), np.empty(len(free), np.intp), 0
    for each in range(len(free)):
        if free[each] and matches.mirrored[each] == matches.mirrored[first]:
            pool[count] = each
            count += _square(matches.turn[each] - turn) < 0.45**2 * _square(turn)
    transform, near = _fitted(matches, members), np.empty(count, np.bool_)
    for slack in (0.04, 0.02, 0.01, 0.0):
        centre = here[members].mean()
        reach = SQUARE + 3 * np.sqrt((np.abs(here[members] - centre) ** 2).mean())
        # A mirror or a half turn is its own inverse, so it explains both directions of a match: keep one.
        astray = _moved(transform, _moved(transform, centre)) - centre
        returns = max(abs(astray.real), abs(astray.imag)) < SQUARE / 2
        for at, each in enumerate(pool[:count]):
            distance, error = (
                np.sqrt(_square(here[each] - centre)),
                _square(_moved(transform, here[each]) - there[each]),
            )
            onward = ((there[each] - here[each]) * (there[first] - here[first]).conjugate()).real > 0
            near[at] = distance < reach and error < (TOLERANCE + slack * min(distance, 100)) ** 2
            near[at] &= onward or not returns
        if near.sum() < 3:
            break
        members = pool[:count][near]
        transform = _fitted(matches, members)
        if len(members) == 3:
            break
    return members, transform


@kernel
def _fitted(matches: Matches, members: NDArray[np.intp]) -> Affine:
    """Least squares, drawn towards a map without shear where the matches lie along a line."""
    centre, target = matches.here[members].mean(), matches.there[members].mean()
    mirrored = matches.mirrored[members[0]]
    energy, skew, along, against = 1.0, 0j, matches.turn[members[0]], 0j
    for each in members:
        step, moved = matches.here[each] - centre, matches.there[each] - target
        step = step.conjugate() if mirrored else step
        energy, skew = energy + _square(step), skew + step * step
        along, against = along + step.conjugate() * moved, against + step * moved
    stiffness = energy + 500
    shear = (against - skew * along / energy) / (stiffness - _square(skew) / energy)
    turn = (along - skew.conjugate() * shear) / energy
    across, down = turn + shear, (turn - shear) * (-1j if mirrored else 1j)
    return across, down, target - across * centre.real - down * centre.imag


@kernel
def _moved(transform: Affine, place: complex) -> complex:
    return transform[0] * place.real + transform[1] * place.imag + transform[2]


@kernel
def _square(number: complex) -> float:
    return number.real**2 + number.imag**2
