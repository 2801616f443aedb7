"""Signs in the picture as a whole. They are no region, and never change the outcome."""

from dataclasses import dataclass

GENERATOR_THRESHOLD = 1.52
"""For `traces.generator.Pattern.score`. The study `generator` fits it on photos alone."""


@dataclass(frozen=True)
class WholePicture:
    generator_pattern: bool | None = None
    """Whether the pixels bear the pattern of a neural decoder; None if that cannot be tested."""
    reason: str = "The generator pattern was not looked for."
    statistic: float | None = None
    """The pattern's strength over its threshold."""
