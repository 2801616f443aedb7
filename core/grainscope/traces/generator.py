"""The generator pattern: what a neural decoder's upsampling leaves in every 8x8 block of a picture.

It is the paper's signed pattern, at period 8. A JPEG encoder's bias, dithering and a screen's lettering repeat at that
period too, but each is one shape in brightness, and at most one more in colour. A decoder draws red, green and blue
with separate weights, and so leaves three shapes. The weakest of the three is what is measured.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy import fft
from numpy.typing import NDArray

from grainscope.model.whole_picture import GENERATOR_THRESHOLD, WholePicture
from grainscope.photo import Photo
from grainscope.traces import planes
from grainscope.traces.jpeg.history import history

PERIOD = 8
TILE = 32
"""The pattern's standard error comes from its scatter between squares of this side."""
MIN_TILES = 48
PATCH, MARGIN = 128, 8
MAX_PATCHES = 64
"""A megapixel, spread over the picture, is enough. More would only bring out a camera's faintest artefacts."""
QUIET_VARIANCE = 0.3
"""In squared 8-bit levels. Rounding leaves this much doubt even where the picture is smooth."""
BLANK_VARIANCE = 1e-4
LEAKAGE = 0.003
"""Tone curves and clipping turn about this share of one strong shape's power into other shapes."""
GRID_WEIGHT = 20.0
"""A block grid of contrast 1/20 halves the score: what left the grid can leave a pattern too."""
VISIBLE_GRID = 0.12
"""Above this contrast, a picture without the pattern has been through something that would have erased it."""

_NOT_SEEN = (
    "The generator pattern was not seen in the picture as a whole. That does not show that the picture was not "
    "generated: resizing erases it, and some generators leave none."
)

