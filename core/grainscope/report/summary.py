"""The answer first: for each exhibit that matters, the examiner's verdict beside what was observed."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from grainscope.case import Question, ReviewState, State, TriageRow, review_state
from grainscope.case.review.verdicts import VERDICT
from grainscope.case.runs.rates import edits_found_words
from grainscope.decision.corrections import CORRECTED
from grainscope.model.outcome import Outcome
from grainscope.report.case_facts import CaseFacts
from grainscope.report.reliability import expected_false_alarms
from grainscope.report.review import review_in_brief
from grainscope.report.typesetting import Content, Prose
from grainscope.report.wording import answer_badge, label_ranges
from grainscope.runtime.text import capitalised, counted, listed

MOST_LINES = 60
"""Beyond this many, the exhibits that are not set out in full are grouped by what was observed."""
LONGEST_WORDS = 500
"""Characters. A longer opinion is never cut: the summary says where it stands."""


def summary(known: CaseFacts, thumbnails: Mapping[int, Content]) -> Content:
    matter = [row for row in known.rows.values() if row.id in known.in_full or _headlines(known, row)]
    lined = matter if len(matter) <= MOST_LINES else list(known.in_full.values())
    groups = defaultdict(list)
    for row in matter if lined is not matter else ():
        for headline in () if row.id in known.in_full else _headlines(known, row):
            groups[headline].append(row.label)
    mentioned = {row.id for row in matter}
    lined = sorted(lined, key=lambda row: (not known.is_judged(row.id), not _headlines(known, row)))
    rest = [row for row in known.rows.values() if row.id not in mentioned]
    return {
        "review": review_in_brief(known),
        "tally": f"The case holds {_tally(list(known.rows.values()))}" if known.rows else "",
        "expected": expected_false_alarms(known),
        "cautions": [*(each for topic in known.topics for each in topic.cautions()), *_corrected(known)],
        "lines": [_line(known, row, thumbnails.get(row.id) if _headlines(known, row) else None) for row in lined],
        "groups": [(headline, f"{len(labels):,}", label_ranges(labels)) for headline, labels in groups.items()],
        "rest": f"Not shown above, with no verdict or finding: {_tally(rest)}" if rest else "",
        "outcomes": [each.value for each in {row.outcome for row in known.rows.values()}],
    }


def _tally(rows: list[TriageRow]) -> str:
    counts = Counter(row.answers[Question.ALTERED].state for row in rows)
    states = (f"{counts[each]:,} “{each.words}”" for each in State if counts[each])
    return f"{counted(len(rows), 'exhibit')}. Signs of alteration: {listed(states)}."


def _corrected(known: CaseFacts) -> list[str]:
    count = sum(row.corrected for row in known.rows.values())
    return [f"The outcome of {counted(count, 'exhibit')} rests on a method that has since been corrected."] * bool(
        count
    )


def _headlines(known: CaseFacts, row: TriageRow) -> list[str]:
    """Why the exhibit matters; empty if it does not."""
    headlines = [f"Verdict of {known.names.person(each.who)}: {each.level}" for each in row.verdicts.values()]
    if known.is_judged(row.id) and not headlines:
        headlines.append("The examiner has an opinion or a finding, and gave no verdict")
    if row.outcome is not Outcome.INCONSISTENT and row.id in known.ever_inconsistent:
        headlines.append("An earlier run flagged a region")
    grouped = (
        "Differs from a version" if each.topic == "difference" and each.matters else each.brief
        for each in known.telling(row.id)
    )
    return list(dict.fromkeys([*headlines, *grouped]))


def _line(known: CaseFacts, row: TriageRow, thumbnail: Content | None) -> Content:
    names, verdict, reasons = known.names, next(iter(row.verdicts.values()), None), known.reasons.get(row.id)
    altered = row.answers[Question.ALTERED]
    words = verdict.words if verdict else reasons.facts["text"] if reasons else ""
    author = verdict or reasons
    return {
        "label": row.label,
        "name": row.name,
        "thumbnail": thumbnail,
        "in_full": row.id in known.in_full,
        "level": "; ".join(each.level for each in row.verdicts.values()),
        "words": Prose(words if len(words) <= LONGEST_WORDS else ""),
        "withheld": len(words) > LONGEST_WORDS,
        "by": names.person(author.who) if author else "",
        "judgements": _judgements(known, row.id),
        "reviews": _reviews(known, row.id),
        "outcome": answer_badge(altered),
        "tests": tests_in_brief(known, row),
        "caution": f"{capitalised(CORRECTED)}." if row.corrected else "",
        "observations": [
            (each.brief, each.words) for each in known.telling(row.id) if each.sentence != altered.first.sentence
        ],
    }


def tests_in_brief(known: CaseFacts, row: TriageRow) -> str:
    answer = row.answers[Question.ALTERED]
    sentences = [answer.statement]
    if answer.first.topic == "tests" and answer.state is State.FOUND and row.rarity:
        sentences.append(row.rarity.sentence)
    elif answer.state is State.NOTHING_FOUND:
        sentences.append(edits_found_words(row.edits_found))
    if row.outcome is not Outcome.INCONSISTENT and row.id in known.ever_inconsistent:
        sentences.append("An earlier run of this exhibit did flag a region.")
    return " ".join(sentences)


def _judgements(known: CaseFacts, exhibit: int) -> list[str]:
    regions = defaultdict(list)
    for run, label in known.findings(exhibit):
        judgement = known.judgements.get((run, label))
        act = f"{judgement.status} by {known.names.person(judgement.who)}" if judgement else "not judged"
        regions[act].append(known.region_name(exhibit, run, label))
    for each in known.adopted.get(exhibit, ()):
        regions[f"found by {known.names.person(each.who)}, not flagged by the tests"].append(each.label)
    return [f"Region{'s' if labels[1:] else ''} {listed(labels)}: {act}." for act, labels in regions.items()]


def _reviews(known: CaseFacts, exhibit: int) -> list[Content]:
    subjects = known.subjects(exhibit)
    stances: dict[tuple[str, bool], list[str]] = defaultdict(list)
    reasons = {}
    for subject, what in subjects.items():
        for each in known.second_opinions.get(subject, ()):
            if not each.outdated:
                stances[known.names.person(each.who), each.agrees].append(what)
                if subject.kind == VERDICT and not each.agrees and len(each.reason) <= LONGEST_WORDS:
                    reasons[known.names.person(each.who), False] = each.reason
    lines = [
        {
            "text": f"Second review: {name} {'agrees' if agrees else 'disagrees'} with {listed(what)}.",
            "reason": Prose(reasons.get((name, agrees), "")),
            "strong": not agrees,
        }
        for (name, agrees), what in sorted(stances.items(), key=lambda each: each[0][1])
    ]
    for state, words in (ReviewState.CHANGED, "Changed since the review"), (ReviewState.UNREVIEWED, "Not reviewed"):
        left = [what for each, what in subjects.items() if review_state(known.second_opinions.get(each, ())) is state]
        if left and known.second_opinions:  # Where nobody reviewed anything, the summary has said so once.
            lines.append({"text": f"{words}: {listed(left)}.", "reason": Prose(""), "strong": False})
    return lines
