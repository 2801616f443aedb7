"""What a case has recorded about the versions of its pictures. Nothing here reads a file."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from grainscope.case.review.notes import Judgement, Verdict
from grainscope.case.runs.current_results import same_region
from grainscope.case.storage.kinds import Bearing, RecordKind, declare
from grainscope.case.storage.ledger import Ledger, from_json, only
from grainscope.case.storage.records import Record
from grainscope.runtime.work import Progress
from grainscope.versions.result import Ground, Relation

if TYPE_CHECKING:
    from grainscope.case.case import Case


def _replay(case: "Case", record: Record, progress: Progress) -> Iterator[str]:
    from grainscope.case.versions.comparisons import (
        replay_comparison,  # A list of exhibits needs none of its libraries.
    )

    return replay_comparison(case, record, progress)


MEMBERSHIP = declare("version_link", RecordKind("a link between versions", automatic=True))
COMPARISON = declare("picture_comparison", RecordKind("a picture comparison", replay=_replay, automatic=True))
JUDGEMENT = declare("comparison_judgement", RecordKind("the judgement of a difference", Bearing.STATED))
INDEX = declare("version_index", RecordKind("the index of versions", Bearing.HOUSEKEEPING, automatic=True))
SEARCH = declare(
    "version_search", RecordKind("the search for versions", Bearing.HOUSEKEEPING, automatic=True, about_all=True)
)


@dataclass(frozen=True, slots=True)
class Pair:
    reference: int
    questioned: int
    embedded: str = ""
    """If the reference is a picture inside the questioned file, its key; both ids are then the same."""

    @classmethod
    def of(cls, key: str) -> "Pair":
        reference, questioned, embedded = key.split("/", 2)
        return cls(int(reference), int(questioned), embedded)

    @property
    def key(self) -> str:
        return f"{self.reference}/{self.questioned}/{self.embedded}"

    @property
    def reversed(self) -> "Pair":
        return self if self.embedded else Pair(self.questioned, self.reference)


@dataclass(frozen=True, slots=True)
class Outcome:
    """A recorded comparison in brief."""

    pair: Pair
    relation: Relation
    reference: str
    """What it is called: `E1`, or `the thumbnail inside E2`."""


@dataclass(frozen=True, slots=True)
class Difference:
    """One change, however many comparisons show it: either way round, or also against a picture inside the file."""

    pairs: tuple[Pair, ...]
    """Between two exhibits first."""
    reference: str
    """What the first pair's reference is called."""
    ground: Ground
    regions: int
    favoured: frozenset[str]
    """The sides of the first pair that some sign puts nearer the source."""
    verdict: Verdict | None
    """The latest judgement of any of the pairs; None while it is open."""
    judged: Pair
    """The pair under which that is kept."""

    @property
    def pair(self) -> Pair:
        return self.pairs[0]

    @property
    def judgement(self) -> Judgement:
        return self.verdict.status if self.verdict else Judgement.OPEN

    @property
    def stands(self) -> bool:
        """Whether the examiner has not dismissed it."""
        return self.judgement is not Judgement.DISMISSED


@dataclass(frozen=True, slots=True)
class VersionStanding:
    group: int | None = None
    """The id of its group's source."""
    role: str = ""
    """`source`, or the outcome of its comparison with the source; empty until there is one."""
    differs: bool = False
    """From any picture that it was compared with, and not dismissed."""
    compared_with: str = ""
    """The picture that it differs from; or else its source, once compared."""


def sources(ledger: Ledger, exhibits: Sequence[int] | None = None) -> dict[int, int]:
    """For each exhibit that is in a group, the group's source."""
    sql = "SELECT exhibit, json_extract(body, '$.source') FROM revisions WHERE kind = ? AND {} ORDER BY id"
    latest = dict(map(tuple, ledger.query(sql.format(_valid(exhibits)), [MEMBERSHIP])))
    return {exhibit: source for exhibit, source in latest.items() if source}


def group_of(ledger: Ledger, exhibit: int) -> list[int]:
    """Its group, the source first; empty if it has none."""
    every = sources(ledger) if sources(ledger, [exhibit]) else {}
    members = [each for each, source in every.items() if source == every[exhibit]]
    return sorted(members, key=lambda each: (each != every[exhibit], each))


def outcomes(ledger: Ledger, exhibits: Sequence[int] | None = None, either_side: bool = False) -> list[Outcome]:
    """The comparisons in which one of the exhibits is the questioned picture, or on either side."""
    sql = f"""SELECT key, json_extract(body, '$.result.outcome'), json_extract(body, '$.names[0]') FROM revisions
        WHERE kind = ? AND id IN ({_comparisons_of(exhibits, either_side)}) AND json_valid(body) ORDER BY id"""
    return [Outcome(Pair.of(key), Relation(relation), name) for key, relation, name in ledger.query(sql, [COMPARISON])]


