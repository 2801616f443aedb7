"""What one test found out about one photo."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from grainscope.model.blockmap import BlockMap
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer
from grainscope.model.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Result:
    outcome: Outcome
    reason: str
    """One or two plain sentences."""
    findings: tuple[Finding, ...] = ()
    layers: tuple[Layer, ...] = ()
    """Block-level maps: a case stores them."""
    score: BlockMap | None = None
    """0 to 1, higher is more suspect; a calibrated detector's threshold lies near 0.5."""
    untestable: BlockMap | None = None
    """True where a detector that did apply could not test."""
    mask: BlockMap | None = None
    """What a comparison method marks. It is never a finding."""
    measurements: Mapping[str, Any] = field(default_factory=dict)
    """Facts about the whole photo, such as the pattern's period, as JSON values."""
    candidates: tuple[Candidate, ...] = ()
    """Every region that the detector proposes. `decision` makes findings and leads of them; they are not stored."""
