"""Photos from simulated camera bodies, which share their model's processing and differ only in their sensors."""

from functools import cache

import numpy as np
from PIL import Image

from grainscope.camera.enrolment import enrol
from grainscope.camera.sources import Source
from grainscope.case import Case, RunQueue, add_files
from grainscope.evaluation.generated import generate, untouched
from grainscope.evaluation.sensor import sensitivity
from grainscope.model.settings import Settings
from tests.cases import DETAILS

SHAPE = (384, 512)
STRENGTH = 0.05
"""Several times a real sensor's, so that photos this small show as much as real ones do."""


@cache
def shot(body, seed, edit=None, shape=SHAPE):
    gains = sensitivity(shape, body, STRENGTH)
    return generate(shape, 100 * body + seed, edit, period=2, prnu=gains, areas=(0.12, 0.15))


def source(pixels, name="photo", quality=95):
    photo = untouched(np.ascontiguousarray(pixels)).photo(quality)
    return Source(name, lambda: photo)


@cache
def fingerprint_of(body, shape=SHAPE):
    return enrol([source(shot(body, seed, None, shape).pixels, f"{seed}.jpg") for seed in range(5)]).fingerprint


def write_shots(folder, body, seeds):
    return [shot(body, seed).save(folder / f"body{body}-{seed}.jpg", 95) for seed in seeds]


def write_originals(folder, body, seeds, model="<b>One</b>"):
    """With a camera's name and a date, as the case needs to take them for references."""
    folder.mkdir(exist_ok=True)
    paths = [folder / f"body{body}-{seed}.jpg" for seed in seeds]
    for seed, path in zip(seeds, paths, strict=True):
        exif = Image.Exif()
        exif.update({271: "Acme", 272: model})
        exif.get_ifd(0x8769)[0x9003] = f"2024:03:{seed + 1:02} 12:00:00"
        Image.fromarray(shot(body, seed).pixels).save(path, quality=95, exif=exif)
    return paths


def run_sensor(case):
    queue = RunQueue(case)
    queue.add_pending(settings=Settings(("sensor",)))
    queue.work()


def sorted_case(folder):
    """E1 to E8 are one camera's originals, E9 is its photo with a paste, and E10 is another camera's."""
    case = Case.create(folder / "case", DETAILS)
    add_files(case, write_originals(folder, 1, range(8)))
    add_files(case, [shot(1, 20, "splice").save(folder / "spliced.jpg", 92)])
    add_files(case, write_shots(folder, 2, [20]))
    run_sensor(case)
    return case