def differences(ledger: Ledger, exhibits: Sequence[int] | None = None) -> list[Difference]:
    """Those that have one of the exhibits on either side."""
    found = _differing(ledger, exhibits)
    if exhibits is not None and (others := {each.questioned for each in found} - set(exhibits)):
        found |= {pair: body for pair, body in _differing(ledger, list(others)).items() if pair.embedded}
    changes: dict[Pair, list[Pair]] = {}
    for pair in sorted(found, key=lambda each: bool(each.embedded)):
        if pair.embedded:
            others_of_it = (each for each in changes if each.questioned == pair.questioned)
            twin = next((each for each in others_of_it if _overlap(found[each], found[pair])), pair)
        else:
            twin = pair.reversed if pair.reversed in changes else pair
        changes.setdefault(twin, []).append(pair)
    wanted = None if exhibits is None else set(exhibits)
    return [
        _difference(ledger, pairs, found[first])
        for first, pairs in changes.items()
        if wanted is None or wanted & {first.reference, first.questioned}
    ]


def difference_in(ledger: Ledger, pair: Pair) -> Difference | None:
    """The one that this pair's comparison shows."""
    return next((each for each in differences(ledger, [pair.questioned]) if pair in each.pairs), None)


def version_standings(
    ledger: Ledger, differing: Sequence[Difference], exhibits: Sequence[int] | None = None
) -> dict[int, VersionStanding]:
    """For the exhibits that are in a group or differ from something."""
    found = {
        exhibit: VersionStanding(source, "source" if source == exhibit else "")
        for exhibit, source in sources(ledger, exhibits).items()
    }
    for each in outcomes(ledger, exhibits):
        standing = found.get(exhibit := each.pair.questioned, VersionStanding())
        if each.pair == Pair(standing.group or 0, exhibit):
            found[exhibit] = replace(standing, role=each.relation.words, compared_with=each.reference)
    for one in differing:
        if one.stands and not (standing := found.get(exhibit := one.pair.questioned, VersionStanding())).differs:
            found[exhibit] = replace(standing, differs=True, compared_with=one.reference)
    return found


def _comparisons_of(exhibits: Sequence[int] | None, either_side: bool) -> str:
    """An SQL query for their ids. A key begins with the reference, so an index finds those too."""
    questioned = f"SELECT id FROM revisions WHERE kind = '{COMPARISON}' AND {only('exhibit', exhibits)}"
    if exhibits is None or not either_side:
        return questioned
    return f"""{questioned} UNION SELECT revisions.id FROM json_each('{json.dumps([*map(int, exhibits)])}') AS wanted
        CROSS JOIN revisions ON kind = '{COMPARISON}'
        AND revisions.key > value || '/' AND revisions.key < value || '0'"""


def _differing(ledger: Ledger, exhibits: Sequence[int] | None) -> dict[Pair, dict[str, Any]]:
    sql = f"""SELECT key, body FROM revisions WHERE id IN ({_comparisons_of(exhibits, True)})
        AND json_valid(body) AND json_extract(body, '$.result.outcome') = ? ORDER BY id"""
    return {Pair.of(key): from_json(body) for key, body in ledger.query(sql, [Relation.DIFFERS])}


def _overlap(*bodies: dict[str, Any]) -> bool:
    """Whether two comparisons outline the same place of their questioned picture."""
    ones, others = ([region["box"] for region in body["result"]["regions"]] for body in bodies)
    return any(same_region(one, other) for one in ones for other in others)


def _difference(ledger: Ledger, pairs: list[Pair], body: dict[str, Any]) -> Difference:
    rows = [(row["id"], pair, row) for pair in pairs for row in ledger.history(JUDGEMENT, pair.key)[-1:]]
    verdict, judged = None, pairs[0]
    if rows:
        _, judged, row = max(rows, key=lambda each: each[0])
        if (said := from_json(row["body"]))["status"] != Judgement.OPEN:
            verdict = Verdict(Judgement(said["status"]), said["reason"], row["time"], row["who"])
    result = body["result"]
    favoured = frozenset(sign["nearer"] for sign in result["signs"])
    return Difference(
        tuple(pairs), body["names"][0], Ground(result["ground"]), len(result["regions"]), favoured, verdict, judged
    )


def _valid(exhibits: Sequence[int] | None) -> str:
    """A damaged record must not keep the list from opening. Verification names it."""
    return f"{only('exhibit', exhibits)} AND json_valid(body)"
