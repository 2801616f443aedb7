"""Does a photo carry a fingerprint? It may have been turned, mirrored or cropped, but not resized."""

from collections.abc import Iterator

import numpy as np

from grainscope.camera.correlation import Correlator, Peak
from grainscope.camera.fingerprint import Fingerprint
from grainscope.camera.localisation import missing_layer
from grainscope.camera.noise import Plane, extract_noise
from grainscope.camera.results import THRESHOLD, TURN_WORDS, Cause, Match
from grainscope.model.orientation import as_stored, upright, upright_points, upright_shape
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, part, unwatched

MIN_PIXELS_TO_DENY = 256 * 256
"""In a smaller photo even the right fingerprint often stays under the threshold."""


def match(photo: Photo, fingerprint: Fingerprint, progress: Progress = unwatched, localise: bool = False) -> Match:
    sensor = fingerprint.pattern.shape[0], fingerprint.pattern.shape[1]
    if not fitting_turns(photo.shape, sensor):
        return Match(Cause.NO_FIT, photo.shape, sensor)
    noise = extract_noise(photo, progress=part(progress, 0, 0.4))
    if obstacle := noise.obstacle():
        return Match(obstacle, photo.shape, sensor)
    evidence, pattern = noise.evidence(), fingerprint.pattern.astype(np.float32)
    turn, peak = search(evidence, pattern, part(progress, 0.5, 0.9))
    if peak.pce <= THRESHOLD:
        enough = np.count_nonzero(noise.intensity) >= MIN_PIXELS_TO_DENY
        cause = Cause.NO_CROP if evidence.size != pattern.size else Cause.NOT_FOUND if enough else Cause.LITTLE_USABLE
        return Match(cause, photo.shape, sensor, peak.pce)

    corner, layer = (peak.row, peak.column), None
    if localise:
        expected = as_stored(_placed(pattern, upright_shape(photo.shape, turn), corner), turn)
        layer = missing_layer(photo, noise, evidence, expected, peak.pce)
    is_reference = any(reference.sha256 == photo.sha256 for reference in fingerprint.references)
    return Match(Cause.FOUND, photo.shape, sensor, peak.pce, turn, corner, is_reference, layer)


def fitting_turns(photo: tuple[int, int], sensor: tuple[int, int]) -> list[int]:
    """Those in which a photo of this shape lies inside the sensor, or the sensor inside it."""
    shapes = {turn: upright_shape(photo, turn) for turn in TURN_WORDS}
    return [turn for turn, (rows, columns) in shapes.items() if (rows - sensor[0]) * (columns - sensor[1]) >= 0]


def search(evidence: Plane, pattern: Plane, progress: Progress = unwatched) -> tuple[int, Peak]:
    """The first turn of the photo that matches, or else the best, and its place in the fingerprint."""
    turns = fitting_turns(evidence.shape, pattern.shape)
    turn, peak = 1, Peak(-np.inf, 0, 0)
    for number, (tried, found) in enumerate(_peaks(evidence, pattern, turns), 1):
        progress(number / len(turns))
        if found.pce > peak.pce:
            turn, peak = tried, found
        if peak.pce > THRESHOLD:
            break
    return turn, peak


def _peaks(evidence: Plane, pattern: Plane, turns: list[int]) -> Iterator[tuple[int, Peak]]:
    """For each turn that needs a transform, the best place of the turned photo in the fingerprint."""
    if evidence.size == pattern.size:
        best = max(turns, key=lambda turn: float(np.einsum("ij,ij->i", upright(evidence, turn), pattern).sum()))
        yield best, Correlator(pattern).peak(upright(evidence, best))
    elif evidence.size < pattern.size:
        correlator = Correlator(pattern)
        for turn in turns:
            yield turn, correlator.peak(upright(evidence, turn))
    else:
        correlator = Correlator(evidence)
        for turn in turns:
            turned = as_stored(pattern, turn)
            pce, top, left = correlator.peak(turned)
            corners = np.array([(left, top), (left + turned.shape[1] - 1, top + turned.shape[0] - 1)], np.int32)
            x, y = upright_points(corners, evidence.shape, turn).min(axis=0).tolist()
            yield turn, Peak(pce, -y, -x)


def _placed(pattern: Plane, shape: tuple[int, int], corner: tuple[int, int]) -> Plane:
    """The fingerprint under a photo of this shape, and 0 where it does not reach."""
    top, left = corner
    if shape[0] <= pattern.shape[0] and shape[1] <= pattern.shape[1]:
        return pattern[top : top + shape[0], left : left + shape[1]]
    placed = np.zeros(shape, np.float32)
    placed[-top : pattern.shape[0] - top, -left : pattern.shape[1] - left] = pattern
    return placed
