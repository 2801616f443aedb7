"""Photos from simulated camera bodies, which share their model's processing and differ only in their sensors."""

from functools import cache

import numpy as np

from grainscope.camera.enrolment import enrol
from grainscope.camera.sources import Source
from grainscope.evaluation.generated import generate, untouched
from grainscope.evaluation.sensor import sensitivity

SHAPE = (384, 512)


@cache
def shot(body, seed, edit=None, shape=SHAPE):
    gains = sensitivity(shape, body, 0.02)
    return generate(shape, 100 * body + seed, edit, period=2, prnu=gains, areas=(0.12, 0.15))


def source(pixels, name="photo", quality=95):
    photo = untouched(np.ascontiguousarray(pixels)).photo(quality)
    return Source(name, lambda: photo)


@cache
def fingerprint_of(body, shape=SHAPE):
    return enrol([source(shot(body, seed, None, shape).pixels, f"{seed}.jpg") for seed in range(5)]).fingerprint


def write_shots(folder, body, seeds):
    return [shot(body, seed).save(folder / f"body{body}-{seed}.jpg", 95) for seed in seeds]
