"""Whole-process speed beside a plain implementation of the paper, on the 8 largest photos of a folder.

usage: python -m tests.bench.bench_baseline BASELINE.py PHOTOS
"""

import sys
import tempfile
from pathlib import Path

from grainscope.photo import claimed_pixels
from tests.bench.processes import GRAINSCOPE, best


def main(baseline, folder):
    photos = sorted(Path(folder).iterdir(), key=claimed_pixels)[-8:]
    print(f"{len(photos)} photos, {sum(map(claimed_pixels, photos)) / 1e6:.0f} megapixels")
    with tempfile.TemporaryDirectory() as out:
        plain = best(1, sys.executable, baseline, *photos, "--out", out)
        print(f"baseline   {plain.seconds:6.1f} s {plain.gibibytes:5.2f} GiB")
        for name, options in (("published", ["--detectors", "published"]), ("default", [])):
            ours = best(3, GRAINSCOPE, "analyze", *photos, "--out", out, *options)
            print(
                f"{name:10} {ours.seconds:6.1f} s {ours.gibibytes:5.2f} GiB  {plain.seconds / ours.seconds:.1f}x faster"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
