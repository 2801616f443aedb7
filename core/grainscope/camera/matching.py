"""Does a photo carry a fingerprint? It may have been turned, mirrored or cropped, but not resized."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grainscope.camera.correlation import THRESHOLD, Correlator, Peak
from grainscope.camera.fingerprint import Fingerprint
from grainscope.camera.localisation import missing_layer
from grainscope.camera.noise import Plane, extract_noise
from grainscope.model.layer import Layer
from grainscope.model.orientation import as_stored, upright, upright_points, upright_shape
from grainscope.photo import Photo
from grainscope.runtime.work import Progress, part, unwatched

TURN_WORDS = {
    1: "",
    6: "turned a quarter anticlockwise",
    8: "turned a quarter clockwise",
    3: "turned upside down",
    2: "mirrored",
    4: "mirrored",
    5: "mirrored and turned",
    7: "mirrored and turned",
}
"""What happened to a photo that this EXIF orientation brings back into line with the fingerprint; likeliest first."""
MIN_PIXELS_TO_DENY = 256 * 256
"""In a smaller photo even the right fingerprint often stays under the threshold."""


@dataclass(frozen=True, eq=False)
class Match:
    matched: bool | None
    """None: not testable."""
    pce: float | None
    reason: str
    turn: int = 1
    """The EXIF orientation that brings the photo, as stored, into line with the fingerprint."""
    corner: tuple[int, int] = (0, 0)
    """Row and column of the fingerprint where the photo then begins; negative if the photo is the larger."""
    layer: Layer | None = None
    """Where the fingerprint is missing, upright. None unless asked for, matched, and strong enough to map."""

    @property
    def words(self) -> str:
        return {True: "match", False: "no match", None: "not testable"}[self.matched]


def match(photo: Photo, fingerprint: Fingerprint, progress: Progress = unwatched, localise: bool = False) -> Match:
    sensor = fingerprint.pattern.shape
    sizes = f"The photo has {photo.shape[1]} x {photo.shape[0]} pixels and the fingerprint {fingerprint.size_words}"
    if not fitting_turns(photo.shape, sensor):
        return Match(None, None, f"{sizes}. Neither fits inside the other, so they cannot be compared.")
    noise = extract_noise(photo, progress=part(progress, 0, 0.4))
    if obstacle := noise.obstacle():
        return Match(None, None, obstacle)
    evidence, pattern = noise.evidence(), fingerprint.pattern.astype(np.float32)

    turn, peak = search(evidence, pattern, part(progress, 0.5, 0.9))

    same_size = evidence.size == pattern.size
    measured = f"PCE {round(peak.pce):,}; a match needs more than {THRESHOLD:.0f}"
    if peak.pce <= THRESHOLD:
        if not same_size:
            doubt = "It may have been resized, which hides a fingerprint, so it cannot be compared."
            return Match(None, None, f"{sizes}, and no crop lines up (at best {measured}). {doubt}")
        if np.count_nonzero(noise.intensity) < MIN_PIXELS_TO_DENY:
            return Match(None, None, f"Too little of the photo is usable to tell ({measured}).")
        return Match(False, peak.pce, f"The fingerprint was not found in the photo ({measured}).")

    corner = peak.row, peak.column
    layer = None
    if localise:
        expected = as_stored(_placed(pattern, upright_shape(photo.shape, turn), corner), turn)
        layer = missing_layer(photo, noise, evidence, expected, peak.pce)
    reason = f"The photo carries the fingerprint ({measured}).{_history(photo, fingerprint, turn, corner)}"
    return Match(True, peak.pce, reason, turn, corner, layer)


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


def _history(photo: Photo, fingerprint: Fingerprint, turn: int, corner: tuple[int, int]) -> str:
    words = f" Its stored pixels are {TURN_WORDS[turn]}, compared with the references." if turn != 1 else ""
    if photo.shape[0] * photo.shape[1] < fingerprint.pattern.size:
        words += f" It is a crop that begins at x {corner[1]}, y {corner[0]} of the references' frame."
    elif photo.shape[0] * photo.shape[1] > fingerprint.pattern.size:
        words += " The references cover only part of it."
    if any(reference.sha256 == photo.sha256 for reference in fingerprint.references):
        words += " It is itself one of the references, so this match shows nothing."
    return words
