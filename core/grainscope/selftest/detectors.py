"""Each detector is given a generated photo with a known edit of the kind that it looks for."""

from functools import partial
from typing import NamedTuple

import numpy as np

from grainscope.analysis import Outcome, Settings, analyze, stages
from grainscope.evaluation.generated import Sample, generate, untouched
from grainscope.evaluation.metrics import pixel_metrics
from grainscope.evaluation.screens import printout
from grainscope.evaluation.sensor import sensitivity
from grainscope.evaluation.text_edits import TEXT_EDITS, edit_text
from grainscope.methods.paper.denoisers import AUTO, CHOICES
from grainscope.model.settings import SENSOR
from grainscope.registry import NAMES, detector
from grainscope.results.files import score_picture
from grainscope.selftest.record import Check

SHAPE = 576, 768
LEAST_MCC = 0.5
LEAST_AUC = 0.85
LEAST_PATTERN_RATIO = 1.1


class _Known(NamedTuple):
    edit: str
    period: int | None = None
    camera_quality: int | None = None


_BLURRED = _Known("retouch", period=2)
KNOWN = {
    "cfa": _Known("rerender"),
    "jpeg": _Known("splice-scaled", camera_quality=85),
    "clone": _Known("clone"),
    "noise": _Known("retouch"),
    "generator": _Known("generated"),
    "text": _Known("word"),
    "published": _BLURRED,
    "ferrara": _BLURRED,
    "gonzalez": _BLURRED,
    "park": _BLURRED,
}


def checks() -> list[Check]:
    return [
        *(Check(f"detector {name}", partial(_detects, name)) for name in NAMES if name != SENSOR),
        Check(f"detector {SENSOR}", _finds_a_missing_fingerprint),
        *(Check(f"denoiser {name}", partial(_shows_the_mosaic, name)) for name in CHOICES if name != AUTO),
        Check("camera fingerprint", _tells_cameras_apart),
    ]


def known_edit(name: str, *, edited: bool = True) -> Sample:
    """A generated photo with an edit that this detector must find, or its untouched twin."""
    known = KNOWN[name]
    if known.edit in TEXT_EDITS:
        page = untouched(printout(np.random.default_rng(4)))
        return (edited and edit_text(known.edit, page.pixels, np.random.default_rng(2))) or page
    return generate(SHAPE, 1, known.edit if edited else None, period=known.period, camera_quality=known.camera_quality)


def _detects(name: str) -> tuple[bool, str]:
    known, settings, edited = KNOWN[name], Settings((name,)), known_edit(name)
    analysis = analyze(edited.photo(), settings)
    if analysis.outcome is Outcome.FAILED:
        return False, analysis.reason
    figures = pixel_metrics(analysis.mask() > 0, score_picture(analysis), edited.mask)
    if not detector(name).calibrated:
        return figures["auc"] >= LEAST_AUC, f"{known.edit}: AUC {figures['auc']:.2f} (at least {LEAST_AUC})"
    twin = analyze(known_edit(name, edited=False).photo(), settings).outcome
    passed = figures["mcc"] >= LEAST_MCC and twin is Outcome.NOTHING_FOUND
    return passed, f"{known.edit}: MCC {figures['mcc']:.2f} (at least {LEAST_MCC}); untouched: {twin.words}"


def _shows_the_mosaic(denoiser: str) -> tuple[bool, str]:
    """The simulated sensor has green at the second pixel of the first row, so more noise must be left there."""
    green = np.abs(stages(generate((192, 256), period=2).photo(), Settings(denoiser=denoiser)).residual.values[..., 1])
    ratio = green[::2, 1::2].mean(dtype=np.float64) / green[::2, ::2].mean(dtype=np.float64)
    return ratio >= LEAST_PATTERN_RATIO, f"sensed over interpolated {ratio:.2f} (at least {LEAST_PATTERN_RATIO})"


def _finds_a_missing_fingerprint() -> tuple[bool, str]:
    from grainscope.camera.sorting import Cameras, sort_kind
    from grainscope.camera.sources import Source

    shape = 384, 512
    shot = partial(generate, shape, period=2, prnu=sensitivity(shape, 1, 0.05), areas=(0.12, 0.15))
    cameras = Cameras.of(sort_kind([Source(f"reference {seed}", shot(seed).photo) for seed in range(8)]))
    edited = shot(9, "splice")
    found, twin = (analyze(each.photo(), Settings((SENSOR,)), references=cameras) for each in (edited, shot(9)))
    mcc = pixel_metrics(found.mask() > 0, score_picture(found), edited.mask)["mcc"]
    passed = mcc >= LEAST_MCC and twin.outcome is Outcome.NOTHING_FOUND
    return passed, f"splice: MCC {mcc:.2f} (at least {LEAST_MCC}); untouched: {twin.outcome.words}"


def _tells_cameras_apart() -> tuple[bool, str]:
    from grainscope.camera.enrolment import enrol
    from grainscope.camera.matching import match
    from grainscope.camera.sources import Source

    shape = 320, 384
    shots = [generate(shape, seed, prnu=sensitivity(shape, body, 0.02)) for seed, body in enumerate((1, 1, 1, 1, 2))]
    fingerprint = enrol([Source(f"reference {number}", shots[number].photo) for number in range(3)]).fingerprint
    own, other = (match(shot.photo(), fingerprint) for shot in shots[3:])
    crop = match(untouched(shots[3].pixels[24:, 40:]).photo(), fingerprint)
    passed = (own.matched, crop.matched, other.matched) == (True, True, False)
    return passed, f"own sensor: {own.words}; cropped: {crop.words}; another: {other.words}"
