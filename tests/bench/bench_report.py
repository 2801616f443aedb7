"""A report on 200 exhibits, 10 of them set out in full: `python tests/bench/bench_report.py [FOLDER OF PHOTOS]`.

The ten are the largest photos of the folder, each with a scripted edit; without a folder they are generated, at
12 megapixels. The other 190 are only listed and hashed, so they are small pictures padded to the size of a phone's.
"""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil
from PIL import Image

from grainscope.case import Case, Details, Note, NoteKind, RunQueue, add_files
from grainscope.evaluation.generated import generate
from grainscope.photo import claimed_pixels, find_photos, read_photo

DETAILED, LISTED, LISTED_BYTES = 10, 190, 3_000_000


def write_photos(folder: Path, source: Path | None) -> None:
    largest = sorted(find_photos([source])[0], key=claimed_pixels, reverse=True) if source else []
    for index in range(DETAILED):
        pixels = np.array(read_photo(largest[index]).upright() if source else generate((3000, 4000), index).pixels)
        height, width = pixels.shape[:2]
        patch = pixels[height // 3 : height // 2, width // 3 : width // 2]
        patch[:] = cv2.GaussianBlur(patch, (0, 0), 1.2)
        Image.fromarray(pixels).save(folder / f"a{index}.tif")
    rng = np.random.default_rng(0)
    for index in range(LISTED):
        small = io.BytesIO()
        Image.fromarray(rng.integers(0, 255, (64, 64, 3), np.uint8)).save(small, "JPEG")
        (folder / f"b{index:03}.jpg").write_bytes(small.getvalue() + bytes(LISTED_BYTES))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "photos").mkdir()
        write_photos(root / "photos", Path(sys.argv[1]) if sys.argv[1:] else None)
        with Case.create(root / "case", Details("Benchmark", examiner="Demo examiner")) as case:
            add_files(case, [root / "photos"])
            queue = RunQueue(case)
            queue.add_pending()
            queue.work()
            rows = case.triage()[:DETAILED]
            for row in rows:
                view = Note(row.id, NoteKind.VIEW, "A view", box=(0, 0, row.width, row.height), in_report=True)
                case.notes.save(view)
        program = "import sys; from grainscope_app.cli import main; sys.exit(main())"
        chosen = ",".join(row.label for row in rows)
        command = ["case", "report", str(root / "case"), "--out", str(root / "report.pdf"), "--exhibits", chosen]
        before, start = psutil.Process().cpu_times(), time.perf_counter()
        subprocess.run([sys.executable, "-c", program, *command], check=True, stdout=subprocess.DEVNULL)
        seconds, after = time.perf_counter() - start, psutil.Process().cpu_times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        megapixels, findings = sum(row.width * row.height for row in rows) / 1e6, sum(row.findings for row in rows)
        print(f"{DETAILED + LISTED} exhibits; {DETAILED} in full: {megapixels:.0f} megapixels, {findings} findings")
        print(f"{seconds:.1f} s for the whole process ({cpu:.1f} s of CPU); the limit is 60 s")
        print(f"{(root / 'report.pdf').stat().st_size / 1e6:.1f} MB; the limit is 50 MB")


if __name__ == "__main__":
    main()
