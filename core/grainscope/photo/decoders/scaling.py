"""Where white is, in samples that do not use the range of their type.

Scientific and industrial cameras, scanners and converters put 10, 12 or 14 bits into 16 without scaling them, and
floating point has no white at all. The tests measure in levels between black and white, so they would find such a
photo nearly black. A few stray samples, such as a hot pixel, must not decide the scale.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.photo.decoders.samples import full_range, share_of

STRAY_SHARE = 1e-4
HIGHLIGHT_SHARE = 0.1
"""Floating-point samples are taken to have white at 1 unless more than this share is brighter."""
SAMPLED_PIXELS = 1 << 20
CUSTOMARY_BITS = (8, 10, 12, 14, 16)

Scaled = tuple[NDArray[Any], tuple[str, ...]]
"""uint8 or uint16 samples with white at the type's maximum, and remarks."""


def from_sixteen_bits(colours: NDArray[np.uint16]) -> Scaled:
    """`colours` is (rows, columns, channels), without opacity."""
    levels = _sorted_brightness(colours)
    top = int(_without_outliers(levels))
    bits = next(each for each in CUSTOMARY_BITS if top < 2**each)
    steps = np.diff(np.unique(levels[levels <= top]))
    if bits == 16 or not steps.size or steps.min() >= 256:  # Steps of 256 or 257: a dark 8-bit photo, widened.
        return colours, ()
    white = 2**bits - 1
    remark = f"The file's 16-bit samples use only {bits} bits, so {white:,} was taken as white."
    return full_range(np.minimum(colours, white), bits), (remark, *_clipping(colours, white))


def from_wide_samples(colours: NDArray[Any], bits: int) -> Scaled:
    """Of floating point, or of integers of over 16 bits."""
    values = np.nan_to_num(colours.astype(np.float32), posinf=0).clip(0)
    levels = _sorted_brightness(values)
    top = float(_without_outliers(levels))
    if levels[int((1 - HIGHLIGHT_SHARE) * (len(levels) - 1))] <= 1:
        white = 1.0 if top > 0.25 or not top else top
    else:
        white = next((2.0**each - 1 for each in CUSTOMARY_BITS if top <= 2**each - 1 < 2 * top), top)
    remark = f"The file's {bits}-bit samples were analysed at 16 bits, with {white:,.6g} as white."
    scaled = (np.minimum(values, white) / np.float32(white) * 65535 + 0.5).astype(np.uint16)
    return scaled, (remark, *_clipping(values, white))


def _sorted_brightness(colours: NDArray[Any]) -> NDArray[Any]:
    """The brightest channel of evenly spread pixels."""
    step = max(1, int((colours.shape[0] * colours.shape[1] / SAMPLED_PIXELS) ** 0.5))
    return np.sort(colours[::step, ::step].max(axis=2), axis=None)


def _without_outliers(levels: NDArray[Any]) -> Any:
    return levels[max(0, len(levels) - 2 - int(STRAY_SHARE * len(levels)))]


def _clipping(colours: NDArray[Any], white: float) -> tuple[str, ...]:
    if colours.max() <= white:
        return ()
    return (f"{share_of(colours.max(axis=2) > white)} of the picture is brighter than that, and counts as white.",)
