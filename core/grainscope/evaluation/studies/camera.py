"""How often fingerprints match, and photos group, wrongly.

A device is another's if its photos come from another source. Nothing is fitted: the threshold is the customary one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, groupby, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grainscope.camera import METHOD
from grainscope.camera.enrolment import enrol
from grainscope.camera.grouping import group_photos
from grainscope.camera.matching import fitting_turns, search
from grainscope.camera.noise import Plane, extract_noise
from grainscope.camera.results import THRESHOLD
from grainscope.camera.sources import Source
from grainscope.errors import GrainscopeError
from grainscope.evaluation.studies.collection import Collection, Listed
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.photo import claimed_pixels, read_photo
from grainscope.photo.metadata.record import Metadata
from grainscope.runtime.work import Progress

SIZES = {"640 x 480": (480, 640), "1600 x 1200": (1200, 1600), "full size": None}
REFERENCES, HELD_OUT, PHONES_OF_A_SOURCE = 12, 5, 5
GROUPED_OF_A_SOURCE, GROUPED_AT_ONCE, FEWEST_SOURCES = 4, 64, 3
MAX_PIXELS = 17_000_000


class Shot(NamedTuple):
    path: Path
    source: str
    model: str
    pixels: int


class Device(NamedTuple):
    shot: Shot
    pattern: Plane
    held_out: list[Shot]


def shots(files: list[Listed]) -> list[Shot]:
    return [
        Shot(each.path, each.source, Metadata(each.path.read_bytes()).model, claimed_pixels(each.path))
        for each in files
    ]


def devices(collection: Collection) -> Iterator[Device]:
    def by_folder(name: str) -> Iterator[list[Shot]]:
        return (shots(list(own)) for _, own in groupby(collection.files(name), lambda each: each.path.parent))

    scenes = shots(collection.files("sensors/authentic"))
    sets = [
        (own, [each for each in scenes if own[0].path.parent.name in each.path.name])
        for own in by_folder("sensors/reference")
    ]
    for every in by_folder("phone-sensors"):
        usual = [each for each in every if each.pixels == Counter(one.pixels for one in every).most_common(1)[0][0]]
        held_out = usual[1::3][:HELD_OUT]
        sets.append(([each for each in usual if each not in held_out][:REFERENCES], held_out))
    for references, held_out in sets:
        with suppress(GrainscopeError):  # A device that cannot be enrolled has no fingerprint to be wrong with.
            made = enrol([Source.of_file(each.path) for each in references])
            yield Device(references[0], made.fingerprint.pattern.astype(np.float32), held_out)


def middle(shape: tuple[int, ...], size: tuple[int, int] | None) -> tuple[slice, slice]:
    """A window off the JPEG grid, lying as the whole does."""
    if size is None:
        return np.s_[:, :]
    rows, columns = size if shape[0] <= shape[1] else size[::-1]
    top, left = (shape[0] - rows) // 2 | 3, (shape[1] - columns) // 2 | 5
    return np.s_[top : top + rows, left : left + columns]


def pce(evidence: Plane, device: Device, size: str) -> float:
    return search(evidence, device.pattern[middle(device.pattern.shape, SIZES[size])])[1].pce


def matches(values: list[float]) -> list[int]:
    return tally(value > THRESHOLD for value in values)


def own_photos(enrolled: list[Device]) -> dict[str, Any]:
    """Whole photos against each size of fingerprint, and crops of each size against the whole fingerprint."""
    whole, crops = defaultdict(list), defaultdict(list)
    for device in enrolled:
        for shot in device.held_out:
            photo = read_photo(shot.path)
            evidence = extract_noise(photo).evidence()
            for name, size in SIZES.items():
                whole[name].append(pce(evidence, device, name))
                if size:
                    crop = extract_noise(photo, middle(photo.shape, size)).evidence()
                    crops[name].append(pce(crop, device, "full size"))
    return {
        "own_photos": {name: matches(values) for name, values in whole.items()},
        "own_crops": {name: matches(values) for name, values in crops.items()},
    }


def other_photos(enrolled: list[Device], others: list[Shot]) -> dict[str, Any]:
    """Each photo's noise is extracted once, and meets a fingerprint of each size; the devices take turns."""
    found, highest = defaultdict(list), []
    for number, shot in enumerate(others):
        noise = extract_noise(read_photo(shot.path))
        if noise.obstacle():
            continue
        evidence = noise.evidence()
        strangers = [each for each in enrolled if each.shot.source != shot.source and each.shot.model != shot.model]
        own = []
        for step, (name, size) in enumerate(SIZES.items()):
            shapes = [each.pattern[middle(each.pattern.shape, size)].shape for each in strangers]
            fitting = [
                each for each, shape in zip(strangers, shapes, strict=True) if fitting_turns(evidence.shape, shape)
            ]
            # Artefacts that makers share line up in photos of one size, so those are the harder test.
            alike = [each for each in fitting if size is None and each.pattern.size == evidence.size]
            if pool := alike or fitting:
                own.append(pce(evidence, pool[(number + step) % len(pool)], name))
                found[name].append(own[-1])
        highest += [max(own)] if own else []
    return {
        "other_photos": matches(highest),
        "other_photos_by_size": {name: matches(values) for name, values in found.items()},
        "other_models": len({shot.model for shot in others}),
        "highest_other_pce": round(max(highest), 1),
    }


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
    cameras = shots(collection.files("cameras", "more-cameras"))
    phones = [each for each in shots(collection.files("phones")) if each.pixels <= MAX_PIXELS]
    by_source = defaultdict(list)
    for shot in phones:
        by_source[shot.source].append(shot)
    some_phones = [shot for each in by_source.values() for shot in each[:PHONES_OF_A_SOURCE]]
    enrolled = list(devices(collection))
    table = {"method": METHOD, "devices": len(enrolled)} | own_photos(enrolled) | grouping(phones + cameras)
    progress(0.5)
    return Report({"camera_rates": table | other_photos(enrolled, cameras + some_phones)})
