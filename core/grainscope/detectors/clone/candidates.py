"""Groups of matches that one movement explains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.matching import Matches
from grainscope.detectors.clone.scene import Points, mapped, sampling

SQUARE = 80.0  # overview pixels; matches vote for a pair of such squares and a turn
SECTORS = 8
LEAST_WEIGHT = 2.5  # about five matches
MOST_SEEDS = 400  # this and the next two bound the work on text, tiles and brickwork
MOST_GROWN = 36
MOST = 12
TOLERANCE = 2.0  # overview pixels
LARGEST_SCALE = 2.5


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
        members, transform = _grown(matches, members, free)
        free[members] = free[members - len(free) // 2] = False
        here, there = _points(matches.here[members]), _points(matches.there[members])
        small, large = np.linalg.svd(transform[:2, :2], compute_uv=False)[::-1]
        weight = float(matches.weight[members].sum())
        if weight < LEAST_WEIGHT or not 1 / LARGEST_SCALE < small <= large < LARGEST_SCALE:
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
    order, ends = np.argsort(bins, kind="stable") % max(len(sector), 1), np.cumsum(counts)
    heaviest = np.argsort(-weights, kind="stable")[:MOST_SEEDS]
    return [order[ends[each] - counts[each] : ends[each]][:64] for each in heaviest if weights[each]]


def _agreeing(matches: Matches, seed: NDArray[np.intp]) -> NDArray[np.intp]:
    """The largest part of a bin that one of its matches predicts."""
    if len(seed) < 3:
        return seed
    here, there = matches.here[seed], matches.there[seed]
    steps = here - here[:, None]
    predicted = matches.turn[seed, None] * (steps.conj() if matches.mirrored[seed[0]] else steps)
    agree = np.abs(there - there[:, None] - predicted) < TOLERANCE + 0.15 * np.abs(predicted)
    return seed[agree[agree.sum(axis=1).argmax()]]


def _grown(matches: Matches, members: NDArray[np.intp], free: NDArray[np.bool_]) -> tuple[NDArray[np.intp], Points]:
    """Fit an affine map and take in the matches that it predicts, further out each time."""
    mirrored, turn = matches.mirrored[members[0]], matches.turn[members].mean()
    pool = np.flatnonzero(free & (matches.mirrored == mirrored) & (np.abs(matches.turn - turn) < 0.45 * abs(turn)))
    here, there = matches.here[pool], matches.there[pool]
    # A mirror or a half turn is its own inverse, so it explains both directions of a match: keep one.
    onward = ((there - here) * (matches.there[members[0]] - matches.here[members[0]]).conjugate()).real > 0
    transform = _fitted(matches, members)
    for slack in (0.04, 0.02, 0.01, 0.0):
        centre, spread = matches.here[members].mean(), matches.here[members].std()
        across, down, shift = transform[0] + 1j * transform[1]
        error = np.abs(across * here.real + down * here.imag + shift - there)
        distance = np.abs(here - centre)
        near = (error < TOLERANCE + slack * np.minimum(distance, 100)) & (distance < SQUARE + 3 * spread)
        if np.abs(mapped(transform @ transform, _points(centre)) - _points(centre)).max() < SQUARE / 2:
            near &= onward
        if np.count_nonzero(near) < 3:
            break
        members = pool[near]
        transform = _fitted(matches, members)
        if len(members) == 3:
            break
    return members, transform


def _fitted(matches: Matches, members: NDArray[np.intp]) -> Points:
    """Least squares, drawn towards a map without shear where the matches lie along a line."""
    here, there = matches.here[members], matches.there[members]
    centre, target = here.mean(), there.mean()
    mirrored = matches.mirrored[members[0]]
    steps, moved = (here - centre).conj() if mirrored else here - centre, there - target
    energy, skew = np.vdot(steps, steps).real + 1, (steps * steps).sum()
    along, against = np.vdot(steps, moved) + matches.turn[members[0]], (steps * moved).sum()
    stiffness = energy + 500
    shear = (against - skew * along / energy) / (stiffness - abs(skew) ** 2 / energy)
    turn = (along - skew.conjugate() * shear) / energy
    across, down = turn + shear, (turn - shear) * (-1j if mirrored else 1j)
    row = np.array([across, down, target - across * centre.real - down * centre.imag])
    return np.array([row.real, row.imag, [0, 0, 1]])
