"""The camera tools applied to a case. Each result is recorded there, in the words that the report prints.

These run in a worker, and import the arithmetic only then.
"""

import io
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from grainscope.analysis import DEFAULTS, Analysis
from grainscope.camera import CAVEAT, controls
from grainscope.camera.fingerprint import Fingerprint, load_fingerprint, save_fingerprint
from grainscope.camera.sources import Source
from grainscope.case import Case, Comparison, Exhibit, Run, RunQueue, StoredFingerprint, describe_settings
from grainscope.model.settings import Settings
from grainscope.photo import UnreadablePhoto
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, part

MATCH, CONTROL, GROUP = "match", "control", "group"
FIRING_HEADINGS = ("Test", "On the references")
TRAIT_HEADINGS = ("Trait", "Agreement", "Exhibit", "References")


def cameras(case: Case) -> list[str]:
    named = [each.reference for each in case.exhibits.references()]
    return list(dict.fromkeys([*named, *(each.camera for each in case.cameras.fingerprints())]))


def newest_fingerprint(case: Case, camera: str) -> StoredFingerprint | None:
    return next((each for each in reversed(case.cameras.fingerprints()) if each.camera == camera), None)


def recorded(case: Case, kind: str, **facts: object) -> dict[int | None, Comparison]:
    """The newest comparison of this kind, with these facts, for each exhibit."""
    return {
        each.exhibit: each
        for each in case.cameras.comparisons()
        if each.kind == kind and facts.items() <= each.facts.items()
    }


def enrol(case: Case, camera: str, references: Sequence[Exhibit], progress: Progress) -> StoredFingerprint:
    from grainscope.camera import enrolment

    made = enrolment.enrol(_sources(case, references), progress)
    left_out = {references[index].label: reason for index, reason in made.left_out.items()}
    facts = {"size": made.fingerprint.size_words, "photos": len(made.used), "left_out": left_out, "advice": made.advice}
    used = [references[index].id for index in made.used]
    return case.cameras.add_fingerprint(camera, made.fingerprint.to_bytes(), used, facts)


def import_fingerprint(case: Case, path: Path) -> StoredFingerprint:
    """It becomes a camera of its own, so that it never stands in for one made from the case's references."""
    fingerprint = load_fingerprint(path)
    taken = cameras(case)
    names = (f"{path.stem} ({number})" if number > 1 else path.stem for number in range(1, len(taken) + 2))
    facts = {"size": fingerprint.size_words, "photos": len(fingerprint.references), "imported_from": path.name}
    camera = next(name for name in names if name not in taken)
    return case.cameras.add_fingerprint(camera, fingerprint.to_bytes(), facts=facts)


def export_fingerprint(case: Case, stored: StoredFingerprint, path: Path) -> None:
    save_fingerprint(Fingerprint.from_bytes(case.cameras.fingerprint_data(stored)), path)
    if not case.read_only:
        case.log.event("export", f"Fingerprint of {stored.camera} saved as {path.name}")


def match(case: Case, stored: StoredFingerprint, exhibits: Sequence[int], progress: Progress) -> None:
    from grainscope.camera import matching

    fingerprint = Fingerprint.from_bytes(case.cameras.fingerprint_data(stored))
    origin = f"{fingerprint.size_words} pixels, from {counted(len(fingerprint.references), 'reference photo')}"
    for index, exhibit in enumerate(exhibits):
        step = part(progress, index / len(exhibits), (index + 1) / len(exhibits))
        step(0)
        try:
            found = matching.match(case.exhibits.photo(exhibit), fingerprint, step, localise=True)
        except UnreadablePhoto as error:
            found = matching.Match(None, None, str(error))
        facts: dict[str, object] = {"fingerprint": stored.key, "result": found.words, "pce": found.pce}
        maps = io.BytesIO()
        if layer := found.layer:
            facts["layer"] = {"spec": asdict(layer.spec), "cell": layer.map.cell, "origin": layer.map.origin}
            np.savez_compressed(maps, missing=layer.map.values)
        title = f"Fingerprint of {stored.camera}: {found.words}"
        comparison = Comparison(MATCH, exhibit, title, found.reason, (("Fingerprint", origin),), CAVEAT, facts)
        case.cameras.record(comparison, maps.getvalue() or None)


