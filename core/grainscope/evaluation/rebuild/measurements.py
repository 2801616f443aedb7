"""What the detectors measured in each trial. Measuring is slow and fitting is quick, so it is kept on disk."""

import hashlib
import pickle
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grainscope.analysis import DEFAULTS, measure
from grainscope.evaluation.rebuild.digest import CONDITION, PARTS, digest
from grainscope.evaluation.rebuild.trials import Trial
from grainscope.evaluation.sets import Item
from grainscope.model.candidate import Candidate
from grainscope.model.condition import Condition
from grainscope.model.result import Result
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


def measured(trial: Trial, cache: Path) -> Measured:
    """Measure the parts whose code has changed since the trial was last measured."""
    if trial.make and not trial.path.exists():
        trial.make()
    places = {part: cache_file(trial, part, cache) for part in PARTS}
    if missing := [part for part, place in places.items() if not place.exists()]:
        photo = read_photo(trial.path)
        for part in missing:
            places[part].parent.mkdir(parents=True, exist_ok=True)
            with whole_or_nothing(places[part]) as file:
                pickle.dump(_measure(part, photo, edited=trial.mask is not None), file)
    parts = {part: pickle.loads(place.read_bytes()) for part, place in places.items()}
    condition, shape = parts[CONDITION]
    return Measured(trial, condition, shape, {name: parts[name] for name in DEFAULTS.detectors})


def cache_file(trial: Trial, part: str, cache: Path) -> Path:
    return cache / f"{part}-{digest(part)}" / hashlib.sha256(bytes(trial.path)).hexdigest()[:20]


def _measure(part: str, photo: Photo, *, edited: bool) -> Any:
    if part == CONDITION:
        return measure_condition(photo)[0], photo.upright_shape
    result = measure(detector(part), photo)
    return replace(result, layers=(), untestable=None, score=result.score if edited else None)
