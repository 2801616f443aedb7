"""The paper's stages for an examiner to look at. Everything here is upright, and none of it is a finding."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from grainscope.methods.paper.denoisers import Denoiser
from grainscope.methods.paper.mixture import Mixture
from grainscope.methods.paper.pattern import Pattern
from grainscope.methods.paper.pipeline import run_pipeline
from grainscope.model import orientation as turns
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer, LayerSpec
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, unwatched

_NO_FINDING = "A stage of the paper's method, not a finding."
RESIDUAL = LayerSpec(
    "paper-residual",
    "Noise residual",
    f"The photo less a denoised copy of it, in each colour; mid-grey is zero. {_NO_FINDING}",
    "8-bit levels",
    (-2.0, 2.0),
    "gray",
    "picture",
)
PATTERN = LayerSpec(
    "paper-pattern",
    "Pattern",
    f"The residual's average block in each colour, less its mean. It shows the camera's mosaic, a JPEG's grid, or "
    f"neither. {_NO_FINDING}",
    "8-bit levels",
    (-0.25, 0.25),
    "gray",
    "picture",
)
CORRELATION = LayerSpec(
    "paper-correlation",
    "Block correlation",
    "How closely each block's residual follows the pattern. It is low where the pattern was destroyed, but also in "
    f"flat, clipped or finely textured areas. {_NO_FINDING}",
    "correlation",
    (-0.2, 0.8),
)
MIXTURE_SCORE = LayerSpec(
    "paper-mixture",
    "Mixture score",
    "How firmly each block belongs to the weaker of two groups of correlations. Every photo is split in two, "
    f"untouched ones too. {_NO_FINDING}",
    "score",
    colours="inferno",
)


class Tiling(BlockMap):
    """A map whose `values` are one tile, repeated from `origin` without end. Read it through `sample`."""

    def sample(self, rows: NDArray[np.integer], columns: NDArray[np.integer]) -> NDArray[Any]:
        across = self.values.take(columns - self.origin[1], axis=1, mode="wrap")
        return across.take(rows - self.origin[0], axis=0, mode="wrap")


@dataclass(frozen=True, eq=False)
class Stages:
    denoiser: Denoiser
    """The one that was used: never `auto`."""
    residual: BlockMap
    """(rows, columns, channels), in 8-bit levels."""
    pattern: Pattern
    correlation: BlockMap
    mixture: Mixture | None
    """None for a tiny or blank photo."""
    score: BlockMap

    @property
    def block_size(self) -> int:
        return self.correlation.cell

    def layers(self) -> list[Layer]:
        return [Layer(RESIDUAL, self.residual), Layer(CORRELATION, self.correlation), Layer(MIXTURE_SCORE, self.score)]

    def pattern_layer(self) -> Layer:
        """The pattern, tiled over the photo in step with its blocks."""
        origin = self.correlation.origin[0] % self.block_size, self.correlation.origin[1] % self.block_size
        tiling = Tiling(self.pattern.centred.astype(np.float32), 1, origin)
        return Layer(replace(PATTERN, title="Pattern, tiled"), tiling)

    def region_pattern(self, box: tuple[int, int, int, int]) -> Pattern | None:
        """The pattern of the whole blocks in a box (left, top, width, height), in the same forms as the photo's.

        None if the box holds no whole block.
        """
        size, values = self.block_size, self.residual.values
        rows = _whole_blocks(box[1], box[3], self.correlation.origin[0], size, values.shape[0])
        columns = _whole_blocks(box[0], box[2], self.correlation.origin[1], size, values.shape[1])
        if not rows or not columns:
            return None
        total = np.zeros(self.pattern.values.shape)
        for top in rows:
            strip = values[top : top + size, columns[0] : columns[-1] + size].astype(np.float32)
            strip = np.where(self.pattern.absolute, np.abs(strip), strip)
            total += strip.reshape(size, len(columns), size, -1).sum(axis=1)
        return Pattern(total / (len(rows) * len(columns)), self.pattern.absolute)


def compute_stages(photo: Photo, block_size: int, denoiser: str, progress: Progress = unwatched) -> Stages:
    """Works on any photo. Raises `SettingsError` for an unusable `denoiser`, and passes `Cancelled` on."""
    residual = np.empty((*photo.upright_shape, photo.pixels.shape[2]), np.float16)
    turn = turns.TURNS[photo.orientation]

    def keep(channel: int, plane: NDArray[np.float32], watch: Progress) -> None:
        # OpenCV makes half floats and transposes them ten times as fast as numpy.
        bits = cv2.addWeighted(plane, 1, plane, 0, 0, dtype=cv2.CV_16F).view(np.uint16)
        flipped = residual.view(np.uint16)[:: -1 if turn.flip_rows else 1, :: -1 if turn.flip_columns else 1]
        flipped[..., channel] = cv2.transpose(bits) if turn.transposed else bits
        watch(1)

    steps = run_pipeline(photo, block_size, denoiser, progress, keep)
    return Stages(
        steps.denoiser,
        BlockMap(residual),
        replace(steps.pattern, values=turns.upright(steps.pattern.values, photo.orientation)),
        BlockMap(steps.correlation, block_size).upright(photo.shape, photo.orientation),
        steps.mixture,
        BlockMap(steps.score, block_size).upright(photo.shape, photo.orientation),
    )


def _whole_blocks(start: int, length: int, origin: int, size: int, limit: int) -> range:
    """Where the blocks begin that lie wholly within a stretch, and within the photo."""
    first = max(start, 0)
    return range(first + (origin - first) % size, min(start + length, limit) - size + 1, size)
