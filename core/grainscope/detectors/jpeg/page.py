"""Receipts and letters. They are grey, flat and often clipped by nature, and an edit on one is a word or a digit."""

import numpy as np

from grainscope.photo import Photo
from grainscope.traces import planes

DARKEST_PAPER = 130
PAPER_SHARE = 0.85
INK_CONTRAST = 80
INK_SHARE = 0.03
TINT = 0.25


def is_page(photo: Photo) -> bool:
    """Whether nearly every 8x8 cell shows light, plain paper, and some show print."""
    colours, contrast = photo.shared(planes.colours), photo.shared(planes.contrast)
    lightest = colours.mean(axis=2) + contrast / 2
    level = float(np.median(lightest))
    paper = (lightest > 0.8 * level) & (planes.saturation(colours) < TINT)
    return bool(level > DARKEST_PAPER and paper.mean() > PAPER_SHARE and (contrast > INK_CONTRAST).mean() > INK_SHARE)
