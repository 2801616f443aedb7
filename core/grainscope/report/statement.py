"""The part that a court reads: for each exhibit that matters, the deciding picture, answers and verdicts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from grainscope.case import Point, Question, ReviewState, State, TriageRow, Weight, review_state
from grainscope.case.review.verdicts import VERDICT
from grainscope.decision.corrections import CORRECTED
from grainscope.model.outcome import Outcome
from grainscope.report.answers import answers, shown
from grainscope.report.blocks import Block, paragraph
from grainscope.report.case_facts import CaseFacts
from grainscope.report.review import review_in_brief
from grainscope.report.typesetting import Content
from grainscope.report.verdicts import verdict_on
from grainscope.report.wording import label_ranges, point_badge
from grainscope.runtime.text import capitalised, counted, listed

MOST_LINES = 25
"""Beyond this many, the exhibits that are not set out in full are grouped by what was observed."""
EARLIER = "An earlier run flagged a region"


class Statement:
    def __init__(self, known: CaseFacts) -> None:
        self._known, rows = known, known.rows.values()
        self._headlines = {row.id: own for row in rows if (own := self._why_it_matters(row))}
        matter = [row for row in rows if row.id in known.in_full or row.id in self._headlines]
        self._lined = sorted(matter if len(matter) <= MOST_LINES else known.in_full.values(), key=self._rank)
        chosen = known.in_full if known.choices.exhibits is not None or not self._headlines else self._headlines
        self.entered = {
            row.id: row
            for row in self._lined
            if known.is_judged(row.id) or (row.id in known.in_full and row.id in chosen)
        }
        """The exhibits that have an entry of their own, the weightiest first."""

    def content(self, pictures: Mapping[int, list[Block]]) -> Content:
        """`pictures` has the deciding figures of the entries."""
        known, lined = self._known, {row.id for row in self._lined}
        groups = defaultdict(list)
        for exhibit, headlines in self._headlines.items():
            for headline in () if exhibit in lined else headlines:
                groups[headline].append(known.rows[exhibit].label)
        rest = [row for row in known.rows.values() if row.id not in lined and row.id not in self._headlines]
        return {
            "review": review_in_brief(known),
            "cautions": [each for topic in known.topics for each in topic.cautions()],
            "lines": [self._line(row) for row in self._lined],
            "groups": [(headline, f"{len(labels):,}", label_ranges(labels)) for headline, labels in groups.items()],
            "rest": _tally(rest) if rest else "",
            "chance": " ".join(each for topic in known.topics for each in topic.by_chance()),
            "exhibits": [self._entry(row, pictures.get(row.id, [])) for row in self.entered.values()],
        }

    def _why_it_matters(self, row: TriageRow) -> list[str]:
        known = self._known
        headlines = [f"Verdict of {known.names.person(each.who)}: {each.level}" for each in row.verdicts.values()]
        if known.is_judged(row.id) and not headlines:
            headlines.append("The examiner has an opinion or a finding, and gave no verdict")
        found = (
            "Differs from a version" if each.topic == "difference" and each.matters else each.brief
            for each in known.telling(row.id)
        )
        return list(dict.fromkeys([*headlines, *self._earlier(row), *found]))

    def _earlier(self, row: TriageRow) -> list[str]:
        return [EARLIER] * (row.outcome is not Outcome.INCONSISTENT and row.id in self._known.ever_inconsistent)

    def _rank(self, row: TriageRow) -> tuple[bool, Weight, bool]:
        weight = min((each.weight for each in self._known.telling(row.id)), default=Weight.PLAIN)
        return row.id not in self._known.in_full, weight, not self._known.is_judged(row.id)

    def _points(self, row: TriageRow) -> list[Point]:
        """What matters, and what the examiner gave a verdict on; or else whether it was altered."""
        telling = {each.sentence for each in self._known.telling(row.id)}
        points = [
            point
            for question, answer in row.answers.items()
            for point in answer.points
            if point.sentence in telling or (point is answer.first and question in row.verdicts)
        ]
        altered = row.answers[Question.ALTERED]
        corrected = [each for each in altered.points if each.topic == "corrected"]
        return sorted(points or [altered.first], key=lambda each: each.weight) + corrected

    def _line(self, row: TriageRow) -> Content:
        """What matters in an exhibit without an entry has its sentence here."""
        entered, observed = row.id in self.entered, dict[str, Content]()
        for each in self._points(row):
            own = shown(each) if each.matters and not entered else {"badge": point_badge(each)}
            observed.setdefault(each.sentence, own | {"question": each.question.words})
        return {
            "label": row.label,
            "name": row.name,
            "entered": entered,
            "observed": list(observed.values()),
            "remarks": self._earlier(row) + [capitalised(CORRECTED)] * row.corrected,
            "verdicts": [(each.level, self._known.names.person(each.who)) for each in row.verdicts.values()],
        }

    def _entry(self, row: TriageRow, pictures: Sequence[Block]) -> Content:
        points = self._points(row)
        others = [
            (each.words, row.answers[each].brief) for each in Question if all(each is not p.question for p in points)
        ]
        remarks = [f"{each}." for each in self._earlier(row)] + self._judgements(row.id) + self._reviews(row.id)
        return {
            "label": row.label,
            "name": row.name,
            "sha256": row.sha256,
            "in_full": row.id in self._known.in_full,
            "blocks": [
                *pictures,
                answers(points, with_rates=True, in_brief=others),
                *verdict_on(self._known, row.id),
                *[paragraph(" ".join(remarks))] * bool(remarks),
            ],
        }

    def _judgements(self, exhibit: int) -> list[str]:
        known, regions = self._known, defaultdict(list)
        for run, label in known.findings(exhibit):
            judgement = known.judgements.get((run, label))
            act = f"{judgement.status} by {known.names.person(judgement.who)}" if judgement else "not judged"
            regions[act].append(known.region_name(exhibit, run, label))
        for each in known.adopted.get(exhibit, ()):
            regions[f"found by {known.names.person(each.who)}, not flagged by the tests"].append(each.label)
        return [f"Region{'s' if labels[1:] else ''} {listed(labels)}: {act}." for act, labels in regions.items()]

    def _reviews(self, exhibit: int) -> list[str]:
        """An opinion on a verdict is printed whole beside it. Where nobody reviewed anything, that is said once."""
        known, stances = self._known, defaultdict(list)
        left = {ReviewState.CHANGED: "Changed since the review:", ReviewState.UNREVIEWED: "Not reviewed:"}
        for subject, what in known.subjects(exhibit).items() if known.second_opinions else ():
            opinions = known.second_opinions.get(subject, ())
            for each in opinions:
                if not each.outdated and subject.kind != VERDICT:
                    stance = "agrees" if each.agrees else "disagrees"
                    stances[f"Second review: {known.names.person(each.who)} {stance} with"].append(what)
            if (state := review_state(opinions)) in left:
                stances[left[state]].append(what)
        return [f"{words} {listed(what)}." for words, what in stances.items()]


def _tally(rows: list[TriageRow]) -> str:
    counts = Counter(row.answers[Question.ALTERED].state for row in rows)
    states = listed(f"“{each.words}” for {counts[each]:,}" for each in State if counts[each])
    rest = counted(len(rows), "exhibit")
    return f"Not shown above, with no verdict or finding: {rest}. As to alteration, the answer is {states}."
