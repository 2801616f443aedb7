"""Enrol each folder of references, and match every photo against each fingerprint.

    python tests/bench/bench_camera.py REFERENCES PHOTOS...

REFERENCES holds one folder for each camera. Prints each PCE, and the time of a match as a multiple of decoding's.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from grainscope.camera.enrolment import enrol
from grainscope.camera.matching import match
from grainscope.camera.sources import Source
from grainscope.photo import find_photos, read_photo


def main(references, *folders):
    fingerprints = {
        camera.name: enrol([Source.of_file(path) for path in find_photos([camera])[0]]).fingerprint
        for camera in sorted(references.iterdir())
    }
    results, decoding, matching = Counter(), 0.0, 0.0
    for path in find_photos(folders)[0]:
        started = time.process_time()
        photo = read_photo(path)
        decoded = time.process_time()
        for camera, fingerprint in fingerprints.items():
            found = match(photo, fingerprint)
            results[found.words] += 1
            print(f"{path.name}\t{camera}\t{found.words}\t{found.reason}", flush=True)
        decoding += decoded - started
        matching += (time.process_time() - decoded) / len(fingerprints)
    print(dict(results))
    print(f"A match takes {matching / decoding:.0f} times the processor time of decoding.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
