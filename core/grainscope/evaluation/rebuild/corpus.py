"""Which files of the two public collections are used, and how. docs/accuracy.md lists and credits them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from grainscope.evaluation import scenarios
from grainscope.evaluation.lives import LIVES
from grainscope.evaluation.rebuild import trials
from grainscope.evaluation.rebuild.trials import Trial

ORIGINALS = {
    "phones": ("phones", "phone-sensors"),
    "cameras": ("cameras", "more-cameras", "sensors"),
    "web": ("web",),
    "columbia": ("columbia", "more-columbia"),
}
SHARED_COPIES = ("facebook", "screenshot", "signal", "telegram", "wechat", "whatsapp")
"""The folders of routes/ that count as untouched. What an editor saved may have been edited."""
MARKED = (
    "imagenet_n02764044_4418_axe.jpg",
    "imagenet_n03759954_19823_microphone.jpg",
    "imagenet_n03928116_17073_piano.jpg",
    "imagenet_n03961711_5567_plate_rack.jpg",
    "imagenet_n04118776_1258_ruler.jpg",
    "imagenet_n07697537_3512_hotdog.jpg",
    "scott93723__29541255_1627970823961336_3504445876533489176_n.jpg",
)
"""Files with a real watermark, stamp or montage (model-labelled). A finding on one is right, so they are left out."""
IN_EACH_LIFE = {"phones": 115, "cameras": 55, "web": 110, "columbia": 20}
FOR_THE_MARKED = {"phones": 3}
"""More for each life, which then keeps 300 without the marked ones."""
EDITED = {
    "lossless": {"phones": 45, "cameras": 30, "web": 75, "columbia": 45},
    "re-saved": {"phones": 135, "cameras": 45, "web": 195},
    "sent": {"phones": 90, "web": 75},
    "developed": {"phones": 45, "cameras": 45},
}
DEVELOPED, PAGES, AVIF = 150, 160, 60
PAGE_LIVES = ("filtered", "sharpened", "cropped", "screenshot")
_ONE_REPOSITORY = ("casia1", "casia2", "columbia", "more-columbia", "comofod", "coverage", "documents", "composites")
_CASIA_PHOTO = re.compile(r"([a-z]{3})_?(\d{4,5})")


def all_trials(data: Path, corpus: Path, scripted: Path) -> list[Trial]:
    """`data` holds MANIFEST.tsv and corpus.tsv. Scripted files belong in `scripted`, and are not made yet."""
    real = _in_folds([*_listed(data / "MANIFEST.tsv", data), *_listed(data / "corpus.tsv", corpus)])
    originals = {kind: [each for each in real if each.set == kind and not each.mask] for kind in ORIGINALS}
    order = np.random.default_rng(0)
    queues = {kind: cycle([own[index] for index in order.permutation(len(own))]) for kind, own in originals.items()}

    def draw(counts: dict[str, int]) -> list[Trial]:
        return [photo for kind, count in counts.items() for photo in islice(queues[kind], count)]

    made = [each for life in LIVES for each in trials.lives(life, draw(IN_EACH_LIFE), scripted)]
    made += trials.lives("developed", draw({"phones": DEVELOPED // 2, "cameras": DEVELOPED // 2}), scripted)
    donors = [*originals["cameras"], *originals["web"], *originals["columbia"], *originals["phones"]]
    made += [each for life, counts in EDITED.items() for each in trials.edits(life, draw(counts), donors, scripted)]
    made += trials.documents(PAGES, scripted)
    pages = [each for each in made if each.set == "pages"]
    for life, own in zip(PAGE_LIVES, cycle((pages[0::2], pages[1::2]))):
        made += [replace(each, set="pages, handled") for each in trials.lives(life, own, scripted / "page-lives")]
    made += trials.edits("avif", draw({"phones": AVIF}), donors, scripted)
    made += [each for life in LIVES for each in trials.lives(life, draw(FOR_THE_MARKED), scripted)]
    for kind in ("developed", "lossless", "resaved", "messenger"):
        hosts = _hosts(real, data / "cameras", 56)
        made += trials.scenario(f"cameras, {kind}", kind, hosts, 56, scripted / "cameras")
    for kind in ("resaved", "messenger"):
        hosts = _hosts(real, corpus / "phones", 70)
        made += trials.scenario(f"phones, {kind}", kind, hosts, 70, scripted / "phones")
    return [each for each in real + made if Path(each.source).name not in MARKED]


def _listed(manifest: Path, root: Path) -> Iterator[tuple[Trial, list[str]]]:
    """Each file that is used, with the names that it shares with files like it: its repository, or its photos."""
    with manifest.open(encoding="utf-8") as rows:
        for row in csv.DictReader(rows, delimiter="\t"):
            folder, kind, name = (*row["path"].split("/"), "", "")[:3]
            path = root / row["path"]
            mask = root / folder / "masks" / f"{path.stem}.png" if kind == "forged" else None
            if mask or kind == "authentic" or folder == "phone-sensors" or kind.startswith(SHARED_COPIES):
                title = next((title for title, folders in ORIGINALS.items() if folder in folders), folder)
                source = f"{title}/{kind}/{name}"
                if title == "columbia" and not mask:  # Its untouched files are several crops of each photo.
                    source = source.partition("_sub_")[0]
                elif title in ("comofod", "coverage"):
                    source = f"{title}/{path.stem.removesuffix('t')}"
                names = [source if folder in _ONE_REPOSITORY else row["source"]]
                if folder.startswith("casia"):  # Its names tell the host and the donor.
                    names += ["".join((folder, *photo)) for photo in _CASIA_PHOTO.findall(name)]
                yield Trial(title, path, source, 0, mask), names


def _in_folds(listed: list[tuple[Trial, list[str]]]) -> list[Trial]:
    """Files that share a name go into one fold. The largest groups go first, each into the emptiest fold."""
    linked = DisjointSet(name for _, names in listed for name in names)
    for _, names in listed:
        for name in names:
            linked.merge(names[0], name)
    filled, folds = [0] * trials.FOLDS, {}
    for group, size in Counter(linked[names[0]] for _, names in listed).most_common():
        folds[group] = filled.index(min(filled))
        filled[folds[group]] += size
    return [replace(trial, fold=folds[linked[names[0]]]) for trial, names in listed]


def _hosts(real: list[Trial], folder: Path, count: int) -> list[Trial]:
    """About `count` of a folder's large photos, spread over its devices."""
    own = sorted((each for each in real if each.path.parent.parent == folder), key=lambda each: each.path)
    large = [each for each in own if _is_large(each.path)]
    return large[:: max(1, len(large) // count)]


def _is_large(path: Path) -> bool:
    import pillow_heif
    from PIL import Image

    width, height = (pillow_heif.open_heif(path) if pillow_heif.is_supported(path) else Image.open(path)).size
    return width >= scenarios.WIDTH and height >= scenarios.HEIGHT
