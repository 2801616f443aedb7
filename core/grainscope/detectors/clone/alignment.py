"""Refine a movement until the two regions lie on each other to a small fraction of a pixel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.clone.scene import Floats, Points, Scene, blurred, mapped, sampling
from grainscope.runtime.kernel import kernel

SIDE = 24  # of a patch
RIM = 3  # of a patch, spoilt by filtering
SETTLED = 0.02  # pixels
MOST_STEPS = 6
HOPELESS = 0.7
"""A misfit, where 2 is that of unrelated patches. If nine in ten still have more after two steps, it stays."""


@dataclass(frozen=True, eq=False)
class Patches:
    """Squares around some points of one picture, and their counterparts under a movement."""

    picture: NDArray[Any]
    centres: Points

    def under(self, transform: Points) -> Floats:
        """(points, SIDE, SIDE), in 8-bit levels."""
        patches = np.empty((len(self.centres), SIDE, SIDE), np.float32)
        _sample(self.picture, self.centres - SIDE // 2, np.ascontiguousarray(transform), patches)
        return patches


def smoothed(patches: Floats, sigma: float) -> Floats:
    return blurred(patches.reshape(-1, SIDE), sigma).reshape(patches.shape)


def inner(patches: Floats) -> Floats:
    return patches[:, RIM:-RIM, RIM:-RIM]


def spread(points: Points, count: int) -> Points:
    """At most `count` of the points, as far from each other as they come."""
    places = points[:, 0] + 1j * points[:, 1]
    chosen = [np.abs(places - places.mean()).argmin()]
    distance = np.abs(places - places[chosen[0]])
    while len(chosen) < count and distance.max() > SIDE / 3:
        chosen.append(distance.argmax())
        distance = np.minimum(distance, np.abs(places - places[chosen[-1]]))
    return points[chosen]


def aligned(scene: Scene, transform: Points, points: Points, *, close: bool) -> Points | None:
    """The movement that best lays the patches at `points` on their likenesses: coarsely first, unless it is `close`.

    None if even their coarse detail disagrees.
    """
    if scene.step > 2 and not close:
        up = sampling(scene.step)
        down = np.linalg.inv(up)
        coarse, hopeful = descend(Patches(scene.overview, mapped(down, points).round()), down @ transform @ up)
        if not hopeful:
            return None
        transform = up @ coarse @ down
    return descend(Patches(scene.grey, points.round()), transform)[0]


def parallax(own: Floats, other: Floats) -> float:
    """The median of the pixels by which each aligned patch would still move by itself."""
    own, other = _detail(own), _detail(other)
    energy = smoothed(own * own, 2.0) + 0.002
    error, misfit = _compared(own, other, energy)
    tensors, pulls = _pulls(own, error, energy, misfit, np.median(inner(misfit)))
    tensors += 0.1 * np.trace(tensors, axis1=1, axis2=2)[:, None, None] * np.eye(2) + 1e-6 * np.eye(
        2
    )  # edges may slide
    return float(np.median(np.linalg.norm(np.linalg.solve(tensors, pulls[..., None]), axis=(1, 2))))


def _compared(own: Floats, other: Floats, energy: Floats) -> tuple[Floats, Floats]:
    """The difference of two sides' detail at one contrast, and its local energy over that of `own`."""
    error = own - other * np.sqrt(energy / (smoothed(other * other, 2.0) + 0.002))
    return error, smoothed(error * error, 2.0) / energy + np.float32(0.005)


def _detail(patches: Floats) -> Floats:
    return smoothed(patches, 0.8) - smoothed(patches, 1.6)


