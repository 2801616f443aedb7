"""The `clone` detector: a part of the photo that was copied to another place in it."""

import math

import numpy as np

from grainscope.detectors.clone import maps
from grainscope.detectors.clone.scene import Scene
from grainscope.detectors.clone.search import Pair, find_pairs
from grainscope.detectors.contract import Detector
from grainscope.model.blockmap import BlockMap
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.outcome import Outcome
from grainscope.model.outline import Outline
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress

SHORTEST_SIDE = 64  # pixels; a smaller photo has no room for two regions that could be told from look-alikes
LEAST_TESTABLE = 0.02  # share of the photo

LAYER = LayerSpec(
    "clone-match",
    "Repeated regions",
    "How closely a region repeats another part of the photo. From 1 upwards the two agree more closely than "
    "look-alike objects do; fainter regions were compared and not reported.",
    unit="× threshold",
    limits=(0.0, 2.0),
    colours="inferno",
)
INNOCENT_CAUSES = (
    "A collage, page or screenshot that shows one picture twice.",
    "A logo, sticker or watermark that was added more than once.",
    "Stitching of a panorama, or a multiple exposure, that used one part of the scene twice.",
    "Retouching of dust or a blemish, which copies from nearby.",
    "Two flat, identically printed objects, in a small or heavily compressed photo.",
)


def run(photo: Photo, settings: Settings, progress: Progress) -> Result:
    if min(photo.shape) < SHORTEST_SIDE:
        return Result(Outcome.NOT_TESTABLE, "The photo is too small to hold a copy that could be recognised.")
    scene = Scene.of(photo)
    progress(0.05)
    blank = maps.untestable(scene)
    if 1 - blank.values.mean() < LEAST_TESTABLE:
        return Result(Outcome.NOT_TESTABLE, "The photo is blank or nearly so: it has no detail that could repeat.")
    pairs = _without_echoes(find_pairs(scene, progress))
    back = scene.shape, scene.way_back

    def stored(upright: BlockMap) -> BlockMap:
        return upright.upright(*back)

    findings = tuple(_finding(pair, *back) for pair in pairs if pair.strength >= 1)
    progress(1)
    return Result(
        Outcome.INCONSISTENT if findings else Outcome.NOTHING_FOUND,
        _reason(len(findings)),
        findings,
        (Layer(LAYER, stored(maps.strengths(scene, pairs))),),
        stored(maps.scores(scene, pairs)),
        stored(blank),
        measurements={"searched_at_scale": round(1 / scene.step, 3)},
    )


def _without_echoes(pairs: list[Pair]) -> list[Pair]:
    """Two copies of one source also repeat each other, which is nothing new."""
    kept: list[Pair] = []
    copies: list[Outline] = []
    for pair in sorted(pairs, key=lambda pair: pair.direction is None):
        suspects = (pair.first,) if pair.direction else (pair.first, pair.second)
        if not all(any(region.overlap(copy) > 0.8 * region.area for copy in copies) for region in suspects):
            kept.append(pair)
            copies += [pair.first] if pair.direction else []
    return kept


def _reason(count: int) -> str:
    if not count:
        return "No region was found to repeat another more closely than look-alike objects do."
    regions = "One region repeats" if count == 1 else f"{count} regions each repeat"
    return f"{regions} another part of the photo more closely than look-alike objects do."


def _finding(pair: Pair, shape: tuple[int, int], orientation: int) -> Finding:
    closeness = "down to its pixel noise" if pair.same_grain else "down to its fine texture"
    return Finding(
        pair.first.upright(shape, orientation),
        "repeated region",
        f"This region repeats the linked region{_changes(pair)}, {closeness}. {_which(pair)}",
        pair.strength,
        LAYER.key,
        INNOCENT_CAUSES,
        linked=pair.second.upright(shape, orientation),
        undecided=pair.direction is None,
    )


def _changes(pair: Pair) -> str:
    """How the copy was placed, as the photo is seen."""
    determinant = float(np.linalg.det(pair.movement))
    (a, b), (c, d) = pair.movement * ([-1, 1] if determinant < 0 else 1)
    degrees, percent = round(math.degrees(math.atan2(c - b, a + d))), round(100 * math.sqrt(abs(determinant)))
    changes = ["mirrored"] if determinant < 0 else []
    if degrees:
        changes.append(f"turned {abs(degrees)}° {'clockwise' if degrees > 0 else 'anticlockwise'}")
    if abs(percent - 100) > 1:
        changes.append(f"at {percent}% of its size")
    return f" ({', '.join(changes)})" if changes else ""


def _which(pair: Pair) -> str:
    if pair.direction is None:
        return "This test alone cannot tell which of the two is the copy."
    signs = {
        "its pixels can be computed from the other's better than the reverse": pair.direction.derived,
        "its rim breaks the picture more than the other's does": pair.direction.seam,
    }
    seen = ", and ".join(sign for sign, present in signs.items() if present)
    return f"By this test alone, it appears to be the copy: {seen}."


DETECTOR = Detector(
    "clone",
    "Copied regions",
    "The test looks for a part of the photo that appears twice, even if it was turned, resized or mirrored. It lays "
    "the two parts on each other and compares them pixel by pixel. Two real objects that look alike differ in their "
    "lighting, their fine texture and the camera's random noise; a copy repeats these too, and stops agreeing "
    "abruptly at its edge. Where one part has a seam round it, or was evidently computed from the other, that part "
    "is named as the copy. Otherwise both are shown.",
    "It finds only copies whose source is still in the photo. It misses copies under about 50 pixels across (in a "
    "large photo, about 100; more if they were turned or resized), copies that were warped or repainted, and copies "
    "of areas that are blank or that compression has left without texture. To avoid false alarms it does not report "
    "text or plain graphics, items on the plain ground of a page or screen, a mirror image that adjoins its original, "
    "or anything that appears six or more times. A copy to which noise was added may pass for a look-alike.",
    (
        "D. G. Lowe, Distinctive image features from scale-invariant keypoints, International Journal of Computer "
        "Vision 60(2), 2004.",
        "X. Pan and S. Lyu, Region duplication detection using image feature matching, IEEE Transactions on "
        "Information Forensics and Security 5(4), 2010.",
        "M. Barni, Q.-T. Phan and B. Tondi, Copy move source-target disambiguation through multi-branch CNNs, IEEE "
        "Transactions on Information Forensics and Security 16, 2021 (for the signs of a copy; no network is used).",
    ),
    run,
)
