"""The second review: who made it, what it covers, and where it disagrees."""

from collections import defaultdict

from grainscope.case import ReviewState, SecondOpinion, SignOff, Subject, readable_time, review_state
from grainscope.case.review.notes import JUDGEMENT
from grainscope.case.review.second_review import RETURNED
from grainscope.case.storage.kinds import kind_named
from grainscope.report.blocks import Block, caution, facts, heading, opinion, paragraph, register, table
from grainscope.report.dossier import Dossier
from grainscope.report.wording import label_ranges
from grainscope.runtime.text import counted, listed

NO_REVIEW = "No review by a second examiner has been recorded."
LONGEST_TABLE = 200


def review_in_brief(dossier: Dossier) -> str:
    sign_offs = _sign_offs(dossier)
    sentences = []
    for name, opinions in _by_reviewer(dossier).items():
        signed = sign_offs.get(name)
        if signed is None:
            sentences.append(f"{name} has begun a second review, and has not signed it off.")
        else:
            sentences.append(f"{name} made a second review, and signed it off on {signed.time[:10]}.")
        if disputed := sorted({each.subject.exhibit for each in opinions if not (each.agrees or each.outdated)}):
            sentences.append(
                f"The reviewer disagrees on {label_ranges(dossier.rows[each].label for each in disputed)}."
            )
        if signed and signed.changes:
            sentences.append(f"Unreviewed: {counted(len(signed.changes), 'later change')} to the case.")
    return " ".join(sentences) or NO_REVIEW


def review(dossier: Dossier) -> list[Block]:
    names, sign_offs, reviewers = dossier.names, _sign_offs(dossier), _by_reviewer(dossier)
    if not reviewers:
        return [paragraph(NO_REVIEW)]
    blocks = []
    for name, opinions in reviewers.items():
        person, signed = dossier.case.people.named(name), sign_offs.get(name)
        current = [each for each in opinions if not each.outdated]
        agreed = sum(each.agrees for each in current)
        pairs = [("Qualifications", (person and person.qualifications) or "not stated")]
        pairs.append(("Opinions", f"Agrees on {counted(agreed, 'point')}, and disagrees on {len(current) - agreed:,}."))
        pairs.append(("Signed off", _coverage(signed) if signed else "No."))
        blocks += [heading(f"Review by {name}"), facts(pairs)]
        if signed and signed.statement:
            by = names.signed(signed.who, signed.time)
            blocks.append(opinion("Reviewer's statement", signed.statement, by, reviewer=True))
        for each in opinions:
            if not each.agrees:
                label = dossier.rows[each.subject.exhibit].label
                blocks += names.second_opinions([each], f"{subject_words(dossier, each.subject)} on {label}")
        if signed and signed.changes:
            blocks.append(caution(f"Changed after {name} signed off, and so unreviewed:"))
            rows = [(str(each.id), names.signed(each.who, each.time), each.summary) for each in signed.changes]
            long = len(rows) > LONGEST_TABLE
            blocks.append(
                register([["  ".join(row)] for row in rows]) if long else table(("Log", "Who", "What"), rows, (1, 6, 8))
            )
    unreviewed = [
        row.label
        for row in dossier.rows.values()
        if any(
            review_state(dossier.second_opinions.get(subject, ())) in (ReviewState.CHANGED, ReviewState.UNREVIEWED)
            for subject in dossier.subjects(row.id)
        )
    ]
    if unreviewed:
        blocks.append(paragraph(f"a verdict or a finding on {label_ranges(unreviewed)}.", "Not reviewed as it stands:"))
    for copy in dossier.case.records.all(RETURNED):
        left = [each["summary"] for each in copy.facts["left"]]
        words = f"Review work was taken in from a copy of the case on {readable_time(copy.time)}."
        blocks.append(paragraph(words + (f" The copy also held, not taken in: {listed(left)}." if left else "")))
    return blocks


def subject_words(dossier: Dossier, subject: Subject) -> str:
    if known := dossier.subjects(subject.exhibit).get(subject):
        return known
    if subject.kind == JUDGEMENT:
        run, _, label = subject.key.partition("/")
        return f"the judgement of region {dossier.region_name(subject.exhibit, int(run), label)}"
    withdrawn = {"exhibit_verdict": "a verdict since withdrawn", "adoption": "a finding since withdrawn"}
    return withdrawn.get(subject.kind) or kind_named(subject.kind).words


def _by_reviewer(dossier: Dossier) -> dict[str, list[SecondOpinion]]:
    found: dict[str, list[SecondOpinion]] = defaultdict(list, {name: [] for name in _sign_offs(dossier)})
    for opinions in dossier.second_opinions.values():
        for each in opinions:
            found[dossier.names.person(each.who)].append(each)
    return found


def _sign_offs(dossier: Dossier) -> dict[str, SignOff]:
    return {dossier.names.person(each.who): each for each in dossier.sign_offs}


def _coverage(signed: SignOff) -> str:
    report = f"The last report before it was revision {signed.revision}." if signed.revision else ""
    return f"{readable_time(signed.time)}, covering the case up to entry {signed.log_entries:,} of its log. {report}"
