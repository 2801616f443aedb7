"""Choosing the denoiser (section 3.3): sweep the settings on patches of a photo, and score each by rho (Eq. 3).

Rho is the green residual's standard deviation on one quincunx lattice over that on the other. The larger is taken
for the sensed one, so 1 means that the residual shows nothing of a Bayer mosaic.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.methods.paper import wavelet
from grainscope.methods.paper.denoisers import (
    BILATERAL_WINDOWS,
    WAVELET_FAMILIES,
    WAVELET_LEVELS,
    Denoiser,
    parse_denoiser,
)
from grainscope.methods.paper.residual import residual
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, in_parallel, unwatched

# The paper's grid starts at 0.02 although its winner is 0.002, so this one reaches further down.
TV_WEIGHTS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
SIGMAS = tuple(step / 1000 for step in range(1, 101))
COARSE_SIGMAS = (
    0.002,
    0.005,
    0.014,
    0.034,
    0.1,
)  # Rho changes slowly. These hold both of the paper's winners.
PATCH = 64
PATCHES = 24
BORDER = 6  # Left out of each patch, where its neighbour in the sample shows through.
MOST_CLIPPED = 0.05
# A denoiser that removes less than this from most pixels, in 8-bit levels, has left the noise in the photo: rounding
# alone is 0.25. Its rho can be high all the same, because it then rests on a few pixels.
LEAST_RESIDUAL = 0.05


@dataclass(frozen=True)
class Trial:
    denoiser: Denoiser
    rho: float
    typical: float
    """The residual's median magnitude, in 8-bit levels."""

    @property
    def usable(self) -> bool:
        return self.typical >= LEAST_RESIDUAL


def sweep(photo: Photo, sigmas: Sequence[float] = SIGMAS, progress: Progress = unwatched) -> list[Trial]:
    """Every setting's rho, always in the same order. Empty if the photo is too small, blank or clipped."""
    patches = _sample(photo)
    if patches is None:
        return []
    plain = [Denoiser("tv", {"weight": weight}) for weight in TV_WEIGHTS] + [
        Denoiser("bilateral", {"window": window, "sigma": sigma}) for window in BILATERAL_WINDOWS for sigma in sigmas
    ]
    jobs: list[Callable[[], list[Trial]]] = [partial(_plain_trial, patches, denoiser) for denoiser in plain]
    jobs += [
        partial(_wavelet_trials, patches, family, levels, sigmas[start : start + 10])
        for family in WAVELET_FAMILIES
        for levels in WAVELET_LEVELS
        for start in range(0, len(sigmas), 10)
    ]
    return [trial for trials in in_parallel(lambda job: job(), jobs, progress) for trial in trials]


def best(trials: Iterable[Trial]) -> Trial:
    return max(trials, key=lambda trial: (trial.usable, trial.rho))


def best_denoiser(photo: Photo, progress: Progress = unwatched) -> Denoiser:
    """What `auto` means: the winner of the sweep over fewer sigmas, or the paper's where nothing can be measured."""
    trials = sweep(photo, COARSE_SIGMAS, progress)
    return best(trials).denoiser if trials else parse_denoiser("tv")


def _sample(photo: Photo) -> NDArray[Any] | None:
    """Seeded green patches that are neither blank, clipped nor missing, one below the other.

    A decimated wavelet favours one lattice by itself, even in a photo with no mosaic. Every second patch is therefore
    mirrored, which exchanges its lattices, so that the favour cancels.
    """
    green = photo.pixels[..., photo.pixels.shape[2] // 2]
    down, across = photo.shape[0] // PATCH, photo.shape[1] // PATCH
    patches: list[NDArray[Any]] = []
    for index in np.random.default_rng(0).permutation(down * across):
        top, left = PATCH * (index // across), PATCH * (index % across)
        place = np.s_[top : top + PATCH, left : left + PATCH]
        patch = green[place]
        clipped = np.mean((patch == 0) | (patch == photo.white)) > MOST_CLIPPED
        if np.ptp(patch) and not clipped and (photo.missing is None or not photo.missing[place].any()):
            patches.append(patch[:, ::-1] if len(patches) % 2 else patch)
        if len(patches) == PATCHES:
            break
    return np.concatenate(patches) if patches else None


def _plain_trial(patches: NDArray[Any], denoiser: Denoiser) -> list[Trial]:
    return [_scored(denoiser, residual(patches[..., None], 0, denoiser, np.empty(patches.shape, np.float32)))]


def _wavelet_trials(patches: NDArray[Any], family: str, levels: int, sigmas: Sequence[float]) -> list[Trial]:
    details = wavelet.decompose(patches * np.float32(255 / np.iinfo(patches.dtype).max), family, levels)
    powers = np.array([[np.square(band).mean() for band in three] for three in details], np.float64)
    return [
        _scored(
            Denoiser("wavelet", {"family": family, "levels": levels, "sigma": sigma}),
            wavelet.removed(details, powers, family, sigma),
        )
        for sigma in sigmas
    ]


def _scored(denoiser: Denoiser, noise: NDArray[np.float32]) -> Trial:
    inner = noise.reshape(-1, PATCH, PATCH)[:, BORDER:-BORDER, BORDER:-BORDER]
    inner = np.concatenate([inner[::2], inner[1::2, :, ::-1]])
    lattices = [inner[:, ::2, ::2], inner[:, 1::2, 1::2]], [inner[:, ::2, 1::2], inner[:, 1::2, ::2]]
    interpolated, sensed = sorted(float(np.std(lattice)) for lattice in lattices)
    return Trial(denoiser, sensed / interpolated if interpolated else 1.0, float(np.median(np.abs(inner[:, ::3, ::3]))))
