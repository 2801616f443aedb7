"""Issuing a report: check the case, typeset, sign, and keep a copy."""

import hashlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from grainscope.case import Case, CaseError, ReportChoices
from grainscope.case.exhibits.describing_anew import describe_anew
from grainscope.case.handover.exporting import check_destination, exported
from grainscope.case.handover.output_kinds import REPORT
from grainscope.case.handover.verification import require_unchanged
from grainscope.report.content import Edition, gather
from grainscope.report.figures import FigureCache
from grainscope.report.signing import SigningKey, sign
from grainscope.report.typesetting import typeset
from grainscope.runtime.work import Progress, part, unwatched


def export_report(
    case: Case,
    out: Path | str,
    choices: ReportChoices | None = None,
    final: bool = False,
    key: SigningKey | None = None,
    progress: Progress = unwatched,
    on_withheld: Callable[[str], object] = lambda _: None,
) -> str:
    """Write the report and return its SHA-256. Without `choices`, those saved in the case are used.

    Raises `Altered`, and writes nothing, if an original or a record has changed. A read-only case cannot record
    a report, so it gives only unsigned drafts. If pictures are withheld for a redaction's sake, `on_withheld` is
    given a sentence that names them.
    """
    out = Path(out)
    check_destination(case, out, REPORT)
    if final or key:
        case.ledger.require_writable()
    if final and not case.details().examiner.strip():
        raise CaseError("A final report needs the examiner's name. Enter it in the case details.")
    remarks = require_unchanged(case, part(progress, 0, 0.05), files=False).remarks
    if not case.read_only:
        describe_anew(case, progress=part(progress, 0.05, 0.1))
    now = datetime.now().astimezone()
    edition = Edition(_next_revision(case), now, final, key, recorded=not case.read_only, remarks=remarks)
    choices = choices or case.reporting.choices()
    content = gather(case, choices, edition, {}, part(progress, 0.1, 0.8))
    pdf = typeset(content, edition.date)
    if key:
        pdf = sign(pdf, key)
    progress(0.99)
    with exported(case, out, REPORT) as file:
        file.write(pdf)
        file.flush()
        if edition.recorded:  # Before the file gets its name: no report may exist that the case does not know.
            head = content["head"]
            case.reporting.issue(
                pdf, edition.revision, out.name, final, key.subject if key else "", head, choices.annex
            )
    if content["withheld"]:
        on_withheld(content["withheld"])
    return hashlib.sha256(pdf).hexdigest()


def preview_report(
    case: Case, choices: ReportChoices, cache: FigureCache, progress: Progress = unwatched
) -> tuple[bytes, str]:
    """The pages as they would be, for the screen, and a sentence on any pictures that are withheld.

    It records nothing, and checks only the originals that it draws.
    """
    edition = Edition(_next_revision(case), datetime.now().astimezone(), preview=True)
    content = gather(case, choices, edition, cache, part(progress, 0, 0.8))
    return typeset(content, edition.date), content["withheld"]


def _next_revision(case: Case) -> int:
    return len(case.reporting.issued()) + 1
