"""A sample case: a small generated phone, with an answer to each of the examiner's questions.

Its photos are taken in and examined like any others.
"""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from grainscope.case import Case, Details, Exhibit, Note, RunQueue, add_files
from grainscope.case.cameras import fingerprints
from grainscope.case.examinations.registry import follow_up
from grainscope.case.review.scale import DEFAULT_SCALE
from grainscope.demo.photos import CUP_EDITED, ROCKET_EDITED, demo_photos, reference_photos
from grainscope.runtime.work import Progress, part, unwatched

DETAILS = Details("DEMO-1", "Demo with generated photos", examiner="Demo examiner")
CAMERA = "Demo phone"
ORIGIN = "a simulated camera, which re-shot public-domain photos by SpaceX, Rachel Michetti and Stefan van der Walt"
_VERDICTS = {
    ROCKET_EDITED: "The right-hand rocket is a copy of the left-hand one. The camera's own file shows one rocket.",
    CUP_EDITED: "The drink is darker than in the camera's own file, and nothing else in the picture is.",
}


def fill_demo_case(case: Case, progress: Progress = unwatched) -> None:
    """Add the photos to an empty case, each with a note of what was really done to it, and examine them."""
    case.set_details(DETAILS)
    case.verdicts.set_scale(DEFAULT_SCALE)
    exhibits = _take_in_phone(case, part(progress, 0, 0.2))
    _analyse(case, exhibits, part(progress, 0.2, 0.6))
    follow_up(case, part(progress, 0.6, 0.75))
    _match_camera(case, exhibits, part(progress, 0.75, 1))
    for exhibit in exhibits:
        if exhibit.name in _VERDICTS:
            case.verdicts.give(exhibit.id, DEFAULT_SCALE[0], _VERDICTS[exhibit.name])
    progress(1)


def _take_in_phone(case: Case, progress: Progress) -> list[Exhibit]:
    photos = demo_photos()
    with TemporaryDirectory(prefix="grainscope-demo-") as scratch:
        with zipfile.ZipFile(extraction := Path(scratch, "phone.zip"), "w") as archive:
            for name, photo in photos.items():
                archive.writestr(f"{photo.folder}/{name}", photo.data)
            archive.writestr("Download/readme.txt", "This file is no picture, so it is on record as left out.")
        exhibits = add_files(case, [extraction], ORIGIN, progress=part(progress, 0.7, 1)).added
    for exhibit in exhibits:
        case.notes.save(Note(exhibit.id, text=f"Made for the demo. {photos[exhibit.name].truth}", in_report=True))
    return exhibits


def _analyse(case: Case, exhibits: list[Exhibit], progress: Progress) -> None:
    shares = {exhibit.id: 0.0 for exhibit in exhibits}

    def watch(exhibit: int, share: float) -> None:
        shares[exhibit] = share
        progress(sum(shares.values()) / len(shares))

    queue = RunQueue(case)
    queue.add(list(shares))
    queue.work(watch)


def _match_camera(case: Case, exhibits: list[Exhibit], progress: Progress) -> None:
    with TemporaryDirectory(prefix="grainscope-demo-") as scratch:
        (folder := Path(scratch, "references")).mkdir()
        for name, data in reference_photos().items():
            (folder / name).write_bytes(data)
        references = add_files(case, [folder], "the same simulated camera", CAMERA, part(progress, 0.2, 0.3)).added
    fingerprint = fingerprints.enrol(case, CAMERA, [each.id for each in references], part(progress, 0.3, 0.5))
    fingerprints.match(case, fingerprint, [each.id for each in exhibits], part(progress, 0.5, 1))
