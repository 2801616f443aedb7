"""A report on 20,000 exhibits, 20 of them set out in full: `python -m tests.bench.bench_report [FOLDER]`.

The 20 are generated at 12 megapixels, with a camera's pattern and a scripted edit, so that each has a finding, all the
stages, a verdict and a bookmark. The others are tiny, and each has a run. To save time, one photo of each kind is
analysed and its result stored for all. FOLDER keeps the case and the report, and a later run uses them again.
veraPDF checks the report if it is on the path, or `VERAPDF` names it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from grainscope.analysis import analyze
from grainscope.case import Case, Details, Note, NoteKind, add_files
from grainscope.case.runs.current_results import digest_of
from grainscope.evaluation.generated import generate
from tests.bench.processes import GRAINSCOPE, measure
from tests.cases import stored_run

EXHIBITS, IN_FULL = 20_000, 20
RESULT = "outcome", "condition", "tests_applied", "tests_tried", "findings", "strength", "result_file", "maps_file"


def write_photos(folder):
    pixels = np.array(generate((3000, 4000), 0).pixels)
    pixels[1000:1500, 1300:2000] = cv2.GaussianBlur(pixels[1000:1500, 1300:2000], (0, 0), 1.2)
    for index in range(IN_FULL):
        pixels[0, 0] = index
        Image.fromarray(pixels).save(folder / f"a{index:02}.tif")
    rng = np.random.default_rng(0)
    with zipfile.ZipFile(folder / "phone.zip", "w") as archive:
        for index in range(EXHIBITS - IN_FULL):
            name = f"Dump/data/media/0/DCIM/{100 + index // 500}/IMG_20240506_{index:06}.png"
            archive.writestr(name, cv2.imencode(".png", rng.integers(0, 255, (16, 16, 3), np.uint8))[1].tobytes())


def store_for_all(case, exhibits):
    analysis = analyze(case.exhibits.photo(exhibits[0]))
    first = stored_run(case, exhibits[0], analysis)
    row = case.ledger.query("SELECT * FROM runs WHERE id = ?", [first.id])[0]
    with case.batch():
        for exhibit in exhibits[1:]:
            start = case.runs.begin(exhibit, analysis.settings, analysis.versions, False)
            run = case.runs.end(start, first.status, first.reason, **{name: row[name] for name in RESULT})
            case.ledger.revise("result", str(run.id), digest_of(analysis), "Result entered in the list", exhibit)


def build(folder):
    with (
        tempfile.TemporaryDirectory() as photos,
        Case.create(folder, Details("Benchmark", examiner="Demo examiner")) as case,
    ):
        write_photos(Path(photos))
        add_files(case, [Path(photos)])
        rows = case.triage()
        large = [row.id for row in rows if row.name.endswith(".tif")]
        store_for_all(case, large)
        store_for_all(case, [row.id for row in rows if row.id not in large])
        for exhibit in large:
            case.verdicts.give(exhibit, "1", "A part was blurred.")
            case.notes.save(Note(exhibit, NoteKind.VIEW, "A view", box=(0, 0, 4000, 3000), in_report=True))


def main(root):
    if not (root / "case").exists():
        build(root / "case")
    pdf = root / "report.pdf"
    cost = measure(GRAINSCOPE, "case", "report", root / "case", "--out", pdf)
    assert not cost.status
    print(f"{EXHIBITS:,} exhibits, {IN_FULL} in full: {pdf.stat().st_size / 1e6:.0f} MB")
    print(f"{cost.seconds:.0f} s (the limit is 120), {cost.gibibytes:.2f} GiB (the limit is 2)", flush=True)
    if verapdf := shutil.which(os.environ.get("VERAPDF", "verapdf")):
        subprocess.run([verapdf, "--flavour", "3b", "--format", "text", pdf], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
