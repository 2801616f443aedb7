"""Time the clone search, beside decoding, on untouched photos and on ever larger ones with a copy.

    python tests/bench/bench_clone.py PHOTOS...

The large pictures are enlargements of the first photo.
"""

import sys
import time
import tracemalloc
from pathlib import Path

import cv2

from grainscope.detectors.clone.detector import DETECTOR
from grainscope.model.settings import Settings
from grainscope.photo import Photo, find_photos, read_photo
from grainscope.runtime.work import unwatched


def timed(work, *arguments):
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def main(*sources):
    paths = find_photos(sources)[0]
    first = read_photo(paths[0])
    DETECTOR.run(first, Settings(), unwatched)  # compiles
    for path in paths:
        photo, decoding = timed(read_photo, path)
        result, seconds = timed(DETECTOR.run, photo, Settings(), unwatched)
        size = photo.shape[0] * photo.shape[1] / 1e6
        print(f"{path.name:36}{size:6.1f} MP{seconds:6.2f} s{seconds / decoding:6.1f} x decoding  {result.outcome}")
    for width in (4000, 12_000):
        pixels = cv2.resize(first.pixels, (width, width * 3 // 4), interpolation=cv2.INTER_CUBIC)
        side = width // 6
        pixels[side : 2 * side, 4 * side : 5 * side] = pixels[3 * side : 4 * side, side : 2 * side]
        tracemalloc.start()
        result, seconds = timed(DETECTOR.run, Photo(pixels), Settings(), unwatched)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        print(
            f"{'with a copy':36}{width**2 * 0.75e-6:6.1f} MP{seconds:6.2f} s{peak:6.0f} MiB at most  {result.outcome}"
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
