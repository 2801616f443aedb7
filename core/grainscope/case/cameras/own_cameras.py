"""The case as its own reference: its originals sorted into cameras unasked, and each photo tried against those.

Each function imports the arithmetic only when it runs, so that a window can open without it.
"""

import io
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from grainscope.camera import METHOD
from grainscope.camera.fingerprint import Fingerprint
from grainscope.camera.results import Match, comparable
from grainscope.case.cameras.fingerprints import (
    fingerprint_with_key,
    match_differences,
    patterns_differ,
    provenance,
    sources,
)
from grainscope.case.cameras.register import ATTRIBUTION
from grainscope.case.case import Case
from grainscope.case.errors import Altered
from grainscope.case.runs.current_results import Standing, standings
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record, record_of
from grainscope.detectors.sensor.contract import Compared, References
from grainscope.model.settings import SENSOR, Settings
from grainscope.photo import Photo, UnreadablePhoto
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, of_many, part, unwatched

if TYPE_CHECKING:
    from grainscope.camera.sorting import Camera

GROWTH, MANY_NEW = 0.25, 10
"""A kind is sorted again once it has this share more photos, or this many new ones that match no camera."""
FEWEST = 3
CAMERAS_IN_MEMORY = 16
NO_CAMERA = (
    "The case holds no camera whose photos have this shape. Ten or more originals from the camera that took it would "
    "give a fingerprint to test against."
)

Kind = tuple[str, int, int]
"""The camera that the files name, and their shorter and longer side."""


class OwnCameras:
    """What the `sensor` test tries a case's photos against. Any thread may call it.

    It looks at the case's files once, so make one for each batch of work.
    """

    def __init__(self, case: Case) -> None:
        self._case = case
        self._lock = threading.Lock()
        self._due: dict[Kind, list[int]] | None = None
        self._sortings: list[Record] = []
        self._camera = lru_cache(CAMERAS_IN_MEMORY)(self._read)

    def sort(self, shape: tuple[int, int] | None = None, progress: Progress = unwatched) -> None:
        """Sort the kinds of photo that are due: all, or those that a photo of this shape could be from."""
        with self._lock:
            if self._due is None:
                self._due = self._take_stock()
            kinds = [kind for kind in self._due if shape is None or comparable(shape, kind[1:])]
            done, total = 0, sum(len(self._due[kind]) for kind in kinds)
            for kind in kinds:
                offered = self._due.pop(kind)  # If that breaks, the other photos of the batch do not try again.
                _sort(self._case, kind, offered, part(progress, done / total, (done + len(offered)) / total))
                done += len(offered)
                self._sortings = self._case.records.all(SORTING)

    def __call__(self, photo: Photo, progress: Progress = unwatched) -> Compared:
        """Try a photo against the cameras that have been sorted."""
        return self.compare(photo, [each.id for each in self.fitting(photo.shape)], progress)

    def fitting(self, shape: tuple[int, int]) -> list[Record]:
        """The sortings in force that gave a camera which a photo of this shape could be from."""
        return [each for each in self._sortings if each.facts["cameras"] and comparable(shape, each.facts["shape"])]

    def compare(self, photo: Photo, sortings: Sequence[int], progress: Progress = unwatched) -> Compared:
        """Try a photo against the cameras of these records, whether or not they are still in force."""
        if not sortings:
            return Compared(NO_CAMERA)
        from grainscope.camera.sorting import Cameras, Known

        known, keys = [], {}
        for record in map(partial(_sorting, self._case), sortings):
            for place, camera in enumerate(record.facts["cameras"]):
                known.append(Known(tuple(record.facts["shape"]), partial(self._camera, record.id, place)))
                keys[camera["name"]] = camera["fingerprint"]
        found = Cameras(known)(photo, progress)
        closest = {"fingerprint": keys[found.facts["closest"]]} if found.facts else {}
        return found._replace(facts={**found.facts, **closest, "sortings": list(sortings)})

    def _take_stock(self) -> dict[Kind, list[int]]:
        """The kinds that are due, each with its photos."""
        self._sortings = self._case.records.all(SORTING)
        before = {(each.facts["model"], *each.facts["shape"]): each.facts for each in self._sortings}
        strangers = {each.exhibit for each in self._case.cameras.attributions().values() if not each.matched}
        due = {}
        for kind, offered in _originals(self._case).items():
            facts = before.get(kind, {})
            new = set(offered) - set(facts["offered"] if facts.get("method") == METHOD else ())
            unplaced = new & strangers if facts.get("cameras") else new
            if len(offered) >= FEWEST and (len(new) > GROWTH * (len(offered) - len(new)) or len(unplaced) >= MANY_NEW):
                due[kind] = offered
        return due

    def _read(self, sorting: int, place: int) -> "Camera":
        from grainscope.camera.matching import Pattern
        from grainscope.camera.sorting import Camera

        record = _sorting(self._case, sorting)
        facts = record.facts["cameras"][place]
        fingerprint = fingerprint_with_key(self._case, facts["fingerprint"])
        with np.load(io.BytesIO(self._case.records.read(record, f"{place}.npz"))) as kept:
            energy, sketches = kept["energy"], kept["sketches"]
        pattern, photos = Pattern(fingerprint.pattern.astype(np.int16)), sources(self._case, facts["references"])
        pattern.repeats = facts["model_only"]
        return Camera(facts["name"], pattern, energy, fingerprint.references, facts["quarters"], sketches, photos)


