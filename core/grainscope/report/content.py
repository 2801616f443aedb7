"""Everything that a report says, gathered from the case. The template holds the fixed text and the layout."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass
from datetime import datetime

import cv2
import numpy as np

from grainscope.batch import for_each_photo
from grainscope.case import Case, ReportChoices, Role, stationery
from grainscope.case.handover.replay import MASK_TOLERANCE
from grainscope.report import appendices, registers
from grainscope.report.blocks import every_block
from grainscope.report.canvas import lossless
from grainscope.report.case_facts import CaseFacts
from grainscope.report.chapter import chapter
from grainscope.report.figures import FigureCache, Figures
from grainscope.report.received import list_of_exhibits, measure_hashes, received
from grainscope.report.redaction import Redactions
from grainscope.report.region_figures import STAGES
from grainscope.report.reliability import reliability
from grainscope.report.review import review
from grainscope.report.signing import SigningKey
from grainscope.report.summary import summary
from grainscope.report.typesetting import Content, Prose
from grainscope.report.verdicts import other_verdicts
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
    known = CaseFacts(case, choices)
    exhibits = [each for each in case.exhibits.all() if each.id in known.rows] + case.exhibits.references()
    measured = {} if edition.preview else measure_hashes(known, exhibits, part(progress, 0, 0.15))
    redactions = Redactions(case, cache)
    chapters = _chapters(known, redactions, cache, part(progress, 0.15, 1))
    topics, authors = known.topics, case.reporting.authors()
    content = {
        "case": asdict(case.details()),
        "letterhead": _letterhead(case),
        "edition": _edition(edition, choices),
        "reviewers": list(dict.fromkeys(known.names.person(each.who) for each in known.sign_offs)),
        "examiners": [(each.name, each.qualifications) for each in case.people.all() if each.role is Role.EXAMINER],
        "write_up": {
            name: {"text": Prose(text), "by": known.names.name(authors.get(name, "")) if text.strip() else ""}
            for name, text in asdict(case.reporting.write_up()).items()
        },
        "summary": summary(known, {exhibit: each["thumbnail"] for exhibit, each in chapters.items()}),
        "withheld": redactions.notice(),
        "received": received(known, exhibits, measured),
        "chapters": list(chapters.values()),
        "whole_case": [block for topic in topics for block in topic.whole_case(known.in_full)],
        "reliability": reliability(known) + [block for topic in topics for block in topic.reliability()],
        "verdicts": other_verdicts(known),
        "review": review(known),
        "methods": appendices.methods(known),
        "stages": [
            (spec.title, spec.caption) for spec in STAGES if any(each["has_stages"] for each in chapters.values())
        ],
        "glossary": list(appendices.glossary(known).items()),
        "lists": list_of_exhibits(known, exhibits, measured)
        + [block for topic in topics for block in topic.appendix()],
        "software": appendices.software(known),
        "tolerance": f"{MASK_TOLERANCE:.0%}",
        "log": appendices.log(known, edition.preview),
    }
    blocks = list(every_block(content))
    for block in blocks:
        if block["kind"] == "opinion":
            block["by"] = known.names.name(block["by"])
    registers.fit([block for block in blocks if block["kind"] == "register"], edition.preview)
    return content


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


def _chapters(known: CaseFacts, redactions: Redactions, cache: FigureCache, progress: Progress) -> dict[int, Content]:
    """The cache is left holding only what this report used."""
    case, exhibits = known.case, list(known.in_full)
    shares = [0.0] * len(exhibits)
    used: set[Hashable] = set()

    def watch(index: int, share: float) -> None:
        shares[index] = share
        progress(sum(shares) / len(shares))

    def write(index: int, each: Progress) -> Content:
        each(0)
        figures = Figures(case, redactions, cache, known.choices.pictures)
        written = chapter(known, exhibits[index], figures, each)
        used.update(figures.drawn)
        each(1)
        return written

    written = dict(
        for_each_photo([case.exhibits.path(each) for each in exhibits], write, min(CORES, MOST_AT_ONCE), watch)
    )
    for key in cache.keys() - used - redactions.used:
        del cache[key]
    return {exhibit: written[index] for index, exhibit in enumerate(exhibits)}
