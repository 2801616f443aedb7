"""An exhibit set against a camera's reference photos: what the tests say of them, and how their files are made."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grainscope.camera import controls
from grainscope.case.cameras.fingerprints import provenance
from grainscope.case.case import Case
from grainscope.case.errors import CaseError
from grainscope.case.runs.queue import RunQueue
from grainscope.case.runs.register import Run
from grainscope.case.storage.format_1 import worded_results
from grainscope.case.storage.kinds import RecordKind, declare
from grainscope.case.storage.records import Record
from grainscope.decision.error_rates import Tally
from grainscope.model.settings import Settings
from grainscope.runtime.text import counted
from grainscope.runtime.work import Progress, part, unwatched

FIRING_HEADINGS = ("Test", "On the references")
TRAIT_HEADINGS = ("Trait", "Agreement", "Exhibit", "References")


class StoredControl(NamedTuple):
    exhibit: int
    camera: str
    statement: str
    firings: Sequence[Sequence[str]]
    """Rows under `FIRING_HEADINGS`."""
    agreements: Sequence[Sequence[str]]
    """Rows under `TRAIT_HEADINGS`."""

    @property
    def title(self) -> str:
        return f"Reference photos of {self.camera} as controls"


def control(case: Case, camera: str, exhibit: int, progress: Progress = unwatched) -> StoredControl:
    """The references are analysed with the settings of the exhibit's current run."""
    case.ledger.require_writable()
    current, own = case.runs.current(exhibit), case.exhibits.get(exhibit)
    references = {each.sha256: each.id for each in case.exhibits.references(camera) if each.sha256 != own.sha256}
    if not references:
        raise CaseError(f"{camera} has no reference photos besides this exhibit.")
    case.exhibits.photo(exhibit)  # One that cannot be read says so before the long work.
    settings = current.settings if current else Settings()
    runs = _runs(case, [exhibit, *references.values()], settings, part(progress, 0, 0.9))
    usable = [runs[each].id for each in references.values() if each in runs]
    facts: dict[str, Any] = {
        "camera": camera,
        "run": runs[exhibit].id if exhibit in runs else None,
        "reference_runs": usable,
    }
    if not usable:
        raise CaseError(f"None of the reference photos of {camera} could be analysed.")
    facts |= _measured(case, exhibit, facts, part(progress, 0.9, 1)) | provenance()
    summary = f"Reference photos of {camera} as controls for {own.label}"
    return _stored(case, case.records.add(CONTROL, facts, summary, exhibit=exhibit, key=f"{exhibit}/{camera}"))


def controls_of(case: Case, exhibit: int | None = None) -> list[StoredControl]:
    """The latest for each exhibit and camera."""
    older = [
        StoredControl(
            each.exhibit, each.facts["camera"], each.statement, each.facts["firings"], each.facts["agreements"]
        )
        for each in worded_results(case.ledger, exhibit)
        if each.exhibit and "firings" in each.facts
    ]
    found = [*older, *(_stored(case, record) for record in case.records.all(CONTROL, exhibit))]
    return list({(each.exhibit, each.camera): each for each in found}.values())


def replay_control(case: Case, record: Record, progress: Progress) -> Iterator[str]:
    """From the stored runs, each of which is replayed in its own right."""
    now = _measured(case, record.exhibit or 0, record.facts, progress)
    parts = {"firings": "tests' counts", "traits": "exhibit's traits", "reference_traits": "references' traits"}
    yield from (f"The {words} differ." for name, words in parts.items() if now[name] != record.facts[name])


def _measured(case: Case, exhibit: int, facts: dict[str, Any], progress: Progress) -> dict[str, Any]:
    runs = [case.runs.get(each) for each in facts["reference_runs"]]
    analyses = [case.runs.analysis(run, maps=False) for run in runs]
    traits: list[controls.Traits] = []
    for run, analysis in zip(runs, analyses, strict=True):
        progress(len(traits) / len(runs))
        traits.append(controls.traits(case.exhibits.photo(run.exhibit), analysis))
    own = case.runs.analysis(case.runs.get(facts["run"]), maps=False) if facts["run"] else None
    return {
        "firings": [[each.test, each.tally.count, each.tally.of] for each in controls.firings(analyses)],
        "traits": controls.traits(case.exhibits.photo(exhibit), own),
        "reference_traits": traits,
    }


def _stored(case: Case, record: Record) -> StoredControl:
    facts = record.facts
    runs = facts["reference_runs"]
    statement = (
        f"The tests were run on {counted(len(runs), 'reference photo')} with the exhibit's settings "
        f"({case.runs.get(runs[0]).settings_words}), and the way their files are made was set against the exhibit's."
    )
    firings = [controls.Firing(test, Tally(flagged, tested)) for test, flagged, tested in facts["firings"]]
    agreements = controls.agreements(facts["traits"], facts["reference_traits"])
    return StoredControl(
        record.exhibit or 0,
        facts["camera"],
        statement,
        [(each.title, str(each)) for each in firings],
        [(each.trait, each.words, each.exhibit, each.references) for each in agreements],
    )


def _runs(case: Case, photos: Sequence[int], settings: Settings, progress: Progress) -> dict[int, Run]:
    """Of the photos that can be read; only those with no such run yet, or one since corrected, are analysed."""

    def fitting(photo: int) -> Run | None:
        runs = (run for run in reversed(case.runs.of(photo)) if run.has_result and run.settings == settings)
        return next((run for run in runs if not case.runs.corrections(run)), None)

    shares = dict.fromkeys((each for each in photos if fitting(each) is None), 0.0)

    def advance(photo: int, share: float) -> None:
        shares[photo] = share
        progress(sum(shares.values()) / len(shares))

    queue = RunQueue(case)
    queue.add(shares, settings)
    queue.work(advance)
    progress(1)
    return {each: run for each in photos if (run := fitting(each)) and case.runs.analysis(run, maps=False).width}


CONTROL = declare("camera_control", RecordKind("a camera control", replay=replay_control, disputable=True))
