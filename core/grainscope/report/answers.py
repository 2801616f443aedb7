"""The library's answers as a report shows them. No word of theirs is composed here."""

from collections.abc import Iterable, Sequence

from grainscope.case import Point, State
from grainscope.report.blocks import Block, once
from grainscope.report.typesetting import Content
from grainscope.report.wording import point_badge


def answers(points: Iterable[Point], with_rates: bool = False, in_brief: Sequence[tuple[str, str]] = ()) -> Block:
    """A point that answers two questions is printed once. `in_brief` has further questions, answered briefly."""
    merged: dict[str, Content] = {}
    for each in points:
        own = merged.setdefault(each.sentence, shown(each, with_rates) | {"questions": []})
        own["questions"].append(each.question.words)
    return {"kind": "answers", "points": list(merged.values()), "in_brief": list(in_brief)}


def shown(point: Point, with_rates: bool = False) -> Content:
    rated = with_rates and point.state in (State.FOUND, State.NOTHING_FOUND)
    return {
        "badge": point_badge(point),
        "sentence": point.sentence,
        "caveat": once(point.caveat, "See the caution on page {}." * point.matters) if point.caveat else None,
        "rates": once(point.rates(), "See page {}.") if rated else None,
    }
