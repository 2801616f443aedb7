"""The residual of wavelet denoising with BayesShrink's soft thresholds (Chang, Yu and Vetterli 2000).

It equals what scikit-image's `denoise_wavelet` removes, but works band by band, so memory is bounded and the work
can be stopped.
"""

from typing import Any

import numpy as np
import pywt
from numpy.typing import NDArray

from grainscope.runtime.work import Progress, bands, in_parallel, part, unwatched

Plane = NDArray[np.float32]
Details = list[tuple[Plane, ...]]
"""The three detail sub-bands of each level, finest first."""

BAND_ROWS = 256  # A multiple of 2 to the power of any number of levels.


def wavelet_residual(
    plane: NDArray[Any], family: str, levels: int, sigma: float, out: Plane, progress: Progress = unwatched
) -> None:
    """Write a channel less its denoised self to `out`, in 8-bit levels. `sigma` is for pixels scaled to 0..1."""
    rows, columns = plane.shape
    scale = np.float32(255 / np.iinfo(plane.dtype).max)
    margin = pywt.Wavelet(family).dec_len << levels
    spans = bands(rows, max(BAND_ROWS, margin))

    def transform(span: tuple[int, int]) -> tuple[int, Details]:
        top = max(span[0] - margin, 0)
        return top, decompose(plane[top : span[1] + margin] * scale, family, levels)

    def sums(span: tuple[int, int]) -> list[list[tuple[float, int]]]:
        top, details = transform(span)
        own = [
            [band[span[0] - top >> level : span[1] - top >> level if span[1] < rows else None] for band in three]
            for level, three in enumerate(details, 1)
        ]
        return [[(np.square(band).sum(dtype=np.float64), band.size) for band in three] for three in own]

    totals = np.sum(in_parallel(sums, spans, part(progress, 0, 0.35)), axis=0)

    def remove(span: tuple[int, int]) -> None:
        top, details = transform(span)
        noise = removed(details, totals[..., 0] / totals[..., 1], family, sigma)
        out[span[0] : span[1]] = noise[span[0] - top : span[1] - top, :columns]

    in_parallel(remove, spans, part(progress, 0.35, 1))


def decompose(plane: Plane, family: str, levels: int) -> Details:
    details = []
    for _ in range(levels):
        plane, three = pywt.dwt2(plane, family)
        details.append(three)
    return details


def removed(details: Details, powers: NDArray[np.float64], family: str, sigma: float) -> Plane:
    """What soft thresholding takes away, given each sub-band's mean square. It may be a row and a column too large."""
    variance = (sigma * 255) ** 2
    thresholds = (variance / np.sqrt(np.maximum(powers - variance, 1e-12))).tolist()
    noise = np.zeros_like(details[-1][0])
    for three, limits in reversed(list(zip(details, thresholds, strict=True))):
        taken = tuple(band.clip(-limit, limit) for band, limit in zip(three, limits, strict=True))
        noise = pywt.idwt2((noise[: three[0].shape[0], : three[0].shape[1]], taken), family)
    return noise
