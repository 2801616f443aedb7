"""What is known of an exhibit, question by question: as lines of badges, and in sentences for a tooltip."""

from PySide6.QtCore import Qt

from grainscope.case import Review, ReviewState, TriageRow
from grainscope.case.runs.rates import edits_found_words
from grainscope.decision.corrections import CORRECTED
from grainscope.intake.kinds import Kind
from grainscope.model.outcome import Outcome
from grainscope.photo.origin.names import label as origin_label
from grainscope.runtime.text import counted
from grainscope_app.window.triage import wording
from grainscope_app.window.triage.badges import Badge, Line, Tone
from grainscope_app.window.widgets.icons import OUTCOME_ICONS

_DIFFERS = Badge("Differs", Tone.FINDING)
_DECLARED, _PATTERN = Badge("Declared", Tone.NOTICE, "sparkles"), Badge("Pattern", Tone.NOTICE, "sparkles")
_DATES_CONFLICT = Badge(wording.observation("date_conflict"), Tone.NOTICE)
_RUN_AGAIN = Badge("Run again", Tone.NOTICE, "refresh-cw")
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


def outcome(row: TriageRow) -> Badge:
    words, symbol = row.outcome.words.capitalize(), OUTCOME_ICONS[row.outcome]
    tones = {Outcome.INCONSISTENT: Tone.FINDING, Outcome.FAILED: Tone.NOTICE, Outcome.NOTHING_FOUND: Tone.TEXT}
    return Badge(words, tones.get(row.outcome, Tone.MUTED), symbol)


def altered(row: TriageRow) -> list[Line]:
    """`Nothing found` is never shown without how many tests applied."""
    first = [outcome(row)]
    if row.outcome is Outcome.NOTHING_FOUND:
        first = [first[0]._replace(text=f"Nothing found ({row.tests_applied} of {row.tests_tried})", icon="")]
    if row.corrected:
        return [first, [_RUN_AGAIN]]
    rarity = [Badge(f"rarity {row.rarity.words}", Tone.MUTED)] if row.rarity and (row.findings or row.leads) else []
    found = row.edits_found
    worth = [Badge(f"finds {found.count / found.of:.0%} of edits", Tone.MUTED)] if found else []
    return [first, _leads(row) + rarity or worth]


def about_alteration(row: TriageRow) -> str:
    return _sentences(
        row.reason,
        edits_found_words(row.edits_found) if row.outcome is Outcome.NOTHING_FOUND else "",
        f"The strongest finding rests on: {row.strongest}." if row.findings else "",
        f"{counted(row.leads, 'lead')}: where to look first, and no finding." if row.leads else "",
        row.rarity.sentence if row.rarity else "",
        "The method has since been corrected. Run it again." if row.corrected else "",
    )


def versions(row: TriageRow) -> list[Line]:
    standing = [Badge(row.version.capitalize(), Tone.MUTED)] if row.version else []
    if row.duplicate_of:
        standing = [Badge(f"Copy of {row.duplicate_of}", Tone.MUTED)]
    return [[_DIFFERS] if row.differs else standing]


def about_versions(row: TriageRow) -> str:
    return _sentences(
        f"Its content differs from {row.compared_with}." if row.differs else "",
        f"No local difference from {row.compared_with} was found." if row.version == "same" else "",
        "The other versions of this picture are compared with this one." if row.version == "source" else "",
        f"The file is byte for byte that of {row.duplicate_of}." if row.duplicate_of else "",
        "Press G to list this picture's versions." if row.version_group else "",
    )


def generated(row: TriageRow) -> list[Line]:
    """Empty where there is no sign: that does not show that a picture was not generated."""
    return [[_DECLARED] * row.declared_generated, [_PATTERN] * bool(row.generator_pattern)]


def about_generation(row: TriageRow) -> str:
    patterns = {
        True: "Its pixels bear the pattern of an image generator. Upscalers and “enhance” tools leave it too.",
        False: "The generator pattern was not seen. That does not show that a camera took it.",
        None: "The generator pattern could not be tested.",
    }
    declared = "The file declares that it was generated, whole or in part." if row.declared_generated else ""
    return _sentences(declared, patterns[row.generator_pattern] if row.run else "")


