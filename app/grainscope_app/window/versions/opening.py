"""Which two pictures Compare opens on, and which others it offers."""

from collections.abc import Sequence
from typing import NamedTuple

from grainscope.case import Case
from grainscope.case.versions import links
from grainscope.case.versions.links import Pair
from grainscope_app.window.triage.model import Exhibits

NEIGHBOURS = 100
"""On each side, in triage's order. A list of all exhibits would take too long to fill, and to read."""


class Opening(NamedTuple):
    pair: Pair
    runs: tuple[int | None, int | None] = None, None


def opening(case: Case, selected: Sequence[int], exhibits: Exhibits) -> Opening:
    """Two selected exhibits. Or, of one: what it differs from, its last two runs, its source, or its neighbour."""
    first = selected[0]
    group = links.group_of(case.ledger, first)
    if len(selected) > 1:
        pair = Pair(first, selected[1])
        made = {each.pair for each in links.outcomes(case.ledger, selected[:2])}
        return Opening(pair.reversed if pair.reversed in made else pair)
    differing = [each.pair for each in links.differences(case.ledger, [first]) if each.stands]
    if best := sorted(differing, key=lambda pair: (bool(pair.embedded), pair.questioned != first)):
        return Opening(best[0])
    runs = [run.id for run in case.runs.of(first) if run.has_result]
    if len(runs) > 1:
        return Opening(Pair(first, first), (runs[-2], runs[-1]))
    if group:
        return Opening(Pair(group[0], group[1] if first == group[0] else first))
    ids = list(exhibits.rows)
    return Opening(Pair(first, ids[(ids.index(first) + 1) % len(ids)]))


def offered(case: Case, pair: Pair, exhibits: Exhibits) -> list[tuple[int, str]]:
    """Exhibits, each with its words: the versions of the pair first, then the selected, then the neighbours."""
    listed = [row.id for row in exhibits.listed()]
    place = listed.index(pair.questioned) if pair.questioned in listed else 0
    near = listed[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]
    group = links.group_of(case.ledger, pair.questioned)
    ids = dict.fromkeys([*group, pair.reference, pair.questioned, *exhibits.selected()[:NEIGHBOURS], *near])
    roles = dict.fromkeys(group, "  (version)") | dict.fromkeys(group[:1], "  (source)")
    rows = (exhibits.rows[each] for each in ids if each in exhibits.rows)
    return [(row.id, f"{row.label}  {row.name}{roles.get(row.id, '')}") for row in rows]
