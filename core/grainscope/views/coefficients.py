"""Histograms of the 8 by 8 cosine transform, in which a second JPEG compression leaves a comb."""

import numpy as np
from numpy.typing import NDArray

from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, bands, in_parallel, unwatched
from grainscope.traces.jpeg.blocks import coefficients, on_grid
from grainscope.views.contract import GRID_SHIFTS, Option, View
from grainscope.views.selection import Selection
from grainscope.views.sheet import Axis, Plot, Sheet, too_small

REACH = 30
"""Bins on each side of zero."""
SHOWN = 9
ZIGZAG = sorted(range(64), key=lambda at: (sum(divmod(at, 8)), at if sum(divmod(at, 8)) % 2 else -at))
"""The order in which a JPEG stores the frequencies, as places in the block."""
_SHARE = Axis("blocks", (-4.5, 0.0), ((-4, "0.01%"), (-2, "1%"), (0, "100%")))


def count_coefficients(
    luma: NDArray[np.uint8], steps: NDArray[np.int32], progress: Progress = unwatched
) -> NDArray[np.intp]:
    """(64, 2 * REACH + 3) counts of whole blocks, in units of `steps`. The two outer bins hold all that lies beyond.

    A block with a black or white pixel is left out, since clipping fills the gaps of a comb.
    """
    blocks, width = on_grid(luma, (0, 0)), 2 * REACH + 3

    def count(span: tuple[int, int]) -> NDArray[np.intp]:
        own = blocks[slice(*span)].reshape(-1, 64)
        own = own[(own.min(axis=1) > 0) & (own.max(axis=1) < 255)]
        bins = np.rint(coefficients(own.reshape(-1, 8, 8)) / steps.astype(np.float32)).clip(-REACH - 1, REACH + 1)
        return np.bincount((bins.astype(np.intp) + np.arange(64) * width + REACH + 1).ravel(), minlength=64 * width)

    return np.sum(in_parallel(count, bands(len(blocks), 16), progress), axis=0).reshape(64, width)


def histograms(selection: Selection, progress: Progress, first: int, across: int, down: int) -> Sheet:
    luma, _ = selection.on_grid(down, across)
    if not luma.size:
        return too_small(16)
    coding = selection.photo.jpeg
    own = coding and coding.colour_model in ("YCbCr", "grey") and not (across or down)
    steps = coding.tables[0].ravel().clip(1) if coding and own else np.ones(64, np.int32)
    counts = count_coefficients(luma, steps, progress)
    if not (total := int(counts[0].sum())):
        return Sheet((), "Every block here has a black or a white pixel, so none can be counted.")
    ticks = tuple((place, str(place).replace("-", "−")) for place in (-20, 0, 20))
    x = Axis("coefficient, in steps" if own else "coefficient", (-REACH - 0.5, REACH + 0.5), ticks)
    shares = np.log10(np.maximum(counts[:, 1:-1] / total, 10 ** _SHARE.limits[0]))
    plots = tuple(
        Plot(
            f"Frequency {at // 8}, {at % 8}" + f"; step {steps[at]}" * bool(own),
            x,
            _SHARE,
            np.arange(-REACH, REACH + 1),
            {"blocks": shares[at]},
            bars=True,
        )
        for at in ZIGZAG[first : first + SHOWN]
    )
    one_pass = "One compression gives a smooth hill." if own else "With no JPEG on this grid, each is a smooth hill."
    return Sheet(plots, f"The brightness of {counted(total, 'block')}. {one_pass}")


HISTOGRAMS = View(
    "dct",
    "DCT histograms",
    "Look for regular gaps or spikes, which an earlier JPEG compression leaves, and compare a selection with the rest.",
    "Saving twice is not altering: messengers, galleries and many phones do it. A small selection is ragged by chance.",
    histograms,
    (Option("first", "First frequency", 1, range(1, 65 - SHOWN)), *GRID_SHIFTS),
)
