"""A sample case of three generated photos, which are then analysed like any others."""

from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from grainscope.case import Case, Details, Note, RunQueue, add_files
from grainscope.evaluation.generated import Sample, untouched
from grainscope.evaluation.sensor import Picture, develop
from grainscope.photo import decode_photo
from grainscope.runtime.work import Progress, part, unwatched

DETAILS = Details("DEMO-1", "Demo with generated photos", examiner="Demo examiner")
ORIGIN = "a simulated camera, which re-shot a public-domain photo by SpaceX"
EDITED, UNTOUCHED, RESIZED = "generated-edited.png", "generated-untouched.png", "generated-resized.jpg"
_TRUTHS = {
    EDITED: "A script copied the rocket, and blended the copy in to the right of it.",
    UNTOUCHED: "It is as the simulated camera wrote it.",
    RESIZED: "It is the untouched photo, shrunk and compressed as a messenger would.",
}
_SIZE = 1536, 1024
_ROCKET = np.array([(745, 275), (800, 275), (832, 400), (850, 975), (690, 975), (712, 400)], np.int32)
_SHIFT = 165


def demo_samples() -> dict[str, Sample]:
    """By file name."""
    picture = decode_photo(files("skimage.data").joinpath("rocket.jpg").read_bytes()).pixels
    brightened = (250 * (picture / 255) ** 0.75).astype(np.uint8)
    shot = untouched(develop(cv2.resize(brightened, _SIZE, interpolation=cv2.INTER_LANCZOS4), np.random.default_rng(1)))
    return {EDITED: _with_second_rocket(shot.pixels), UNTOUCHED: shot, RESIZED: shot.resized(0.65)}


def fill_demo_case(case: Case, progress: Progress = unwatched) -> None:
    """Add the photos to an empty case, each with a note of what was really done to it, and analyse them."""
    case.set_details(DETAILS)
    with TemporaryDirectory(prefix="grainscope-demo-") as scratch:
        paths = [
            sample.save(Path(scratch, name), quality=75 if name == RESIZED else None)
            for name, sample in demo_samples().items()
        ]
        exhibits = add_files(case, paths, ORIGIN, progress=part(progress, 0.1, 0.2)).added
    for exhibit in exhibits:
        case.notes.save(Note(exhibit.id, text=f"This photo is generated. {_TRUTHS[exhibit.name]}", in_report=True))
    shares = {exhibit.id: 0.0 for exhibit in exhibits}

    def watch(exhibit: int, share: float) -> None:
        shares[exhibit] = share
        progress(0.2 + 0.8 * sum(shares.values()) / len(shares))

    queue = RunQueue(case)
    queue.add(list(shares))
    queue.work(watch)
    progress(1)


def _with_second_rocket(pixels: Picture) -> Sample:
    mask = cv2.fillPoly(np.zeros(pixels.shape[:2], np.uint8), [_ROCKET], 255)
    left, top, width, height = cv2.boundingRect(mask)
    centre = left + width // 2 + _SHIFT, top + height // 2
    return Sample(
        cv2.seamlessClone(pixels, pixels, mask.copy(), centre, cv2.NORMAL_CLONE), np.roll(mask, _SHIFT, 1) > 0
    )
