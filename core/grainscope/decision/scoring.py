"""One score from a candidate's statistics: a sum of terms, each a curve that only rises or only falls."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Term:
    """Straight between its knots, and level beyond them, so that no statistic counts for more than was seen."""

    knots: tuple[float, ...]
    values: tuple[float, ...]

    def __call__(self, statistic: float) -> float:
        return float(np.interp(statistic, self.knots, self.values))


@dataclass(frozen=True)
class AdditiveModel:
    intercept: float
    terms: Mapping[str, Term]

    def score(self, statistics: Mapping[str, float]) -> float:
        return self.intercept + sum(term(statistics[name]) for name, term in self.terms.items())

    def to_json(self) -> dict[str, Any]:
        terms = {name: {"knots": term.knots, "values": term.values} for name, term in self.terms.items()}
        return {"intercept": self.intercept, "terms": terms}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        terms = {name: Term(tuple(each["knots"]), tuple(each["values"])) for name, each in record["terms"].items()}
        return cls(record["intercept"], terms)
