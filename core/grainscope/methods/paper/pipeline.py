"""The paper's four steps in order, on the pixels as stored."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.methods.paper.denoisers import AUTO, Denoiser, parse_denoiser
from grainscope.methods.paper.mixture import Mixture, fit_mixture
from grainscope.methods.paper.pattern import Correlator, Pattern
from grainscope.methods.paper.residual import residual
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, part


@dataclass(frozen=True, eq=False)
class Steps:
    denoiser: Denoiser
    pattern: Pattern
    correlation: NDArray[np.float32]
    """One value a block; NaN where the file shows nothing, or has no whole block."""
    mixture: Mixture | None
    score: NDArray[np.float32]


def run_pipeline(
    photo: Photo,
    block_size: int,
    denoiser: str,
    progress: Progress,
    keep: Callable[[int, NDArray[np.float32], Progress], None] | None = None,
) -> Steps:
    """`keep(channel, residual, progress)` is shown each channel's residual before the next overwrites it."""
    chosen = parse_denoiser(denoiser)
    if chosen.name == AUTO:
        from grainscope.methods.paper.selection import best_denoiser

        chosen = best_denoiser(photo, part(progress, 0, 0.5))
        progress = part(progress, 0.5, 1)
    channels, noise = photo.pixels.shape[2], np.empty(photo.shape, np.float32)
    correlator = Correlator(photo.shape, block_size)
    for channel in range(channels):
        watch = part(progress, 0.95 * channel / channels, 0.95 * (channel + 1) / channels)
        residual(photo.pixels, channel, chosen, noise, part(watch, 0, 0.7))
        correlator.add(noise, part(watch, 0.7, 0.8))
        if keep:
            keep(channel, noise, part(watch, 0.8, 1))
    correlation = correlator.correlation()
    correlation[missing_blocks(photo, block_size)] = np.nan
    if not correlation.size:
        correlation = np.full((1, 1), np.nan, np.float32)
    mixture = fit_mixture(correlation)
    score = mixture.score(correlation) if mixture else np.full_like(correlation, np.nan)
    progress(1)
    return Steps(chosen, correlator.pattern(), correlation, mixture, score)


def missing_blocks(photo: Photo, size: int) -> NDArray[np.bool_]:
    """For each whole block, whether any of it is cut off or transparent."""
    down, across = photo.shape[0] // size, photo.shape[1] // size
    if photo.missing is None:
        return np.zeros((down, across), np.bool_)
    by_row = photo.missing[: down * size, : across * size].reshape(down, size, across * size).any(axis=1)
    return np.logical_or.reduce(by_row.reshape(down, across, size), axis=2)
