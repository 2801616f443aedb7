"""Measure how often fingerprints match and photos group wrongly, and rebuild the table that reports quote.

usage: python packaging/rebuild_camera_rates.py CORPUS DATA

CORPUS and DATA are the folders of docs/accuracy.md, with DATA/corpus.tsv naming each photo's source. A device is
another's if its photos come from another source. Nothing is fitted: the threshold is the customary one.
"""

import csv
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, zip_longest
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
from grainscope.photo import claimed_pixels, read_photo
from grainscope.photo.metadata.record import Metadata

TABLE = Path(__file__).parents[1] / "resources/grainscope_resources/camera_rates.json"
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


def shots(folder: Path, sources: dict[str, str]) -> list[Shot]:
    found = []
    for path in sorted(folder.iterdir()):
        data = path.read_bytes()
        metadata, source = Metadata(data), sources.get(f"{folder.parent.name}/{folder.name}/{path.name}")
        found.append(Shot(path, source or folder.parent.name, metadata.model, claimed_pixels(path)))
    return found


def devices(corpus: Path, data: Path, sources: dict[str, str]) -> Iterator[Device]:
    scenes = shots(data / "sensors/authentic", sources)
    sets = [
        (shots(folder, sources), [each for each in scenes if folder.name in each.path.name])
        for folder in sorted((data / "sensors/reference").iterdir())
    ]
    for folder in sorted((corpus / "phone-sensors").iterdir()):
        every = shots(folder, sources)
        usual = [each for each in every if each.pixels == Counter(one.pixels for one in every).most_common(1)[0][0]]
        held_out = usual[1::3][:HELD_OUT]
        sets.append(([each for each in usual if each not in held_out][:REFERENCES], held_out))
    for references, held_out in sets:
        try:
            made = enrol([Source.of_file(each.path) for each in references])
        except GrainscopeError as error:
            print(f"not enrolled\t{references[0].model}\t{error}", flush=True)
        else:
            print(f"enrolled\t{references[0].model}\tfrom {len(made.used)} of {len(references)}", flush=True)
            yield Device(references[0], made.fingerprint.pattern.astype(np.float32), held_out)


def middle(shape: tuple[int, ...], size: tuple[int, int] | None) -> tuple[slice, slice]:
    """A window off the JPEG grid, lying as the whole does."""
    if size is None:
        return np.s_[:, :]
    rows, columns = size if shape[0] <= shape[1] else size[::-1]
    top, left = (shape[0] - rows) // 2 | 3, (shape[1] - columns) // 2 | 5
    return np.s_[top : top + rows, left : left + columns]


def pce(kind: str, shot: Shot, evidence: Plane, device: Device, size: str) -> float:
    found = search(evidence, device.pattern[middle(device.pattern.shape, SIZES[size])])[1].pce
    print(kind, size, device.shot.model, shot.model, shot.path.name, f"{found:.1f}", sep="\t", flush=True)
    return found


def tally(values: list[float]) -> list[int]:
    return [sum(value > THRESHOLD for value in values), len(values)]


def own_photos(enrolled: list[Device]) -> dict[str, Any]:
    """Whole photos against each size of fingerprint, and crops of each size against the whole fingerprint."""
    whole, crops = defaultdict(list), defaultdict(list)
    for device in enrolled:
        for shot in device.held_out:
            photo = read_photo(shot.path)
            evidence = extract_noise(photo).evidence()
            for name, size in SIZES.items():
                whole[name].append(pce("own", shot, evidence, device, name))
                if size:
                    crop = extract_noise(photo, middle(photo.shape, size)).evidence()
                    crops[name].append(pce(f"own crop {name}", shot, crop, device, "full size"))
    return {
        "own_photos": {name: tally(values) for name, values in whole.items()},
        "own_crops": {name: tally(values) for name, values in crops.items()},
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
                own.append(pce("other", shot, evidence, pool[(number + step) % len(pool)], name))
                found[name].append(own[-1])
        highest += [max(own)] if own else []
    return {
        "other_photos": tally(highest),
        "other_photos_by_size": {name: tally(values) for name, values in found.items()},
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
            if joined and kind != "own":
                print("joined", one.model, other.model, one.path.name, other.path.name, sep="\t", flush=True)
    return {"grouped_pairs": {kind: [sum(joined), len(joined)] for kind, joined in pairs.items()}}


def main(corpus: Path, data: Path) -> None:
    with (data / "corpus.tsv").open(encoding="utf-8") as listing:
        sources = {row["path"]: row["source"] for row in csv.DictReader(listing, delimiter="\t")}
    cameras = shots(data / "cameras/authentic", sources) + shots(corpus / "more-cameras/authentic", sources)
    phones = [each for each in shots(corpus / "phones/authentic", sources) if each.pixels <= MAX_PIXELS]
    by_source = defaultdict(list)
    for shot in phones:
        by_source[shot.source].append(shot)
    some_phones = [shot for each in by_source.values() for shot in each[:PHONES_OF_A_SOURCE]]
    enrolled = list(devices(corpus, data, sources))
    table = {"method": METHOD, "devices": len(enrolled)} | own_photos(enrolled) | grouping(phones + cameras)
    print(json.dumps(table), flush=True)
    table |= other_photos(enrolled, cameras + some_phones)
    TABLE.write_text(json.dumps(table, indent=1) + "\n", encoding="utf-8")
    print(json.dumps(table, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
