"""What the marks mean, in the words of the window, the command line and the report."""

from collections.abc import Sequence
from enum import StrEnum

from grainscope.shadows.geometry import Pair, Solution

AGREEING, CONFLICTING, REGION = "#ffd23f", "#ff4d6d", "#3ddcff"
"""The colours of a pair, of one in the conflicting set, and of where the light can be."""


class Kind(StrEnum):
    SHADOWS = "shadows"
    REFLECTIONS = "reflections"

    @property
    def ends(self) -> tuple[str, str]:
        """What a pair's start and end lie on."""
        return ("shadow", "object") if self is Kind.SHADOWS else ("object", "reflection")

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
    words = _result(kind, len(pairs) - len(idle), solution)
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


def _numbered(places: Sequence[int], joint: str = "and") -> str:
    *others, last = (str(place + 1) for place in places)
    return f"pair{'s' * (joint == 'and')} {', '.join(others)} {joint} {last}" if others else f"pair {last}"
