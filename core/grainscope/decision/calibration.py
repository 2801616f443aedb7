"""The scoring models, and the scores that untouched photos reached. The study `calibration` measures both."""

import hashlib
import json
import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from typing import Any, Self

from grainscope.decision.scoring import AdditiveModel
from grainscope.model.condition import Condition
from grainscope.model.rarity import Rarity
from grainscope.runtime.shipped import shipped_table

FINDING_RATE = 1 / 1000
LEAD_RATE = 1 / 20
"""The most untouched photos that may have one, from all tests together."""
POOLS = (
    (Condition.ONE_JPEG, Condition.HEIC, Condition.OTHER, Condition.VIDEO_FRAME),
    (Condition.NEVER_COMPRESSED,),
    (Condition.RESAVED, Condition.DECOMPRESSED),
    (Condition.RESIZED,),
    (Condition.PAGE,),
    (Condition.SCREENSHOT,),
)
"""Conditions that share their thresholds, since one in a thousand cannot be counted among fewer photos."""


@dataclass(frozen=True)
class Reference:
    """Untouched photos in a pool of conditions."""

    conditions: tuple[Condition, ...]
    photos: int
    finding_threshold: float
    lead_threshold: float
    scores: tuple[float, ...]
    """Rising: each photo's highest, from a model that was not fitted to it. One without a candidate has none."""

    def rarity(self, score: float) -> Rarity:
        return Rarity(
            self.photos if score == -math.inf else len(self.scores) - bisect_left(self.scores, score), self.photos
        )

    def strength(self, score: float) -> float:
        """Scores are logarithms of odds. Softened to stay above 0, they can be set against the threshold's."""
        own, needed = (max(each, 0) + math.log1p(math.exp(-abs(each))) for each in (score, self.finding_threshold))
        return own / needed


@dataclass(frozen=True)
class Calibration:
    models: Mapping[str, AdditiveModel]
    """By the candidate's kind."""
    direction: AdditiveModel
    """Above 0 the first of two matching regions is the copy, below 0 the second."""
    direction_threshold: float
    references: tuple[Reference, ...]

    def reference(self, condition: Condition) -> Reference:
        return next(each for each in self.references if condition in each.conditions)

    @cached_property
    def identity(self) -> str:
        return hashlib.sha256(json.dumps(self.to_json()).encode()).hexdigest()[:12]

    def to_json(self) -> dict[str, Any]:
        return {
            "models": {kind: model.to_json() for kind, model in self.models.items()},
            "direction": self.direction.to_json(),
            "direction_threshold": self.direction_threshold,
            "references": [asdict(each) for each in self.references],
        }

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        return cls(
            {kind: AdditiveModel.from_json(model) for kind, model in record["models"].items()},
            AdditiveModel.from_json(record["direction"]),
            record["direction_threshold"],
            tuple(
                Reference(
                    **each | {"conditions": tuple(map(Condition, each["conditions"])), "scores": tuple(each["scores"])}
                )
                for each in record["references"]
            ),
        )


@cache
def shipped() -> Calibration:
    return Calibration.from_json(shipped_table("calibration"))


@cache
def sensor_calibration() -> tuple[AdditiveModel, Reference]:
    """The `sensor` test's model and thresholds. It has untouched photos of its own: the study `sensor`."""
    table = shipped_table("sensor_calibration")
    reference = table["reference"] | {"conditions": (), "scores": tuple(table["reference"]["scores"])}
    return AdditiveModel.from_json(table["model"]), Reference(**reference)
