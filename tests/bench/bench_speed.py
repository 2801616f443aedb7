"""The table of docs/speed.md: each command as a whole process, beside Pillow decoding the same files on the same cores.

usage: python -m tests.bench.bench_speed CORPUS [ROUNDS] [WORD]

CORPUS holds phones/, phone-sensors/, web/, screenshots/ and text-edits/. WORD chooses the rows that hold it.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from grainscope.photo import claimed_pixels
from grainscope.runtime.work import CORES
from tests.bench.processes import GRAINSCOPE, best

DECODE = f"""
import sys
from concurrent.futures import ThreadPoolExecutor
from PIL import Image
list(ThreadPoolExecutor({CORES}).map(lambda path: Image.open(path).load() and None, sys.argv[1:]))
"""
ONE_PHONE = "phone-sensors/Google_Pixel_7"


def spread(folder, count, suffixes=(".jpg", ".jpeg"), fits=lambda path: True):
    """So many of a folder's files, evenly from its whole length."""
    found = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in suffixes and fits(path)]
    return found[:: max(len(found) // count, 1)][:count]


def rows(corpus, scratch):
    """For each: its title, its files, the commands that prepare it, and the one that is timed."""
    from grainscope.model.settings import ZERO_SHOT

    phones = spread(corpus / "phones", 24, fits=lambda path: 11.5e6 < claimed_pixels(path) < 13e6)
    shots = spread(corpus / ONE_PHONE, 24)
    out, case, fingerprint = scratch / "out", scratch / "case", scratch / "phone.fingerprint"
    for title, photos in {
        "24 phone JPEGs": phones,
        "200 small web photos": spread(corpus / "web", 200),
        "48 screenshots": spread(corpus / "screenshots", 48, (".png", ".jpg", ".jpeg")),
        "48 receipts": spread(corpus / "text-edits/authentic", 48),
    }.items():
        yield f"`analyze`, {title}", photos, [], ("analyze", *photos, "--out", out)
    yield "`analyze --layers`, 8 phone JPEGs", phones[::3], [], ("analyze", *phones[::3], "--out", out, "--layers")
    yield "`versions`, 24 shots from one phone", shots, [], ("versions", *shots)
    enrol = "camera", "enrol", *shots, "--out", fingerprint
    yield "`camera enrol`, those 24", shots, [], enrol
    yield "`camera match`, those 24", shots, [enrol], ("camera", "match", fingerprint, *shots)
    filled = [("case", "new", case), ("case", "add", case, *shots)]
    yield (
        "`case run`, those 24, without fingerprints",
        shots,
        filled,
        ("case", "run", case, "--detectors", ",".join(ZERO_SHOT)),
    )
    yield "`case run`, those 24", shots, filled, ("case", "run", case)


def main(corpus, rounds=3, word=""):
    print("| work | decoding | Grainscope | times | peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "scratch")
        for title, photos, preparation, command in rows(Path(corpus), scratch):
            costs = []
            for _ in range(int(rounds) * (word in title)):  # In turns, so that a slow spell falls on both.
                scratch.mkdir()
                for step in preparation:
                    best(1, GRAINSCOPE, *step)
                costs.append((best(1, sys.executable, "-c", DECODE, *photos), best(1, GRAINSCOPE, *command)))
                shutil.rmtree(scratch)
            if costs:
                decoding, ours = map(min, zip(*costs, strict=True))
                times = f"{decoding.seconds:.2f} s | {ours.seconds:.2f} s | {ours.seconds / decoding.seconds:.1f}"
                print(f"| {title} | {times} | {ours.gibibytes:.2f} GiB |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
