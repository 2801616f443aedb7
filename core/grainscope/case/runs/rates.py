"""The error rates as they stood when a run was made. A later release measures other methods."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json
from grainscope.decision import error_rates
from grainscope.decision.error_rates import ALL, Rate, Tally
from grainscope.model.analysis import Analysis
from grainscope.model.condition import Condition
from grainscope.model.settings import Settings
from grainscope.runtime.text import counted
from grainscope.runtime.version import __version__

RATES = declare("error_rates", RecordKind("the error rates", Bearing.HOUSEKEEPING, automatic=True))


@dataclass(frozen=True, eq=False)
class Rates:
    """Those of one release and calibration."""

    release: str
    table: Mapping[tuple[str, str], Rate] | None
    """None for a run from before cases kept them."""

    def lookup(self, condition: Condition, test: str | None = None) -> Rate | None:
        return (self.table or {}).get((condition, test or ALL))

    def edits_found(self, condition: Condition, tests: Collection[str]) -> Tally | None:
        """By these tests alone: what the others would have found says nothing of a photo that they could not test."""
        return error_rates.edits_found(self.table or {}, condition, tests)

    def tests(self, condition: Condition) -> list[str]:
        return [test for own, test in self.table or () if own == condition and test != ALL]


def edits_found_words(found: Tally | None) -> str:
    """What “nothing found” is worth."""
    if found is None:
        return "The share of edits that the tests find in photos like it is not known."
    return (
        f"In trials on photos like it, the tests that could be used here found {found.count:,} of {found.of:,} edits "
        f"({found.count / found.of:.0%})."
    )


def false_alarms_words(rates: Rates, condition: Condition, test: str | None = None) -> str:
    """How often one test, or all together, flagged untouched photos."""
    if (rate := rates.lookup(condition, test)) is None:
        return no_rate_words(rates, condition)
    alarms = rate.false_alarms
    return (
        f"{'This test' if test else 'The tests together'} flagged {alarms.count:,} of "
        f"{counted(alarms.of, 'untouched photo')} in this condition ({condition.words}; {alarms.interval})."
    )


def no_rate_words(rates: Rates, condition: Condition) -> str:
    if rates.table is None:
        return f"The run was made by Grainscope {rates.release}, and its error rates were not kept with it."
    return f"No error rate has been measured for photos in this condition ({condition.words})."


def keep_rates(ledger: Ledger, analysis: Analysis) -> None:
    """Record the rates in force, unless the case has those of this result's calibration already."""
    key = f"{__version__}/{analysis.calibration}"
    if analysis.versions.get("grainscope") == __version__ and not ledger.latest(RATES, key):
        summary = f"Error rates of Grainscope {__version__} kept with the results"
        ledger.revise(RATES, key, {"rows": _rows_in_force()}, summary)


def kept_rates(ledger: Ledger) -> dict[tuple[str, str], Rates]:
    """By release and calibration."""
    kept = {}
    for row in ledger.in_force(RATES):
        release, _, calibration = row["key"].partition("/")
        kept[release, calibration] = Rates(release, _table(from_json(row["body"])["rows"]))
    return kept


def rates_by_run(ledger: Ledger) -> dict[int, Rates]:
    """For every run with a result. Runs that had the same rates share one object."""
    kept = kept_rates(ledger)
    found = {}
    for run, release, calibration in ledger.query(
        """SELECT runs.id, json_extract(versions, '$.grainscope'),
            (SELECT json_extract(body, '$.calibration') FROM revisions
                WHERE kind = 'result' AND key = CAST(runs.id AS TEXT))
        FROM runs JOIN starts ON starts.id = runs.start WHERE result_file IS NOT NULL"""
    ):
        found[run] = kept.setdefault((release, calibration or ""), Rates(release, None))
    return found


def _rows_in_force() -> list[dict[str, Any]]:
    return [
        {"condition": condition, "test": test or ALL, **asdict(rate)}
        for condition in Condition
        for test in (None, *Settings().detectors)
        if (rate := error_rates.lookup(condition, test))
    ]


def _table(rows: list[dict[str, Any]]) -> dict[tuple[str, str], Rate]:
    return {
        (row["condition"], row["test"]): Rate(
            Tally(**row["false_alarms"]),
            Tally(**row["detections"]),
            row["corpus"],
            row["version"],
            row.get("found_by", {}),
        )
        for row in rows
    }
