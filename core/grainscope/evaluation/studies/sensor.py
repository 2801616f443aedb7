"""The `sensor` test's model, thresholds and rates, from phones of which many photos are listed.

Each photo is left out of its own fingerprint, and is tested as shot, saved again, and with a scripted edit. The test
applies only where there are references, so its scores are set against these untouched photos and no others.
"""

import math
import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import cv2
import numpy as np

from grainscope.camera import METHOD
from grainscope.camera.noise import extract_noise
from grainscope.camera.sorting import Cameras, sort_files
from grainscope.decision.calibration import Reference
from grainscope.decision.scoring import AdditiveModel
from grainscope.decision.terms import Span
from grainscope.detectors.sensor.contract import Compared
from grainscope.detectors.sensor.detector import examine
from grainscope.detectors.sensor.expectation import LACK
from grainscope.detectors.sensor.terms import SPANS
from grainscope.evaluation.edits import blend, blob, replacement
from grainscope.evaluation.generated import untouched
from grainscope.evaluation.sensor import Picture, Rng
from grainscope.evaluation.studies.calibration.fitting import fit_scores
from grainscope.evaluation.studies.calibration.labels import MIN_OVERLAP, Example
from grainscope.evaluation.studies.calibration.thresholds import reference_of
from grainscope.evaluation.studies.collection import FOLDS, Collection, Listed
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.model.condition import Condition
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope.model.settings import SENSOR
from grainscope.photo import Photo, read_photo
from grainscope.photo.metadata.record import Metadata
from grainscope.runtime.version import __version__
from grainscope.runtime.work import Progress
from grainscope.traces.condition import measure_condition

FEWEST_PHOTOS = 8
FEWER_REFERENCES = (5, 10)
"""Fingerprints are also made from so many of a phone's photos alone. 0 stands for all of them."""
EDITS = ("splice", "splice", "rerender")
QUALITIES = (85, 96)
STEP = 8
"""Masks are kept at this part of their size."""
FOUND = 0.25
"""Dice's coefficient, from which a photo's findings count as lying on its edit."""


class Trial(NamedTuple):
    photo: Listed
    device: str
    heic: bool
    life: str
    """`as shot`, `saved again`, or the edit."""
    references: int
    condition: Condition
    shape: tuple[int, int]
    compared: Compared
    mask: Picture | None


class Judged(NamedTuple):
    trial: Trial
    applied: bool
    regions: list[tuple[dict[str, float], Outline]]


def devices(collection: Collection) -> dict[str, list[Listed]]:
    """One owner's photos of one model, each once."""
    found: dict[str, dict[str, Listed]] = defaultdict(dict)
    for each in collection.files("phones", "phone-sensors", "more-phone-sensors"):
        found[f"{Metadata(each.path.read_bytes()).model} of {each.source}"].setdefault(each.first_name, each)
    return {
        name: sorted(photos.values(), key=lambda each: each.first_name)
        for name, photos in sorted(found.items())
        if len(photos) >= FEWEST_PHOTOS
    }


def trials(collection: Collection, progress: Progress) -> Iterator[Trial]:
    """From the cache, where it has them. Empty that after a change to the noise or to its comparison."""
    phones = devices(collection)
    (folder := collection.cache / f"sensor-{METHOD}").mkdir(parents=True, exist_ok=True)
    for number, (device, photos) in enumerate(phones.items()):
        progress(number / len(phones))
        if not (kept := folder / f"{device}.pickle").exists():
            donors = [each for own in phones.values() if own[0].source != photos[0].source for each in own]
            donors = [each for each in donors if each.path.suffix.lower() != ".heic"]
            kept.write_bytes(pickle.dumps(list(_tried(device, photos, donors, np.random.default_rng(number)))))
        yield from pickle.loads(kept.read_bytes())


def _tried(device: str, photos: list[Listed], donors: list[Listed], rng: Rng) -> Iterator[Trial]:
    paths = [each.path for each in photos]
    some = [paths[index] for index in rng.permutation(len(paths))]
    sets = {0: sort_files(paths)} | {size: sort_files(some[:size]) for size in FEWER_REFERENCES if size < len(some) / 2}
    for number, listed in enumerate(photos):
        original = read_photo(listed.path)
        noise, quality = extract_noise(original), int(rng.integers(*QUALITIES))
        others = {
            size: Cameras.of([each.without(each.places_of(original), original, noise) for each in cameras])
            for size, cameras in sets.items()
        }
        about = listed, device, original.format == "HEIC"
        as_shot = others[0].compare(original, noise)
        yield Trial(*about, "as shot", 0, measure_condition(original)[0], original.shape, as_shot, None)
        edit, mask = EDITS[number % len(EDITS)], blob(original.shape, rng)
        if not as_shot.agreements:  # Its copies would fare no better.
            yield Trial(*about, edit, 0, Condition.RESAVED, original.shape, as_shot, mask[::STEP, ::STEP].copy())
            continue
        edited = _edited(edit, original, donors[rng.integers(len(donors))], mask, rng)
        for life, pixels, truth in (
            ("saved again", original.pixels, None),
            (edit, edited, mask[::STEP, ::STEP].copy()),
        ):
            photo = untouched(pixels).photo(quality)
            noise, condition = extract_noise(photo), measure_condition(photo)[0]
            for size, cameras in others.items():
                yield Trial(*about, life, size, condition, photo.shape, cameras.compare(photo, noise), truth)


