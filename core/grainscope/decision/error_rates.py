"""How often the tests were wrong on photos of known truth, by the photo's condition."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from grainscope.decision.calibration import LEAD_RATE
from grainscope.model.condition import Condition
from grainscope.model.settings import SENSOR
from grainscope.runtime.shipped import shipped_table
from grainscope.runtime.text import counted

ALL = "all"
"""The detector name of the rows for all default tests together."""


@dataclass(frozen=True)
class Tally:
    """`count` of `of` source photos, with the exact (Clopper-Pearson) 95% interval of that share."""

    count: int
    of: int

    @cached_property
    def low(self) -> float:
        return _beta_quantile(self.count, self.of - self.count + 1, 0.025) if self.count else 0.0

    @cached_property
    def high(self) -> float:
        return _beta_quantile(self.count + 1, self.of - self.count, 0.975) if self.count < self.of else 1.0

    @property
    def interval(self) -> str:
        return f"95% interval {_percent(self.low)} to {_percent(self.high)}"


@dataclass(frozen=True)
class Rate:
    false_alarms: Tally
    detections: Tally
    corpus: str
    version: str
    found_by: Mapping[str, int] = field(default_factory=dict)
    """In a row for all tests: the edits that were found, counted by the tests that found each, as in `clone+jpeg`."""


def edits_found(rates: Mapping[tuple[str, str], Rate], condition: Condition, tests: Collection[str]) -> Tally | None:
    """How many of the edits in this condition any of these tests found. None if no edit in it was tried.

    `rates` is `table()`, or the rows that a case kept. Rows without `found_by` give the best single test's count.
    """
    if SENSOR in tests and (own := rates.get((condition, SENSOR))) and own.detections.of:
        return own.detections  # It was tried on other edits than the rest, so the counts cannot be joined.
    together = rates.get((condition, ALL))
    if together is None or not together.detections.of:
        return None
    jointly = sum(count for finders, count in together.found_by.items() if set(finders.split("+")) & set(tests))
    alone = (rate.detections.count for test in tests if (rate := rates.get((condition, test))))
    return Tally(max(jointly, *alone, 0), together.detections.of)


def lookup(condition: Condition, detector: str | None = None) -> Rate | None:
    """The rates of one test, or of all together. None where no untouched photo in this condition was measured."""
    return table().get((condition, detector or ALL))


def sentence(condition: Condition, detector: str | None = None) -> str:
    """The rates in the words that a finding quotes."""
    rate = lookup(condition, detector)
    subject = "This test" if detector else "The tests together"
    if rate is None:
        return f"No error rate has been measured for photos in this condition ({condition.words})."
    alarms, found = rate.false_alarms, rate.detections
    words = (
        f"{subject} flagged {alarms.count} of {counted(alarms.of, 'untouched photo')} in this condition "
        f"({condition.words}; {alarms.interval})"
    )
    return (
        f"{words}, and found {found.count} of {found.of} edits of all kinds ({found.interval})."
        if found.of
        else f"{words}."
    )


def expected_false_alarms(conditions: Iterable[Condition]) -> str:
    """What to expect from a batch of photos in these conditions, if none of them had been altered.

    The range comes from the 95% intervals of the measured rates.
    """
    counts = Counter(conditions)
    tallies = {condition: rate.false_alarms for condition in counts if (rate := lookup(condition))}
    measured = sum(counts[condition] for condition in tallies)
    sentences = []
    if measured:
        least = sum(counts[condition] * tally.low for condition, tally in tallies.items())
        most = sum(counts[condition] * tally.high for condition, tally in tallies.items())
        span = f"{least:.1f} to {most:.1f}" if most < 10 else f"{math.floor(least):,} to {math.ceil(most):,}"
        span = "fewer than 0.1" if most < 0.1 else span
        sentences.append(
            f"Among {counted(measured, 'untouched photo')} like these, expect {span} false alarms, "
            f"and a lead in up to 1 in {1 / LEAD_RATE:.0f}."
        )
    if unmeasured := counts.total() - measured:
        sentences.append(f"No error rate has been measured for the condition of {counted(unmeasured, 'photo')}.")
    return " ".join(sentences)


def _percent(share: float) -> str:
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"


def _beta_quantile(a: int, b: int, share: float) -> float:
    from scipy.special import betaincinv

    return float(betaincinv(a, b, share))


@cache
def table() -> dict[tuple[str, str], Rate]:
    """The shipped rates, by condition and test."""
    return {
        (row["condition"], row["detector"]): Rate(
            Tally(*row["false_alarms"]),
            Tally(*row["detections"]),
            shipped["corpus"],
            shipped["version"],
            row.get("found_by", {}),
        )
        for shipped in map(shipped_table, ("error_rates", "sensor_calibration"))
        for row in shipped["rows"]
        if row["false_alarms"][1]
    }
