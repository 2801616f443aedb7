"""What the examiner may choose for a run. Thresholds are not among it: the error rates hold for fixed ones."""

from dataclasses import dataclass
from typing import Any, Self

from grainscope.errors import SettingsError

BLOCK_SIZES = range(2, 129)
PAPER_BLOCK_SIZE = 12
ZERO_SHOT = ("cfa", "jpeg", "clone", "noise", "generator", "text")
"""The default tests that need nothing but the photo."""
SENSOR = "sensor"
"""The one that needs reference photos."""


@dataclass(frozen=True)
class Settings:
    detectors: tuple[str, ...] = (*ZERO_SHOT, SENSOR)
    block_size: int | None = None
    """Side of the blocks in the paper's stages. None follows the period of the photo's pattern."""
    denoiser: str = "tv"
    """What makes the residual in the paper's stages: a name with optional settings, or `auto`."""

    def __post_init__(self) -> None:
        if not self.detectors:
            raise SettingsError("Choose at least one detector.")
        if self.block_size is not None and self.block_size not in BLOCK_SIZES:
            raise SettingsError(f"The block size must be auto, or from {BLOCK_SIZES[0]} to {BLOCK_SIZES[-1]}.")

    def to_json(self) -> dict[str, Any]:
        return {"detectors": list(self.detectors), "block_size": self.block_size or "auto", "denoiser": self.denoiser}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        block_size = record["block_size"]
        return cls(tuple(record["detectors"]), None if block_size == "auto" else block_size, record["denoiser"])
