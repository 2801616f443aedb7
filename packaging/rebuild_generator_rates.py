"""Measure how often the generator pattern is seen, in generators' files and in photos, and rebuild the shipped table.

usage: python packaging/rebuild_generator_rates.py CORPUS DATA

CORPUS and DATA are the folders of docs/accuracy.md, with DATA/corpus.tsv naming each picture's source. The test is
given pixels alone. Each photo lives two of the `LIVES`; a screenshot or a lossless file is also taken as it is.
The threshold is fitted on photos alone, and each source is judged by the one fitted on the other folds.
"""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from lossless_lives import LIVES
from PIL import Image

from grainscope.model.whole_picture import GENERATOR_THRESHOLD
from grainscope.photo import Photo, read_photo
from grainscope.render.colours import eight_bit_rgb
from grainscope.traces.generator import measure

TABLE = Path(__file__).parents[1] / "resources/grainscope_resources/generator_rates.json"
PHOTOS = {"phones": 1, "more-cameras": 1, "routes": 1, "more-columbia": 1, "web": 4}
"""Every how manieth of each set."""
FOLDS = 5
MARGIN = 1.1
"""The threshold lies this far above the second-highest score of any photo, which one odd file cannot move."""


class Trial(NamedTuple):
    path: str
    source: str
    life: str
    score: float | None
    """None if the picture is too small or too blank."""


def scored(row: dict[str, str], life: str, pixels: np.typing.ArrayLike) -> Trial:
    pattern = measure(Photo(np.ascontiguousarray(pixels)))
    print(row["path"], row["source"], life, *(f"{value:.3f}" for value in pattern or ()), sep="\t", file=sys.stderr)
    return Trial(row["path"], row["source"], life, pattern.score if pattern else None)


def generated_trials(corpus: Path, rows: list[dict[str, str]]) -> Iterator[Trial]:
    for row in rows:
        if row["path"].startswith("generated/") and not (photo := read_photo(corpus / row["path"])).lossy:
            yield scored(row, row["path"].split("/")[1], eight_bit_rgb(photo.pixels))


def photo_trials(corpus: Path, rows: list[dict[str, str]]) -> Iterator[Trial]:
    for name, step in PHOTOS.items():
        for row in [row for row in rows if row["path"].startswith(f"{name}/")][::step]:
            photo, random = read_photo(corpus / row["path"]), np.random.default_rng([1, crc32(row["path"].encode())])
            pixels = eight_bit_rgb(photo.pixels)
            if not photo.lossy or "screenshot" in row["path"]:
                yield scored(row, "as it is", pixels)
            picture = Image.fromarray(pixels)
            for life in random.choice(list(LIVES), 2, replace=False).tolist():
                yield scored(row, life, np.asarray(LIVES[life](picture, random)))


def fitted(photos: list[Trial]) -> float:
    highest: dict[str, float] = defaultdict(float)
    for trial in photos:
        highest[trial.path] = max(highest[trial.path], trial.score or 0)
    return MARGIN * sorted(highest.values())[-2]


def fold(trial: Trial) -> int:
    return crc32(trial.source.encode()) % FOLDS


def tally(trials: list[Trial], thresholds: list[float]) -> list[int]:
    """Source pictures in which it was seen after any life, and all source pictures."""
    seen = {trial.path for trial in trials if (trial.score or 0) > thresholds[fold(trial)]}
    return [len(seen), len({trial.path for trial in trials})]


def by_life(trials: list[Trial], thresholds: list[float]) -> dict[str, list[int]]:
    lives = sorted({trial.life for trial in trials})
    return {life: tally([trial for trial in trials if trial.life == life], thresholds) for life in lives}


def main(corpus: Path, data: Path) -> None:
    with (data / "corpus.tsv").open(encoding="utf-8") as listing:
        rows = list(csv.DictReader(listing, delimiter="\t"))
    generated = list(generated_trials(corpus, rows))
    photos = [trial for trial in photo_trials(corpus, rows) if trial.score is not None]
    thresholds = [fitted([trial for trial in photos if fold(trial) != number]) for number in range(FOLDS)]
    table = {
        "threshold": round(fitted(photos), 2),
        "thresholds_of_folds": [round(each, 2) for each in thresholds],
        "generated": tally(generated, thresholds),
        "photos": tally(photos, thresholds),
        "by_generator": by_life(generated, thresholds),
        "by_life": by_life(photos, thresholds),
    }
    TABLE.write_text(json.dumps(table, indent=1) + "\n", encoding="utf-8")
    print(json.dumps(table))
    if table["threshold"] != GENERATOR_THRESHOLD:
        sys.exit(f"Set GENERATOR_THRESHOLD in model/whole_picture.py to {table['threshold']}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
