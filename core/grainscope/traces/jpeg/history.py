"""Which JPEG compressions a photo went through, as far as its pixels tell."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from grainscope.photo import Photo
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, Floats, Origin, coefficients, on_grid
from grainscope.traces.jpeg.double import DoubleQuantisation, fit_double
from grainscope.traces.jpeg.grid import GridSurvey, survey_grids
from grainscope.traces.jpeg.lattice import FEWEST_FREQUENCIES, Lattice, Steps, fit_lattice

SMALLEST_SIDE = 64
SAMPLED_BLOCKS = 12_000
CLIPPING_MARGIN = 5
"""A later compression moves clipped pixels off black and white by a few levels."""
CLIPPING_NOISE = 1.5
"""About how far clipping moves the coefficients of a block of print on white paper."""
PILE = 0.01
UNKNOWN_STEP = 255
_HASH = np.random.default_rng(0).integers(2**64, size=SIDE, dtype=np.uint64) | np.uint64(1)


@dataclass(frozen=True, eq=False)
class History:
    own_steps: Steps | None = None
    """(64,): those of the file's own compression, if it is a JPEG."""
    origin: Origin = (0, 0)
    """Of `lattice` and `double`."""
    lattice: Lattice | None = None
    """The last compression of a file that is no JPEG, or an earlier one on another grid in a JPEG."""
    double: DoubleQuantisation | None = None
    """An earlier compression on the same grid as the last."""
    survey: GridSurvey | None = None
    is_donors: bool = False
    """Whether `lattice` is only a part's: most of the photo lacks it, and its grid meets no corner of the frame."""

    @property
    def compressed(self) -> bool:
        return self.own_steps is not None or (self.lattice is not None and not self.is_donors)

    def is_framed(self, shape: tuple[int, int]) -> bool:
        """Whether the grid starts at a corner of a photo of this shape, as it does unless the photo was cropped."""
        return all(start in (0, side % SIDE) for start, side in zip(self.origin, shape, strict=True))

    @property
    def last_steps(self) -> Steps | None:
        return self.lattice.steps if self.own_steps is None and self.lattice else self.own_steps


def history(photo: Photo) -> History:
    """Ask through `Photo.shared`."""
    own = photo.jpeg.tables[0].ravel().clip(1).astype(np.int32) if photo.jpeg else None
    if min(photo.shape) < SMALLEST_SIDE or (photo.jpeg and photo.jpeg.colour_model not in ("YCbCr", "grey")):
        return History(own)
    survey = survey_grids(photo.shared(planes.luma))
    if own is not None and (double := _double_in_file(photo, own)):
        return History(own, double=double, survey=survey)
    origins = [(0, 0), *survey.likeliest()] if own is None else [*survey.likeliest(beside=(0, 0)), *survey.in_line()]
    for origin in dict.fromkeys(origins):
        values = sample(photo, origin)
        lattice = refined(fit_lattice(values, own), values, own)
        if lattice and own is not None and 0 in origin:
            lattice = _coarser(lattice, own)
        if lattice:
            steps = np.where(lattice.steps > 0, lattice.steps, UNKNOWN_STEP).astype(np.int32)
            double = fit_double(values, steps) if own is None and lattice.is_exact and not photo.lossy else None
            found = History(own, origin, lattice, double, survey)
            if found.is_framed(photo.shape):
                return found
            evidence = lattice.evidence(values)
            if lattice.is_exact or (evidence < 0).mean() > 0.5:  # else it is too faint and local to be the photo's
                return replace(found, is_donors=bool(np.sign(evidence).mean() > 0))
    return History(own, survey=survey)


def refined(lattice: Lattice | None, values: Floats, later: Steps | None) -> Lattice | None:
    """Fitted again to the blocks that keep to it, since a large edit makes an exact lattice look worn."""
    if lattice is None or later is not None:
        return lattice
    again = lattice
    for _ in range(2):
        evidence = again.evidence(values)
        if again is lattice and lattice.is_exact and (evidence < 0).mean() > 0.75:
            break
        again = fit_lattice(values[evidence < min(0.0, float(np.median(evidence)))], None) or lattice
    return again if again.is_exact else lattice


