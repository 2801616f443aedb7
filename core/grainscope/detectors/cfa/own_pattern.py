"""What a model fitted to one region alone finds there.

Vivid or busy content changes the pattern so much that the photo's model may fail on it. But it still has a pattern of
its own, in step with the photo's. A resampled paste has none, and one that was merely moved is out of step.
"""

import numpy as np

from grainscope.detectors.cfa.phase_model import CHANCE, PHASES, PhaseModel
from grainscope.detectors.cfa.sampling import Sites
from grainscope.traces.regions import Cells

FEWEST_CELLS = 100
"""Fewer samples do not fit a model, which then finds nothing wherever it looks."""
QUADS = 3000
UNREMARKABLE = {"own_pattern": 0.3, "out_of_step": 0.5}
"""What an untouched region with a weak pattern typically gives. It stands for a region too small to tell."""


def own_pattern(cells: Sites, period: int, usual: float, inside: Cells, others: Cells) -> dict[str, float]:
    """Its strength beside `usual`, the photo's; and how many times likelier a shifted phase is than the true one."""
    if min(inside.sum(), others.sum()) < FEWEST_CELLS:
        return UNREMARKABLE
    sample = cells.sample(inside, QUADS)
    checking = np.arange(len(sample)) // PHASES % 4 == 0
    model = PhaseModel.fit(sample[~checking])
    found = UNREMARKABLE | {"own_pattern": float(model.success(sample[checking]).mean() - CHANCE) / usual}
    if period != 2:  # Only then are the four phases shifts of each other.
        return found
    elsewhere, phases = cells.sample(others, QUADS // 2), np.arange(PHASES)
    in_step, *shifted = (model.success(elsewhere[:, phases ^ shift]).mean() for shift in phases)
    return found | {"out_of_step": float(max(shifted) / max(in_step, CHANCE))}
