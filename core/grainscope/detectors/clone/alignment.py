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
HOPELESS = (
    0.7  # a misfit, where 2 is that of unrelated patches; if nine in ten still have more after two steps, it stays
)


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


def aligned(scene: Scene, transform: Points, points: Points, *, close: bool) -> Points:
    """The movement that best lays the patches at `points` on their likenesses: coarsely first, unless it is `close`."""
    if scene.step > 2 and not close:
        up = sampling(scene.step)
        down = np.linalg.inv(up)
        transform = up @ _descend(Patches(scene.overview, mapped(down, points).round()), down @ transform @ up) @ down
    return _descend(Patches(scene.grey, points.round()), transform)


def _detail(patches: Floats) -> Floats:
    return smoothed(patches, 0.8) - smoothed(patches, 1.6)


def _descend(patches: Patches, transform: Points) -> Points:
    """Gauss-Newton on a projective map. A pixel counts by how well it fits, since a patch may reach beyond the copy."""
    own = _detail(patches.under(np.eye(3)))
    slopes = np.stack(
        [inner(slope).reshape(len(own), -1) for slope in (np.gradient(own, axis=2), np.gradient(own, axis=1))], axis=1
    )
    energy = smoothed(own * own, 2.0) + 0.002
    centre, size = patches.centres.mean(axis=0), patches.centres.std(axis=0).max() + SIDE
    x, y = ((patches.centres - centre) / size).T
    one, zero = np.ones_like(x), np.zeros_like(x)
    moves = np.array([[x, y, one, zero, zero, zero, -x * x, -x * y], [zero, zero, zero, x, y, one, -x * y, -y * y]]).T
    frame = np.array([[size, 0, centre[0]], [0, size, centre[1]], [0, 0, 1]])
    # Perspective must earn its place: fitted to a few patches, it goes wild beyond them.
    damping = np.diag([0.05] * 6 + [0.5 if len(x) > 12 else 1e6] * 2)
    for steps in range(MOST_STEPS):
        other = _detail(patches.under(transform))
        error = own - other * np.sqrt(energy / (smoothed(other * other, 2.0) + 0.002))
        misfit = inner(smoothed(error * error, 2.0) / energy) + 0.005
        if steps >= 2 and np.quantile(np.median(misfit[:, ::3, ::3], axis=(1, 2)), 0.1) > HOPELESS:
            break
        weights = 1 / (inner(energy) * misfit * (1 + (misfit / np.median(misfit[:, ::3, ::3])) ** 2))
        weighted = slopes * weights.reshape(len(own), 1, -1) / weights[0].size
        tensors = np.einsum("pin,pjn->pij", weighted, slopes)
        pulls = np.einsum("pin,pn->pi", weighted, inner(error).reshape(len(own), -1))
        normal = np.einsum("pai,pbi->ab", moves @ tensors, moves) + damping
        step = np.linalg.solve(normal, np.einsum("pai,pi->a", moves, pulls))
        transform = transform @ frame @ (np.eye(3) + np.append(step, 0).reshape(3, 3) / size) @ np.linalg.inv(frame)
        if np.abs(step).max() < SETTLED:
            break
    return transform / transform[2, 2]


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
