"""What a case has recorded about the versions of its pictures. Nothing here reads a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grainscope.case.review.notes import Judgement
from grainscope.case.storage.ledger import Ledger, only
from grainscope.versions.result import Relation

MEMBERSHIP, COMPARISON, JUDGEMENT = "version_link", "picture_comparison", "comparison_judgement"
"""Kinds of record."""


@dataclass(frozen=True, slots=True)
class Pair:
    reference: int
    questioned: int
    embedded: str = ""
    """If the reference is a picture inside the questioned file, its key; both ids are then the same."""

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
    judgement: Judgement

    @property
    def stands(self) -> bool:
        """Whether it is a difference that the examiner has not dismissed."""
        return self.relation is Relation.DIFFERS and self.judgement is not Judgement.DISMISSED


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


def outcomes(ledger: Ledger, questioned: Sequence[int] | None = None) -> list[Outcome]:
    sql = f"""SELECT exhibit, json_extract(body, '$.reference'), json_extract(body, '$.embedded'),
        json_extract(body, '$.result.outcome'), json_extract(body, '$.names[0]'),
        (SELECT json_extract(body, '$.status') FROM revisions
            WHERE kind = ? AND key = made.key AND json_valid(body) ORDER BY id DESC LIMIT 1)
    FROM revisions AS made WHERE kind = ? AND {_valid(questioned)} ORDER BY id"""
    return [
        Outcome(Pair(reference, exhibit, embedded), Relation(relation), name, Judgement(status or Judgement.OPEN))
        for exhibit, reference, embedded, relation, name, status in ledger.query(sql, [JUDGEMENT, COMPARISON])
    ]


def version_standings(ledger: Ledger, exhibits: Sequence[int] | None = None) -> dict[int, VersionStanding]:
    """For the exhibits that are in a group or differ from something."""
    found = {
        exhibit: VersionStanding(source, "source" if source == exhibit else "")
        for exhibit, source in sources(ledger, exhibits).items()
    }
    for each in outcomes(ledger, exhibits):
        exhibit = each.pair.questioned
        standing = found.get(exhibit, VersionStanding())
        if each.pair == Pair(standing.group or 0, exhibit):
            name = standing.compared_with or each.reference
            found[exhibit] = standing = replace(standing, role=each.relation.words, compared_with=name)
        if each.stands:
            found[exhibit] = replace(standing, differs=True, compared_with=each.reference)
    return found


def _valid(exhibits: Sequence[int] | None) -> str:
    """A damaged record must not keep the list from opening. Verification names it."""
    return f"{only('exhibit', exhibits)} AND json_valid(body)"
