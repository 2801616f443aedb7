"""How often the generator pattern is seen, in generators' files and in photos.

The test is given pixels alone. Each photo lives two of the `LIVES` and is kept without loss; a screenshot or a lossless
file is also taken as it is. The threshold is fitted on photos alone, and each fold is judged by the others' threshold.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

import numpy as np

from grainscope.evaluation.lives import LIVES
from grainscope.evaluation.sensor import Picture
from grainscope.evaluation.studies.collection import FOLDS, Collection, Listed
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.model.whole_picture import GENERATOR_THRESHOLD
from grainscope.photo import Photo, read_photo
from grainscope.render.colours import eight_bit_rgb
from grainscope.runtime.work import Progress
from grainscope.traces.generator import measure

PHOTOS = {"phones": 1, "more-cameras": 1, "routes": 1, "more-columbia": 1, "web": 4}
"""Every how manieth of each set."""
SIDE, SHRUNK_SIDE = 1100, 2400
"""A life is lived by a part of the photo, which is more than the test samples; a larger one if the life shrinks it."""
SHRINKING = ("sent", "resized", "screenshot")
MARGIN = 1.1
"""The threshold lies this far above the second-highest score of any photo, which one odd file cannot move."""


class Trial(NamedTuple):
    file: Listed
    life: str
    score: float | None
    """None if the picture is too small or too blank."""


def run(collection: Collection, progress: Progress) -> Report:
    generated = [
        _scored(file, file.kind, eight_bit_rgb(photo.pixels))
        for file in collection.files("generated")
        if not (photo := read_photo(file.path)).lossy
    ]
    files, photos = [file for name, step in PHOTOS.items() for file in collection.files(name)[::step]], []
    for number, file in enumerate(files):
        progress(number / len(files))
        photos += [trial for trial in _lived(file) if trial.score is not None]
    thresholds = [_threshold([trial for trial in photos if trial.file.fold != fold]) for fold in range(FOLDS)]

    def seen(trials: list[Trial]) -> list[int]:
        """The pictures in which it was seen after any life."""
        found = {trial.file for trial in trials if (trial.score or 0) > thresholds[trial.file.fold]}
        return tally(file in found for file in {trial.file for trial in trials})

    def by_life(trials: list[Trial]) -> dict[str, list[int]]:
        lives = sorted({trial.life for trial in trials})
        return {life: seen([trial for trial in trials if trial.life == life]) for life in lives}

    threshold = round(_threshold(photos), 2)
    table = {
        "threshold": threshold,
        "thresholds_of_folds": [round(each, 2) for each in thresholds],
        "generated": seen(generated),
        "photos": seen(photos),
        "by_generator": by_life(generated),
        "by_life": by_life(photos),
    }
    advice = f"Set GENERATOR_THRESHOLD in model/whole_picture.py to {threshold}."
    return Report({"generator_rates": table}, [advice] * (threshold != GENERATOR_THRESHOLD))


def _lived(file: Listed) -> Iterator[Trial]:
    photo, rng = read_photo(file.path), np.random.default_rng([1, crc32(file.name.encode())])
    pixels = eight_bit_rgb(photo.pixels)
    if not photo.lossy or "screenshot" in file.name:
        yield _scored(file, "as it is", pixels)
    for life in rng.choice(list(LIVES), 2, replace=False).tolist():
        side = SHRUNK_SIDE if life in SHRINKING else SIDE
        top, left = (rng.integers(max(length - side, 0) + 1) for length in pixels.shape[:2])
        yield _scored(file, life, LIVES[life](pixels[top : top + side, left : left + side], rng))


def _scored(file: Listed, life: str, pixels: Picture) -> Trial:
    pattern = measure(Photo(np.ascontiguousarray(pixels)))
    return Trial(file, life, pattern.score if pattern else None)


def _threshold(photos: list[Trial]) -> float:
    highest: dict[Listed, float] = defaultdict(float)
    for trial in photos:
        highest[trial.file] = max(highest[trial.file], trial.score or 0)
    return MARGIN * sorted(highest.values())[-2]
