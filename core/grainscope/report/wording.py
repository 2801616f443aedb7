"""Phrases that several parts of a report share."""

from collections.abc import Iterable

from grainscope.case import Point, State, Weight
from grainscope.model.outcome import Outcome
from grainscope.registry import NAMES, detector
from grainscope.report.typesetting import Content


def badge(outcome: Outcome) -> Content:
    return {"key": outcome.value, "words": outcome_words(outcome)}


def point_badge(point: Point) -> Content:
    """Only what is a finding looks like one."""
    found = "inconsistent" if point.weight is Weight.FINDING else "found"
    return {"key": found if point.state is State.FOUND else point.state.value, "words": point.brief}


def outcome_words(outcome: Outcome) -> str:
    return "not analysed" if outcome is Outcome.PENDING else outcome.words


def title_of(name: str) -> str:
    """A stored result may name a test that this version no longer has."""
    return detector(name).title if name in NAMES else name


def share(part: int, whole: int) -> str:
    return "under 0.1%" if part * 1000 < whole else f"{part / whole:.1%}"


def label_ranges(labels: Iterable[str]) -> str:
    """`E1 to E4, E7`, from labels in the order of intake."""
    stretches: list[list[str]] = []
    for label in labels:
        if stretches and label == f"{stretches[-1][-1][0]}{int(stretches[-1][-1][1:]) + 1}":
            stretches[-1].append(label)
        else:
            stretches.append([label])
    return ", ".join(f"{each[0]} to {each[-1]}" if len(each) > 2 else ", ".join(each) for each in stretches)
