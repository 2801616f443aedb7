"""How often the comparison of versions is wrong. Nothing is fitted."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle

import numpy as np

from grainscope.evaluation.generated import Sample
from grainscope.evaluation.lives import LIVES, SENT_SIDE, lived
from grainscope.evaluation.metrics import mcc
from grainscope.evaluation.sets import Item
from grainscope.evaluation.studies.collection import Collection, Listed
from grainscope.evaluation.studies.contract import Report, tally
from grainscope.photo import decode_photo, read_photo
from grainscope.render.colours import eight_bit_rgb
from grainscope.runtime.work import Progress
from grainscope.versions.comparison import compare
from grainscope.versions.result import Relation

EVERY = 3
"""Of the phone photos, every how manieth is copied; and half as many are compared with the next by name."""
SHRUNK, SENT_QUALITY = 0.7, 70


def run(collection: Collection, progress: Progress) -> Report:
    wrong, agreement = defaultdict(list), defaultdict(list)
    phones = collection.files("phones")
    for number, life in zip(range(0, len(phones) - 1, EVERY), cycle(LIVES)):
        progress(0.7 * number / len(phones))
        photo = read_photo(phones[number].path)
        others = {"copies": decode_photo(lived(life, eight_bit_rgb(photo.upright()), np.random.default_rng(number)))}
        if number % 2:
            others["neighbours"] = read_photo(phones[number + 1].path)
        for kind, other in others.items():
            wrong[kind].append(compare(photo, other).comparison.outcome is Relation.DIFFERS)
    for original, edited in with_originals(collection, "casia1/forged", "inpaint-objects/forged"):
        photo = read_photo(edited.path)
        sample = Sample(
            eight_bit_rgb(photo.upright()), Item(edited.path, True, mask=edited.mask).truth(photo.upright_shape)
        )
        sent = sample.resized(min(SHRUNK, SENT_SIDE / max(photo.shape)))
        for kind, other, truth in ("edits", photo, sample.mask), ("sent_edits", sent.photo(SENT_QUALITY), sent.mask):
            found = compare(read_photo(original.path), other).comparison
            wrong[kind].append(found.outcome is not Relation.DIFFERS)
            agreement[edited.folder, kind].append(mcc(found.mask() > 0, truth))
    for original, edited in with_originals(collection, "imd2020/unmasked"):
        found = compare(read_photo(original.path), read_photo(edited.path)).comparison
        wrong["montages"].append(found.outcome is not Relation.DIFFERS)
    return Report(
        {"version_rates": {kind: tally(own) for kind, own in wrong.items()}},
        [f"{folder}, {kind}: MCC {np.mean(own):.3f} on {len(own)}" for (folder, kind), own in agreement.items()],
    )


def with_originals(collection: Collection, *folders: str) -> Iterator[tuple[Listed, Listed]]:
    """Each edited file that has an original of its name, after that original."""
    originals = collection.files(*(f"{folder.partition('/')[0]}/originals" for folder in folders))
    by_name = {(each.folder, each.path.stem): each for each in originals}
    for edited in collection.files(*folders):
        if original := by_name.get((edited.folder, edited.path.stem)):
            yield original, edited
