"""An exhibit's answers and marks as lines of badges, and in sentences for a tooltip. The words are the library's."""

from PySide6.QtCore import Qt

from grainscope.case import Point, Question, Review, ReviewState, State, TriageRow, Weight
from grainscope.intake.kinds import Kind
from grainscope_app.window.triage import wording
from grainscope_app.window.triage.badges import Badge, Line, Tone

_TONES = {
    Weight.FINDING: Tone.FINDING,
    Weight.SIGN: Tone.NOTICE,
    Weight.MATCH: Tone.MATCH,
    Weight.LEAD: Tone.LEAD,
    Weight.NOTICE: Tone.NOTICE,
    Weight.FACT: Tone.FACT,
}
_SECOND_REVIEWS = {
    ReviewState.AGREED: Badge("Agreed", Tone.FACT),
    ReviewState.DISAGREED: Badge("Disputed", Tone.NOTICE),
    ReviewState.CHANGED: Badge("Review again", Tone.NOTICE),
}
_MARKS = {Review.FLAGGED: Badge("", Tone.NOTICE, "flag"), Review.REVIEWED: Badge("", Tone.FACT, "eye")}


def name(row: TriageRow) -> Badge:
    """Names in a series differ at their ends, so a long one loses its middle."""
    return Badge(row.name, elide=Qt.TextElideMode.ElideMiddle)


def marks(row: TriageRow) -> Line:
    review = [_MARKS[row.review]] if row.review in _MARKS else []
    return review + [Badge("", Tone.FACT, "film")] * (row.kind is Kind.VIDEO)


def label(row: TriageRow) -> Line:
    notes = [Badge(str(row.notes), Tone.MUTED, "sticky-note")] if row.notes else []
    review = [_SECOND_REVIEWS[row.second_review]] if row.second_review in _SECOND_REVIEWS else []
    return [Badge(row.label, Tone.MUTED), *review, *marks(row), *notes, *(Badge(tag, Tone.FACT) for tag in row.tags)]


def folder(row: TriageRow) -> list[Line]:
    *above, within = ["", *row.path.split("/")[:-1]]
    lines = ("/".join(above[1:]) + "/" * (len(above) > 1), Tone.MUTED), (within, Tone.TEXT)
    return [[Badge(text, tone, elide=Qt.TextElideMode.ElideLeft)] for text, tone in lines if text]


def badge(point: Point) -> Badge:
    return Badge(point.brief, _TONES.get(point.weight, Tone.TEXT if point.state is State.NOTHING_FOUND else Tone.MUTED))


def answer(question: Question, row: TriageRow) -> list[Line]:
    """What decides it, above what else there is to say."""
    own = row.answers[question]
    return [
        [badge(own.first)],
        [*map(badge, own.further)] or [Badge(own.first.note, Tone.MUTED)] * bool(own.first.note),
    ]


def about_answer(question: Question, row: TriageRow) -> str:
    own = row.answers[question]
    return _sentences(own.statement, *(each.words for each in own.further), own.first.rates() * _has_rates(own.first))


def in_brief(question: Question, row: TriageRow) -> Line:
    """For one line: the first answer always, and the others where something was found."""
    own = row.answers[question]
    if question is Question.VERSION and own.first.topic == "difference":  # The first answer has said it.
        return [Badge("Show the difference", Tone.FACT, "columns-2")]
    shown = question is Question.ALTERED or own.state is State.FOUND
    worth = [Badge(own.first.note, Tone.MUTED)] * bool(own.first.note and own.state is State.NOTHING_FOUND)
    return [badge(own.first), *worth, *map(badge, own.further[:1])] * shown


def date(row: TriageRow) -> list[Line]:
    day, _, time = row.dated.partition(" ")
    below = time[:8] if row.date or not day else "in its name"
    return [[Badge(text, tone)] for text, tone in ((day, Tone.TEXT), (below, Tone.MUTED)) if text]


def camera(row: TriageRow) -> list[Line]:
    first, further = answer(Question.CAMERA, row)
    return [first, further or [Badge(row.camera, Tone.MUTED)] * bool(row.camera)]


def verdict(row: TriageRow) -> list[Line]:
    """The first has both lines to itself: cut short, one level of a scale reads like its opposite."""
    return [[Badge(each.level)] for each in list(row.verdicts.values())[:1]]


def about_verdict(row: TriageRow) -> str:
    given = (f"Verdict on {question.subject}: {each.level}" for question, each in row.verdicts.items())
    return _sentences(*given, wording.second_review(row))


def headlines(row: TriageRow) -> Line:
    """For one line under a thumbnail: what stands out, or else whether it was altered."""
    points = [each for own in row.answers.values() for each in own.points]
    telling = [each for each in points if each.weight <= Weight.LEAD or each.topic in ("failed", "corrected")]
    badges = dict.fromkeys(map(badge, sorted(telling, key=lambda each: each.weight)))
    return list(badges) or [badge(row.answers[Question.ALTERED].first)._replace(tone=Tone.MUTED)]


def about(row: TriageRow) -> str:
    found = (own.statement for question, own in row.answers.items() if in_brief(question, row))
    return _sentences(f"{row.label}  {row.path}", *dict.fromkeys(found), about_verdict(row))


def _has_rates(point: Point) -> bool:
    """The other methods' are too long for a tooltip."""
    return point.topic == "tests" and point.state in (State.FOUND, State.NOTHING_FOUND)


def _sentences(*sentences: str) -> str:
    return "\n".join(filter(None, sentences))
