"""What a model fitted to one region alone finds there.

Vivid or busy content changes the pattern so much that the photo's model may fail on it. But it still has a pattern of
its own, in step with the photo's. A resampled paste has none, and one that was merely moved is out of step.
"""

from enum import Enum, auto

import numpy as np

from grainscope.detectors.cfa.phase_model import CHANCE, PHASES, PhaseModel
from grainscope.detectors.cfa.sampling import Sites
from grainscope.traces.regions import Cells

FEWEST_CELLS = 100
"""Fewer samples do not fit a model, which then finds nothing wherever it looks."""
QUADS = 3000
FAINTEST = 0.13
"""Of the photo's usual strength. Untouched regions of this size had at least 0.19, and resampled ones about 0."""
OUT_OF_STEP = 1.5
"""How many times likelier a shifted phase must be than the true one. Untouched regions reached 1.1."""


class OwnPattern(Enum):
    NONE = auto()
    SHIFTED = auto()
    UNREMARKABLE = auto()
    """In step with the photo's, or too small a region to tell."""


def own_pattern(cells: Sites, period: int, usual: float, inside: Cells, others: Cells) -> OwnPattern:
    """`usual` is how far above chance the photo's own model is in a typical cell."""
    if min(inside.sum(), others.sum()) < FEWEST_CELLS:
        return OwnPattern.UNREMARKABLE
    sample = cells.sample(inside, QUADS)
    checking = np.arange(len(sample)) // PHASES % 4 == 0
    model = PhaseModel.fit(sample[~checking])
    if model.success(sample[checking]).mean() - CHANCE < FAINTEST * usual:
        return OwnPattern.NONE
    if period != 2:  # Only then are the four phases shifts of each other.
        return OwnPattern.UNREMARKABLE
    elsewhere, phases = cells.sample(others, QUADS // 2), np.arange(PHASES)
    in_step, *shifted = (model.success(elsewhere[:, phases ^ shift]).mean() for shift in phases)
    return OwnPattern.SHIFTED if max(shifted) > OUT_OF_STEP * max(in_step, CHANCE) else OwnPattern.UNREMARKABLE