def group(case: Case, progress: Progress) -> Comparison:
    from grainscope.camera.grouping import group_photos

    exhibits = case.exhibits.all()
    grouping = group_photos(_sources(case, exhibits), progress)
    sets = {f"Group {number}": members for number, members in enumerate(grouping.groups, 1)}
    sets |= {"In no group": grouping.alone, "Not testable": sorted([*grouping.not_testable, *grouping.failed])}
    rows = tuple((name, ", ".join(exhibits[at].label for at in members)) for name, members in sets.items() if members)
    statement = (
        f"Their sensor noise gave {counted(len(grouping.groups), 'group')}, with {sum(map(len, grouping.groups))} of "
        f"the {len(exhibits)} exhibits. Photos of different sizes, and dark or detailed ones, can stay apart although "
        "one camera took them."
    )
    members = [(exhibits[at].id, name, grouping.reason(at)) for name, places in sets.items() for at in places]
    title = "Exhibits grouped by likely sensor"
    return case.cameras.record(Comparison(GROUP, None, title, statement, rows, CAVEAT, {"members": members}))


def control(case: Case, camera: str, exhibit: int, progress: Progress) -> Comparison:
    """The references are analysed with the settings of the exhibit's current run."""
    current = case.runs.current(exhibit)
    settings = current.settings if current else DEFAULTS
    own = case.exhibits.get(exhibit).sha256
    references = list(
        {each.sha256: each.id for each in case.exhibits.references(camera) if each.sha256 != own}.values()
    )
    analyses = _analyses(case, [exhibit, *references], settings, part(progress, 0, 0.9))
    own_traits = controls.traits(case.exhibits.photo(exhibit), analyses.get(exhibit))
    usable = [each for each in references if each in analyses]
    traits = []
    for index, each in enumerate(usable):
        progress(0.9 + 0.1 * index / len(usable))
        traits.append(controls.traits(case.exhibits.photo(each), analyses[each]))
    firings = [(each.test, str(each)) for each in controls.firings([analyses[each] for each in usable])]
    agreements = [
        (each.trait, each.words, each.exhibit, each.references) for each in controls.agreements(own_traits, traits)
    ]
    statement = (
        f"The tests were run on {counted(len(usable), 'reference photo')} with the exhibit's settings "
        f"({describe_settings(settings)}), and the way their files are made was set against the exhibit's."
    )
    rows = (FIRING_HEADINGS, *firings, TRAIT_HEADINGS, *agreements)
    facts = {"camera": camera, "firings": firings, "agreements": agreements}
    title = f"Reference photos of {camera} as controls"
    return case.cameras.record(Comparison(CONTROL, exhibit, title, statement, rows, controls.CAVEAT, facts))


def _analyses(case: Case, photos: Sequence[int], settings: Settings, progress: Progress) -> dict[int, Analysis]:
    """Of the photos that can be read; only those with no such run yet are analysed."""

    def fitting(photo: int) -> Run | None:
        return next((run for run in reversed(case.runs.of(photo)) if run.has_result and run.settings == settings), None)

    shares = dict.fromkeys((each for each in photos if fitting(each) is None), 0.0)

    def advance(photo: int, share: float) -> None:
        shares[photo] = share
        progress(sum(shares.values()) / len(shares))

    queue = RunQueue(case)
    queue.add(shares, settings)
    queue.work(advance)
    progress(1)
    analyses = {each: case.runs.analysis(run, maps=False) for each in photos if (run := fitting(each))}
    return {each: analysis for each, analysis in analyses.items() if analysis.width}


def _sources(case: Case, exhibits: Sequence[Exhibit]) -> list[Source]:
    return [Source(each.name, partial(case.exhibits.photo, each.id)) for each in exhibits]