def descend(patches: Patches, transform: Points) -> tuple[Points, bool]:
    """The best projective map, by Gauss-Newton, and whether any of the patches came to agree.

    A pixel counts by how well it fits, since a patch may reach beyond the copy.
    """
    own = _detail(patches.under(np.eye(3)))
    energy = smoothed(own * own, 2.0) + 0.002
    centre, size = patches.centres.mean(axis=0), patches.centres.std(axis=0).max() + SIDE
    x, y = ((patches.centres - centre) / size).T
    one, zero = np.ones_like(x), np.zeros_like(x)
    moves = np.array([[x, y, one, zero, zero, zero, -x * x, -x * y], [zero, zero, zero, x, y, one, -x * y, -y * y]]).T
    frame = np.array([[size, 0, centre[0]], [0, size, centre[1]], [0, 0, 1]])
    # Perspective must earn its place: fitted to a few patches, it goes wild beyond them.
    damping = np.diag([0.05] * 6 + [0.5 if len(x) > 12 else 1e6] * 2)
    for steps in range(MOST_STEPS):
        error, misfit = _compared(own, _detail(patches.under(transform)), energy)
        samples = np.sort(inner(misfit)[:, ::3, ::3].reshape(len(own), -1))
        if steps >= 2 and np.sort(samples[:, samples.shape[1] // 2])[len(own) // 10] > HOPELESS:
            return transform / transform[2, 2], False
        tensors, pulls = _pulls(own, error, energy, misfit, np.sort(samples, axis=None)[samples.size // 2])
        normal = np.einsum("pai,pbi->ab", moves @ tensors, moves) + damping
        step = np.linalg.solve(normal, np.einsum("pai,pi->a", moves, pulls))
        transform = transform @ frame @ (np.eye(3) + np.append(step, 0).reshape(3, 3) / size) @ np.linalg.inv(frame)
        if np.abs(step).max() < SETTLED:
            break
    return transform / transform[2, 2], True


@kernel
def _pulls(own: Floats, error: Floats, energy: Floats, misfit: Floats, usual: np.float32) -> tuple[Floats, Floats]:
    """Each patch's weighted structure tensor (2, 2), and the pull (2,) of its error along its slopes."""
    tensors, pulls = np.empty((len(own), 2, 2)), np.empty((len(own), 2))
    for index in range(len(own)):
        xx = xy = yy = pull_x = pull_y = np.float32(0)
        for y in range(RIM, SIDE - RIM):
            for x in range(RIM, SIDE - RIM):
                across, down = own[index, y, x + 1] - own[index, y, x - 1], own[index, y + 1, x] - own[index, y - 1, x]
                off = misfit[index, y, x]
                weight = np.float32(1) / (energy[index, y, x] * off * (np.float32(1) + (off / usual) ** 2))
                xx, xy, yy = xx + weight * across * across, xy + weight * across * down, yy + weight * down * down
                pull_x += weight * across * error[index, y, x]
                pull_y += weight * down * error[index, y, x]
        tensors[index, 0, 0], tensors[index, 0, 1], tensors[index, 1, 0], tensors[index, 1, 1] = xx, xy, xy, yy
        pulls[index, 0], pulls[index, 1] = pull_x, pull_y
    pixels = (SIDE - 2 * RIM) ** 2
    return tensors / (4 * pixels), pulls / (2 * pixels)  # the slopes above are taken over two pixels


@kernel
def _sample(picture: NDArray[Any], corners: Points, transform: Points, patches: Floats) -> None:
    """Bicubic interpolation; beyond the picture, its border goes on."""
    height, width = picture.shape
    xs, ys = np.empty((2, SIDE), np.float64)
    across, down = np.empty((2, 4, SIDE), np.float32)
    for index in range(len(corners)):
        for row in range(SIDE):
            for column in range(SIDE):  # Apart from the reading, so that several are worked out at once.
                u, v = corners[index, 0] + column, corners[index, 1] + row
                depth = max(abs(transform[2, 0] * u + transform[2, 1] * v + transform[2, 2]), 1e-6)
                x = (transform[0, 0] * u + transform[0, 1] * v + transform[0, 2]) / depth
                y = (transform[1, 0] * u + transform[1, 1] * v + transform[1, 2]) / depth
                xs[column], ys[column] = min(max(x, 1.0), width - 2.001), min(max(y, 1.0), height - 2.001)
            _cubic(xs, across)
            _cubic(ys, down)
            for column in range(SIDE):
                left, top, total = int(xs[column]) - 1, int(ys[column]) - 1, np.float32(0)
                if xs[column] == left + 1 and ys[column] == top + 1:
                    patches[index, row, column] = picture[np.uint64(top + 1), np.uint64(left + 1)]
                    continue
                for i in range(4):
                    line = np.float32(0)
                    for j in range(4):
                        line += across[j, column] * np.float32(picture[np.uint64(top + i), np.uint64(left + j)])
                    total += down[i, column] * line
                patches[index, row, column] = total


@kernel
def _cubic(places: Floats, weights: Floats) -> None:
    """Fill (4, places) with the weights of the pixels around each place."""
    for at in range(len(places)):
        t = places[at] - np.floor(places[at])
        s = 1 - t
        weights[0, at], weights[1, at] = -0.75 * t * s * s, 1 + t * t * (1.25 * t - 2.25)
        weights[2, at], weights[3, at] = 1 + s * s * (1.25 * s - 2.25), -0.75 * s * t * t
