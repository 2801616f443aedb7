"""What the detectors measured in each trial. Measuring is slow and fitting is quick, so it is kept on disk."""

import hashlib
import json
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.analysis import measure
from grainscope.evaluation.sets import Item
from grainscope.evaluation.studies.calibration.behaviour import CONDITION, STATISTIC_TOLERANCE, differences, statistics
from grainscope.evaluation.studies.calibration.trials import Trial
from grainscope.model.candidate import Candidate
from grainscope.model.condition import Condition
from grainscope.model.result import Result
from grainscope.model.settings import ZERO_SHOT
from grainscope.photo import Photo, read_photo
from grainscope.registry import detector
from grainscope.runtime.outputs import whole_or_nothing
from grainscope.traces.condition import measure_condition


@dataclass(frozen=True, eq=False)
class Measured:
    trial: Trial
    condition: Condition
    shape: tuple[int, int]
    results: dict[str, Result]

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [each for result in self.results.values() for each in result.candidates]

    def truth(self) -> NDArray[np.bool_]:
        return Item(self.trial.path, True, mask=self.trial.mask).truth(self.shape)


def measured(trial: Trial, kept_in: Path, detectors: Sequence[str] = ZERO_SHOT) -> Measured:
    """Make the trial's file if need be, and measure it with those detectors whose results are not kept yet."""
    name = hashlib.sha256(bytes(trial.path)).hexdigest()[:20]
    places = {part: folder_of(part, kept_in) / name for part in (CONDITION, *detectors)}
    if missing := [part for part, place in places.items() if not place.exists()]:
        photo = read_photo(trial.made())
        for part in missing:
            with whole_or_nothing(places[part]) as file:
                pickle.dump(_measure(part, photo, edited=trial.mask is not None), file)
    parts = {part: pickle.loads(place.read_bytes()) for part, place in places.items()}
    condition, shape = parts.pop(CONDITION)
    return Measured(trial, condition, shape, parts)


@cache
def folder_of(part: str, kept_in: Path) -> Path:
    """Where the results of a detector that behaves as today's does are kept. To measure anew, delete it."""
    now = statistics(part)
    for number in count(1):
        known = kept_in / f"{part}-{number}" / "behaviour.json"
        if not known.exists():
            known.parent.mkdir(parents=True, exist_ok=True)
            known.write_text(json.dumps(now, indent=1), encoding="utf-8")
        if not differences(json.loads(known.read_bytes()), now, STATISTIC_TOLERANCE):
            break
    return known.parent


def _measure(part: str, photo: Photo, *, edited: bool) -> Any:
    if part == CONDITION:
        return measure_condition(photo)[0], photo.upright_shape
    result = measure(detector(part), photo)
    return replace(result, layers=(), untestable=None, score=result.score if edited else None)
