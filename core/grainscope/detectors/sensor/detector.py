"""The `sensor` test: does a region lack the camera's fingerprint, which the rest of the photo carries?"""

from dataclasses import replace
from functools import partial

import numpy as np

from grainscope.detectors.contract import Detector
from grainscope.detectors.sensor.absence import absent_regions, statistics
from grainscope.detectors.sensor.contract import Compared, References
from grainscope.detectors.sensor.expectation import LACK, lack_layer
from grainscope.model.blockmap import BlockMap
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress

NO_REFERENCES = (
    "There is no fingerprint to test against. Ten or more originals from the camera that took it would give one."
)
TOO_FAINT = (
    "That is too faint here to test regions. More originals from that camera, above all bright ones, would help."
)
_ABSENT = "This region lacks the fingerprint of the camera's sensor, which the rest of the photo carries."
_FINE_ABSENT = "This region lacks the finest part of the sensor's fingerprint, as after blurring or redrawing."
_INNOCENTLY = (
    "Portrait mode, a beauty filter, night mode or a replaced sky, applied by the phone itself.",
    "A face or number plate blurred or covered for privacy, or a sticker or caption.",
    "Something that moved while the phone merged several frames.",
)


def run(photo: Photo, settings: Settings, progress: Progress, references: References | None = None) -> Result:
    progress(0)
    return examine(references(photo, progress) if references else Compared(NO_REFERENCES), photo.shape)


def examine(compared: Compared, shape: tuple[int, int]) -> Result:
    """Propose regions in a photo of this shape, from its comparison with the cameras."""
    layers, candidates = [], []
    references = {"references": float(len(compared.facts.get("references", ())))}
    for measured in compared.agreements:
        expected, regions = absent_regions(measured)
        if (layer := lack_layer(measured, expected)) is None:
            break
        layers.append(layer)
        statement = _FINE_ABSENT if measured.fine else _ABSENT
        for region in regions:
            outline = region.outline(layer.map, shape)
            finding = Finding(outline, "sensor fingerprint", statement, 0, layer.spec.key, _INNOCENTLY)
            candidates.append(Candidate(LACK.key, finding, statistics(measured, region) | references))
    if not layers:
        reason = f"{compared.reason} {TOO_FAINT}" if compared.agreements else compared.reason
        return Result(Outcome.NOT_TESTABLE, reason, measurements=compared.facts)
    lack = layers[0].map
    return Result(
        Outcome.NOTHING_FOUND,
        f"{compared.reason} No region clearly lacks it.",
        layers=tuple(layers),
        score=BlockMap(np.nan_to_num(lack.values), lack.cell),
        untestable=BlockMap(np.isnan(lack.values), lack.cell),
        measurements=compared.facts,
        candidates=tuple(candidates),
    )


def with_references(references: References | None) -> Detector:
    """The test, with cameras to try each photo against."""
    return replace(DETECTOR, run=partial(run, references=references))


DETECTOR = Detector(
    "sensor",
    "Sensor fingerprint",
    "Each point of a camera's sensor is slightly more or less sensitive than its neighbours, which leaves the same "
    "faint pattern in all its photos. The test learns that pattern from the camera's other photos, and looks for a "
    "region that lacks it although the rest of the photo carries it. What is pasted in or redrawn does not have it.",
    "It needs ten or more originals from the same camera and lens, and a photo that was neither resized, cropped nor "
    "zoomed. It cannot test dark or clipped areas, and with a faint fingerprint it misses all but large regions.",
    (
        "M. Chen, J. Fridrich, M. Goljan and J. Lukáš, Determining image origin and integrity using sensor noise, "
        "IEEE Transactions on Information Forensics and Security, 2008.",
    ),
    run,
)
