"""Everything that a report says, gathered from the case. The template holds the fixed text and the layout."""

from collections.abc import Collection, Hashable
from dataclasses import asdict, dataclass
from datetime import datetime

import cv2
import numpy as np

from grainscope.batch import for_each_photo
from grainscope.case import Case, Exhibit, ReportChoices, Role, stationery
from grainscope.case.handover.replay import MASK_TOLERANCE
from grainscope.report import appendices, registers
from grainscope.report.blocks import Block, every_block
from grainscope.report.canvas import lossless
from grainscope.report.case_facts import CaseFacts
from grainscope.report.chapter import chapter, deciding
from grainscope.report.figures import FigureCache, Figures
from grainscope.report.glossary import OUTCOMES, glossary, used_in
from grainscope.report.received import list_of_exhibits, measure_hashes, received
from grainscope.report.redaction import Redactions
from grainscope.report.review import review
from grainscope.report.signing import SigningKey
from grainscope.report.statement import Statement
from grainscope.report.typesetting import Content, Prose
from grainscope.report.verdicts import other_verdicts, scales
from grainscope.runtime.text import counted
from grainscope.runtime.work import CORES, Progress, part

MOST_AT_ONCE = 2
"""Photos being drawn. Each takes some 300 MB at 12 megapixels, and their stages use every core anyway."""


@dataclass(frozen=True)
class Edition:
    revision: int
    date: datetime
    final: bool = False
    key: SigningKey | None = None
    recorded: bool = True
    preview: bool = False
    remarks: tuple[str, ...] = ()
    """What verification had to say of the case, short of a failure."""


def gather(case: Case, choices: ReportChoices, edition: Edition, cache: FigureCache, progress: Progress) -> Content:
    """The parts stand in the order in which they are printed, so that what is printed once comes at its first place."""
    known, redactions, authors = CaseFacts(case, choices), Redactions(case, cache), case.reporting.authors()
    statement, references = Statement(known), case.exhibits.references()
    exhibits = [each for each in case.exhibits.all() if each.id in known.rows] + references
    measured = {} if edition.preview else measure_hashes(known, exhibits, part(progress, 0, 0.15))
    pictures, chapters = _exhibits(known, statement.entered, redactions, cache, part(progress, 0.15, 1))
    content: Content = {
        "case": asdict(case.details()),
        "letterhead": _letterhead(case),
        "edition": _edition(edition, choices),
        "total": counted(len(known.rows), "exhibit")
        + (f" and {counted(len(references), 'reference photo')}" if references else ""),
        "checked": bool(measured),
        "withheld": redactions.notice(),
        "reviewers": list(dict.fromkeys(known.names.person(each.who) for each in known.sign_offs)),
        "examiners": [(each.name, each.qualifications) for each in case.people.all() if each.role is Role.EXAMINER],
        "write_up": {
            name: {"text": Prose(text), "by": known.names.name(authors.get(name, "")) if text.strip() else ""}
            for name, text in asdict(case.reporting.write_up()).items()
        },
        "statement": statement.content(pictures),
        "has_verdicts": bool(known.verdicts),
        "review": review(known, statement.entered),
        "annex": _annex(known, statement, exhibits, measured, chapters) if choices.annex else None,
    }
    content["terms"] = used_in(content["statement"], glossary(known))
    content["head"] = case.log.head()  # Last, so that this hash covers everything else that the report says.
    if choices.annex:
        content["annex"]["log"] = appendices.log(known, content["head"][0], edition.preview)
    blocks = list(every_block(content))
    for block in blocks:
        if block["kind"] == "opinion":
            block["by"] = known.names.name(block["by"])
    registers.fit([block for block in blocks if block["kind"] == "register"], edition.preview)
    known.topics.clear()  # They refer back to it, which would keep every exhibit's answers in memory while typesetting.
    return content


def _annex(
    known: CaseFacts,
    statement: Statement,
    exhibits: list[Exhibit],
    measured: dict[int, str],
    chapters: list[Content],
) -> Content:
    topics = known.topics
    return {
        "received": received(known, exhibits, measured),
        "chapters": chapters,
        "whole_case": [block for topic in topics for block in topic.whole_case(known.in_full)]
        + scales(known)
        + other_verdicts(known, statement.entered),
        "reliability": [block for topic in topics for block in topic.reliability()],
        "methods": [block for topic in topics for block in topic.methods()],
        "glossary": [*glossary(known).items(), *OUTCOMES.items()],
        "software": appendices.software(known),
        "lists": list_of_exhibits(known, exhibits, measured)
        + [block for topic in topics for block in topic.appendix()],
        "tolerance": f"{MASK_TOLERANCE:.0%}",
    }


def _edition(edition: Edition, choices: ReportChoices) -> Content:
    offset = edition.date.strftime("%z")
    return {
        "revision": edition.revision,
        "date": f"{edition.date:%Y-%m-%d %H:%M} (UTC{offset[:3]}:{offset[3:5]})",
        "final": edition.final,
        "recorded": edition.recorded,
        "signature": edition.key and {"subject": edition.key.subject, "fingerprint": edition.key.fingerprint},
        "paper": "us-letter" if choices.paper == "letter" else "a4",
        "pictures": choices.pictures,
        "gps": choices.gps,
        "accounts": choices.accounts,
        "remarks": edition.remarks,
    }


def _letterhead(case: Case) -> Content:
    """A read-only case may be the other side's, and is not printed under this laboratory's name."""
    letterhead = stationery.Letterhead() if case.read_only else stationery.letterhead()
    logo = letterhead.logo and lossless(cv2.imdecode(np.frombuffer(letterhead.logo, np.uint8), cv2.IMREAD_COLOR_RGB))
    return {"text": Prose(letterhead.text), "logo": logo or None}


def _exhibits(
    known: CaseFacts, entered: Collection[int], redactions: Redactions, cache: FigureCache, progress: Progress
) -> tuple[dict[int, list[Block]], list[Content]]:
    """The deciding figures of the `entered` exhibits, and the annex's chapters. The cache keeps only what they used."""
    case, annex = known.case, known.choices.annex
    exhibits = [each for each in known.in_full if annex or each in entered]
    shares = [0.0] * len(exhibits)
    used: set[Hashable] = set()

    def watch(index: int, share: float) -> None:
        shares[index] = share
        progress(sum(shares) / len(shares))

    def write(index: int, each: Progress) -> tuple[list[Block], Content]:
        each(0)
        row, figures = known.rows[exhibits[index]], Figures(case, redactions, cache, known.choices.pictures, each)
        written = (
            deciding(known, row, figures) if row.id in entered else [],
            chapter(known, row, figures) if annex else {},
        )
        used.update(figures.drawn)
        each(1)
        return written

    written = dict(
        for_each_photo([case.exhibits.path(each) for each in exhibits], write, min(CORES, MOST_AT_ONCE), watch)
    )
    for key in cache.keys() - used - redactions.used:
        del cache[key]
    pictures = {exhibit: written[index][0] for index, exhibit in enumerate(exhibits)}
    return pictures, [written[index][1] for index in range(len(exhibits))]
