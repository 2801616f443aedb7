"""The noise residual (Eq. 5): each channel less its denoised self."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.methods.paper.denoisers import Denoiser
from grainscope.methods.paper.total_variation import tv_residual
from grainscope.runtime.work import Progress, bands, in_parallel, unwatched

BILATERAL_BAND_PIXELS = 200_000  # About a quarter of a second with the widest window.


def residual(
    pixels: NDArray[Any], channel: int, denoiser: Denoiser, out: NDArray[np.float32], progress: Progress = unwatched
) -> NDArray[np.float32]:
    """Write one channel's residual of (rows, columns, channels) pixels to `out`, in 8-bit levels, and return it."""
    if denoiser.name == "tv":
        tv_residual(pixels, channel, out=out, progress=progress, **denoiser.settings)
    elif denoiser.name == "wavelet":
        from grainscope.methods.paper.wavelet import wavelet_residual

        wavelet_residual(pixels[..., channel], out=out, progress=progress, **denoiser.settings)
    else:
        _bilateral_residual(pixels[..., channel], out=out, progress=progress, **denoiser.settings)
    return out


def _bilateral_residual(
    plane: NDArray[Any], window: int, sigma: float, out: NDArray[np.float32], progress: Progress
) -> None:
    from skimage.restoration import denoise_bilateral

    def remove(span: tuple[int, int]) -> None:
        top = max(span[0] - window // 2, 0)
        band = plane[top : span[1] + window // 2] / np.iinfo(plane.dtype).max
        noise = band - denoise_bilateral(band, window, sigma, mode="edge").reshape(band.shape)
        out[span[0] : span[1]] = 255 * noise[span[0] - top : span[1] - top]

    in_parallel(remove, bands(len(plane), max(BILATERAL_BAND_PIXELS // plane.shape[1], window)), progress)
