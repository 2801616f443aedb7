"""The case: originals, runs, the examiner's work, and the log that covers them all."""

from grainscope.case.cameras.register import StoredFingerprint
from grainscope.case.case import Case, Details, is_case
from grainscope.case.errors import Altered, CaseError, CaseInUse, ReadOnlyCase
from grainscope.case.examinations.answers import Answer, Point, Question, State, Weight
from grainscope.case.exhibits.descriptions import Description
from grainscope.case.exhibits.intake import Intake, add_files
from grainscope.case.exhibits.register import Custody, Exhibit, Review
from grainscope.case.exhibits.sources import Sources
from grainscope.case.reporting import Box, IssuedReport, ReportChoices, WriteUp
from grainscope.case.review.notes import Judgement, Note, NoteKind, Verdict
from grainscope.case.review.open_items import OpenItem, open_items
from grainscope.case.review.own_findings import Adopted, Side, Sides
from grainscope.case.review.people import Person, Role
from grainscope.case.review.second_review import ReviewState, SecondOpinion, SignOff, Subject, review_state
from grainscope.case.review.verdicts import ExhibitVerdict
from grainscope.case.runs.current_results import Standing
from grainscope.case.runs.presets import describe_settings
from grainscope.case.runs.queue import RunQueue
from grainscope.case.runs.register import Run, RunStatus
from grainscope.case.storage.ledger import Change, person_of, readable_time
from grainscope.case.storage.log import LogEntry
from grainscope.case.storage.records import Record
from grainscope.case.triage import TriageRow, export_triage, triage_csv, triage_json
from grainscope.intake.left_out import LeftOut

__all__ = [
    "Adopted",
    "Altered",
    "Answer",
    "Box",
    "Case",
    "CaseError",
    "CaseInUse",
    "Change",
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
    "Point",
    "Question",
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
    "State",
    "StoredFingerprint",
    "Subject",
    "TriageRow",
    "Verdict",
    "Weight",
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
