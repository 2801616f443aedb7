"""What references cost, as multiples of Pillow's decoding of the same files, and how that grows.

    python -m tests.bench.bench_camera CORPUS/phone-sensors/PHONE...

Each row is the difference between two whole processes, with and without the `sensor` test, in processor time. The limit
is 8, in under 2 GiB. bench_speed.py has `camera enrol` and `camera match`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from grainscope.model.settings import ZERO_SHOT
from tests.bench.bench_speed import DECODE
from tests.bench.processes import GRAINSCOPE, best

WITHOUT = "--detectors", ",".join(ZERO_SHOT)


def show(title, photos, with_references, without):
    added = with_references.processor_seconds - without.processor_seconds
    decoding = best(1, sys.executable, "-c", DECODE, *photos).processor_seconds
    print(f"| {title} | {added:.1f} s | {added / decoding:.1f} | {with_references.gibibytes:.2f} GiB |", flush=True)


def case_run(case, photos, *options):
    if not case.exists():
        best(1, GRAINSCOPE, "case", "new", case)
    best(1, GRAINSCOPE, "case", "add", case, *photos)
    return best(1, GRAINSCOPE, "case", "run", case, *options)


def main(*phones):
    every = [sorted(Path(phone).iterdir()) for phone in phones]
    print("| work | added | times decoding | peak memory |\n|---|---|---|---|")
    for part in (2, 1):
        with tempfile.TemporaryDirectory() as name:
            folder, last = Path(name), [own[0] for own in every]
            photos = [path for own in every for path in own[1 : 1 + (len(own) - 1) // part]]
            (folder / "references").mkdir()
            for path in photos:
                shutil.copy(path, folder / "references")
            analyze = GRAINSCOPE, "analyze", *last, "--out", folder / "out"
            costs = best(1, *analyze, "--references", folder / "references"), best(1, *analyze)
            show(f"`analyze --references`, {len(photos)} references", [*photos, *last], *costs)
            for title, added in ((f"{len(photos)} photos", photos), ("then one more", last[:1])):
                costs = case_run(folder / "with", added), case_run(folder / "without", added, *WITHOUT)
                show(f"`case run`, {title}", added, *costs)


if __name__ == "__main__":
    main(*sys.argv[1:])