def attribute(case: Case, exhibit: int, measured: Mapping[str, Any]) -> None:
    """Record which camera the `sensor` test found a photo to be from, if it compared the photo with any."""
    if "match" in measured and not case.exhibits.get(exhibit).reference:
        facts = {name: measured[name] for name in ("fingerprint", "match", "sortings", "cameras_tried")}
        summary = (
            f"{case.exhibits.get(exhibit).label} tried against the case's cameras: {measured.get('camera', 'no match')}"
        )
        case.records.add(ATTRIBUTION, facts | provenance(), summary, exhibit=exhibit, key=str(exhibit))


def replay_attribution(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    now = OwnCameras(case).compare(case.exhibits.photo(record.exhibit or 0), record.facts["sortings"], progress).facts
    then = Match.from_json(record.facts["match"])
    if "match" not in now:
        yield f"It was: {then.reason} It cannot be compared now."
    elif then.matched and now["fingerprint"] != record.facts["fingerprint"]:
        yield f"It is now closest to {now['closest']}."
    else:
        yield from match_differences(then, Match.from_json(now["match"]))


def as_they_were(cameras: OwnCameras, measured: Mapping[str, Any]) -> References:
    """The cameras that a stored result of the `sensor` test rested on."""
    return lambda photo, progress: cameras.compare(photo, measured.get("sortings", ()), progress)


def catch_up(case: Case, progress: Progress = unwatched, jobs: int | None = None) -> None:
    """Sort what is due, and test again the photos that were tested before their camera was well known."""
    from grainscope.batch import for_each_photo
    from grainscope.case.runs.queue import RunQueue

    if SENSOR not in case.runs.tests_used():
        return
    cameras = OwnCameras(case)
    cameras.sort(progress=part(progress, 0, 0.5))
    if not case.records.all(SORTING):
        return
    tested = {exhibit: each for exhibit, each in standings(case.ledger).items() if SENSOR in each.tests}
    waiting = _worth_trying_again(case, cameras, tested)

    def look(index: int, watch: Progress) -> Compared:
        try:
            return cameras(case.exhibits.photo(waiting[index]), watch)
        except (UnreadablePhoto, Altered) as error:
            return Compared(str(error))

    queue, sizes = RunQueue(case), [case.exhibits.pixel_count(each) for each in waiting]
    for index, found in for_each_photo(sizes, look, jobs, of_many(part(progress, 0.5, 0.8), len(waiting))):
        standing = tested[waiting[index]]
        if not found.agreements:
            attribute(case, waiting[index], found.facts)
        elif standing.findings:  # A new run of the other tests would take the place of findings that were judged.
            queue.add([waiting[index]], Settings((SENSOR,)))
        else:
            queue.add([waiting[index]], case.runs.get(standing.tests[SENSOR]).settings)
    queue.work(of_many(part(progress, 0.8, 1), queue.size), jobs=jobs)


def _worth_trying_again(case: Case, cameras: OwnCameras, tested: Mapping[int, Standing]) -> list[int]:
    """Those that have not met a newer sorting. One that matched needs a fingerprint from twice as many photos."""
    fingerprints, attributed = case.cameras.fingerprints(), case.cameras.attributions()
    most = {each.camera: len(each.references) for each in fingerprints}
    outgrown = {each.key for each in fingerprints if most[each.camera] >= 2 * len(each.references)}
    tried = {each.exhibit: set(each.facts["sortings"]) for each in case.records.all(ATTRIBUTION)}

    def is_due(exhibit: int, shape: tuple[int, int]) -> bool:
        if not {each.id for each in cameras.fitting(shape)} - tried.get(exhibit, set()):
            return False
        if (found := attributed.get(exhibit)) is None:
            return _never_compared(case, tested[exhibit])
        return not found.matched or (found.scale == 1 and found.fingerprint in outgrown)

    described = case.exhibits.descriptions().items()
    return [key for key, each in described if key in tested and each.width and is_due(key, (each.height, each.width))]


def _never_compared(case: Case, standing: Standing) -> bool:
    """Whether it was tested before any camera of its shape was known. A blank photo is not tried again and again."""
    result = case.runs.analysis(case.runs.get(standing.tests[SENSOR]), maps=False).detectors[SENSOR]
    return not result.measurements.get("sortings")


def _originals(case: Case) -> dict[Kind, list[int]]:
    """The photos that name a camera or were given as one's references. Those built as a camera's files come first."""
    vouched = {each.id: each.reference for each in case.exhibits.references()}
    kinds = defaultdict(list)
    for exhibit, each in sorted(case.exhibits.descriptions().items()):
        if each.width and (model := each.camera or vouched.get(exhibit)) and not case.exhibits.is_video(exhibit):
            kind = model, min(each.width, each.height), max(each.width, each.height)
            kinds[kind].append((not each.as_a_camera_writes, exhibit))
    return {kind: [exhibit for _, exhibit in sorted(ranked)] for kind, ranked in kinds.items()}


def _sort(case: Case, kind: Kind, offered: list[int], progress: Progress) -> None:
    key, cameras = f"{kind[1]}x{kind[2]} {kind[0]}", _cameras(case, offered, progress)
    earlier = record.facts["cameras"] if (record := case.records.get(SORTING, key)) else []
    taken, entries, files = set(case.cameras.names()), [], {}
    with case.batch():
        for place, (camera, references) in enumerate(cameras):
            # A camera keeps its name while most of its earlier references are still its own.
            same = (
                each for each in earlier if 2 * len({*each["references"]} & {*references}) > len(each["references"])
            )
            unused = (name for name in _names(case, references) if name not in taken)
            taken.add(name := next((each["name"] for each in same), None) or next(unused))
            fingerprint = Fingerprint(camera.pattern.values.astype(np.float16), camera.references)
            about = {"size": fingerprint.size_words, "photos": len(references), "sorted_from": kind[0]}
            about["model_only"] = camera.pattern.repeats
            stored = case.cameras.add_fingerprint(name, fingerprint.to_bytes(), references, about)
            entry = {"name": name, "fingerprint": stored.key, "references": references, "quarters": camera.quarters}
            entries.append(entry | {"model_only": camera.pattern.repeats})
            np.savez(file := io.BytesIO(), energy=camera.energy, sketches=camera.sketches)
            files[f"{place}.npz"] = file.getvalue()
        facts = {"model": kind[0], "shape": kind[1:], "offered": offered, "cameras": entries} | provenance()
        summary = f"{counted(len(offered), 'photo')} of one kind sorted into {counted(len(cameras), 'camera')}"
        case.records.add(SORTING, facts, summary, key=key, files=files)


def _names(case: Case, references: Sequence[int]) -> Iterator[str]:
    """Names for a new camera. One that rests mostly on the examiner's references is called after theirs."""
    given, photos = Counter(each.reference for each in case.exhibits.with_ids(references)).most_common(1)[0]
    if given and 2 * photos > len(references):
        yield f"{given}, as sorted"
    yield from (f"Camera {number}" for number in count(1))


def _cameras(case: Case, offered: Sequence[int], progress: Progress) -> list[tuple["Camera", list[int]]]:
    """Each with the ids of its references."""
    from grainscope.camera.sorting import sort_kind

    photos = sources(case, offered)
    ids = {id(source): exhibit for source, exhibit in zip(photos, offered, strict=True)}
    return [(each, [ids[id(source)] for source in each.sources]) for each in sort_kind(photos, progress)]


def _sorting(case: Case, number: int) -> Record:
    return record_of(case.ledger.query("SELECT * FROM revisions WHERE kind = ? AND id = ?", [SORTING, number])[0])


def _replay_sorting(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    then, now = record.facts["cameras"], _cameras(case, record.facts["offered"], progress)
    if [sorted(each["references"]) for each in then] != [sorted(references) for _, references in now]:
        yield "The photos are now sorted differently."
        return
    for before, (camera, _) in zip(then, now, strict=True):
        if patterns_differ(fingerprint_with_key(case, before["fingerprint"]).pattern, camera.pattern.values):
            yield f"The references give another fingerprint for {before['name']}."


SORTING = declare("camera_sorting", RecordKind("a sorting into cameras", replay=_replay_sorting, automatic=True))