def _edited(edit: str, host: Photo, donor: Listed, mask: Picture, rng: Rng) -> Picture:
    if edit == "splice":
        return blend(host.pixels, cv2.resize(read_photo(donor.path).pixels, mask.shape[::-1]), mask)
    left, top, width, height = cv2.boundingRect(cv2.dilate(mask, np.ones((17, 17), np.uint8)))
    box, patch = np.s_[top : top + height, left : left + width], host.pixels.copy()
    patch[box] = replacement(edit, patch[box], patch[box], mask[box], rng)
    return blend(host.pixels, patch, mask)


def judged(trial: Trial) -> Judged:
    result = examine(trial.compared, trial.shape)
    regions = [(dict(each.statistics), each.finding.outline) for each in result.candidates]
    return Judged(trial._replace(compared=Compared("")), result.outcome is not Outcome.NOT_TESTABLE, regions)


def overlap(outlines: Iterable[Outline], mask: Picture) -> float:
    """Dice's coefficient."""
    marked = np.zeros_like(mask)
    for outline in outlines:
        cv2.fillPoly(marked, [ring // STEP for ring in outline.rings], 255)
    return 2 * np.count_nonzero(marked & mask) / (np.count_nonzero(marked) + np.count_nonzero(mask))


def calibrate(photos: Sequence[Judged]) -> dict[int | None, tuple[AdditiveModel, Reference]]:
    """The model and thresholds to ship, under None; and for each fold, those that have seen nothing of it.

    Untouched photos count with every number of references. Edits count with all of them only: with few, most cannot be
    told from chance, and would flatten the model.
    """
    examples = [
        Example(LACK.key, statistics, trial.mask is not None, 1, trial.photo.fold)
        for trial, _, regions in photos
        for statistics, outline in regions
        if trial.mask is None or (not trial.references and overlap([outline], trial.mask) > MIN_OVERLAP)
    ]
    spans, folds = {name: Span(*span) for name, span in SPANS.items()}, [*range(FOLDS), None]
    models = {fold: fit_scores([each for each in examples if each.fold != fold], spans) for fold in folds}
    highest: dict[Listed, float] = {}
    for trial, applied, regions in photos:
        if applied and trial.mask is None:
            scores = (models[trial.photo.fold].score(statistics) for statistics, _ in regions)
            highest[trial.photo] = max([highest.get(trial.photo, -math.inf), *scores])
    return {
        fold: (models[fold], reference_of((), [score for photo, score in highest.items() if photo.fold != fold]))
        for fold in folds
    }


def run(collection: Collection, progress: Progress) -> Report:
    photos = [judged(each) for each in trials(collection, progress)]
    calibrations = calibrate(photos)

    def flagged(photo: Judged) -> bool:
        """Whether it has a finding; for an edited one, on the edit."""
        model, reference = calibrations[photo.trial.photo.fold]
        found = [outline for own, outline in photo.regions if model.score(own) > reference.finding_threshold]
        return bool(found) if photo.trial.mask is None else overlap(found, photo.trial.mask) > FOUND

    def counts(edited: bool, among: Iterable[Judged]) -> list[int]:
        """Each photo counts once, however many files were made from it."""
        outcomes: dict[Listed, bool] = defaultdict(bool)
        for each in among:
            if (each.trial.mask is not None) == edited:
                outcomes[each.trial.photo] |= flagged(each)
        return tally(outcomes.values())

    whole = [each for each in photos if not each.trial.references]
    rows: list[dict[str, Any]] = []
    for condition in Condition:
        own = [each for each in whole if each.applied and each.trial.condition is condition]
        rows += [
            {
                "condition": condition,
                "detector": SENSOR,
                "false_alarms": counts(False, own),
                "detections": counts(True, own),
            }
        ] * bool(own)
    lines = [f"untouched, with any number of references: {counts(False, (each for each in photos if each.applied))}"]
    groups: dict[str, list[Judged]] = defaultdict(list)
    compared = {each.trial.photo for each in photos if each.trial.references == FEWER_REFERENCES[-1]}
    for each in photos:
        trial, format_name = each.trial, "HEIC" if each.trial.heic else "JPEG"
        names = [format_name, f"{format_name} {trial.life}", trial.device] * (not trial.references)
        names += [f"{format_name}, tested" for _ in names[:1] if each.applied]
        for name in names + [f"{format_name}, {trial.references or 'all'} references"] * (trial.photo in compared):
            groups[name] += [each] * (trial.mask is not None)
    lines += [f"edits found, {name}: {counts(True, own)}" for name, own in sorted(groups.items()) if own]
    model, reference = calibrations[None]
    phones = len({each.trial.device for each in whole if each.applied})
    corpus = f"photos of {phones} phones, each tested against its phone's other photos; the edits are scripted"
    table = {"model": model.to_json(), "reference": asdict(reference)}
    return Report({"sensor_calibration": table | {"corpus": corpus, "version": __version__, "rows": rows}}, lines)
