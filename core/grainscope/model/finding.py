"""A region that a test reports."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grainscope.model.outline import Outline
from grainscope.model.rarity import Rarity


@dataclass(frozen=True, eq=False)
class Finding:
    """A region that passed the threshold for a finding, or the lower one for a lead."""

    outline: Outline
    trace: str
    """The trace that it rests on, in a few words."""
    statement: str
    """What was observed, as a sentence about "this region"."""
    strength: float
    """The deciding score over the threshold for a finding: 1 is just enough, and a lead has less. No probability."""
    layer: str
    """Key of the layer that decided."""
    innocent_causes: tuple[str, ...]
    linked: Outline | None = None
    """The region that this one repeats, or differs from."""
    undecided: bool = False
    """True where the guest cannot be told from the host: the alteration, if any, may be `linked` or the rest."""
    detector: str = ""
    """Set by `analysis`, like `label` and `supported_by`."""
    label: str = ""
    """A, B, C... for findings, and L1, L2... for leads: those of different detectors on one region share it."""
    supported_by: tuple[str, ...] = ()
    """Every detector that flagged this region."""
    rarity: Rarity | None = None
    compared: tuple[Outline, ...] = ()
    """For a word: some of those that it was compared with, which `render.words` shows beside it."""

    @property
    def marked(self) -> tuple[Outline, ...]:
        """What goes into the mask: both of two linked regions, if it is not known which is the copy."""
        return (self.outline, self.linked) if self.linked and self.undecided else (self.outline,)


def painted(regions: Iterable[Finding], shape: tuple[int, int]) -> NDArray[np.uint8]:
    """Full size: 255 on all that these findings or leads mark."""
    mask = np.zeros(shape, np.uint8)
    for region in regions:
        for outline in region.marked:
            outline.paint(mask)
    return mask
