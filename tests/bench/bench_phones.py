"""All default tests on 24 phone JPEGs of 12 megapixels, beside Pillow decoding them. Both are whole processes.

usage: python -m tests.bench.bench_phones PHOTOS
"""

import sys
import tempfile
from pathlib import Path

from grainscope.photo import claimed_pixels
from grainscope.runtime.work import CORES
from tests.bench.processes import GRAINSCOPE, best

COUNT, ROUNDS = 24, 5
DECODE = f"""
import sys
from concurrent.futures import ThreadPoolExecutor
from PIL import Image
list(ThreadPoolExecutor({CORES}).map(lambda path: Image.open(path).load() and None, sys.argv[1:]))
"""


def main(folder):
    jpegs = sorted(path for path in Path(folder).rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    photos = [path for path in jpegs if 11.5e6 < claimed_pixels(path) < 13e6]
    photos = photos[:: len(photos) // COUNT][:COUNT]
    with tempfile.TemporaryDirectory() as out:
        commands = (sys.executable, "-c", DECODE, *photos), (GRAINSCOPE, "analyze", *photos, "--out", out)
        # In turns, so that a slow spell of the machine falls on both.
        rounds = [[best(1, *command) for command in commands] for _ in range(ROUNDS)]
    decoding, ours = map(min, zip(*rounds, strict=True))
    print(f"decoding  {decoding.seconds:5.2f} s")
    print(f"analysing {ours.seconds:5.2f} s, {ours.seconds / decoding.seconds:.1f}x, {ours.gibibytes:.2f} GiB")
    print(f"processor {decoding.processor_seconds:5.2f} s and {ours.processor_seconds:5.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
