"""A region that a detector proposes, before anything is decided."""

from collections.abc import Mapping
from dataclasses import dataclass

from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding


@dataclass(frozen=True, eq=False)
class Candidate:
    kind: str
    """Names the model that scores it, such as `jpeg-double`."""
    finding: Finding
    """What is reported if it passes. Its strength is not known yet."""
    statistics: Mapping[str, float]
    """`decision.terms` says what each one means."""
    trace: BlockMap | None = None
    """The map that it was found in, higher inside; NaN where nothing was measured. Shared features are read from it."""
    reverse_statement: str = ""
    """For a copy: the statement if `finding.linked` turns out to be the copy."""
