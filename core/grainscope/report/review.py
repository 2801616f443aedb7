"""The second review: who made it, what it covers, and where it disagrees."""

from collections import defaultdict
from collections.abc import Collection

from grainscope.case import ReviewState, SecondOpinion, SignOff, Subject, readable_time, review_state
from grainscope.case.review.notes import JUDGEMENT
from grainscope.case.review.second_review import RETURNED
from grainscope.case.review.verdicts import VERDICT
from grainscope.case.storage.kinds import kind_named
from grainscope.report.blocks import Block, facts, heading, opinion, paragraph, register, table
from grainscope.report.case_facts import CaseFacts
from grainscope.report.wording import label_ranges
from grainscope.runtime.text import counted, listed

NO_REVIEW = "No review by a second examiner has been recorded."
LONGEST_TABLE = 200


def review_in_brief(known: CaseFacts) -> str:
    sign_offs = _sign_offs(known)
    sentences = []
    for name, opinions in _by_reviewer(known).items():
        signed = sign_offs.get(name)
        if signed is None:
            sentences.append(f"{name} has begun a second review, and has not signed it off.")
        else:
            sentences.append(f"{name} made a second review, and signed it off on {signed.time[:10]}.")
        if disputed := sorted({each.subject.exhibit for each in opinions if not (each.agrees or each.outdated)}):
            sentences.append(f"The reviewer disagrees on {label_ranges(known.rows[each].label for each in disputed)}.")
        if signed and signed.changes:
            sentences.append(f"Unreviewed: {counted(len(signed.changes), 'later change')} to the case.")
    return " ".join(sentences) or NO_REVIEW


def review(known: CaseFacts, entered: Collection[int]) -> list[Block]:
    """A disputed verdict on one of the `entered` exhibits is printed beside that."""
    names, sign_offs, reviewers = known.names, _sign_offs(known), _by_reviewer(known)
    if not reviewers:
        return [paragraph("None is recorded in the case.")]
    blocks = []
    for name, opinions in reviewers.items():
        person, signed = known.case.people.named(name), sign_offs.get(name)
        current = [each for each in opinions if not each.outdated]
        agreed = sum(each.agrees for each in current)
        pairs = [("Qualifications", (person and person.qualifications) or "not stated")]
        pairs.append(("Opinions", f"Agrees on {counted(agreed, 'point')}, and disagrees on {len(current) - agreed:,}."))
        pairs.append(("Signed off", _coverage(signed) if signed else "No."))
        if signed and signed.changes:
            pairs.append(("Unreviewed", f"{counted(len(signed.changes), 'later change')}, listed in the annex."))
        blocks += [heading(f"Review by {name}"), facts(pairs)]
        if signed and signed.statement:
            by = names.signed(signed.who, signed.time)
            blocks.append(opinion("Reviewer's statement", signed.statement, by, reviewer=True))
        for each in opinions:
            beside = each.subject.kind == VERDICT and each.subject in known.subjects(each.subject.exhibit)
            if not (each.agrees or (beside and each.subject.exhibit in entered)):
                label = known.rows[each.subject.exhibit].label
                blocks += names.second_opinions([each], f"{subject_words(known, each.subject)} on {label}")
    unreviewed = [
        row.label
        for row in known.rows.values()
        if any(
            review_state(known.second_opinions.get(subject, ())) in (ReviewState.CHANGED, ReviewState.UNREVIEWED)
            for subject in known.subjects(row.id)
        )
    ]
    if unreviewed:
        blocks.append(paragraph(f"a verdict or a finding on {label_ranges(unreviewed)}.", "Not reviewed as it stands:"))
    for copy in known.case.records.all(RETURNED):
        left = [each["summary"] for each in copy.facts["left"]]
        words = f"Review work was taken in from a copy of the case on {readable_time(copy.time)}."
        blocks.append(paragraph(words + (f" The copy also held, not taken in: {listed(left)}." if left else "")))
    return blocks


def unreviewed_changes(known: CaseFacts) -> list[Block]:
    blocks = []
    for name, signed in _sign_offs(known).items():
        if rows := [(str(each.id), known.names.signed(each.who, each.time), each.summary) for each in signed.changes]:
            long = len(rows) > LONGEST_TABLE
            blocks.append(heading(f"Changed after {name} signed off, and so unreviewed"))
            blocks.append(
                register([["  ".join(row)] for row in rows]) if long else table(("Log", "Who", "What"), rows, (1, 6, 8))
            )
    return blocks


def subject_words(known: CaseFacts, subject: Subject) -> str:
    if words := known.subjects(subject.exhibit).get(subject):
        return words
    if subject.kind == JUDGEMENT:
        run, _, label = subject.key.partition("/")
        return f"the judgement of region {known.region_name(subject.exhibit, int(run), label)}"
    withdrawn = {VERDICT: "a verdict since withdrawn", "adoption": "a finding since withdrawn"}
    return withdrawn.get(subject.kind) or kind_named(subject.kind).words


def _by_reviewer(known: CaseFacts) -> dict[str, list[SecondOpinion]]:
    found: dict[str, list[SecondOpinion]] = defaultdict(list, {name: [] for name in _sign_offs(known)})
    for opinions in known.second_opinions.values():
        for each in opinions:
            found[known.names.person(each.who)].append(each)
    return found


def _sign_offs(known: CaseFacts) -> dict[str, SignOff]:
    return {known.names.person(each.who): each for each in known.sign_offs}


def _coverage(signed: SignOff) -> str:
    report = f"The last report before it was revision {signed.revision}." if signed.revision else ""
    return f"{readable_time(signed.time)}, covering the case up to entry {signed.log_entries:,} of its log. {report}"
