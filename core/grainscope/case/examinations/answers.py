"""The five questions, and the one answer that each has for an exhibit. Every screen and the report only show it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum, auto
from typing import Any

from grainscope.case.storage.kinds import kind_named


class Question(StrEnum):
    ALTERED = "altered"
    VERSION = "version"
    GENERATED = "generated"
    HISTORY = "history"
    CAMERA = "camera"

    @property
    def words(self) -> str:
        return {
            "altered": "Was it altered?",
            "version": "Is it a version of another?",
            "generated": "Was it generated?",
            "history": "What happened to the file?",
            "camera": "Which camera took it?",
        }[self]

    @property
    def subject(self) -> str:
        """What a verdict on it is about, as in `the verdict on its history`."""
        return {"altered": "alteration", "version": "its versions", "generated": "generation"}.get(self, f"its {self}")

    @property
    def verdict_words(self) -> str:
        return "the verdict" if self is Question.ALTERED else f"the verdict on {self.subject}"


class State(StrEnum):
    """In order of precedence: an answer has the first state that any of its points has."""

    FOUND = "found"
    """There is something to tell."""
    NOTHING_FOUND = "nothing_found"
    """A method that could have found it here did not."""
    NOT_TESTABLE = "not_testable"
    """No method could."""
    NOT_EXAMINED = "not_examined"
    """None has run."""

    @property
    def words(self) -> str:
        return self.value.replace("_", " ")


class Weight(IntEnum):
    """How much a point matters, the most first. Up to `MATCH`, it gives the exhibit a place in a report's statement."""

    FINDING = auto()
    """A finding or a local difference that nobody has dismissed."""
    SIGN = auto()
    """A sign of generation, or a conflict in the file."""
    MATCH = auto()
    LEAD = auto()
    """Where to look first. It is never part of the statement."""
    NOTICE = auto()
    """Worth knowing, and with everyday causes."""
    FACT = auto()
    PLAIN = auto()


def not_measured() -> str:
    return "How often this is wrong has not been measured for files like this one."


def examiners_own() -> str:
    return "It rests on what the examiner marked, so no error rate is claimed."


@dataclass(frozen=True, slots=True)
class Point:
    """One thing that an examination has to say on one question about an exhibit."""

    question: Question
    state: State
    brief: str
    """For a badge. It never claims more than `sentence`."""
    sentence: str
    """One sentence that a juror can read."""
    caveat: str = ""
    """One sentence on what it does not show."""
    weight: Weight = Weight.PLAIN
    topic: str = ""
    """A key by which lists filter and figures are chosen, such as `date_conflict`."""
    note: str = ""
    """A few words that belong with `brief`, such as how many tests could be used."""
    records: tuple[tuple[str, str], ...] = ()
    """The kind and key of each record that it rests on; `run` and `description` stand for those tables."""
    others: tuple[int, ...] = ()
    """Exhibits whose own answers change with it."""
    rates: Callable[[], str] = field(default=not_measured, compare=False)
    """Its method's measured rates for files like this one. They are slow to word, so a list does not ask."""

    @property
    def words(self) -> str:
        return f"{self.sentence} {self.caveat}".rstrip()

    @property
    def matters(self) -> bool:
        return self.state is State.FOUND and self.weight <= Weight.MATCH


_RANKS = {state: rank for rank, state in enumerate(State)}
_UNEXAMINED = {
    question: (Point(question, State.NOT_EXAMINED, "Not examined", "This has not been examined yet."),)
    for question in Question
}


@dataclass(frozen=True, slots=True)
class Answer:
    points: tuple[Point, ...]
    """The one that decides comes first."""

    @classmethod
    def of(cls, question: Question, points: Iterable[Point]) -> "Answer":
        """What was found comes by its weight, and the rest in the order in which it was said."""
        ranked = sorted(points, key=lambda each: (_RANKS[each.state], each.weight * (each.state is State.FOUND)))
        return cls(tuple(ranked) or _UNEXAMINED[question])

    @property
    def first(self) -> Point:
        return self.points[0]

    @property
    def state(self) -> State:
        return self.first.state

    @property
    def brief(self) -> str:
        return self.first.brief

    @property
    def statement(self) -> str:
        """One or two sentences."""
        return self.first.words

    @property
    def further(self) -> list[Point]:
        """The other points that add something: what was found too, leads and warnings."""
        return [each for each in self.points[1:] if each.state is State.FOUND or each.weight < Weight.PLAIN]

    def to_json(self) -> dict[str, Any]:
        basis = [
            {
                "state": each.state,
                "statement": each.words,
                "records": [{"kind": kind, "key": key, "words": kind_named(kind).words} for kind, key in each.records],
                "rates": each.rates(),
            }
            for each in self.points
            if each.state is not State.NOT_EXAMINED
        ]
        return {"state": self.state, "brief": self.brief, "statement": self.statement, "basis": basis}