_OPPONENT = np.array([[0.299, 0.587, 0.114], [1, -1, 0], [0, -1, 1]], np.float32)
_SECOND_DIFFERENCE = np.array([-1, 2, -1], np.float32) / np.sqrt(np.float32(6))
_BEYOND_MOSAIC = np.logical_or.outer(*[np.arange(PERIOD) % (PERIOD // 2) > 0] * 2)
"""The frequencies that a colour filter, with its period of 2, does not explain."""

Floats = NDArray[np.float32]


class Pattern(NamedTuple):
    weakest: float
    """The power of the weakest of the three shapes, over what chance gives any one."""
    strongest: float
    grid: float
    """How much the noise varies with the place in a block, as a share of its mean: about 0.4 after JPEG."""

    @property
    def score(self) -> float:
        return self.weakest / (1 + LEAKAGE * self.strongest) / (1 + GRID_WEIGHT * self.grid)


class _Tiles(NamedTuple):
    places: NDArray[np.intp]
    """(tiles, 2): the row and column of each, counted in tiles."""
    residuals: Floats
    """(tiles, 8, 8, 3): summed over each one's blocks."""
    details: Floats
    """(blocks, 16, 16, 3): the finest detail over the local contrast, in blocks the size of a JPEG's for colour."""


def generator_pattern(photo: Photo) -> WholePicture:
    """Ask through `Photo.shared`. It reads a megapixel at most, and none of a compressed file."""
    if photo.lossy or photo.jpeg:
        return _not_testable(f"{photo.format} compression erases it")
    if photo.pixels.shape[2] == 1:
        return _not_testable("it lies in the colours, and the picture has none")
    if (pattern := measure(photo)) is None:
        return _not_testable("the picture is too small, or too much of it is blank")
    strength = pattern.score / GENERATOR_THRESHOLD
    if strength > 1:
        reason = (
            f"The picture as a whole bears a pattern that repeats every {PERIOD} pixels, separately in each colour, as "
            "the last stage of an image generator leaves. Neural upscalers and “enhance” tools leave it in "
            "real photos too."
        )
        return WholePicture(True, reason, strength)
    if photo.shared(planes.colourless):
        return _not_testable("it lies in the colours, and the picture has next to none")
    if pattern.grid > VISIBLE_GRID or photo.shared(history).compressed:
        return _not_testable("the pixels bear the grid of an earlier compression or resizing, which erases it")
    return WholePicture(False, _NOT_SEEN, strength)


def measure(photo: Photo) -> Pattern | None:
    """Of a colour picture; None if it has fewer than `MIN_TILES` with any noise."""
    patches = [patch for corner in _corners(photo.shape) if (patch := _folded(photo, *corner))]
    if sum(len(patch.places) for patch in patches) < MIN_TILES:
        return None
    tiles = _Tiles(*map(np.concatenate, zip(*patches, strict=True)))
    powers = _shape_powers(tiles).clip(0)
    return Pattern(float(powers[0]), float(powers[-1]), grid_contrast(tiles.details.var(axis=0)))


def opponent(photo: Photo, window: tuple[slice, slice]) -> Floats:
    """Brightness, red less green and blue less green, in 8-bit levels."""
    return cv2.transform(photo.pixels[window].astype(np.float32), _OPPONENT * np.float32(255 / photo.white))


def fine_detail(channels: Floats, side: int) -> Floats:
    """The second difference both ways, over its size in a square of this side."""
    detail = cv2.sepFilter2D(channels, -1, _SECOND_DIFFERENCE, _SECOND_DIFFERENCE)
    detail /= np.sqrt(cv2.blur(np.square(detail), (side, side)).clip(0) + QUIET_VARIANCE / 3)
    return detail


def _not_testable(cause: str) -> WholePicture:
    return WholePicture(None, f"The picture as a whole cannot be tested for the generator pattern: {cause}.")


def _corners(shape: tuple[int, int]) -> list[tuple[int, int]]:
    rows, columns = shape[0] // PATCH, shape[1] // PATCH
    chosen = np.linspace(0, rows * columns, min(MAX_PATCHES, rows * columns), endpoint=False).astype(int)
    # A stride that divides the width would pick a few columns only, so each row is shifted by one more.
    return [(PATCH * (at // columns), PATCH * ((at + at // columns) % columns)) for at in chosen.tolist()]


def _folded(photo: Photo, top: int, left: int) -> _Tiles | None:
    """The usable tiles of one patch, if it has any."""
    above, before = min(top, MARGIN), min(left, MARGIN)
    channels = opponent(photo, np.s_[top - above : top + PATCH + MARGIN, left - before : left + PATCH + MARGIN])
    inner = np.s_[above : above + PATCH, before : before + PATCH]

    residual = cv2.Laplacian(channels, -1, scale=20**-0.5)
    variance = cv2.blur(np.square(residual), (PERIOD, PERIOD))
    # Lettering and icons repeat exactly, and lie on a ground without any noise.
    usable = _squares(variance[inner][None, ..., :1], TILE).min(axis=(1, 2, 3)) > BLANK_VARIANCE
    if not usable.any():
        return None
    detail = fine_detail(channels, PERIOD)
    tiles = _squares((residual / (variance + QUIET_VARIANCE))[inner][None], TILE)[usable]
    blocks = TILE // PERIOD
    folded = tiles.reshape(-1, blocks, PERIOD, TILE * 3).sum(axis=1).reshape(-1, PERIOD, blocks, PERIOD, 3).sum(axis=2)
    places = np.argwhere(usable.reshape(PATCH // TILE, -1)) + np.array([top, left]) // TILE
    return _Tiles(places, folded, _squares(_squares(detail[inner][None], TILE)[usable], 2 * PERIOD))


def _squares(pictures: Floats, side: int) -> Floats:
    """Square pictures, (n, rows, columns, channels), cut into smaller ones."""
    count, length, _, channels = pictures.shape
    cut = pictures.reshape(count, length // side, side, length // side, side, channels)
    return cut.swapaxes(2, 3).reshape(-1, side, side, channels)


def _shape_powers(tiles: _Tiles) -> NDArray[np.float64]:
    """The eigenvalues, rising, of the mean pattern's 3x3 colour covariance, with each frequency's noise whitened."""
    samples = fft.fft2(tiles.residuals.astype(np.float64), axes=(1, 2))[:, _BEYOND_MOSAIC].transpose(1, 2, 0)
    centred = samples - samples.mean(axis=2, keepdims=True)
    noise = centred @ centred.conj().swapaxes(1, 2)
    # Channels that move together exactly, as in a tinted picture, must not have their rounding magnified.
    noise += np.eye(3) * (1e-4 * len(tiles.places) ** 2 + 0.01 * noise.real)
    whitened = np.linalg.inv(np.linalg.cholesky(noise)) @ samples

    def power(sums: NDArray[np.complex128]) -> NDArray[np.float64]:
        return np.mean((sums @ sums.conj().swapaxes(1, 2)).real, axis=0)

    # A list or a row of icons repeats along one line. Only agreement between tiles on different lines is counted.
    total = power(whitened.sum(axis=2, keepdims=True))
    for lines in tiles.places.T:
        total -= power(whitened @ np.equal.outer(lines, np.unique(lines))) - power(whitened)
    return np.linalg.eigvalsh(total).astype(np.float64)


def grid_contrast(variances: Floats) -> float:
    """In the channel where it is highest. Period 2 is left out: a mosaic has it, and so has the last upsampling."""
    relative = variances / (variances.mean(axis=(0, 1)) + 1e-9)
    profiles = np.stack([relative.mean(axis=0), relative.mean(axis=1)]).reshape(2, -1, 2, 3)
    return float(np.sqrt(profiles.var(axis=1).mean(axis=1).sum(axis=0)).max())
