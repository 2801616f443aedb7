"""Rebuild the shipped table of error rates, from the source photos that no threshold was set on.

usage: python packaging/rebuild_error_rates.py DATA

DATA holds the public sets that docs/accuracy.md lists. Every third file of each, in order of name, was kept aside
while the tests were being developed, and so were all of the Dresden scenes.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from grainscope.evaluation.measuring import measure
from grainscope.evaluation.sets import TruthSet, read_sets

TABLE = Path(__file__).parents[1] / "resources/grainscope_resources/error_rates.json"
SEED = 11
SINCE_USED = {"Nikon_D40.jpg"}
"""Kept aside at first, but a false alarm on it led to a rule."""
CORPUS = (
    "The rates come from photos that no threshold was set on, though their results were seen during development: JPEGs "
    "from 12 cameras and phones of the metadata-extractor-images collection, 6 scenes of the Dresden Image Database, "
    "and a third of our samples of the Columbia, CASIA 2 and COVERAGE sets. The edits of the camera photos were made "
    "by a script, and the others by the makers of those sets; none says how a skilled forger would fare. Most of the "
    "cameras are old, and no recent phone is among them."
)


def kept_aside(truth: TruthSet) -> TruthSet:
    kinds = (
        sorted((item for item in truth.items if item.edited is edited), key=lambda item: item.path)
        for edited in (True, False)
    )
    return replace(truth, items=tuple(item for items in kinds for item in items[2::3]))


def main(data: Path) -> None:
    photos = sorted((data / "cameras/authentic").iterdir())[2::3] + sorted((data / "sensors/authentic").iterdir())
    photos = [path for path in photos if path.name not in SINCE_USED]
    sets = [kept_aside(truth) for truth in read_sets([data / name for name in ("columbia", "casia2", "coverage")])]
    measured = replace(measure(photos, sets, seed=SEED), corpus=CORPUS)
    if measured.problems:
        sys.exit("\n".join(measured.problems))
    with TemporaryDirectory() as scratch:
        measured.write(Path(scratch))
        shutil.copyfile(Path(scratch, TABLE.name), TABLE)
    print(*measured.text_table(), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
