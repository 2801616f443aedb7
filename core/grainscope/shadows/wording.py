"""What the marks mean, in the words of the window, the command line and the report."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from math import dist

from grainscope.shadows import perspective
from grainscope.shadows.geometry import Pair, Solution
from grainscope.shadows.perspective import Estimate, Line


class Kind(StrEnum):
    SHADOWS = "shadows"
    REFLECTIONS = "reflections"
    RULER = "ruler"

    @property
    def ends(self) -> tuple[str, str]:
        """What a pair's start and end lie on."""
        named = {Kind.SHADOWS: ("shadow", "object"), Kind.REFLECTIONS: ("object", "reflection")}
        return named.get(self, ("start", "end"))

    @property
    def cause(self) -> str:
        return "light" if self is Kind.SHADOWS else "flat mirror"

    @property
    def innocent_causes(self) -> tuple[str, ...]:
        scene = (
            "The scene had more than one light, or a broad one such as a window."
            if self is Kind.SHADOWS
            else "The mirror, glass or water is not flat, or there is more than one."
        )
        return (
            scene,
            "A pair joins points that do not belong together, or its uncertainty is too small.",
            "The lens bends straight lines, or the photo is a panorama or was joined from several exposures.",
        )


def statement(kind: Kind, pairs: Sequence[Pair], solution: Solution) -> str:
    idle = [index for index, pair in enumerate(pairs) if not pair.has_direction]
    words = _measured(pairs) if kind is Kind.RULER else _result(kind, len(pairs) - len(idle), solution)
    return f"{words} Left out, since the two circles touch: {_numbered(idle)}." if idle else words


def _result(kind: Kind, pairs: int, solution: Solution) -> str:
    if pairs < 2:
        return "At least two pairs are needed, and three or more make a useful test."
    if solution.conflict:
        smallest = _numbered(solution.conflict)
        words = f"No single {kind.cause} fits the {pairs} pairs. A smallest set that conflicts is {smallest}."
        if solution.removable and pairs > 2:
            words += f" Without {_numbered(solution.removable, 'or')}, the rest agree."
        return words
    place = {(True, False): " in front of the camera", (False, True): " behind the camera"}
    where = place.get(solution[:2], ", in front of the camera or behind it,") if kind is Kind.SHADOWS else ""
    weak = " Two pairs nearly always agree, so this shows little." if pairs == 2 else ""
    return f"One {kind.cause}{where} fits the {pairs} pairs. That does not show that the photo is unaltered.{weak}"


def _measured(pairs: Sequence[Pair]) -> str:
    found = perspective.measure(tuple(pairs))
    said = [
        f"The lines marked “{role.words}” do not meet in one point: they are not parallel, or the lens bends them."
        for role in found.astray
    ]
    said += [f"Upright {index + 1} is {_metres(height)} high." for index, height in found.heights.items()]
    if found.camera:
        said.append(f"The camera was {_metres(found.camera)} above the ground.")
    elif not found.astray and any(pair.role != Line.LENGTH for pair in pairs):
        said.append(f"For heights, mark {' and '.join(_lacking(pairs)) or 'longer lines, further apart'}.")
    for index, pair in enumerate(pairs):
        if pair.role == Line.LENGTH:
            true = (
                f", or {_metres(found.lengths[index])} if both face the camera at one distance"
                if index in found.lengths
                else ""
            )
            said.append(f"Line {index + 1} is {dist(pair.start, pair.end):,.0f} ± {sum(pair.radii):.0f} pixels{true}.")
    return " ".join(said) or "Nothing is marked."


def _lacking(pairs: Sequence[Pair]) -> Iterator[str]:
    for role in perspective.DIRECTIONS:
        if (more := 2 - sum(pair.role == role and pair.has_direction for pair in pairs)) > 0:
            yield f"{more} more “{role.words}”"
    if not any(pair.role == Line.UPRIGHT and pair.metres for pair in pairs):
        yield "one upright's known height"


def _metres(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} m ({estimate.low:.2f} to {estimate.high:.2f})"


def _numbered(places: Sequence[int], joint: str = "and") -> str:
    *others, last = (str(place + 1) for place in places)
    return f"pair{'s' * (joint == 'and')} {', '.join(others)} {joint} {last}" if others else f"pair {last}"
