"""What is examined besides a photo's traces: versions, a video's timeline, the sun, and the views."""

import io
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from grainscope.evaluation.generated import generate
from grainscope.photo import Photo
from grainscope.selftest.decoders import stored
from grainscope.selftest.detectors import LEAST_MCC, SHAPE
from grainscope.selftest.record import Check
from grainscope.views import VIEWS


def checks() -> list[Check]:
    return [
        Check("linear algebra", _solves),
        Check("versions", _compares_versions),
        Check("video timeline", _finds_a_cut),
        Check("sun", _places_the_sun),
        Check("views", _shows_stripes),
    ]


def _solves() -> tuple[bool, str]:
    """OpenCV leaves a system of this size to LAPACK, where it has one."""
    rng = np.random.default_rng(0)
    terms, known = rng.normal(size=(300, 120)), rng.normal(size=(120, 1))
    square = cv2.gemm(terms, terms, 1, None, 0, flags=cv2.GEMM_1_T)
    ways = cv2.DECOMP_LU, cv2.DECOMP_CHOLESKY, cv2.DECOMP_QR, cv2.DECOMP_SVD
    error = max(np.abs(cv2.solve(square, terms.T @ terms @ known, flags=way)[1] - known).max() for way in ways)
    return bool(error <= 1e-9), f"120 equations solved in {len(ways)} ways: error {error:.0e} (at most 1e-09)"


def _compares_versions() -> tuple[bool, str]:
    from grainscope.evaluation.metrics import pixel_metrics
    from grainscope.versions.comparison import compare_files
    from grainscope.versions.grouping import group_files

    samples = generate(SHAPE, 1), generate(SHAPE, 1, "splice"), generate(SHAPE, 2)
    with TemporaryDirectory(prefix="grainscope-selftest-") as folder:
        paths = [each.save(Path(folder, f"{number}.jpg"), 92) for number, each in enumerate(samples)]
        grouped = [sorted(group.members) for group in group_files(paths)[0]] == [[0, 1]]
        mask = compare_files(paths[0], paths[1]).mask()
    mcc = pixel_metrics(mask > 0, mask, samples[1].mask)["mcc"]
    words = f"{'grouped' if grouped else 'not grouped'} as made; their difference: MCC {mcc:.2f} (at least {LEAST_MCC})"
    return grouped and mcc >= LEAST_MCC, words


def _finds_a_cut() -> tuple[bool, str]:
    """The card's timeline is measured, and then given the pictures of a slow pan with a piece missing."""
    from grainscope.video.findings import Findings
    from grainscope.video.reader import Video
    from grainscope.video.timeline import LIKENESS, measure

    with Video(io.BytesIO(stored("card-h264.mp4"))) as video:
        card = measure(video)
    scene, places = generate((192, 512), period=2).pixels[..., 1], np.r_[0:50, 200:250]
    pan = np.array(
        [cv2.resize(scene[:, at : at + 192], (LIKENESS,) * 2, interpolation=cv2.INTER_AREA) for at in places]
    )
    motion = np.abs(np.diff(pan.astype(np.float32), axis=0, prepend=pan[:1])).mean(axis=(1, 2))
    rest = {name: getattr(card, name)[-1:].repeat(len(pan)) for name in ("types", "sizes", "damaged", "grain", "jumps")}
    timeline = replace(card, seconds=np.arange(len(pan)) / 25, likeness=pan, motion=motion, **rest)
    leads = [f"{lead.sign} after frame {lead.before}" for lead in Findings.of(timeline).leads]
    return leads == ["cut after frame 50"], f"{', '.join(leads) or 'no lead'} (cut after frame 50)"


def _places_the_sun() -> tuple[bool, str]:
    """At noon of the June solstice its height is 90°, less the latitude, plus the tilt of the Earth's axis."""
    from grainscope.shadows.sun import Sighting, position

    height, known = position(Sighting("2020-06-21T12:02:00+00:00", 51.48, 0.0))[0], 90 - 51.48 + 23.44
    return abs(height - known) <= 0.1, f"{height:.1f} degrees high at Greenwich at midsummer ({known:.1f})"


def _shows_stripes() -> tuple[bool, str]:
    stripes = 128 + 9 * np.cos(np.arange(64) * np.pi / 4) + np.random.default_rng(0).normal(0, 3, (64, 64))
    photo = Photo(stripes.astype(np.uint8)[..., None], data=b"A made-up file")
    sheets = {key: view.of(photo) for key, view in VIEWS.items()}
    striped = sheets["spectrum"].words.endswith("every 8.0 pixels across.")
    passed = striped and all(sheet.panels for sheet in sheets.values())
    return passed, f"{len(sheets)} made, and the spectrum {'shows' if striped else 'misses'} stripes 8 pixels apart"
