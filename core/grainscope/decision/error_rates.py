"""How often the tests were wrong on photos of known truth, by the photo's condition."""

import json
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from grainscope.decision.calibration import LEAD_RATE
from grainscope.model.condition import Condition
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


def lookup(condition: Condition, detector: str | None = None) -> Rate | None:
    """The rates of one test, or of all together. None where no untouched photo in this condition was measured."""
    return _table().get((condition, detector or ALL))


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
def _table() -> dict[tuple[str, str], Rate]:
    table = json.loads(files("grainscope_resources").joinpath("error_rates.json").read_bytes())
    return {
        (row["condition"], row["detector"]): Rate(
            Tally(*row["false_alarms"]), Tally(*row["detections"]), table["corpus"], table["version"]
        )
        for row in table["rows"]
        if row["false_alarms"][1]
    }
