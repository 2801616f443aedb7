"""Kinds of record. Each is declared once, by the module that writes it, and the rest of the case reads that here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from grainscope.runtime.work import Progress

if TYPE_CHECKING:
    from grainscope.case.case import Case
    from grainscope.case.storage.records import Record

ReplayCheck = Callable[["Case", "Record", Progress], Iterable[str]]
"""Computes a record's facts again, and gives a sentence for each difference beyond its tolerance."""


class Bearing(Enum):
    """How a record bears on what a reviewer signs off."""

    HOUSEKEEPING = auto()
    """It changes neither what was observed nor what was concluded, and leaves a sign-off whole."""
    OBSERVED = auto()
    """It was read or computed."""
    STATED = auto()
    """An examiner says so."""


@dataclass(frozen=True)
class RecordKind:
    words: str
    """What a message calls one, such as `a camera match`."""
    bearing: Bearing = Bearing.OBSERVED
    replay: ReplayCheck | None = None
    disputable: bool = False
    """Whether a reviewer is offered each record of it, unless its facts say that it is `removed`."""
    rests_on: tuple[str, ...] = ()
    """Kinds whose record with the same key is part of what a reviewer agrees to."""
    automatic: bool = False
    """Whether it is made unasked, so that closing an unsaved case loses nobody's work."""
    about_all: bool = False
    """Whether one can change the answers of every exhibit."""
    by_reviewers: bool = False
    """Whether a reviewer's is taken in from a returned copy."""


KINDS: dict[str, RecordKind] = {}
"""By the string under which each is stored."""


def declare(name: str, kind: RecordKind) -> str:
    """Make a kind known, and return the string under which it is stored."""
    if name in KINDS:
        raise ValueError(f"The kind of record {name} is declared twice.")
    KINDS[name] = kind
    return name


def kind_named(name: str) -> RecordKind:
    """Any name has an answer, since a damaged record must still be named by verification."""
    if known := KINDS.get(name):
        return known
    words = str(name).replace("_", " ")
    return RecordKind(f"{'an' if words.startswith(tuple('aeiou')) else 'a'} {words}")
