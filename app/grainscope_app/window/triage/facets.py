"""What exhibits can be filtered by. A facet gives each exhibit any number of values, in the words that are shown."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from grainscope.case import Review, TriageRow
from grainscope.intake.kinds import Kind
from grainscope.model.outcome import Outcome
from grainscope.photo.observations import TOPICS
from grainscope_app.window.triage import wording

KINDS = {Kind.PHOTO: "Photos", Kind.VIDEO: "Videos", Kind.ICON: "Icons and stickers"}
FINDING, LEAD = "Has a finding", "Has a lead"
DIFFERS, HAS_VERSIONS, DUPLICATE = "Differs from a version", "Has versions", "Exact duplicate"
DECLARED, PATTERN = "Declared in the file", "Generator pattern"
NO_MATCH, NO_VERDICT = "Compared, no match", "No verdict yet"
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


def _singled_out(row: TriageRow) -> bool:
    by_a_test = row.findings or row.differs or row.declared_generated or row.generator_pattern or row.camera_matches
    return bool(by_a_test or row.verdict or row.notes or row.review is Review.FLAGGED)


OUTCOME = Facet(
    "Outcome",
    lambda row: [row.outcome.words.capitalize(), *_those((wording.CORRECTED, row.corrected))],
    [outcome.words.capitalize() for outcome in Outcome],
)
RARITY = Facet("Rarity", _rarities, (FINDING, LEAD, *_RARITIES))
VERSIONS = Facet(
    "Versions",
    lambda row: _those((DIFFERS, row.differs), (HAS_VERSIONS, row.version_group), (DUPLICATE, row.duplicate_of)),
    (DIFFERS, HAS_VERSIONS),
)
GENERATED = Facet("Generated", lambda row: _those((DECLARED, row.declared_generated), (PATTERN, row.generator_pattern)))
ORIGIN = Facet("Origin", lambda row: map(wording.origin, row.origins))
OBSERVATION = Facet(
    "Observations", lambda row: map(wording.observation, row.observation_keys), [*map(wording.observation, TOPICS)]
)
MATCH = Facet("Camera match", lambda row: row.camera_matches or _those((NO_MATCH, row.camera_compared)))
VERDICT = Facet("Verdict", lambda row: [row.verdict or NO_VERDICT])
SECOND_REVIEW = Facet("Second review", lambda row: filter(None, [wording.second_review(row)]))
REVIEW = Facet(
    "Your review",
    lambda row: [row.review.words.capitalize(), *_those(("Has notes", row.notes))],
    [each.words.capitalize() for each in (Review.FLAGGED, Review.REVIEWED, Review.UNREVIEWED)],
)
TAG = Facet("Tags", lambda row: row.tags)
KIND = Facet("Kind", lambda row: [KINDS[row.kind]], list(KINDS.values()))
CAMERA = Facet("Recorded camera", lambda row: filter(None, [row.camera]))
CONDITION = Facet("Condition", lambda row: [wording.condition(row)] if row.condition else [])
FOLDER = Facet("Folder", _folders, listed=False)
GROUP = Facet("Version group", lambda row: [str(row.version_group)] if row.version_group else [], listed=False)
NOTABLE = Facet("Singled out", lambda row: _those(("Yes", _singled_out(row))), listed=False)

FACETS = (
    *(OUTCOME, RARITY, VERSIONS, GENERATED, ORIGIN, OBSERVATION, MATCH, VERDICT, SECOND_REVIEW, REVIEW, TAG),
    *(KIND, CAMERA, CONDITION, FOLDER, GROUP, NOTABLE),
)
