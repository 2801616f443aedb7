"""The innocent causes of the generator pattern, and its rates from `packaging/rebuild_generator_rates.py`."""

import json
from functools import cache
from importlib.resources import files

from grainscope.decision.error_rates import Tally

INNOCENT_CAUSES = (
    "A real photo was enlarged, sharpened or “enhanced” by a neural network, as many apps and phones offer to do.",
    "A part was filled in by a generator, or a small change was made in an editor that redraws the whole picture.",
    "It is a screenshot or a montage that shows a generated picture at its own size.",
    "A fine, regular texture in several colours, such as dithering, was laid over it.",
)


@cache
def generator_rates() -> str:
    table = json.loads(files("grainscope_resources").joinpath("generator_rates.json").read_bytes())
    photos, generated = Tally(*table["photos"]), Tally(*table["generated"])
    return (
        f"The generator pattern was seen in {photos.count} of {photos.of:,} real photos and screenshots saved without "
        f"loss after a scripted change of tone, size, sharpness or grain ({photos.interval}), and in {generated.count} "
        f"of {generated.of} generators' PNG files ({generated.interval}). Photos enhanced by a neural network were not "
        "measured."
    )
