"""The `clone` detector: a part of the photo that was copied to another place in it."""

import math

import numpy as np

from grainscope.detectors.clone import maps
from grainscope.detectors.clone.scene import Points, Scene
from grainscope.detectors.clone.search import Pair, find_pairs
from grainscope.detectors.contract import Detector
from grainscope.model.candidate import Candidate
from grainscope.model.finding import Finding
from grainscope.model.layer import Layer, LayerSpec
from grainscope.model.orientation import inverse
from grainscope.model.outcome import Outcome
from grainscope.model.result import Result
from grainscope.model.settings import Settings
from grainscope.photo import Photo
from grainscope.runtime.work import Progress
from grainscope.traces import planes

SHORTEST_SIDE = 64  # pixels; a smaller photo has no room for two regions that could be told from look-alikes
MOST_DRAWN = 0.6  # share of the picture; from here on even a perfect copy scores only about the lowest threshold
SAME_GRAIN = 0.85  # correlation of the finest band

LAYER = LayerSpec(
    "clone-match",
    "Repeated regions",
    "How closely a region repeats the texture of another part of the photo. Look-alike objects can be bright here "
    "too; only outlined regions were reported.",
    unit="agreement",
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
    if photo.shared(planes.drawn).mean() >= MOST_DRAWN:
        return Result(Outcome.NOT_TESTABLE, "Most of the picture is blank, print or graphics, which repeat by nature.")
    scene = Scene.of(photo)
    progress(0.05)
    pairs = find_pairs(scene, progress)
    back = scene.shape, inverse(photo.orientation)
    agreement = maps.agreement(scene, pairs).upright(*back)
    progress(1)
    return Result(
        Outcome.NOTHING_FOUND,
        "No region was found to repeat another clearly more closely than look-alike objects do.",
        layers=(Layer(LAYER, agreement),),
        score=agreement,
        untestable=maps.untestable(scene).upright(*back),
        measurements={"searched_at_scale": round(1 / scene.step, 3)},
        candidates=tuple(_candidate(pair, *back) for pair in pairs),
    )


def _candidate(pair: Pair, shape: tuple[int, int], orientation: int) -> Candidate:
    closeness = "down to its pixel noise" if pair.statistics["grain"] > SAME_GRAIN else "down to its fine texture"
    statement, reverse = (
        f"This region repeats the linked region{_changes(movement)}, {closeness}."
        for movement in (pair.movement, np.linalg.inv(pair.movement))
    )
    first, second = (each.upright(shape, orientation) for each in (pair.first, pair.second))
    finding = Finding(first, "repeated region", statement, 0, LAYER.key, INNOCENT_CAUSES, second, undecided=True)
    return Candidate(LAYER.key, finding, pair.statistics, reverse_statement=reverse)


def _changes(movement: Points) -> str:
    """How the copy was placed, as the photo is seen."""
    determinant = float(np.linalg.det(movement))
    (a, b), (c, d) = movement * ([-1, 1] if determinant < 0 else 1)
    degrees, percent = round(math.degrees(math.atan2(c - b, a + d))), round(100 * math.sqrt(abs(determinant)))
    changes = ["mirrored"] if determinant < 0 else []
    if degrees:
        changes.append(f"turned {abs(degrees)}° {'clockwise' if degrees > 0 else 'anticlockwise'}")
    if abs(percent - 100) > 1:
        changes.append(f"at {percent}% of its size")
    return f" ({', '.join(changes)})" if changes else ""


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
    "or anything that appears six or more times, and it cannot test a picture that is mostly blank or drawn. A copy "
    "to which noise was added may pass for a look-alike.",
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
