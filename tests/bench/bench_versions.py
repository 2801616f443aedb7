"""Comparing against analysing, and how grouping grows.

    python -m tests.bench.bench_versions compare PHOTO
    python -m tests.bench.bench_versions group

`compare` takes a 12-megapixel JPEG, and edits a copy of it. `group` generates small pictures, of which a tenth are
copies of others.
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

from grainscope.photo import read_photo
from tests.bench.processes import GRAINSCOPE, best, measure
from tests.shots import edited, file_of, resized, scene, shot


def compare(folder, photo):
    copy = folder / "edited.jpg"
    copy.write_bytes(file_of(edited(np.array(read_photo(photo).upright()), (1000, 1000, 400, 300))))
    comparing = best(2, GRAINSCOPE, "compare", photo, copy, "--out", folder / "compared")
    analysing = best(2, GRAINSCOPE, "analyze", photo, copy, "--out", folder / "analysed")
    ratio = comparing.seconds / analysing.seconds
    print(f"compare {comparing.seconds:.2f} s, analyze both {analysing.seconds:.2f} s: {ratio:.2f} times as long")


def group(folder):
    for number in range(10_000):
        part = folder / ("first" if number < 1000 else "rest")
        part.mkdir(exist_ok=True)
        if number % 10 != 9:
            pixels = shot(scene(number, (168, 224)), number)
        (part / f"{number}.jpg").write_bytes(file_of(resized(pixels, 0.8) if number % 10 == 9 else pixels, 85))
    times = []
    for count, source in (1000, folder / "first"), (10_000, folder):
        before = _processor_time()
        cost = measure(GRAINSCOPE, "versions", source)
        assert not cost.status
        times.append(_processor_time() - before)
        print(
            f"{count:,} pictures: {times[-1]:.1f} s of processor time, {cost.seconds:.1f} s, {cost.gibibytes:.2f} GiB"
        )
    print(f"{times[1] / times[0]:.1f} times the processor time")


def _processor_time():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"compare": compare, "group": group}[sys.argv[1]](Path(scratch), *sys.argv[2:])
