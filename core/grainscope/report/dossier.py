"""What a report needs to know of every exhibit, read from the case in a few queries."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from grainscope.case import Adopted, Case, Judgement, ReportChoices, Sources, Subject, TriageRow, Verdict
from grainscope.case.runs.current_results import standings
from grainscope.case.runs.rates import Rates, rates_by_run
from grainscope.case.versions import links
from grainscope.report.attribution import Names
from grainscope.report.topics import Observation, topics_of
from grainscope.versions.result import Relation

SMALL_CASE = 20
"""Up to this many exhibits are all set out in full."""
MANY_VERDICTS = 100
"""More than this were given wholesale, and a verdict alone then sets no exhibit out in full."""


class Dossier:
    def __init__(self, case: Case, choices: ReportChoices) -> None:
        self.case, self.choices = case, choices
        self.names = Names(case, choices.accounts)
        self.topics = topics_of(case, choices)
        self.rows = {row.id: row for row in case.triage()}
        self.standings = standings(case.ledger)
        self.ever_inconsistent = case.runs.ever_inconsistent()
        self.verdicts = case.verdicts.all()
        self.reasons = {int(each.key): each for each in case.records.all("opinion") if each.facts["text"].strip()}
        """The examiner's longer opinion on an exhibit."""
        self.second_opinions = case.reviews.opinions()
        self.sign_offs = case.reviews.sign_offs()
        self.adopted: dict[int, list[Adopted]] = defaultdict(list)
        for each in case.own_findings.adopted():
            self.adopted[each.exhibit].append(each)
        self.observations: dict[int, list[Observation]] = defaultdict(list)
        for topic in self.topics:
            for exhibit, observed in topic.summary().items():
                self.observations[exhibit] += observed

    @cached_property
    def judgements(self) -> dict[tuple[int, str], Verdict]:
        """By the run and label of the finding."""
        return {key: each for key, each in self.case.notes.all_verdicts().items() if each.status is not Judgement.OPEN}

    @cached_property
    def rates(self) -> dict[int, Rates]:
        """By the run."""
        return rates_by_run(self.case.ledger)

    @cached_property
    def _differences(self) -> dict[int, list[links.Outcome]]:
        found = defaultdict(list)
        for each in links.outcomes(self.case.ledger):
            if each.relation is Relation.DIFFERS:
                found[each.pair.questioned].append(each)
        return found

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
        return [
            exhibit
            for exhibit, row in self.rows.items()
            if len(self.rows) <= SMALL_CASE
            or row.notes
            or exhibit in self.ever_inconsistent
            or exhibit in self.reasons
            or self.adopted.get(exhibit)
            or (exhibit in self.verdicts and len(self.verdicts) <= MANY_VERDICTS)
            or any(each.in_full for each in self.observations.get(exhibit, ()))
        ]

    def is_judged(self, exhibit: int) -> bool:
        return exhibit in self.verdicts or exhibit in self.reasons or bool(self.adopted.get(exhibit))

    def findings(self, exhibit: int) -> Sequence[tuple[int, str]]:
        """The run and label of each that stands."""
        return standing.findings if (standing := self.standings.get(exhibit)) else ()

    def region_name(self, exhibit: int, run: int, label: str) -> str:
        """Every run letters its regions from A, so those of any but the run that is shown bear its number."""
        standing = self.standings.get(exhibit)
        return label if standing and standing.run == run else f"{label} (run {self.case.runs.get(run).number})"

    def subjects(self, exhibit: int) -> dict[Subject, str]:
        """What a reviewer can give an opinion on, and what the report calls each."""
        found = {Subject.verdict(exhibit): "the verdict"} if exhibit in self.verdicts else {}
        for run, label in self.findings(exhibit):
            judgement, region = self.judgements.get((run, label)), f"region {self.region_name(exhibit, run, label)}"
            act = judgement and ("dismissal" if judgement.status is Judgement.DISMISSED else "confirmation")
            found[Subject.finding(exhibit, run, label)] = (
                f"the {act} of {region}" if act else f"the finding in {region}"
            )
        for each in self._differences.get(exhibit, ()):
            judged = "" if each.judgement is Judgement.OPEN else "the judgement of "
            found[Subject.difference(each.pair)] = f"{judged}the difference from {each.reference}"
        return found | {Subject.adopted(each): f"finding {each.label}" for each in self.adopted.get(exhibit, ())}
