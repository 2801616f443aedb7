"""The reference parts of a report: methods, glossary, versions and the log."""

import json

from grainscope.case import readable_time
from grainscope.registry import NAMES, detector
from grainscope.report.blocks import Block, attachment, heading, paragraph, register
from grainscope.report.case_facts import CaseFacts
from grainscope.report.typesetting import Content
from grainscope.runtime.text import counted
from grainscope.runtime.version import __version__

LONGEST_TABLE = 600


def methods(known: CaseFacts) -> list[Block]:
    """Every test that was run on any exhibit, and every other method that was used."""
    used = known.case.runs.tests_used()
    blocks = []
    for each in (detector(name) for name in NAMES if name in used):
        uncalibrated = " This is a comparison method without a calibrated threshold. It never gives a finding."
        blocks += [
            heading(each.title),
            paragraph(each.method),
            paragraph(each.limits + ("" if each.calibrated else uncalibrated), "Limits."),
            *(paragraph(reference, small=True) for reference in each.references),
        ]
    return blocks + [block for topic in known.topics for block in topic.methods()]


def glossary(known: CaseFacts) -> dict[str, str]:
    """The terms that are not in the template."""
    return {term: meaning for topic in known.topics for term, meaning in topic.glossary().items()}


def software(known: CaseFacts) -> Content:
    used = known.case.runs.versions()
    return {
        "report": __version__,
        "other_releases": sorted({versions.get("grainscope", "") for versions, _ in used} - {__version__}),
        "analyses": [{"runs": counted(runs, "run"), "versions": list(versions.items())} for versions, runs in used],
        "earlier": [
            (str(each.revision), readable_time(each.time), "final" if each.final else "draft", each.sha256)
            for each in known.case.reporting.issued()
        ],
    }


def log(known: CaseFacts, preview: bool) -> Content:
    """Call it last, so that the hash it prints covers everything else that the report says."""
    entries, names = known.case.log.entries(), known.names
    rows = [
        (
            str(each.id),
            readable_time(each.time).removesuffix(" UTC"),
            each.utc_offset,
            names.name(each.who),
            each.summary,
        )
        for each in entries
        if each.exhibit is None or each.exhibit in known.in_full
    ]
    blocks = []
    if len(rows) > LONGEST_TABLE:
        blocks.append(
            register([[f"{number}  {time} ({offset})  {who}: {what}"] for number, time, offset, who, what in rows])
        )
    if not preview:
        text = ",\n".join(json.dumps(vars(each) | {"who": names.name(each.who)}) for each in entries)
        blocks.append(attachment("log.json", "The whole log of the case, with its hashes", f"[{text}]"))
    return {
        "count": len(entries),
        "hash": entries[-1].hash if entries else "",
        "complete": len(rows) == len(entries),
        "rows": rows if len(rows) <= LONGEST_TABLE else [],
        "blocks": blocks,
    }
