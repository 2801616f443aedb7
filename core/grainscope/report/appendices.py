"""The reference parts of a report: versions and the log."""

import json

from grainscope.case import readable_time
from grainscope.report.blocks import attachment, register
from grainscope.report.case_facts import CaseFacts
from grainscope.report.review import unreviewed_changes
from grainscope.report.typesetting import Content
from grainscope.runtime.text import counted
from grainscope.runtime.version import __version__

LONGEST_TABLE = 600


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


def log(known: CaseFacts, count: int, preview: bool) -> Content:
    """Its first `count` entries."""
    entries, names = known.case.log.entries()[:count], known.names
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
        "complete": len(rows) == len(entries),
        "rows": rows if len(rows) <= LONGEST_TABLE else [],
        "blocks": blocks + unreviewed_changes(known),
    }
