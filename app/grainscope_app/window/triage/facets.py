"""What exhibits can be filtered by. A facet gives each exhibit any number of values, in the words that are shown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from grainscope.case import Question, Review, State, TriageRow, Weight
from grainscope.case.examinations.hash_lists import Listing
from grainscope.intake.kinds import Kind
from grainscope.photo.observations import TOPICS
from grainscope_app.window.triage import wording

KINDS = {Kind.PHOTO: "Photos", Kind.VIDEO: "Videos", Kind.ICON: "Icons and stickers"}
FINDING, LEAD = "Has a finding", "Has a lead"
DIFFERS, HAS_VERSIONS, DUPLICATE = "Differs from a version", "Has versions", "Exact duplicate"
NO_VERDICT, KNOWN = "No verdict yet", "Known"
MAX_DEPTH = 32  # Of the folder tree. A name in an archive can have thousands of parts.
_RARITIES = {f"1 in {odds:,} or rarer": odds for odds in (1000, 100, 20)}


@dataclass(frozen=True, eq=False)
class Facet:
    title: str
    values: Callable[[TriageRow], Iterable[str]]
    order: Sequence[str] = ()
    """Values that come first, in this order. The others follow by the alphabet."""
    listed: bool = True
    """Whether the side panel offers it, and typed words are looked for in it."""


Choice = tuple[Facet, str]


def _those(*facts: tuple[str, object]) -> list[str]:
    return [value for value, holds in facts if holds]


def _rarities(row: TriageRow) -> list[str]:
    """ "None of 300" is known to be rarer than 1 in 100, but not than 1 in 1,000."""
    rarity = row.rarity
    reached = [name for name, odds in _RARITIES.items() if rarity and max(rarity.as_strong, 1) * odds <= rarity.photos]
    return _those((FINDING, row.findings), (LEAD, row.leads)) + reached


def _folders(row: TriageRow) -> Iterable[str]:
    """Its folder, and all above that. Each begins with a slash."""
    return accumulate(f"/{name}" for name in row.path.split("/")[:-1][:MAX_DEPTH])


def _briefs(question: Question, row: TriageRow, topic: str = "") -> list[str]:
    """The badges of an answer that has been examined; with `topic`, only those of it."""
    own = row.answers[question]
    points = (each for each in own.points if each.topic == topic) if topic else (own.first, *own.further)
    return [*dict.fromkeys(each.brief for each in points if each.state is not State.NOT_EXAMINED)]


def _altered(row: TriageRow) -> list[str]:
    first = row.answers[Question.ALTERED].first
    brief = DIFFERS if first.topic == "difference" and first.matters else first.brief
    return [brief, *_those((wording.CORRECTED, row.corrected))]


def _versions(row: TriageRow) -> list[str]:
    differs = row.answers[Question.VERSION].first.weight is Weight.FINDING
    return _those((DIFFERS, differs), (HAS_VERSIONS, row.version_group), (DUPLICATE, row.duplicate_of))


def _observations(row: TriageRow) -> list[str]:
    points = row.answers[Question.HISTORY].points
    return [
        *dict.fromkeys(
            each.brief for each in points if each.state is State.FOUND and each.topic not in ("origin", *Listing)
        )
    ]


def _singled_out(row: TriageRow) -> bool:
    by_a_test = any(each.first.matters for each in row.answers.values())
    return bool(by_a_test or row.verdicts or row.notes or row.review is Review.FLAGGED)


OUTCOME = Facet("Altered", _altered, ["Inconsistent", DIFFERS, "Failed", "Nothing found", "Not testable"])
RARITY = Facet("How unusual", _rarities, (FINDING, LEAD, *_RARITIES))
VERSIONS = Facet("Versions", _versions, (DIFFERS, HAS_VERSIONS))
GENERATED = Facet("Generated", partial(_briefs, Question.GENERATED))
ORIGIN = Facet("Origin", partial(_briefs, Question.HISTORY, topic="origin"))
OBSERVATION = Facet("Observations", _observations, [*TOPICS.values()])
MATCH = Facet("Camera match", partial(_briefs, Question.CAMERA))
VERDICT = Facet("Verdict", lambda row: {each.level for each in row.verdicts.values()} or [NO_VERDICT])
SECOND_REVIEW = Facet("Second review", lambda row: filter(None, [wording.second_review(row)]))
REVIEW = Facet(
    "Your review",
    lambda row: [row.review.words.capitalize(), *_those(("Has notes", row.notes))],
    [each.words.capitalize() for each in (Review.FLAGGED, Review.REVIEWED, Review.UNREVIEWED)],
)
HASH_LIST = Facet("Hash lists", lambda row: [row.hash_list.capitalize()] * bool(row.hash_list), ("Notable", KNOWN))
TAG = Facet("Tags", lambda row: row.tags)
KIND = Facet("Kind", lambda row: [KINDS[row.kind]], list(KINDS.values()))
CAMERA = Facet("Recorded camera", lambda row: filter(None, [row.camera]))
CONDITION = Facet("Condition", lambda row: [wording.condition(row)] if row.condition else [])
FOLDER = Facet("Folder", _folders, listed=False)
GROUP = Facet("Version group", lambda row: [str(row.version_group)] if row.version_group else [], listed=False)
NOTABLE = Facet("Singled out", lambda row: _those(("Yes", _singled_out(row))), listed=False)

FACETS = (
    *(OUTCOME, HASH_LIST, RARITY, VERSIONS, GENERATED, ORIGIN, OBSERVATION, MATCH, VERDICT, SECOND_REVIEW, REVIEW, TAG),
    *(KIND, CAMERA, CONDITION, FOLDER, GROUP, NOTABLE),
)
