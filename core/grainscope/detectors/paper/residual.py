"""The noise residual (Eq. 5): each channel less its denoised self."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.detectors.paper.denoisers import Denoiser
from grainscope.detectors.paper.total_variation import tv_residual
from grainscope.work import Progress, bands, in_parallel, part, unwatched

BILATERAL_BAND_PIXELS = 200_000  # About a quarter of a second with the widest window.


def residual(pixels: NDArray[Any], denoiser: Denoiser, progress: Progress = unwatched) -> NDArray[np.float32]:
    """From (rows, columns, channels) pixels to (channels, rows, columns), in 8-bit levels."""
    rows, columns, channels = pixels.shape
    planes = np.empty((channels, rows, columns), np.float32)
    for channel, out in enumerate(planes):
        watch = part(progress, channel / channels, (channel + 1) / channels)
        if denoiser.name == "tv":
            tv_residual(pixels, channel, out=out, progress=watch, **denoiser.settings)
        elif denoiser.name == "wavelet":
            from grainscope.detectors.paper.wavelet import wavelet_residual

            wavelet_residual(pixels[..., channel], out=out, progress=watch, **denoiser.settings)
        else:
            _bilateral_residual(pixels[..., channel], out=out, progress=watch, **denoiser.settings)
    return planes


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
