"""The columns of the triage table, and how each sorts. Those that are shown at first fit a screen of 1366 pixels."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from grainscope.case import Question, Review, State, TriageRow
from grainscope.model.outcome import Outcome
from grainscope.runtime.text import visible
from grainscope_app.window.triage import answers, wording
from grainscope_app.window.triage.badges import Badge, Line

SortKey = float | str | None
"""A column has numbers or text, never both. None comes last in either direction."""

_PRECEDENCE = {outcome: rank for rank, outcome in enumerate(Outcome)}
_URGENCY = {Review.FLAGGED: 0, Review.UNREVIEWED: 1, Review.REVIEWED: 2}
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Column:
    title: str
    width: int
    lines: Callable[[TriageRow], list[Line]]
    order: Callable[[TriageRow], SortKey]
    """A first click puts the lowest first, so what matters most is lowest."""
    about: Callable[[TriageRow], str] | None = None
    """The cell's tooltip; by default, its text."""
    meaning: str = ""
    optional: bool = False
    sorted_by: str = ""
    """What its order is called, if not as the column is."""

    def text(self, row: TriageRow) -> str:
        return visible(", ".join(badge.text for line in self.lines(row) for badge in line if badge.text))


def _rarest_first(row: TriageRow) -> float:
    """Notable files, findings, differences, generated ones, leads, remarkable files, the rest; each by rarity."""
    signs = (
        row.hash_list == "notable",
        row.findings,
        row.answers[Question.ALTERED].first.matters,
        row.answers[Question.GENERATED].first.matters,
        row.leads,
        row.answers[Question.HISTORY].first.matters,
        row.outcome is Outcome.NOTHING_FOUND,
    )
    tier = next((rank for rank, sign in enumerate(signs) if sign), len(signs) + _PRECEDENCE[row.outcome])
    return 2 * tier + (row.rarity.share if row.rarity else 1) + 1e-6 / (1 + (row.strength or 0))


def natural(text: str) -> str:
    """A key by which IMG_9 comes before IMG_10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), text.casefold())


def _by_group(row: TriageRow) -> float | None:
    return row.version_group and row.version_group + 0.5 * (row.version != "source")


def _by_answer(question: Question, row: TriageRow) -> str | None:
    first = row.answers[question].first
    return f"{first.weight:d} {first.brief.casefold()}" if first.state is State.FOUND else None


def _asking(question: Question, title: str, width: int, meaning: str, sorted_by: str, **more: Any) -> Column:
    parts: dict[str, Any] = {"lines": partial(answers.answer, question), "order": partial(_by_answer, question)} | more
    about = partial(answers.about_answer, question)
    return Column(title, width, parts["lines"], parts["order"], about, f"{question.words} {meaning}", False, sorted_by)


def _bytes(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB" if size >= 1e3 else f"{size} B"


def _extra(
    title: str, width: int, text: Callable[[TriageRow], str], order: Callable[[TriageRow], SortKey] | None = None
) -> Column:
    def lines(row: TriageRow) -> list[Line]:
        return [[Badge(words)]] if (words := text(row)) else []

    return Column(title, width, lines, order or (lambda row: text(row).casefold() or None), optional=True)


COLUMNS = (
    Column(
        "Exhibit",
        214,
        lambda row: [[answers.name(row)], answers.label(row)],
        lambda row: row.id,
        answers.about,
        "Its name, its number, the second review, and your flag, notes and tags.",
        sorted_by="Exhibit number",
    ),
    Column(
        "Path",
        104,
        answers.folder,
        lambda row: natural(row.path),
        lambda row: row.path,
        "Where it lay, in the folder or container that was added.",
    ),
    _asking(
        Question.ALTERED,
        "Altered?",
        164,
        "By the tests, a difference from a version, or the examiner's own findings. Below a finding or lead is how "
        "many untouched photos showed anything as strong; that is no probability of forgery.",
        "Importance",
        order=_rarest_first,
    ),
    _asking(Question.VERSION, "Versions", 112, "Below is how many the picture has.", "Version group", order=_by_group),
    _asking(
        Question.GENERATED,
        "Generated?",
        100,
        "By a declaration in the file, or a sign in its pixels. Their absence proves nothing.",
        "Signs of generation",
    ),
    _asking(
        Question.HISTORY,
        "History",
        128,
        "What is remarkable about it, and which programs write files like it. These are never findings.",
        "History",
    ),
    Column(
        "Date",
        86,
        answers.date,
        lambda row: row.dated or None,
        lambda row: row.dated,
        "As the file records it, or else as its name gives it. A clock can be wrong, and metadata can be changed.",
        sorted_by="Recorded date",
    ),
    _asking(
        Question.CAMERA,
        "Camera",
        116,
        "The fingerprints that it matches, above the camera that the file names.",
        "",
        lines=answers.camera,
        order=lambda row: _by_answer(Question.CAMERA, row) or (row.camera and f"~{row.camera.casefold()}") or None,
    ),
    Column(
        "Verdict",
        112,
        answers.verdict,
        lambda row: next((each.level for each in row.verdicts.values()), None),
        answers.about_verdict,
        "The examiner's verdict. What a reviewer made of it is beside the exhibit's number.",
    ),
    _extra("Name", 180, lambda row: row.name, lambda row: natural(row.name)),
    _extra("Review", 100, lambda row: row.review.words.capitalize(), lambda row: _URGENCY[row.review]),
    _extra("Tags", 110, lambda row: ", ".join(row.tags)),
    _extra(
        "Strongest finding",
        160,
        lambda row: f"{row.strength:.1f}× {row.strongest}" if row.findings else "",
        lambda row: -(row.strength or 0) if row.findings else None,
    ),
    _extra("Condition", 150, wording.condition),
    _extra("Software", 140, lambda row: row.software),
    _extra("Format", 80, lambda row: row.format),
    _extra(
        "Pixels", 100, lambda row: f"{row.width} × {row.height}" * bool(row.width), lambda row: row.width * row.height
    ),
    _extra("File size", 80, lambda row: _bytes(row.size), lambda row: row.size),
)
NUMBERS = {column.title: number for number, column in enumerate(COLUMNS)}
EXHIBIT, RARITY, VERSIONS = NUMBERS["Exhibit"], NUMBERS["Altered?"], NUMBERS["Versions"]