def history(row: TriageRow) -> list[Line]:
    """A declaration has a column of its own, and most files on a phone name no camera."""
    remarks = [key for key in row.observation_keys if key not in ("generated", "no_camera")]
    return [
        [Badge(wording.origin(key), Tone.FACT) for key in row.origins],
        [Badge(wording.observation(key), Tone.NOTICE) for key in remarks],
    ]


def about_history(row: TriageRow) -> str:
    origins = " or ".join(map(origin_label, row.origins))
    return _sentences(
        f"The file is built as {origins} writes." if origins else "",
        *row.observations,
        f"It records the date {row.date}." if row.date else "",
    )


def date(row: TriageRow) -> list[Line]:
    day, _, time = row.dated.partition(" ")
    below = time[:8] if row.date or not day else "in its name"
    return [[Badge(text, tone)] for text, tone in ((day, Tone.TEXT), (below, Tone.MUTED)) if text]


def camera(row: TriageRow) -> list[Line]:
    unmatched = [Badge("No match", Tone.FACT)] * row.camera_compared
    return [_matches(row) or unmatched, [Badge(row.camera, Tone.MUTED)] if row.camera else []]


def about_camera(row: TriageRow) -> str:
    return _sentences(
        *(f"Its sensor noise matches the fingerprint “{each}”." for each in row.camera_matches),
        "It matches no fingerprint, which excludes no camera."
        if row.camera_compared and not row.camera_matches
        else "",
        f"The file names its camera as {row.camera}." if row.camera else "",
    )


def verdict(row: TriageRow) -> list[Line]:
    """It has both lines to itself: cut short, one level of a scale reads like its opposite."""
    return [[Badge(row.verdict)]] if row.verdict else []


def about_verdict(row: TriageRow) -> str:
    return _sentences(f"Verdict: {row.verdict}" if row.verdict else "", wording.second_review(row))


def altered_in_brief(row: TriageRow) -> Line:
    return [badge for line in altered(row) for badge in line if badge.tone is not Tone.MUTED] or [outcome(row)]


def versions_in_brief(row: TriageRow) -> Line:
    if row.differs:
        return [_DIFFERS._replace(text=f"Differs from {row.compared_with}")]
    words = {"source": "Source of versions", "same": f"Same as {row.compared_with}"}.get(row.version, "Has versions")
    return [Badge(words, Tone.FACT, "layers")] if row.version_group else []


def generated_in_brief(row: TriageRow) -> Line:
    declared, pattern = _DECLARED._replace(text="Declared as generated"), _PATTERN._replace(text="Generator pattern")
    return [declared] * row.declared_generated + [pattern] * bool(row.generator_pattern)


def history_in_brief(row: TriageRow) -> Line:
    origins, remarks = history(row)
    return [*remarks[:2], *origins[:1], *([Badge(row.date[:10], Tone.MUTED)] if row.date else [])]


def camera_in_brief(row: TriageRow) -> Line:
    return _matches(row) or [Badge("No camera match", Tone.FACT)] * row.camera_compared


def headlines(row: TriageRow) -> Line:
    """For one line under a thumbnail: what stands out, or else the outcome."""
    signs = [_RUN_AGAIN] * row.corrected + [_DIFFERS] * row.differs
    signs += [_DECLARED] * row.declared_generated + [_PATTERN] * bool(row.generator_pattern)
    signs += _leads(row) + [_DATES_CONFLICT] * ("date_conflict" in row.observation_keys) + _matches(row)
    if row.outcome in (Outcome.INCONSISTENT, Outcome.FAILED):
        return [outcome(row)._replace(icon=""), *signs]
    return signs or [altered(row)[0][0]._replace(tone=Tone.MUTED)]


def about(row: TriageRow) -> str:
    parts = about_alteration(row), about_history(row), about_camera(row), about_verdict(row)
    return _sentences(f"{row.label}  {row.path}", *parts)


def _leads(row: TriageRow) -> list[Badge]:
    shown = row.leads and not row.findings
    return [Badge("Lead" if row.leads == 1 else f"{row.leads} leads", Tone.LEAD)] if shown else []


def _matches(row: TriageRow) -> list[Badge]:
    """A match by a method that proved wrong must not pass for one."""
    outdated = Badge("Match again", Tone.NOTICE, "refresh-cw")
    return [outdated if CORRECTED in each else Badge(each, Tone.MATCH, "camera") for each in row.camera_matches]


def _sentences(*sentences: str) -> str:
    return "\n".join(filter(None, sentences))
