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
from grainscope.case.outstanding import OpenItem, open_items
from grainscope.case.own_findings import Adopted, Side, Sides
from grainscope.case.people import Person, Role
from grainscope.case.presets import describe_settings
from grainscope.case.queue import RunQueue
from grainscope.case.records import Record
from grainscope.case.reporting import Box, IssuedReport, ReportChoices, WriteUp
from grainscope.case.reviews import ReviewState, SecondOpinion, SignOff, Subject, review_state
from grainscope.case.runs import Run, RunStatus
from grainscope.case.sources import Sources
from grainscope.case.standing import Standing
from grainscope.case.triage import TriageRow, triage_csv, triage_json
from grainscope.case.verdicts import ExhibitVerdict
from grainscope.intake.left_out import LeftOut

__all__ = [
    "Adopted",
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
    "ExhibitVerdict",
    "Intake",
    "IssuedReport",
    "Judgement",
    "LeftOut",
    "LogEntry",
    "Note",
    "NoteKind",
    "OpenItem",
    "Person",
    "ReadOnlyCase",
    "Record",
    "ReportChoices",
    "Review",
    "ReviewState",
    "Role",
    "Run",
    "RunQueue",
    "RunStatus",
    "SecondOpinion",
    "Side",
    "Sides",
    "SignOff",
    "Sources",
    "Standing",
    "StoredFingerprint",
    "Subject",
    "TriageRow",
    "Verdict",
    "WriteUp",
    "add_files",
    "describe_settings",
    "export_triage",
    "is_case",
    "open_items",
    "person_of",
    "readable_time",
    "review_state",
    "triage_csv",
    "triage_json",
]
