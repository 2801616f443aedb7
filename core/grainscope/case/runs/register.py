"""Every analysis that was begun, however it ended."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from grainscope.case.errors import CaseError
from grainscope.case.exhibits.register import Exhibits
from grainscope.case.runs.current_results import RESULT, Standing, corrections_to, digest_of, standings
from grainscope.case.runs.presets import describe_settings, preset_of, with_preset
from grainscope.case.runs.rates import keep_rates
from grainscope.case.storage.ledger import Ledger, as_json, from_json
from grainscope.model.analysis import Analysis
from grainscope.model.outcome import Outcome
from grainscope.model.settings import Settings
from grainscope.results.storage import from_stored, pack_maps, to_json


class RunStatus(StrEnum):
    FINISHED = "finished"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"
    """The program ended while it ran."""
    STOPPED = "stopped"
    """The original no longer had its hash, or the analysis broke."""
    SET_ASIDE = "set_aside"
    """Interrupted for the second time while it ran alone."""

    @property
    def words(self) -> str:
        return self.value.replace("_", " ")


@dataclass(frozen=True)
class Run:
    id: int
    exhibit: int
    number: int
    """1, 2... among the runs of its exhibit."""
    status: RunStatus
    outcome: Outcome | None
    """None if it was cancelled or interrupted."""
    reason: str
    settings: Settings
    alone: bool
    time: str
    """When it began, in UTC."""
    who: str
    result_file: str | None
    maps_file: str | None
    preset: Settings
    """The default settings of the release that made it."""
    versions: Mapping[str, str]

    @property
    def settings_changed(self) -> bool:
        return self.settings != self.preset

    @property
    def settings_words(self) -> str:
        """`default settings`, or those that were changed."""
        return describe_settings(self.settings, preset=self.preset)

    @property
    def left_out(self) -> tuple[str, ...]:
        """The default tests of its day that it did not run."""
        return tuple(name for name in self.preset.detectors if name not in self.settings.detectors)

    @property
    def has_result(self) -> bool:
        return self.result_file is not None


class Runs:
    def __init__(self, ledger: Ledger, exhibits: Exhibits) -> None:
        self._ledger = ledger
        self._exhibits = exhibits

    def all(self) -> list[Run]:
        return self._select("1")

    def of(self, exhibit: int) -> list[Run]:
        return self._select("runs.exhibit = ?", exhibit)

    def get(self, run: int) -> Run:
        if found := self._select("runs.id = ?", run):
            return found[0]
        raise CaseError(f"The case has no run with the id {run}.")

    def standing(self, exhibit: int) -> Standing | None:
        """Each test's latest result, combined; None until a run has an outcome."""
        return standings(self._ledger, [exhibit]).get(exhibit)

    def current(self, exhibit: int) -> Run | None:
        """The run that accounts for the exhibit's outcome."""
        standing = self.standing(exhibit)
        return self.get(standing.run) if standing else None

    def pending(self, retry: bool = False) -> list[int]:
        """The exhibits that have no outcome yet; with `retry`, also those that failed or were set aside."""
        rows = self._ledger.query(
            """SELECT id FROM exhibits
            WHERE reference = '' AND id NOT IN (SELECT exhibit FROM runs WHERE outcome IS NOT NULL)"""
        )
        waiting = [row[0] for row in rows]
        if retry:
            rows = self._ledger.query(
                """SELECT DISTINCT exhibit FROM runs JOIN exhibits ON exhibits.id = exhibit
                WHERE outcome = 'failed' AND reference = ''"""
            )
            once_failed = standings(self._ledger, [row[0] for row in rows])
            waiting += [exhibit for exhibit, standing in once_failed.items() if standing.outcome is Outcome.FAILED]
        return sorted(waiting)

    def corrections(self, run: Run) -> tuple[str, ...]:
        """Why this result should be computed again, as sentences; empty if nothing is known against it."""
        return corrections_to(self.analysis(run, maps=False)) if run.has_result else ()

    def set_aside(self) -> set[int]:
        """The exhibits whose last run with an outcome was set aside."""
        sql = "SELECT exhibit, status, max(id) FROM runs WHERE outcome IS NOT NULL GROUP BY exhibit"
        return {row[0] for row in self._ledger.query(sql) if row[1] == RunStatus.SET_ASIDE}

    def ever_inconsistent(self) -> set[int]:
        """The exhibits in which any run found something, whether or not it is the current one."""
        return {row[0] for row in self._ledger.query("SELECT exhibit FROM runs WHERE outcome = 'inconsistent'")}

    def result_json(self, run: Run) -> bytes:
        """The stored `result.json`, checked against its hash."""
        if run.result_file is None:
            raise CaseError(f"There is no result from {self.title(run)}. {run.reason}")
        return self._ledger.store.read(run.result_file, f"The result of {self.title(run)}")

    def analysis(self, run: Run, maps: bool = True) -> Analysis:
        """The stored result, never computed again. Without the maps it is quick, and has no layers."""
        record = json.loads(self.result_json(run))
        if not (maps and run.maps_file):
            return from_stored(record)
        return from_stored(record, self._ledger.store.read(run.maps_file, f"The layers of {self.title(run)}"))

    def versions(self) -> list[tuple[dict[str, str], int]]:
        """Each set of software versions that was used, and for how many runs."""
        rows = self._ledger.query("SELECT versions, count(*) FROM starts GROUP BY versions ORDER BY min(id)")
        return [(from_json(versions), runs) for versions, runs in rows]

    def title(self, run: Run) -> str:
        return f"run {run.number} of {self._exhibits.get(run.exhibit).title}"

    def region_name(self, standing: Standing | None, run: int, label: str) -> str:
        """Every run letters its regions from A, so those of any but the run that is shown bear its number."""
        return label if standing and standing.run == run else f"{label} (run {self.get(run).number})"

    def tests_used(self) -> set[str]:
        """The name of every test that any run was to make."""
        rows = self._ledger.query("SELECT DISTINCT json_extract(settings, '$.detectors') FROM starts")
        return {name for (names,) in rows for name in json.loads(names)}

    def interruptions(self, exhibit: int) -> list[Run]:
        """Its runs since the last one that the program survived."""
        runs = self.of(exhibit)
        survived = [index for index, run in enumerate(runs) if run.status is not RunStatus.INTERRUPTED]
        return runs[survived[-1] + 1 :] if survived else runs

    def begin(self, exhibit: int, settings: Settings, versions: dict[str, str], alone: bool) -> int:
        """Record the start, so that a run which takes the program down still leaves a trace."""
        found = self._exhibits.get(exhibit)
        values = {
            "exhibit": exhibit,
            "input_sha256": found.sha256,
            "settings": as_json(with_preset(settings)),
            "versions": as_json(versions),
            "alone": int(alone),
        }
        summary = f"Analysis of {found.label} begun: {describe_settings(settings)}"
        return self._ledger.append("starts", values, "start", summary)

    def finish(self, start: int, analysis: Analysis) -> Run:
        result_file = self._ledger.put("results", ".json", [json.dumps(to_json(analysis)).encode()])
        maps_file = self._ledger.put("results", ".npz", [pack_maps(analysis)]) if analysis.width else None
        strongest = max(analysis.findings, key=lambda finding: finding.strength, default=None)
        applied, tried = analysis.tests_applied
        with self._ledger.batch():
            run = self.end(
                start,
                RunStatus.FINISHED,
                analysis.reason,
                outcome=analysis.outcome.value,
                condition=analysis.condition.value if analysis.width else None,
                tests_applied=applied,
                tests_tried=tried,
                findings=len(analysis.findings),
                strength=float(strongest.strength) if strongest else None,
                strongest=strongest.trace if strongest else "",
                result_file=result_file,
                maps_file=maps_file,
            )
            if analysis.width:
                keep_rates(self._ledger, analysis)
                summary = f"Result of run {run.number} of {self._exhibits.get(run.exhibit).label} entered in the list"
                self._ledger.revise(RESULT, str(run.id), digest_of(analysis), summary, run.exhibit)
        return run

    def end(self, start: int, status: RunStatus, reason: str, **result: object) -> Run:
        with self._ledger.lock:
            exhibit = self._ledger.query("SELECT exhibit FROM starts WHERE id = ?", [start])[0][0]
            number = len(self.of(exhibit)) + 1
            values = {
                "exhibit": exhibit,
                "start": start,
                "number": number,
                "status": status.value,
                "outcome": Outcome.FAILED.value if status in (RunStatus.STOPPED, RunStatus.SET_ASIDE) else None,
                "reason": reason,
                "strongest": "",
                **dict.fromkeys(("tests_applied", "tests_tried", "findings"), 0),
                **dict.fromkeys(("condition", "strength", "result_file", "maps_file")),
                **result,
            }
            ending = Outcome(str(result["outcome"])).words if result else status.words
            summary = f"Run {number} of {self._exhibits.get(exhibit).label} ended: {ending}"
            return self.get(self._ledger.append("runs", values, "run", summary))

    def close_interrupted(self) -> None:
        """End the runs that an earlier program began and never ended."""
        for start in self._ledger.query("SELECT * FROM starts WHERE id NOT IN (SELECT start FROM runs) ORDER BY id"):
            if start["alone"] and any(run.alone for run in self.interruptions(start["exhibit"])):
                reason = "Set aside: the program ended twice while it analysed only this photo. Retry to run it again."
                self.end(start["id"], RunStatus.SET_ASIDE, reason)
            else:
                self.end(start["id"], RunStatus.INTERRUPTED, "The program ended during the analysis.")

    def _select(self, where: str, *parameters: object) -> list[Run]:
        rows = self._ledger.query(
            f"""SELECT runs.*, settings, versions, alone, starts.time AS begun, starts.who AS begun_by
            FROM runs JOIN starts ON starts.id = runs.start WHERE {where} ORDER BY runs.id""",
            parameters,
        )
        return [
            Run(
                row["id"],
                row["exhibit"],
                row["number"],
                RunStatus(row["status"]),
                Outcome(row["outcome"]) if row["outcome"] else None,
                row["reason"],
                Settings.from_json(settings := from_json(row["settings"])),
                bool(row["alone"]),
                row["begun"],
                row["begun_by"],
                row["result_file"],
                row["maps_file"],
                preset_of(settings),
                from_json(row["versions"]),
            )
            for row in rows
        ]
