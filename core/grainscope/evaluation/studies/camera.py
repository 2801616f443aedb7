"""How often fingerprints match, and photos group, wrongly.

A device is another's if its photos come from another source. The threshold for a photo at full size is the customary
one. That for resized copies follows from chance, and is checked here on other devices' copies.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from grainscope.camera import METHOD
from grainscope.camera.grouping import group_photos
from grainscope.camera.matching import Pattern
from grainscope.camera.noise import Noise, extract_noise, obstacle
from grainscope.camera.results import Match, fitting_turns
from grainscope.camera.sorting import Camera, sort_files
from grainscope.camera.sources import Source
from grainscope.evaluation.generated import untouched
from grainscope.evaluation.studies.collection import Collection, Listed
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.evaluation.studies.sensor import devices
from grainscope.photo import Photo, claimed_pixels, read_photo
from grainscope.photo.metadata.record import Metadata
from grainscope.runtime.work import Progress, part

CROP = 480, 640
SENT = ((1600, 78), (1280, 87), (1600, 70), (800, 80))
"""The long sides and JPEG qualities of the resized copies, taken in turn: about what messengers make."""
HELD_OUT, LEAST_LEFT = 4, 8
SEARCHED_EVERY = 9
"""Of the other devices' photos, one in so many gives a crop to search for: that takes far longer than the rest."""
GROUPED_OF_A_SOURCE, GROUPED_AT_ONCE, FEWEST_SOURCES = 4, 64, 3
MAX_PIXELS = 25_000_000


class Shot(NamedTuple):
    path: Path
    source: str
    model: str
    pixels: int


class Device(NamedTuple):
    shot: Shot
    cameras: list[Camera]
    """One for each lens and size that had enough photos."""
    held_out: list[Shot]


def shots(files: list[Listed]) -> list[Shot]:
    return [
        Shot(each.path, each.source, Metadata(each.path.read_bytes()).model, claimed_pixels(each.path))
        for each in files
    ]


