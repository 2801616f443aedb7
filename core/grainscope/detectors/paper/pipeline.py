"""The paper's four steps in order, on the pixels as stored."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.paper.denoisers import AUTO, Denoiser, parse_denoiser
from grainscope.detectors.paper.mixture import Mixture, fit_mixture
from grainscope.detectors.paper.pattern import Pattern, correlate, estimate_pattern
from grainscope.detectors.paper.residual import residual
from grainscope.photo import Photo
from grainscope.work import Progress, part

PAPER_BLOCK_SIZE = 12


@dataclass(frozen=True, eq=False)
class Steps:
    denoiser: Denoiser
    residual: NDArray[np.float32]
    """(channels, rows, columns)."""
    pattern: Pattern
    correlation: NDArray[np.float32]
    """One value a block; NaN where the file shows nothing, or has no whole block."""
    mixture: Mixture | None
    score: NDArray[np.float32]


def run_pipeline(photo: Photo, block_size: int, denoiser: str, progress: Progress) -> Steps:
    chosen = parse_denoiser(denoiser)
    if chosen.name == AUTO:
        from grainscope.detectors.paper.selection import best_denoiser

        chosen = best_denoiser(photo, part(progress, 0, 0.5))
        progress = part(progress, 0.5, 1)
    noise = residual(photo.pixels, chosen, part(progress, 0, 0.8))
    pattern = estimate_pattern(noise, block_size, part(progress, 0.8, 0.85))
    if min(photo.shape) < block_size:
        correlation = np.full((1, 1), np.nan, np.float32)
    else:
        correlation = correlate(noise, pattern, part(progress, 0.85, 0.95))
        correlation[missing_blocks(photo, block_size)] = np.nan
    mixture = fit_mixture(correlation)
    score = mixture.score(correlation) if mixture else np.full_like(correlation, np.nan)
    progress(1)
    return Steps(chosen, noise, pattern, correlation, mixture, score)


def missing_blocks(photo: Photo, size: int) -> NDArray[np.bool_]:
    """For each whole block, whether any of it is cut off or transparent."""
    down, across = photo.shape[0] // size, photo.shape[1] // size
    if photo.missing is None:
        return np.zeros((down, across), np.bool_)
    by_row = photo.missing[: down * size, : across * size].reshape(down, size, across * size).any(axis=1)
    return by_row.reshape(down, across, size).any(axis=2)
