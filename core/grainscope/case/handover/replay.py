"""Reproduction: compute each stored result again, and list every difference. It only reads."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from grainscope.analysis import Analysis, analyze
from grainscope.batch import for_each_photo
from grainscope.case.cameras.own_cameras import OwnCameras, as_they_were
from grainscope.case.case import Case
from grainscope.case.runs.register import Run
from grainscope.case.storage.kinds import KINDS, ReplayCheck, kind_named
from grainscope.case.storage.records import Record
from grainscope.detectors.sensor.contract import References
from grainscope.errors import GrainscopeError
from grainscope.model.outcome import Outcome, overall
from grainscope.model.result import Result
from grainscope.model.settings import SENSOR, Settings
from grainscope.photo import UnreadablePhoto
from grainscope.runtime.text import capitalised, counted
from grainscope.runtime.version import __version__, versions
from grainscope.runtime.work import Progress, of_many, part, unwatched

MASK_TOLERANCE = 0.01
"""Of the pixels that either mask marks. Another processor may round differently, which can move a border block."""
STRENGTH_TOLERANCE = 0.01
"""Of a finding's strength, for the same reason."""

_PATTERN_WORDS = {True: "seen", False: "not seen", None: "not testable"}


@dataclass(frozen=True)
class Replayed:
    title: str
    differences: tuple[str, ...]
    """Those beyond the tolerances."""
    other_versions: tuple[str, ...] = ()
    """What has changed since the run, such as `numpy 2.1.0 (now 2.2.1)`."""
    differing_pixels: int = 0
    marked_pixels: int = 0
    """By either mask."""
    has_masks: bool = True
    made_by: str = ""
    """The release or calibration that made it, such as `Grainscope 0.1.0`, if that is not this one."""
    remark: str = ""
    no_result: bool = False
    """It failed when it was made, so there is nothing to reproduce."""

    @property
    def contradicted(self) -> bool:
        """The software that made it gives something else now. Another release is not expected to agree."""
        return bool(self.differences) and not self.made_by

    @property
    def statement(self) -> str:
        parts = [f"{capitalised(self.title)}:"]
        if self.no_result:
            parts.append("no result to reproduce.")
        elif self.contradicted:
            parts += ["not reproduced.", *self.differences]
        elif self.differences:
            parts += [f"needs {self.made_by}, which made it. That is no failure of integrity.", *self.differences]
        elif self.differing_pixels:
            parts.append(f"reproduced. The masks differ in {_share(self.differing_pixels, self.marked_pixels)}.")
        else:
            parts.append("reproduced. The masks are identical." if self.has_masks else "reproduced.")
        if self.remark:
            parts.append(self.remark)
        if self.other_versions:
            parts.append(f"It was computed with other versions: {', '.join(self.other_versions)}.")
        return " ".join(parts)


def replay(case: Case, progress: Progress = unwatched, jobs: int | None = None) -> list[Replayed]:
    """Every run that has a result, with the settings it had, in the order in which they were made; then the records."""
    runs = [run for run in case.runs.all() if run.has_result]
    records = [
        (record, kind.replay) for name, kind in KINDS.items() if kind.replay for record in case.records.all(name)
    ]
    steps = max(1, len(runs) + len(records))
    watch = of_many(progress, steps)
    on_disk, cameras = case.ledger.database.on_disk, OwnCameras(case)
    # An original in a zip has no path to read its size from.
    photos = [case.exhibits.path(run.exhibit) if on_disk else case.exhibits.pixel_count(run.exhibit) for run in runs]
    done = dict(for_each_photo(photos, lambda index, each: _replay(case, runs[index], cameras, each), jobs, watch))
    return [done[index] for index in range(len(runs))] + [
        _replay_record(case, record, check, part(progress, index / steps, (index + 1) / steps))
        for index, (record, check) in enumerate(records, len(runs))
    ]


def replay_summary(replayed: list[Replayed]) -> str:
    results = [each for each in replayed if not each.no_result]
    same = [each for each in results if not each.differences]
    exact = sum(each.has_masks and not each.differing_pixels for each in same)
    summary = f"Reproduced {len(same)} of {counted(len(results), 'result')}, {exact} with identical masks."
    for needed, count in Counter(each.made_by for each in results if each.differences and each.made_by).items():
        summary += f" It takes {needed} to replay {counted(count, 'result')}."
    if other := sum(bool(each.other_versions) for each in results):
        summary += f" {counted(other, 'result')} came from other versions of the software."
    if failed := len(replayed) - len(results):
        summary += f" {counted(failed, 'run')} had failed, and gave no result to reproduce."
    return summary


def compare(title: str, stored: Analysis, fresh: Analysis) -> Replayed:
    made_by = _other_release(stored.versions)
    if not made_by and stored.calibration and fresh.calibration and stored.calibration != fresh.calibration:
        made_by = f"the calibration {stored.calibration}"
    other = _other_versions(stored.versions, fresh.versions)
    differences = list(_changed("The outcome", stored.outcome.words, fresh.outcome.words))
    if stored.shape != fresh.shape:
        sizes = (f"{each.width} × {each.height}" if each.width else "unreadable" for each in (stored, fresh))
        return Replayed(title, (*differences, *_changed("The picture", *sizes)), other, made_by=made_by)
    differences += _changed("The condition", stored.condition.words, fresh.condition.words)
    differences += _changed("The number of regions", len(stored.findings), len(fresh.findings))
    differences += _changed("The number of leads", len(stored.leads), len(fresh.leads))
    if stored.calibration:
        patterns = (_PATTERN_WORDS[each.whole_picture.generator_pattern] for each in (stored, fresh))
        differences += _changed("The generator pattern", *patterns)
        differences += _changed("The watermark", *(each.whole_picture.watermark or "none" for each in (stored, fresh)))
    for name, result in stored.detectors.items():
        differences += _compare_results(name, result, fresh.detectors[name], stored.shape)
    differing, marked = _disagreement(stored.mask(), fresh.mask())
    if differing > MASK_TOLERANCE * marked or (differing and differences):
        differences.append(f"The masks differ in {_share(differing, marked)}.")
    return Replayed(title, tuple(differences), other, differing, marked, bool(stored.width), made_by)