def enrolled(collection: Collection, progress: Progress) -> Iterator[Device]:
    """Sorted as a case would, from all but a few photos of each phone."""
    phones = [each for each in devices(collection).values() if len(each) >= HELD_OUT + LEAST_LEFT]
    for number, every in enumerate(map(shots, phones)):
        progress(number / len(phones))
        held_out = every[1 :: len(every) // HELD_OUT][:HELD_OUT]
        yield Device(every[0], sort_files([each.path for each in every if each not in held_out]), held_out)


def sent(photo: Photo, number: int) -> Noise:
    side, quality = SENT[number % len(SENT)]
    scale = side / max(photo.shape)
    pixels = cv2.resize(photo.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return extract_noise(untouched(pixels).photo(quality))


def cropped(photo: Photo) -> Noise:
    """From the middle, off the JPEG grid."""
    top, left = (photo.shape[0] - CROP[0]) // 2 | 3, (photo.shape[1] - CROP[1]) // 2 | 5
    return extract_noise(photo, np.s_[top : top + CROP[0], left : left + CROP[1]])


def whole_frames(noise: Noise, cameras: list[Camera]) -> list[Match]:
    return [found for each in cameras if (found := each.pattern.as_whole_frame(noise))]


def own_photos(phones: list[Device]) -> dict[str, Any]:
    """A photo for which its phone has no fingerprint, such as a zoomed one, counts as missed."""
    found: dict[str, list[bool]] = defaultdict(list)
    for phone in phones:
        for number, shot in enumerate(phone.held_out):
            photo = read_photo(shot.path)
            noise = extract_noise(photo)
            cameras = [each.without(each.places_of(photo), photo, noise) for each in phone.cameras]
            matching = [each for each in cameras if any(one.matched for one in whole_frames(noise, [each]))]
            found["own_photos"].append(bool(matching))
            found["own_resized"].append(any(each.matched for each in whole_frames(sent(photo, number), cameras)))
            found["own_crops"].append(any(each.pattern.as_crop(cropped(photo)).matched for each in matching))
    return {name: tally(outcomes) for name, outcomes in found.items()}


def other_photos(phones: list[Device], others: list[Shot], progress: Progress) -> tuple[dict[str, Any], list[str]]:
    """Each photo meets every other owner's fingerprint that it could be from, at full size and resized."""
    matches: dict[str, list[list[Match]]] = defaultdict(list)
    lines = []
    by_size = sorted(enumerate(others), key=lambda each: each[0] % len(SENT))  # A fingerprint is then shrunk seldom.
    for done, (number, shot) in enumerate(by_size):
        progress(done / len(others))
        photo = read_photo(shot.path)
        if min(photo.shape) <= CROP[1] + 8 or max(photo.shape) <= SENT[0][0]:
            continue
        strangers = [each for phone in phones if phone.shot.source != shot.source for each in phone.cameras]
        alike = [each for each in strangers if each.pattern.values.size == photo.pixels[..., 0].size]
        tried = {"resized": whole_frames(sent(_as_wide(photo), number), strangers)}
        if alike and not obstacle(noise := extract_noise(photo)):
            tried["photos"] = whole_frames(noise, alike)
        searched = strangers[number // SEARCHED_EVERY % len(strangers)].pattern
        if (
            number % SEARCHED_EVERY == 0
            and fitting_turns(CROP, searched.shape)
            and not obstacle(crop := cropped(photo))
        ):
            tried["crops"] = [Pattern(searched.values).as_crop(crop)]
        for name, found in tried.items():
            matches[name] += [found] * bool(found)
            lines += [f"{name}: {shot.path.name} matched. {each.reason}" for each in found if each.matched]
    table: dict[str, Any] = {"other_models": len({shot.model for shot in others})}
    for name, photos in matches.items():
        table[f"other_{name}"] = tally(any(each.matched for each in found) for found in photos)
        table[f"other_{name}_comparisons"] = sum(map(len, photos))
        table[f"other_{name}_highest_pce"] = round(max(each.best_pce or 0 for found in photos for each in found), 1)
    return table, lines


def _as_wide(photo: Photo) -> Photo:
    """A camera's photo is cut to a phone's proportions, or it could not be mistaken for one."""
    short, long = sorted(photo.shape)
    if min(abs(long / short - ratio) for ratio in (4 / 3, 16 / 9)) < 0.01:
        return photo
    pixels = photo.pixels if photo.shape[0] == short else np.rot90(photo.pixels)
    unit = min(short // 3, long // 4)
    return Photo(np.ascontiguousarray(pixels[: 3 * unit, : 4 * unit]))


def grouping(others: list[Shot]) -> dict[str, Any]:
    """Pairs of photos of one size, for each size that several sources share."""
    by_size: dict[int, dict[str, list[Shot]]] = defaultdict(lambda: defaultdict(list))
    for shot in others:
        by_size[shot.pixels][shot.source].append(shot)
    pairs: dict[str, list[bool]] = defaultdict(list)
    for by_source in (each for each in by_size.values() if len(each) >= FEWEST_SOURCES):
        rounds = zip_longest(*(each[:GROUPED_OF_A_SOURCE] for each in by_source.values()))
        batch = [shot for each in rounds for shot in each if shot][:GROUPED_AT_ONCE]
        groups = group_photos([Source.of_file(shot.path) for shot in batch])
        for (first, one), (second, other) in combinations(enumerate(batch), 2):
            joined = groups.group_of(first) is not None and groups.group_of(first) == groups.group_of(second)
            kind = "other_model" if one.model != other.model else "same_model" if one.source != other.source else "own"
            pairs[kind].append(joined)
    return {"grouped_pairs": {kind: tally(joined) for kind, joined in pairs.items()}}


def run(collection: Collection, progress: Progress) -> Report:
    others = [
        each for each in shots(collection.files("cameras", "more-cameras", "phones")) if each.pixels <= MAX_PIXELS
    ]
    phones = list(enrolled(collection, part(progress, 0, 0.3)))
    cameras = [each for phone in phones for each in phone.cameras]
    table = {"method": METHOD, "devices": len(phones), "model_only": tally(each.pattern.repeats for each in cameras)}
    strangers, lines = other_photos(phones, others, part(progress, 0.4, 0.9))
    return Report({"camera_rates": table | own_photos(phones) | strangers | grouping(others)}, lines)
