"""The marks of an earlier JPEG compression, among print only: blank paper keeps none, and hides a word's loss."""

from collections.abc import Iterator

import cv2
import numpy as np

from grainscope.detectors.text.proposal import Proposal, amid_print, with_margin, words_near
from grainscope.model.blockmap import BlockMap
from grainscope.photo import Photo
from grainscope.traces import planes
from grainscope.traces.jpeg.blocks import SIDE, coefficients, on_grid
from grainscope.traces.jpeg.history import CLIPPING_NOISE, history
from grainscope.traces.lettering.glyphs import Glyphs
from grainscope.traces.lettering.words import Floats, Lettering

MOST = 4
LEAST_LOSS = 0.35
"""By how much a glyph's evidence must exceed a typical one's to lengthen a run."""
PRINT_CONTRAST = 20
STRONGEST = 6.0
"""No block's log-likelihood ratio counts for more."""


def lost_marks(photo: Photo, found: Lettering) -> Floats:
    """For each glyph, its blocks' mean evidence against the compression, in units of that evidence's spread."""
    past = photo.shared(history)
    compression = past.double or (None if past.is_donors else past.lattice)
    if compression is None:
        return np.zeros(len(found.boxes), np.float32)
    blocks = BlockMap(on_grid(photo.shared(planes.luma), past.origin), SIDE, past.origin)
    inked = BlockMap(photo.shared(planes.contrast), planes.CELL).sample(*blocks.centres()) > PRINT_CONTRAST
    values = coefficients(blocks.values[inked])
    told = np.minimum(compression.evidence(values) + 1, compression.blurred(CLIPPING_NOISE).evidence(values))
    evidence = np.zeros((*inked.shape, 2), np.float32)
    told = told.clip(-STRONGEST, STRONGEST)
    evidence[inked] = np.column_stack([told / (np.sqrt(np.mean(told**2)) + 0.3), np.ones(len(told))])
    upright = BlockMap(evidence, SIDE, past.origin).upright(photo.shape, photo.orientation)
    sums = cv2.integral(upright.values)
    edges = np.rint((found.boxes - np.tile(upright.origin[::-1], 2)) / SIDE + (-0.25, -0.25, 0.25, 0.25)).astype(int)
    left, top, right, bottom = edges.clip(0, np.tile(upright.values.shape[1::-1], 2)).T
    total, count = (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]).T
    return ((total + 0.5 * sums[-1, -1, 0] / max(len(told), 1)) / (count + 0.5)).astype(np.float32)


def unmarked_runs(found: Lettering, measured: Glyphs, marks: Floats) -> Iterator[Proposal]:
    """The runs of glyphs, one a line, that lack the marks most clearly. Their print may be just like the rest.

    It is for paper. On a screen the marks come and go with the colours, of which many are clipped.
    """
    if not marks.any():
        return
    usual = float(np.median(marks))
    blocks = (found.boxes[:, 2:] - found.boxes[:, :2] + 3).prod(axis=1) / SIDE**2
    weights = np.bincount(found.word, blocks)
    words = np.bincount(found.word, marks * blocks) / weights
    scatter = np.quantile(np.abs(words - usual) * np.sqrt(weights), 0.8) / 1.28 + 0.1
    gains = ((marks - max(0.4 * usual, usual + LEAST_LOSS)) * blocks).tolist()
    runs: dict[int, tuple[float, int, int]] = {}
    total, start, lines = 0.0, 0, found.line.tolist()
    for glyph, (gain, line) in enumerate(zip(gains, lines, strict=True)):
        total, start = (total + gain, start) if total > 0 and lines[start] == line else (gain, glyph)
        runs[line] = max(runs.get(line, (0.0, 0, 0)), (total, start, glyph + 1))
    ranked, contrast = sorted(runs.values(), reverse=True), np.abs(measured.ink - measured.ground) + 1
    for total, start, stop in ranked[:MOST]:
        if total < 1:
            return
        own = np.arange(start, stop)
        mean, box = np.average(marks[own], weights=blocks[own]), found.box_of(own)
        statistics = {
            "marks_loss": mean - usual,
            "marks_misfit": mean,
            "ground_apart": abs(np.median(measured.ground[own]) - np.median(measured.ground)),
            "ink_apart": abs(np.median(measured.ink[own]) - np.median(measured.ink)),
            "marks_certainty": (mean - usual) * np.sqrt(blocks[own].sum()) / scatter,
            "marks_blocks": blocks[own].sum(),
            "marks_strength": -usual,
            "marks_elsewhere": sum(each[0] for each in ranked[MOST:]) / total,
            "heavier": np.log(
                np.median((measured.mass / measured.edge * contrast)[own])
                / np.median(measured.mass / measured.edge * contrast)
            ),
            "tinted": np.median(
                np.hypot(measured.red - np.median(measured.red), measured.blue - np.median(measured.blue))[own]
            ),
            "large": found.heights[own].max() / found.height,
            "amid_print": amid_print(found, box),
        }
        statement = "The print in this region lacks the marks that an earlier JPEG compression left on the other words."
        yield Proposal(with_margin(box), statistics, statement, words_near(found, box))


def coding_error(photo: Photo) -> float:
    """The levels by which the file's own compression makes two copies of a letter differ."""
    steps = photo.jpeg.tables[0] if photo.jpeg else np.full(1, 8.0 * photo.lossy)
    return float(np.sqrt(np.mean(np.minimum(steps, 40) ** 2.0) / 6 + 1))