def _replay(case: Case, run: Run, cameras: OwnCameras, progress: Progress) -> Replayed:
    title = case.runs.title(run)
    try:
        stored = case.runs.analysis(run)
        references = as_they_were(cameras, stored.detectors[SENSOR].measurements if SENSOR in stored.detectors else {})
        fresh = _analyse(case, run, run.settings, references, progress)
        if _failures(stored) <= _failures(fresh):
            return compare(title, stored, fresh)
        # It failed for a passing reason, such as a lack of memory. Only what it did give can be reproduced.
        remark = f"With nothing failing, the outcome is now: {fresh.outcome.words}."
        worked = {name: each for name, each in stored.detectors.items() if each.outcome is not Outcome.FAILED}
        if not worked:
            return Replayed(title, (), remark=f"It failed when it was made. {remark}", no_result=True)
        fresh = _analyse(case, run, replace(run.settings, detectors=tuple(worked)), references, part(progress, 1, 1))
        condition = fresh.condition if stored.outcome is Outcome.FAILED else stored.condition
        outcome = overall(each.outcome for each in worked.values())
        replayed = compare(title, replace(stored, outcome=outcome, detectors=worked, condition=condition), fresh)
        broken = ", ".join(sorted(_failures(stored)))
        return replace(replayed, remark=f"That is without the tests that failed when it was made ({broken}). {remark}")
    except GrainscopeError as error:
        return Replayed(title, (str(error),), made_by=_other_release(run.versions))
    finally:
        progress(1)


def _analyse(case: Case, run: Run, settings: Settings, references: References, progress: Progress) -> Analysis:
    try:
        return analyze(case.exhibits.photo(run.exhibit), settings, progress, references)
    except UnreadablePhoto as error:
        return Analysis(Outcome.FAILED, str(error), settings, versions())
    except MemoryError as error:
        raise GrainscopeError("There is not enough free memory to replay it now.") from error


def _failures(analysis: Analysis) -> set[str]:
    """The tests that gave no result: all of them, if the photo was not read."""
    if not analysis.width:
        return set(analysis.settings.detectors)
    return {name for name, result in analysis.detectors.items() if result.outcome is Outcome.FAILED}


def _other_release(then: Mapping[str, str]) -> str:
    release = then.get("grainscope", __version__)
    return "" if release == __version__ else f"Grainscope {release}"


def _replay_record(case: Case, record: Record, check: ReplayCheck, progress: Progress) -> Replayed:
    title = kind_named(record.kind).words + (f" on {case.exhibits.get(record.exhibit).title}" if record.exhibit else "")
    try:
        differences = tuple(check(case, record, progress))
    except GrainscopeError as error:
        differences = (str(error),)
    then = {name: version for name, version in record.facts.get("versions", {}).items() if name in versions()}
    return Replayed(
        title, differences, _other_versions(then, versions()), has_masks=False, made_by=_other_release(then)
    )


def _other_versions(then: Mapping[str, str], now: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(
        f"{name} {version} (now {now.get(name, 'not used')})"
        for name, version in then.items()
        if version != now.get(name)
    )


def _compare_results(name: str, stored: Result, fresh: Result, shape: tuple[int, int]) -> Iterator[str]:
    yield from _changed(f"The outcome of the {name} test", stored.outcome.words, fresh.outcome.words)
    yield from _changed(f"The number of its findings ({name})", len(stored.findings), len(fresh.findings))
    for before, now in zip(stored.findings, fresh.findings, strict=False):
        subject = f"The {name} test's region {before.label}"
        yield from _changed(f"{subject}: its trace", before.trace, now.trace)
        if abs(now.strength - before.strength) > STRENGTH_TOLERANCE * before.strength:
            yield f"{subject} had the strength {before.strength:.2f}, and now has {now.strength:.2f}."
        shared = before.outline.overlap(now.outline)
        either = before.outline.area + now.outline.area - shared
        if either - shared > MASK_TOLERANCE * either:
            yield f"{subject} differs in {_share(either - shared, either)}."
    if stored.mask is not None and fresh.mask is not None:
        differing, marked = _disagreement(stored.mask.full(shape), fresh.mask.full(shape))
        if differing > MASK_TOLERANCE * marked:
            yield f"The masks of {name} differ in {_share(differing, marked)}."


def _changed(subject: str, before: object, now: object) -> Iterator[str]:
    if before != now:
        yield f"{subject} was {before}, and is now {now}."


def _disagreement(one: NDArray[np.generic], other: NDArray[np.generic]) -> tuple[int, int]:
    return int(np.count_nonzero(np.logical_xor(one, other))), int(np.count_nonzero(np.logical_or(one, other)))


def _share(differing: int, marked: int) -> str:
    return f"{differing:,} of {counted(marked, 'marked pixel')} ({differing / marked:.2%})"
