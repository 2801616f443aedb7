"""Verdicts, the examiner's own findings and a reviewer's opinions. Like notes, each can be undone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from grainscope.case import Adopted, Case, Question, Role, Side, Subject, person_of
from grainscope_app.window.controllers.notebook import Notebook


def acts_as(case: Case | None, role: Role) -> bool:
    """Whether the person at work has this role, and the case can be written to."""
    return case is not None and not case.read_only and case.people.acting().role is role


def author(who: str) -> str:
    return person_of(who) or "an unnamed examiner"


@dataclass(frozen=True)
class Wording:
    """What the examiner says of an exhibit. Without a level there is no verdict."""

    level: str
    words: str
    reasons: str
    """They are the same for all questions."""
    question: Question = Question.ALTERED

    @classmethod
    def of(cls, case: Case, exhibit: int, question: Question = Question.ALTERED) -> Self:
        verdict, reasons = case.verdicts.of(exhibit, question), case.reporting.opinion(exhibit)
        return cls(verdict.level if verdict else "", verdict.words if verdict else "", reasons, question)

    def write(self, case: Case, exhibit: int) -> None:
        with case.batch():
            if self.level:
                case.verdicts.give(exhibit, self.level, self.words, self.question)
            else:
                case.verdicts.withdraw(exhibit, self.question)
            case.reporting.set_opinion(exhibit, self.reasons)


class Judging:
    """A refusal is raised, so that the dialog that asked stays open with what was typed."""

    def __init__(self, case: Case, notebook: Notebook) -> None:
        self._case, self._notebook = case, notebook

    def give_verdicts(
        self, exhibits: Sequence[int], wording: Callable[[Wording], Wording], question: Question = Question.ALTERED
    ) -> None:
        """`wording` makes each exhibit's new one from its old."""
        before = {exhibit: Wording.of(self._case, exhibit, question) for exhibit in exhibits}
        after = {exhibit: wording(old) for exhibit, old in before.items()}

        def write(wordings: dict[int, Wording]) -> None:
            with self._case.batch():
                for exhibit, each in wordings.items():
                    each.write(self._case, exhibit)

        self._notebook.do(exhibits[0], "give a verdict", lambda: write(after), lambda: write(before))

    def adopt_lead(self, exhibit: int, run: int, label: str, reason: str) -> None:
        self._adopt(exhibit, f"{run}/{label}", lambda: self._case.own_findings.adopt_lead(run, label, reason))

    def adopt_region(self, exhibit: int, note: str, reason: str) -> None:
        self._adopt(exhibit, note, lambda: self._case.own_findings.adopt_region(note, reason))

    def withdraw(self, adopted: Adopted) -> None:
        own = self._case.own_findings

        def back() -> None:
            if adopted.run is None:
                own.adopt_region(adopted.key, adopted.reason)
            else:
                own.adopt_lead(adopted.run, adopted.lead, adopted.reason)

        self._notebook.do(adopted.exhibit, f"withdraw finding {adopted.label}", lambda: own.withdraw(adopted), back)

    def name_copy(self, exhibit: int, run: int, label: str, copy: Side | None, reason: str) -> None:
        own = self._case.own_findings
        before = own.sides(run).get(label)
        earlier = (before.copy, before.reason) if before else (None, "")
        self._notebook.do(
            exhibit,
            f"name the copy in region {label}",
            lambda: own.name_copy(run, label, copy, reason),
            lambda: own.name_copy(run, label, *earlier),
        )

    def give_second_opinion(self, subject: Subject, agrees: bool | None, reason: str = "") -> None:
        reviews, name = self._case.reviews, self._case.people.acting().name
        given = reviews.opinions(subject.exhibit).get(subject, ())
        # An undo must not renew an opinion on something that has changed since.
        own = [(each.agrees, each.reason) for each in given if person_of(each.who) == name and not each.outdated]
        earlier = own[0] if own else (None, "")
        self._notebook.do(
            subject.exhibit,
            "give a second opinion",
            lambda: reviews.give(subject, agrees, reason),
            lambda: reviews.give(subject, *earlier),
        )

    def _adopt(self, exhibit: int, key: str, adopt: Callable[[], object]) -> None:
        own = self._case.own_findings

        def back() -> None:
            for each in own.adopted(exhibit):
                if each.key == key:
                    own.withdraw(each)

        self._notebook.do(exhibit, "adopt a finding", adopt, back)