def _coarser(lattice: Lattice, own: Steps) -> Lattice | None:
    """Without the steps that the file's own lattice leaves on a grid in line with it; None if too few remain."""
    steps = lattice.steps * (lattice.steps > own)
    inner = steps.reshape(SIDE, SIDE)[1:, 1:]
    return replace(lattice, steps=steps) if np.count_nonzero(inner) >= FEWEST_FREQUENCIES else None


def _double_in_file(photo: Photo, own: Steps) -> DoubleQuantisation | None:
    """On white paper nearly every block with anything in it is clipped, so those are tried too."""
    clean = sample(photo, (0, 0))
    if double := fit_double(clean, own):
        return double
    clipped = spoilt_blocks(photo, (0, 0)) & (photo.shared(planes.contrast) > planes.DRAWN_CONTRAST)
    if clipped.sum() < max(len(clean) / 2, 1):
        return None
    return fit_double(_sampled(photo, (0, 0), clipped), own, CLIPPING_NOISE)


def sample(photo: Photo, origin: Origin, within: NDArray[np.bool_] | None = None) -> Floats:
    """The coefficients of blocks on this grid, spread over the photo or over the blocks `within`. None is clipped."""
    if within is None:
        return photo.shared(_from(_unspoilt, origin))
    return _sampled(photo, origin, ~spoilt_blocks(photo, origin) & within)


@cache
def _from(measure: Callable[[Photo, Origin], Floats], origin: Origin) -> Callable[[Photo], Floats]:
    """The same function each time, by which `Photo.shared` knows a measure on one grid."""
    return lambda photo: measure(photo, origin)


def _unspoilt(photo: Photo, origin: Origin) -> Floats:
    return _sampled(photo, origin, ~spoilt_blocks(photo, origin))


def _sampled(photo: Photo, origin: Origin, wanted: NDArray[np.bool_]) -> Floats:
    rows = on_grid(photo.shared(planes.luma), origin).view(np.uint64)[..., 0]
    places = np.flatnonzero(wanted)
    chosen = rows[np.divmod(places[:: len(places) // SAMPLED_BLOCKS + 1], wanted.shape[1])]
    # A pattern that repeats exactly would pile its coefficients up as a lattice does.
    _, distinct = np.unique((chosen ^ chosen >> 29) @ _HASH, return_index=True)
    return coefficients(chosen.take(np.sort(distinct), axis=0).view(np.uint8).reshape(-1, SIDE, SIDE))


def spoilt_blocks(photo: Photo, origin: Origin) -> NDArray[np.bool_]:
    """The blocks with a clipped pixel: clipping moves a block off any lattice."""
    return clipped_shares(photo, origin) > 0


def clipped_shares(photo: Photo, origin: Origin) -> Floats:
    """The share of each block's pixels that are clipped, or nearly."""
    return photo.shared(_from(_clipped_shares, origin))


def _clipped_shares(photo: Photo, origin: Origin) -> Floats:
    return planes.block_means(photo.shared(_nearly_clipped), origin).astype(np.float32) / np.float32(255)


def _nearly_clipped(photo: Photo) -> NDArray[np.uint8]:
    """Black and white are where the photo's own range ends, in case it was brightened or dimmed after clipping."""
    rows, columns = photo.pixels[::5, ::5].shape[:2]
    down, across = np.divmod(np.arange(0, rows * columns, rows * columns // 50_000 + 1), columns)
    spread = photo.pixels.reshape(-1, photo.pixels.shape[2]).take(5 * (down * photo.shape[1] + across), axis=0).T.copy()
    low, high = np.quantile(spread, (0.002, 0.998), axis=1)
    # A range that merely thins out has no pile of pixels at its end.
    margin = CLIPPING_MARGIN * photo.white // 255
    low *= (spread <= low[:, None] + margin / 4).mean(axis=1) > PILE
    high = np.where((spread >= high[:, None] - margin / 4).mean(axis=1) > PILE, high, photo.white)
    return planes.outside(photo, low + margin, high - margin)
