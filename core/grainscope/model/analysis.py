"""Everything that one run found out about one photo. All coordinates are upright."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from grainscope.model.blockmap import BlockMap
from grainscope.model.condition import Condition
from grainscope.model.finding import Finding, painted
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.rarity import Rarity
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.model.whole_picture import WholePicture
from grainscope.runtime.text import counted

SCORE = LayerSpec(
    "score",
    "Combined score",
    "The strongest sign of inconsistency from any test, on a fixed scale. It is not a probability.",
    "score",
    colours="inferno",
)
MASK = LayerSpec("mask", "Mask", "The regions that passed a test's threshold.", colours="#ff3d71", kind="mask")
COMPARISON_MASK = LayerSpec(
    "mask",
    "Mask (uncalibrated)",
    "What the comparison methods mark. They mark part of nearly every photo, so this is no finding.",
    colours="#ffb300",
    kind="mask",
)
UNTESTABLE = LayerSpec(
    "untestable",
    "Not testable",
    "Clipped, flat or missing areas, where no test that applied could measure its trace.",
    colours="#4d8fd6",
    kind="mask",
)


@dataclass(frozen=True, eq=False)
class Analysis:
    outcome: Outcome
    reason: str
    settings: Settings
    versions: Mapping[str, str]
    sha256: str = ""
    width: int = 0
    """0 if the file could not be read; then the fields below are empty too."""
    height: int = 0
    bit_depth: int = 0
    format: str = ""
    remarks: tuple[str, ...] = ()
    """About the reading, such as which frame was taken or that the file is cut off."""
    condition: Condition = Condition.OTHER
    history: tuple[str, ...] = ()
    """The observations behind `condition`, as sentences."""
    detectors: Mapping[str, Result] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    """One for each region, strongest first, however many detectors flagged it."""
    score: BlockMap | None = None
    untestable: BlockMap | None = None
    leads: tuple[Finding, ...] = ()
    """Where to look first, strongest first. They are too common in untouched photos to change the outcome."""
    rarity: Rarity | None = None
    """Of the strongest sign, even one too weak for a lead. None if no calibrated test applied."""
    calibration: str = ""
    """The identity of the calibration that decided; empty in results from before there was one."""
    whole_picture: WholePicture = field(default_factory=WholePicture)

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def tests_applied(self) -> tuple[int, int]:
        """How many calibrated tests could be applied, and how many were tried."""
        return tests_applied(self.detectors)

    def mask(self) -> NDArray[np.uint8]:
        """Full size: 255 on findings, or on what the comparison methods mark if only they were run."""
        mask = painted(self.findings, self.shape)
        if self.outcome is Outcome.UNCALIBRATED:
            for result in self.detectors.values():
                if result.mask is not None:
                    mask |= result.mask.full(self.shape) * np.uint8(255)
        return mask

    def lead_mask(self) -> NDArray[np.uint8]:
        """Full size: 255 on leads."""
        return painted(self.leads, self.shape)

    def layers(self) -> list[Layer]:
        """The layers that need no photo: each detector's own, then score, untestable areas and mask."""
        layers = [layer for result in self.detectors.values() for layer in result.layers]
        if self.score is not None:
            layers.append(Layer(SCORE, self.score))
        if self.untestable is not None:
            layers.append(Layer(UNTESTABLE, self.untestable))
        if self.width:
            spec = COMPARISON_MASK if self.outcome is Outcome.UNCALIBRATED else MASK
            layers.append(Layer(spec, BlockMap(self.mask() > 0)))
        return layers


def tests_applied(results: Mapping[str, Result]) -> tuple[int, int]:
    tried = [result.outcome for result in results.values() if result.outcome is not Outcome.UNCALIBRATED]
    return sum(outcome in (Outcome.INCONSISTENT, Outcome.NOTHING_FOUND) for outcome in tried), len(tried)


def explain(outcome: Outcome, results: Mapping[str, Result], regions: int) -> str:
    """The reason for a whole photo's outcome."""
    applied, tried = tests_applied(results)
    coverage = f"{applied} of {counted(tried, 'test')} applied"
    match outcome:
        case Outcome.INCONSISTENT:
            return f"The tests flagged {counted(regions, 'region')} ({coverage})."
        case Outcome.FAILED:
            return " ".join(result.reason for result in results.values() if result.outcome is Outcome.FAILED)
        case Outcome.NOTHING_FOUND:
            return f"The tests found no sign of alteration ({coverage}). That does not show that there was none."
        case Outcome.UNCALIBRATED:
            return "Only comparison methods were run. Their maps are not findings."
        case _:
            return f"None of the traces that were looked for could be measured in this photo ({coverage})."
