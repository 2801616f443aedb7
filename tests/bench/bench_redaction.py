"""How redaction grows with the exhibits: `python -m tests.bench.bench_redaction [FOLDER]`.

Every picture is redacted and pictured. FOLDER holds photos of different scenes; without it they are generated.
"""

import sys
import tempfile
import time
from pathlib import Path

from grainscope.case import Case, add_files
from grainscope.photo import thumbnail
from grainscope.report.redaction import Redactions
from tests.generated_pictures import as_file, landscape

COUNTS, SIDE = (6, 18), 1024


def measure(pictures):
    """Seconds of processor time, and how many pictures are withheld."""
    with tempfile.TemporaryDirectory() as folder, Case.create(Path(folder, "case")) as case:
        for exhibit, pixels in enumerate(pictures, 1):
            (path := Path(folder, f"{exhibit}.jpg")).write_bytes(as_file(pixels, quality=90))
            add_files(case, [path])
            case.reporting.set_redactions(exhibit, [(200, 200, 150, 60)])
        start, redactions = time.process_time(), Redactions(case)
        withheld = sum(bool(redactions.hidden(each.id).withheld) for each in case.exhibits.all())
        return time.process_time() - start, withheld


def main(paths):
    pictures = [thumbnail(path.read_bytes(), SIDE) for path in paths[: COUNTS[1]]]
    pictures = pictures or [landscape(seed) for seed in range(COUNTS[1])]
    measure(pictures[:1])
    (few, _), (many, withheld) = (measure(pictures[:count]) for count in COUNTS)
    print(f"{COUNTS[0]} take {few:.1f} s and {COUNTS[1]} take {many:.1f} s: {many / few:.1f} times (in proportion, 3)")
    print(f"{withheld} of {COUNTS[1]} were taken for related")


if __name__ == "__main__":
    main(sorted(Path(sys.argv[1]).iterdir()) if sys.argv[1:] else [])
