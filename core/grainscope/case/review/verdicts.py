"""The examiner's verdict on each question about an exhibit, in their own words and on the laboratory's scale."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from grainscope.case.errors import CaseError
from grainscope.case.examinations.answers import Question
from grainscope.case.exhibits.register import Exhibits
from grainscope.case.review.people import People, Role
from grainscope.case.review.scale import Scale, checked_scale, laboratory_scale
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json

VERDICT = declare("exhibit_verdict", RecordKind("the verdict", Bearing.STATED, rests_on=("opinion",)))
SCALE = declare("scale", RecordKind("a scale", Bearing.HOUSEKEEPING))
ALTERED = Question.ALTERED


@dataclass(frozen=True, slots=True)
class ExhibitVerdict:
    level: str
    """The words of a level of the scale, as they were when it was given."""
    words: str
    """The examiner's own, for the summary."""
    time: str
    who: str


class Verdicts:
    def __init__(self, ledger: Ledger, exhibits: Exhibits, people: People) -> None:
        self._ledger = ledger
        self._exhibits = exhibits
        self._people = people

    def scale(self, question: Question = ALTERED) -> Scale:
        """The laboratory's, until the first verdict or a change fixes it in the case."""
        return tuple(self._ledger.latest(SCALE, _scale_key(question)).get("levels") or laboratory_scale(question))

    def set_scale(self, levels: Iterable[str], question: Question = ALTERED) -> None:
        """Verdicts already given keep their words."""
        self._people.require(Role.EXAMINER)
        if (scale := list(checked_scale(levels))) != self._ledger.latest(SCALE, _scale_key(question)).get("levels"):
            self._ledger.revise(
                SCALE, _scale_key(question), {"levels": scale}, f"Scale for verdicts{_on(question)} set"
            )

    def level(self, given: str, question: Question = ALTERED) -> str:
        """The level with these words, in any letter case, or with this number from 1."""
        scale = self.scale(question)
        known = {str(number): level for number, level in enumerate(scale, 1)}
        known |= {level.casefold(): level for level in scale}
        if (wanted := " ".join(given.split()).casefold()) in known:
            return known[wanted]
        levels = "; ".join(f"{number} {level}" for number, level in enumerate(scale, 1))
        raise CaseError(f"The scale has no level “{given}”. It has: {levels}.")

    def all(self, exhibits: Sequence[int] | None = None) -> dict[int, dict[Question, ExhibitVerdict]]:
        """For the exhibits that have any, in the order of the questions."""
        given = {
            (row["exhibit"], row["key"]): ExhibitVerdict(body["level"], body["words"], row["time"], row["who"])
            for row in self._ledger.in_force(VERDICT, exhibits)
            if (body := from_json(row["body"]))["level"]
        }
        return {
            exhibit: {each: own for each in Question if (own := given.get((exhibit, verdict_key(exhibit, each))))}
            for exhibit, _ in given
        }

    def of(self, exhibit: int, question: Question = ALTERED) -> ExhibitVerdict | None:
        return self.all([exhibit]).get(exhibit, {}).get(question)

    def give(self, exhibit: int, level: str, words: str = "", question: Question = ALTERED) -> None:
        self._people.require(Role.EXAMINER)
        label, level, before = (
            self._exhibits.get(exhibit).label,
            self.level(level, question),
            self.of(exhibit, question),
        )
        if before is None or (before.level, before.words) != (level, words.strip()):
            with self._ledger.batch():
                self.set_scale(self.scale(question), question)
                summary = f"Verdict on {label}{_on(question)} {'revised' if before else 'given'}: {level}"
                body = {"level": level, "words": words.strip()}
                self._ledger.revise(VERDICT, verdict_key(exhibit, question), body, summary, exhibit)

    def withdraw(self, exhibit: int, question: Question = ALTERED) -> None:
        self._people.require(Role.EXAMINER)
        if self.of(exhibit, question):
            summary = f"Verdict on {self._exhibits.get(exhibit).label}{_on(question)} withdrawn"
            self._ledger.revise(VERDICT, verdict_key(exhibit, question), {"level": "", "words": ""}, summary, exhibit)


def verdict_key(exhibit: int, question: Question) -> str:
    return str(exhibit) if question is ALTERED else f"{exhibit}/{question}"


def _scale_key(question: Question) -> str:
    return "" if question is ALTERED else question


def _on(question: Question) -> str:
    return "" if question is ALTERED else f" ({question})"
