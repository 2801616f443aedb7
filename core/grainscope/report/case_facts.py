"""What a report needs to know of every exhibit, read from the case in a few queries."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from grainscope.case import (
    Adopted,
    Case,
    Judgement,
    Point,
    Question,
    ReportChoices,
    Sources,
    Subject,
    TriageRow,
    Verdict,
)
from grainscope.case.examinations.contract import Scope
from grainscope.case.examinations.registry import reviewable
from grainscope.case.runs.rates import Rates, rates_by_run
from grainscope.report.attribution import Names
from grainscope.report.topics import topics_of

SMALL_CASE = 20
"""Up to this many exhibits are all set out in full."""
MANY_VERDICTS = 100
"""More than this were given wholesale, and a verdict alone then sets no exhibit out in full."""


class CaseFacts:
    def __init__(self, case: Case, choices: ReportChoices) -> None:
        self.case, self.choices = case, choices
        self.names = Names(case, choices.accounts)
        self.topics = topics_of(self)
        self.rows = {row.id: row for row in case.triage()}
        self._scope = Scope(case)
        self.standings = self._scope.standings
        self.ever_inconsistent = case.runs.ever_inconsistent()
        self.verdicts = case.verdicts.all()
        self.reasons = {int(each.key): each for each in case.records.all("opinion") if each.facts["text"].strip()}
        """The examiner's longer opinion on an exhibit."""
        self.second_opinions = case.reviews.opinions()
        self.sign_offs = case.reviews.sign_offs()
        self.adopted: dict[int, list[Adopted]] = defaultdict(list)
        for each in case.own_findings.adopted():
            self.adopted[each.exhibit].append(each)
        self.reviewable = reviewable(self._scope)

    def telling(self, exhibit: int) -> list[Point]:
        """What was found that matters, or was dismissed; each sentence once."""
        points = (each for answer in self.rows[exhibit].answers.values() for each in answer.points)
        return list(
            {each.sentence: each for each in points if each.matters or each.brief.endswith("dismissed")}.values()
        )

    @cached_property
    def judgements(self) -> dict[tuple[int, str], Verdict]:
        """By the run and label of the finding."""
        return {key: each for key, each in self.case.notes.all_verdicts().items() if each.status is not Judgement.OPEN}

    @cached_property
    def rates(self) -> dict[int, Rates]:
        """By the run."""
        return rates_by_run(self.case.ledger)

    @cached_property
    def paths(self) -> dict[int, str]:
        return Sources(self.case.ledger).paths()

    @cached_property
    def in_full(self) -> dict[int, TriageRow]:
        """The exhibits that are set out in full, in the order of intake."""
        chosen = set(self.by_default() if self.choices.exhibits is None else self.choices.exhibits)
        return {exhibit: row for exhibit, row in self.rows.items() if exhibit in chosen}

    def by_default(self) -> list[int]:
        """All in a small case; else those that the examiner wrote on, or in which anything was ever found."""
        annotated = {exhibit for topic in self.topics for exhibit in topic.annotated()}
        return [
            exhibit
            for exhibit, row in self.rows.items()
            if len(self.rows) <= SMALL_CASE
            or row.notes
            or exhibit in annotated
            or exhibit in self.ever_inconsistent
            or exhibit in self.reasons
            or self.adopted.get(exhibit)
            or (exhibit in self.verdicts and len(self.verdicts) <= MANY_VERDICTS)
            or any(each.matters and each.question is not Question.HISTORY for each in self.telling(exhibit))
        ]

    def is_judged(self, exhibit: int) -> bool:
        return exhibit in self.verdicts or exhibit in self.reasons or bool(self.adopted.get(exhibit))

    def findings(self, exhibit: int) -> Sequence[tuple[int, str]]:
        """The run and label of each that stands."""
        return standing.findings if (standing := self.standings.get(exhibit)) else ()

    def region_name(self, exhibit: int, run: int, label: str) -> str:
        return self.case.runs.region_name(self.standings.get(exhibit), run, label)

    def subjects(self, exhibit: int) -> dict[Subject, str]:
        """What a reviewer can give an opinion on, and what the report calls each."""
        own = self.reviewable.get(exhibit, ())
        return {each.subject: each.words for each in own if each.expected or each.subject in self.second_opinions}
