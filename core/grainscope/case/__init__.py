"""The case: originals, runs, the examiner's work, and the log that covers them all."""

from grainscope.case.cameras import Comparison, StoredFingerprint
from grainscope.case.case import Case, Details, is_case
from grainscope.case.description import Description
from grainscope.case.errors import Altered, CaseError, CaseInUse, ReadOnlyCase
from grainscope.case.exhibits import Custody, Exhibit, Review
from grainscope.case.exporting import export_triage
from grainscope.case.intake import Intake, add_files
from grainscope.case.ledger import Change, person_of, readable_time
from grainscope.case.log import LogEntry
from grainscope.case.notes import Judgement, Note, NoteKind, Verdict
from grainscope.case.queue import RunQueue
from grainscope.case.records import Record
from grainscope.case.reporting import Box, IssuedReport, ReportChoices, WriteUp
from grainscope.case.runs import Run, RunStatus, describe_settings
from grainscope.case.triage import TriageRow, triage_csv, triage_json

__all__ = [
    "Altered",
    "Box",
    "Case",
    "CaseError",
    "CaseInUse",
    "Change",
    "Comparison",
    "Custody",
    "Description",
    "Details",
    "Exhibit",
    "Intake",
    "IssuedReport",
    "Judgement",
    "LogEntry",
    "Note",
    "NoteKind",
    "ReadOnlyCase",
    "Record",
    "ReportChoices",
    "Review",
    "Run",
    "RunQueue",
    "RunStatus",
    "StoredFingerprint",
    "TriageRow",
    "Verdict",
    "WriteUp",
    "add_files",
    "describe_settings",
    "export_triage",
    "is_case",
    "person_of",
    "readable_time",
    "triage_csv",
    "triage_json",
]
