"""What was received: each file with its source and its hashes, and who had custody."""

from collections.abc import Mapping, Sequence

from grainscope.case import Custody, Exhibit, Question, readable_time
from grainscope.report.blocks import Block, attachment, heading, paragraph, register, table
from grainscope.report.case_facts import CaseFacts
from grainscope.report.typesetting import Content
from grainscope.report.wording import outcome_words
from grainscope.runtime.tables import csv_table
from grainscope.runtime.work import Progress

MOST_ENTRIES = 40
"""A larger case gives a whole entry only to the exhibits that it sets out in full, and lists all in an appendix."""


def measure_hashes(known: CaseFacts, exhibits: Sequence[Exhibit], progress: Progress) -> dict[int, str]:
    """Raises `Altered` unless each original still has its hash of intake."""
    measured = {}
    for index, each in enumerate(exhibits):
        progress(index / len(exhibits))
        measured[each.id] = known.case.ledger.store.check(each.original_file, f"The original of {each.title}")
    return measured


def received(known: CaseFacts, exhibits: Sequence[Exhibit], measured: Mapping[int, str]) -> Content:
    """`exhibits` include the reference photos. `measured` is empty in a preview."""
    labels = {each.id: each.label for each in exhibits}
    few = len(exhibits) <= MOST_ENTRIES
    entered = [each for each in exhibits if few or each.id in known.in_full]
    custody = [_custody(each, labels) for each in known.case.exhibits.custody()]
    return {
        "entries": [_entry(known, each, measured.get(each.id), labels) for each in entered],
        "listed_later": not few,
        "blocks": [block for topic in known.topics for block in topic.received()],
        "custody": [
            table(("Item", "When", "Released by", "Received by", "Purpose"), custody, (2, 3, 3, 3, 4))
            if custody
            else paragraph("No hand-over has been recorded, besides the intake above.")
        ],
    }


def list_of_exhibits(known: CaseFacts, exhibits: Sequence[Exhibit], measured: Mapping[int, str]) -> list[Block]:
    """Every exhibit as an attached table and, where they have no whole entries, in print."""
    rows = [
        (
            each.label,
            known.paths[each.id],
            each.size,
            _standing(known, each),
            "; ".join(verdict.level for verdict in known.verdicts.get(each.id, {}).values()),
            each.modified,
            each.time,
            known.names.name(each.who),
            each.received_from,
            each.sha256,
            measured.get(each.id, ""),
            _standing(known, each) if each.reference else known.rows[each.id].answers[Question.ALTERED].brief,
        )
        for each in exhibits
    ]
    headings = "label", "path", "size", "outcome", "verdict", "modified", "taken_in", "taken_in_by", "received_from"
    csv = csv_table((*headings, "sha256", "sha256_at_export", "altered"), rows)
    blocks = [attachment("exhibits.csv", "Every exhibit, with its source and hashes", csv)]
    if len(exhibits) > MOST_ENTRIES:
        entries, folder = [], ""
        for label, path, size, *_, sha256, _, altered in rows:
            own, _, name = path.rpartition("/")
            if own != folder:
                entries.append([f"In {own}/:" if own else "Added singly:"])
                folder = own
            entries.append([f"{label}  {name}; {size:,} bytes; {altered}", sha256])
        words = (
            "Each with whether it was altered, and its SHA-256. The attached file exhibits.csv also gives the "
            "times of each, who took it in, and the hash that was measured for this report."
        )
        blocks += [heading("Every exhibit"), paragraph(words), register(entries)]
    return blocks


def _standing(known: CaseFacts, exhibit: Exhibit) -> str:
    if exhibit.reference:
        return f"reference for {exhibit.reference}"
    row = known.rows[exhibit.id]
    return outcome_words(row.outcome) + (" (by a method since corrected)" if row.corrected else "")


def _entry(known: CaseFacts, exhibit: Exhibit, measured: str | None, labels: Mapping[int, str]) -> Content:
    description = known.case.exhibits.description(exhibit.id)
    facts = [f"{exhibit.size:,} bytes"]
    if description and description.width:
        facts.insert(0, f"{description.format}, {description.width:,} × {description.height:,} pixels")
    elif description:
        facts.insert(0, "Not readable as a photo")
    if exhibit.reference:
        facts.append(f"reference for {exhibit.reference}")
    if exhibit.duplicate_of:
        facts.append(f"duplicate of {labels[exhibit.duplicate_of]}")
    supplier = f", from {exhibit.received_from}" if exhibit.received_from else ""
    return {
        "label": exhibit.label,
        "name": exhibit.name,
        "facts": "; ".join(facts),
        "pairs": [
            ("Source", known.paths[exhibit.id]),
            *(pair for topic in known.topics for pair in topic.provenance(exhibit.id)),
            *([("File modified", readable_time(exhibit.modified))] if exhibit.modified else []),
            ("Taken in", f"{readable_time(exhibit.time)} by {known.names.name(exhibit.who)}{supplier}"),
        ],
        "sha256": exhibit.sha256,
        "measured": measured,
    }


def _custody(custody: Custody, labels: Mapping[int, str]) -> tuple[str, ...]:
    item = "Whole case" if custody.exhibit is None else labels[custody.exhibit]
    return item, custody.when, custody.released_by, custody.received_by, custody.purpose
