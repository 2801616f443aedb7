"""Which public files the calibration uses, and what is made from them. docs/accuracy.md lists and credits them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from grainscope.evaluation import scenarios
from grainscope.evaluation.lives import LIVES
from grainscope.evaluation.sensor import DEMOSAICERS
from grainscope.evaluation.studies.calibration import trials
from grainscope.evaluation.studies.calibration.print_trials import print_trials
from grainscope.evaluation.studies.calibration.trials import Trial
from grainscope.evaluation.studies.collection import Collection, Listed
from grainscope.evaluation.studies.versions import with_originals
from grainscope.photo import read_photo
from grainscope.versions.comparison import compare

ORIGINALS = {
    "phones": ("phones", "phone-sensors"),
    "cameras": ("cameras", "more-cameras", "sensors/authentic"),
    "web": ("web",),
    "columbia": ("columbia/authentic", "more-columbia"),
}
"""Untouched photos, from which the scripted files are made."""
UNTOUCHED = {
    "shared": tuple(
        f"routes/{name}"
        for name in ("facebook-app", "facebook-or-instagram-web", "signal", "telegram", "wechat", "whatsapp")
    ),
    "screenshots": ("screenshots", "routes/screenshot-android", "routes/screenshot-ios"),
    "scanned pages": ("text-edits/authentic",),
    "coverage": ("coverage/authentic",),
    "other sets": (*(f"{name}/authentic" for name in ("casia1", "casia2", "comofod", "recaptured")), "grip/originals"),
    "raw": ("raw", "formats/raw"),
}
"""Not what an editor saved, which may have been edited."""
FORGED = (
    *("columbia", "casia1", "casia2", "inpaint-objects", "inpaint-strokes", "documents", "composites"),
    *("coverage", "comofod", "grip", "otmfd", "rtd", "text-edits"),
)
JUDGED_ONLY = ("text-edits",)
"""It has too few edits to fit to."""
MARKED = (
    "imagenet_n02764044_4418_axe.jpg",
    "imagenet_n03759954_19823_microphone.jpg",
    "imagenet_n03928116_17073_piano.jpg",
    "imagenet_n03961711_5567_plate_rack.jpg",
    "imagenet_n04118776_1258_ruler.jpg",
    "imagenet_n07697537_3512_hotdog.jpg",
    "scott93723__29541255_1627970823961336_3504445876533489176_n.jpg",
    "sroie_230.jpg",
)
"""Left out: files with a real watermark, stamp, montage or erasure (model-labelled). A finding on one is right."""
IN_EACH_LIFE = {"phones": 75, "cameras": 35, "web": 115, "columbia": 15}
SAVED_BY_AN_EDITOR = {"phones": 100, "cameras": 40, "web": 260}
DEVELOPED = {"phones": 420, "cameras": 200, "web": 340}
EDITED = {
    "lossless": {"phones": 45, "cameras": 30, "web": 75, "columbia": 45},
    "re-saved": {"phones": 135, "cameras": 45, "web": 195},
    "sent": {"phones": 90, "web": 75},
    "developed": {"phones": 75, "cameras": 45, "web": 30},
    "avif": {"phones": 60},
    "montage": {"phones": 50, "cameras": 20, "web": 130},
}
DATED_EVERY = 7
LOOK_ALIKE_LIVES = ("re-saved", "sent", "cropped", "turned", "filtered", "sharpened", "denoised")
PAGES = 160
PAGE_LIVES = ("filtered", "sharpened", "cropped", "screenshot")
SCENARIOS = {
    "cameras": (56, ("developed", "lossless", "resaved", "messenger")),
    "phones": (70, ("resaved", "messenger")),
}


def all_trials(collection: Collection) -> list[Trial]:
    """The scripted ones are not made yet."""
    scripted = collection.cache / "scripted"
    real = {
        name: [_trial(name, each) for each in collection.files(*folders) if each.path.name not in MARKED]
        for name, folders in (ORIGINALS | UNTOUCHED).items()
    }
    forged = [
        replace(_trial(name, each), mask=each.mask, fitted=name not in JUDGED_ONLY)
        for name in FORGED
        for each in collection.files(f"{name}/forged")
    ]
    order = np.random.default_rng(0)
    queues = {kind: cycle([real[kind][index] for index in order.permutation(len(real[kind]))]) for kind in ORIGINALS}

    def draw(counts: dict[str, int]) -> list[Trial]:
        return [photo for kind, count in counts.items() for photo in islice(queues[kind], count)]

    made = [each for life in LIVES for each in trials.lives(life, draw(IN_EACH_LIFE), scripted)]
    made += trials.lives("developed", draw(DEVELOPED), scripted)
    made += [replace(each, set="raw") for name in DEMOSAICERS for each in trials.lives(name, real["raw"], scripted)]
    donors = [each for kind in ORIGINALS for each in real[kind]]
    made += [each for life, counts in EDITED.items() for each in trials.edits(life, draw(counts), donors, scripted)]
    made += trials.lives("saved by an editor", draw(SAVED_BY_AN_EDITOR), scripted)
    made += trials.lives("dated", [each for each in real["cameras"] if each.path.parts[-3] == "cameras"], scripted)
    made += trials.lives("dated", real["phones"][::DATED_EVERY], scripted / "phones")
    made += [  # Few real scenes of look-alike objects are at hand, so each lives several lives.
        replace(each, set="coverage, handled")
        for life in LOOK_ALIKE_LIVES
        for each in trials.lives(life, real["coverage"], scripted / "coverage")
    ]
    made += trials.two_cameras(real["columbia"], real["columbia"], scripted)
    made += trials.documents(PAGES, scripted)
    pages = [each for each in made if each.set == "pages"]
    for start, life in enumerate(PAGE_LIVES):
        own = pages[start :: len(PAGE_LIVES)]
        made += [replace(each, set="pages, handled") for each in trials.lives(life, own, scripted / "page-lives")]
    for kind, (count, lives) in SCENARIOS.items():
        large = [each for each in real[kind] if each.path.parts[-3] == kind and _is_large(each.path)]
        for life in lives:
            hosts = large[:: max(1, len(large) // count)]
            made += trials.scenario(f"{kind}, {life}", life, hosts, count, scripted / kind)
    made += print_trials(real["scanned pages"], real["screenshots"], scripted / "print")
    return [*(each for own in real.values() for each in own), *forged, *_imd2020(collection), *made]


def _imd2020(collection: Collection) -> Iterator[Trial]:
    """It has no masks here. They come from comparing each edit with its original, so nothing is fitted to them."""
    for original, edited in with_originals(collection, "imd2020/unmasked"):
        if not (mask := collection.cache / "imd2020" / f"{edited.path.stem}.png").exists():
            found = compare(read_photo(original.path), read_photo(edited.path)).comparison
            mask.parent.mkdir(parents=True, exist_ok=True)
            mask.write_bytes(cv2.imencode(".png", found.mask())[1].tobytes() if found.regions else b"")
        if mask.stat().st_size:
            yield replace(_trial("imd2020", edited), mask=mask, fitted=False)


def _trial(name: str, listed: Listed) -> Trial:
    return Trial(name, listed.path, listed.photo, listed.fold)


def _is_large(path: Path) -> bool:
    import pillow_heif
    from PIL import Image

    width, height = (pillow_heif.open_heif(path) if pillow_heif.is_supported(path) else Image.open(path)).size
    return width >= scenarios.WIDTH and height >= scenarios.HEIGHT
