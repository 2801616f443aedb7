"""Making fingerprints in a case, and matching its exhibits against them. The window and the command line call these.

Each function imports the arithmetic only when it runs, so that a window can open without it.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from grainscope.camera import METHOD
from grainscope.camera.fingerprint import Fingerprint, load_fingerprint
from grainscope.camera.results import Cause, Match
from grainscope.camera.sources import Source
from grainscope.case.cameras.register import LAYER_FILE, MATCH, StoredFingerprint
from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.handover.exporting import exported
from grainscope.case.handover.output_kinds import FINGERPRINT
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.model.layer import Layer
from grainscope.photo import Photo, UnreadablePhoto
from grainscope.runtime.text import counted
from grainscope.runtime.version import versions
from grainscope.runtime.work import Progress, part, unwatched

TOLERANCE = 0.01
"""Of a PCE, of a fingerprint's size as a signal, and of a map's values: another processor may round differently."""


def enrol(case: Case, camera: str, references: Sequence[int], progress: Progress = unwatched) -> StoredFingerprint:
    from grainscope.camera import enrolment

    case.ledger.require_writable()
    made = enrolment.enrol(sources(case, references), progress)
    used = [references[index] for index in made.used]
    facts = {"offered": list(references), "left_out": [[references[at], cause] for at, cause in made.causes.items()]}
    about = {"size": made.fingerprint.size_words, "photos": len(used)}
    data, offered = made.fingerprint.to_bytes(), counted(len(references), "reference photo")
    with case.batch():
        stored = case.cameras.add_fingerprint(camera, data, used, about)
        case.records.add(ENROLMENT, facts | provenance(), f"{offered} of {camera} enrolled", key=stored.key)
    return stored


def left_out(case: Case, stored: StoredFingerprint) -> dict[str, str]:
    """Why each reference that was offered is not in the fingerprint, by its label."""
    if (record := case.records.get(ENROLMENT, stored.key)) is None:
        return dict(stored.facts.get("left_out", {}))
    return {case.exhibits.get(each).label: Cause(cause).words for each, cause in record.facts["left_out"]}


def import_fingerprint(case: Case, path: Path) -> StoredFingerprint:
    """It becomes a camera of its own, so that it never stands in for one made from the case's references."""
    fingerprint = load_fingerprint(path)
    taken = case.cameras.names()
    names = (f"{path.stem} ({number})" if number > 1 else path.stem for number in range(1, len(taken) + 2))
    facts = {"size": fingerprint.size_words, "photos": len(fingerprint.references), "imported_from": path.name}
    camera = next(name for name in names if name not in taken)
    return case.cameras.add_fingerprint(camera, fingerprint.to_bytes(), facts=facts)


def export_fingerprint(case: Case, stored: StoredFingerprint, path: Path) -> None:
    with exported(case, path, FINGERPRINT, f"Fingerprint of {stored.camera} saved as {path.name}") as file:
        file.write(case.cameras.fingerprint_data(stored))


def match(case: Case, stored: StoredFingerprint, exhibits: Sequence[int], progress: Progress = unwatched) -> None:
    """Those of the exhibits that have no sound result with this fingerprint yet. Each is recorded as it is found."""
    case.ledger.require_writable()
    done = {exhibit for exhibit, each in case.cameras.matches_with(stored).items() if not each.corrected}
    waiting = [each for each in exhibits if each not in done]
    fingerprint = fingerprint_with_key(case, stored.key)
    for index, exhibit in enumerate(waiting):
        found = _matched(case, exhibit, fingerprint, part(progress, index / len(waiting), (index + 1) / len(waiting)))
        facts = {"fingerprint": stored.key, "match": found.to_json(), "layer": None}
        files = {}
        if layer := found.layer:
            facts["layer"] = {"spec": asdict(layer.spec), "cell": layer.map.cell, "origin": layer.map.origin}
            np.savez_compressed(maps := io.BytesIO(), missing=layer.map.values)
            files[LAYER_FILE] = maps.getvalue()
        summary = f"Fingerprint of {stored.camera}: {found.words} for {case.exhibits.get(exhibit).label}"
        case.records.add(MATCH, facts | provenance(), summary, exhibit=exhibit, files=files)


def replay_enrolment(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    from grainscope.camera import enrolment

    then = fingerprint_with_key(case, record.key)
    now = enrolment.enrol(sources(case, record.facts["offered"]), progress).fingerprint
    if [each.sha256 for each in then.references] != [each.sha256 for each in now.references]:
        yield f"Other references are used: {len(now.references)} now, and {len(then.references)} then."
    elif then.pattern.shape != now.pattern.shape or patterns_differ(then.pattern, now.pattern):
        yield "The references give another fingerprint."


def replay_match(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    then = Match.from_json(record.facts["match"])
    now = _matched(case, record.exhibit or 0, fingerprint_with_key(case, record.facts["fingerprint"]), progress)
    yield from match_differences(then, now)
    kept = case.cameras.layer(next(each for each in case.cameras.matches(record.exhibit) if each.id == record.id))
    if not _same_map(kept, now.layer):
        yield "The map of where the fingerprint is missing differs."


def match_differences(then: Match, now: Match) -> Iterator[str]:
    if (then.cause, then.turn, then.corner) != (now.cause, now.turn, now.corner):
        yield f"It was: {then.reason} It is now: {now.reason}"
    elif abs((then.best_pce or 0) - (now.best_pce or 0)) > TOLERANCE * max(abs(then.best_pce or 0), 10):
        yield f"The PCE was {then.best_pce:,.1f}, and is now {now.best_pce:,.1f}."


def sources(case: Case, exhibits: Sequence[int]) -> list[Source]:
    return [Source(case.exhibits.get(each).name, partial(_photo, case, each)) for each in exhibits]


def provenance() -> dict[str, object]:
    return {"method": METHOD, "versions": versions()}


def _photo(case: Case, exhibit: int) -> Photo:
    """A video is not read into memory to learn that it is no photo."""
    if case.exhibits.is_video(exhibit):
        raise UnreadablePhoto("It is a video. Its frames can be compared.")
    return case.exhibits.photo(exhibit)


def fingerprint_with_key(case: Case, key: str) -> Fingerprint:
    if stored := next((each for each in case.cameras.fingerprints() if each.key == key), None):
        return Fingerprint.from_bytes(case.cameras.fingerprint_data(stored))
    raise CaseError("The case has no such fingerprint.")


def _matched(case: Case, exhibit: int, fingerprint: Fingerprint, progress: Progress) -> Match:
    from grainscope.camera import matching

    progress(0)
    try:
        return matching.match(_photo(case, exhibit), fingerprint, progress, localise=True)
    except UnreadablePhoto:
        return Match(Cause.UNREADABLE)


def patterns_differ(then: np.typing.NDArray[np.float16], now: np.typing.NDArray[np.number]) -> bool:
    signal = then.astype(np.float32)
    return bool(np.linalg.norm(signal - now) > TOLERANCE * np.linalg.norm(signal))


def _same_map(then: Layer | None, now: Layer | None) -> bool:
    if then is None or now is None:
        return then is now
    one, other = then.map.values, now.map.values
    return one.shape == other.shape and np.isclose(one, other, atol=TOLERANCE, equal_nan=True).mean() >= 1 - TOLERANCE


ENROLMENT = declare("camera_enrolment", RecordKind("a camera enrolment", replay=replay_enrolment))
