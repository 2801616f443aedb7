"""What the tests make of a few generated photos. While that stays the same, so does what was measured with them.

A change that these photos do not show goes unnoticed, so a new branch of a test may need a photo of its own here.
"""

import io
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from grainscope.analysis import measure
from grainscope.decision.calibration import Calibration
from grainscope.decision.deciding import decide
from grainscope.evaluation.documents import document
from grainscope.evaluation.generated import generate, untouched
from grainscope.evaluation.screens import printout, screen
from grainscope.evaluation.sensor import Picture, Rng, raw_file
from grainscope.evaluation.text_edits import edit_text
from grainscope.model.result import Result
from grainscope.model.settings import ZERO_SHOT
from grainscope.photo import Photo, decode_photo
from grainscope.registry import detector
from grainscope.traces.condition import measure_condition
from grainscope.traces.jpeg.blocks import BASIS

Numbers = dict[str, float]

CONDITION = "condition"
SHAPE = 384, 512
SCORE_TOLERANCE = 0.25
"""Processors round differently, which can move a region by a cell. A lead lies several units under a finding."""
STATISTIC_TOLERANCE = 0.01
"""For a cache, which stays on one machine."""


def _dim_raw() -> Photo:
    """A RAW file that uses a fifth of its range, and shows one part of the scene twice."""
    light = (generate(SHAPE, 5).pixels[..., 1] / 255) ** 2.2 / 5
    light[200:340, 300:460] = light[30:170, 40:200]
    return decode_photo(raw_file(light))


def _two_sources() -> Photo:
    pixels = generate((576, 768), 5, period=2).pixels
    return untouched(np.hstack([pixels[:, 1:281], pixels[:, 280:]])).photo()


def _colours_at_full_size() -> Photo:
    pixels = generate(SHAPE, 1, "splice-scaled", camera_quality=85).pixels
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=85, subsampling="4:4:4")
    return decode_photo(file.getvalue())


def _biased() -> Photo:
    """As after an encoder that rounds every coefficient down, but for one part."""
    bias = np.tile(BASIS.T @ np.full((8, 8), -0.5) @ BASIS, (120, 140))
    bias[200:520, 300:680] = 0
    return untouched(
        (generate((960, 1120), 1, period=2).pixels + bias[..., None]).round().clip(0, 255).astype(np.uint8)
    ).photo(95)


def _retyped(picture: Callable[[Rng], Picture], seed: int) -> Photo:
    pixels = picture(np.random.default_rng(seed))
    return (edit_text("word", pixels, np.random.default_rng(seed)) or untouched(pixels)).photo()


PHOTOS: dict[str, Callable[[], Photo]] = {
    "rendered anew": lambda: generate(SHAPE, 1, "rerender").photo(),
    "two sources": _two_sources,
    "blurred, fine JPEG": lambda: generate((576, 768), 1, "retouch", period=2).photo(98),
    "pasted into a JPEG": lambda: generate(SHAPE, 3, "splice", camera_quality=90).photo(),
    "pasted and saved again": lambda: generate(SHAPE, 3, "splice-scaled", camera_quality=85).photo(94, orientation=6),
    "pasted, colours at full size": _colours_at_full_size,
    "encoder's bias": _biased,
    "copied and sent": lambda: generate(SHAPE, 4, "clone-turned").resized(0.8).photo(75),
    "filled by a generator": lambda: generate(SHAPE, 1, "generated").photo(),
    "rewritten page": lambda: document(np.random.default_rng(3), rewritten=True).photo(95),
    "retyped on paper": lambda: _retyped(printout, 4),
    "retyped on a screen": lambda: _retyped(screen, 1),
    "dim RAW file": _dim_raw,
}


def statistics(part: str) -> Numbers:
    """All that one detector, or the `CONDITION`, measures in the photos. No calibration has a say in it."""
    found = {}
    for name in PHOTOS:
        if part == CONDITION:
            found[f"{name}: {measure_condition(_photo(name))[0]}"] = 1.0
            continue
        result = _measured(name, part)
        found[f"{name}: {result.outcome}"] = 1.0
        for number, each in enumerate(result.candidates):
            own = {"area": each.finding.outline.area, **each.statistics}
            found |= {f"{name}: {each.kind} {number} {key}": value for key, value in own.items()}
    return found


def scores(calibration: Calibration) -> Numbers:
    """The highest score of each kind in each photo, and the size and strength of what is then reported.

    A score under the threshold for a lead counts as that threshold: weak candidates come and go with rounding.
    """
    return {f"{name}: {key}": round(value, 2) for name in PHOTOS for key, value in _scores(name, calibration)}


def differences(known: Mapping[str, float], now: Mapping[str, float], tolerance: float) -> list[str]:
    """A line for each number that only one has, or that differs by more than the tolerance."""
    return [
        f"{key}: {known.get(key)} before, {now.get(key)} now"
        for key in sorted({*known, *now})
        if not math.isclose(known.get(key, math.nan), now.get(key, math.nan), rel_tol=0.01, abs_tol=tolerance)
    ]


def _scores(name: str, calibration: Calibration) -> Iterator[tuple[str, float]]:
    photo, results = _photo(name), {part: _measured(name, part) for part in ZERO_SHOT}
    condition = measure_condition(photo)[0]
    floor = calibration.reference(condition).lead_threshold
    yield f"{condition}, threshold for a lead", floor
    candidates = [each for result in results.values() for each in result.candidates]
    for kind, model in calibration.models.items():
        yield kind, max([floor, *(model.score(each.statistics) for each in candidates if each.kind == kind)])
    for finding in decide(results, photo.upright_shape, condition, calibration).findings[:1]:
        yield "strength", finding.strength
        yield "marked side, in tens of pixels", math.sqrt(sum(each.area for each in finding.marked)) / 10


@cache
def _photo(name: str) -> Photo:
    return PHOTOS[name]()


@cache
def _measured(name: str, part: str) -> Result:
    return replace(measure(detector(part), _photo(name)), layers=())
