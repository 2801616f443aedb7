"""From what a decoder returns to what a `Photo` holds."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.photo.model import Photo

# Pillow warns of each broken tag on standard error, where the command line keeps to one line an error.
warnings.filterwarnings("ignore", module=r"PIL\.")


def full_range(samples: NDArray[Any], bits: int) -> NDArray[Any]:
    """Samples of up to 16 bits, with white moved to the maximum of uint8 or uint16. No two levels merge."""
    kind = np.uint8 if bits <= 8 else np.uint16
    if bits in (8, 16):
        return samples.astype(kind, copy=False)
    levels = np.linspace(0, np.iinfo(kind).max, 2**bits).round().astype(kind)
    return levels[np.minimum(samples, 2**bits - 1)]


def cmyk_to_rgb(inks: NDArray[Any]) -> NDArray[Any]:
    """The plain formula, with no colour profile: it treats each pixel alone, so it adds no trace."""
    white = np.iinfo(inks.dtype).max
    light = np.multiply(white - inks[..., :3], white - inks[..., 3:4], dtype=np.uint32)
    return ((light + white // 2) // white).astype(inks.dtype)


CMYK_REMARK = "The file holds CMYK inks, which were converted to RGB without a colour profile."


def from_samples(samples: NDArray[Any], opaque: float = 0, **facts: Any) -> Photo:
    """A photo from grey or RGB samples, perhaps with a last channel of opacity, which is full at `opaque` or white."""
    samples = np.atleast_3d(samples)
    colours = 1 if samples.shape[2] < 3 else 3
    photo = Photo(np.ascontiguousarray(samples[..., :colours]), **facts)
    if samples.shape[2] == colours or (samples[..., colours] >= (opaque := opaque or photo.white)).all():
        return photo
    photo = replace(
        photo, opacity=(samples[..., colours] * np.float32(255 / opaque)).round().clip(0, 255).astype(np.uint8)
    )
    if samples[..., colours].all():
        return photo
    transparent = samples[..., colours] == 0
    remark = f"{share_of(transparent)} of the picture is fully transparent, and cannot be tested."
    return replace(photo, missing=transparent, remarks=(*photo.remarks, remark))


def share_of(mask: NDArray[np.bool_]) -> str:
    share = np.count_nonzero(mask) / mask.size
    return "Under 1%" if share < 0.01 else "Over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def frame_remarks(count: int, noun: str = "frames", which: str = "the first") -> tuple[str, ...]:
    return (f"The file holds {count:,} {noun}; {which} was analysed.",) if count > 1 else ()
