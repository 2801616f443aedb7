"""`grainscope case shadows`: the examiner's constructions on shadows and reflections."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.errors import SettingsError
from grainscope_app.cli.case.arguments import As, Folder, OneExhibit, the_one
from grainscope_app.cli.terminal import say

if TYPE_CHECKING:
    from grainscope.shadows.geometry import Pair


def shadows(
    folder: Folder,
    exhibit: OneExhibit,
    pairs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[X,Y,RADIUS:X,Y,RADIUS]...",
            help="A point on a shadow, then the point that casts it, each with its uncertainty; in upright pixels.",
        ),
    ] = None,
    reflections: Annotated[
        bool, typer.Option("--reflections", help="Each pair is an object, then its image in one flat mirror.")
    ] = False,
    text: Annotated[str, typer.Option(metavar="TEXT", help="The examiner's comment.")] = "",
    in_report: Annotated[bool, typer.Option(help="Print it in reports.")] = True,
    remove: Annotated[int | None, typer.Option(metavar="N", help="Remove the one with this number.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list with one object for each.")] = False,
    person: As = "",
) -> None:
    """Test whether marked shadows fit one light, or reflections one mirror, and list an exhibit's marks."""
    from grainscope.case import Case
    from grainscope.case.examinations.shadows import Construction, constructions, save_construction, titled
    from grainscope.shadows.wording import Kind

    marked = tuple(map(_pair, pairs or ()))
    if len(marked) < 2 and (marked or text or reflections):
        raise SettingsError("Give at least two pairs.")
    with Case.open(folder, read_only=not marked and remove is None) as case:
        case.people.work_as(person)
        own = the_one(case, exhibit)
        kept = constructions(case, own)
        if remove is not None and not 1 <= remove <= len(kept):
            raise SettingsError(f"{case.exhibits.get(own).title} has no marks with the number {remove}.")
        if marked:
            kind = Kind.REFLECTIONS if reflections else Kind.SHADOWS
            save_construction(case, Construction(own, kind, marked, text.strip(), in_report))
        if remove is not None:
            save_construction(case, replace(kept[remove - 1], removed=True))
        found = titled(constructions(case, own))
    if as_json:
        rows = [
            {"title": title, "kind": each.kind, "pairs": [pair._asdict() for pair in each.pairs], "text": each.text}
            | {"in_front": each.solution.in_front, "behind": each.solution.behind, "statement": each.statement}
            | {"conflict": [index + 1 for index in each.solution.conflict]}
            for title, each in found.items()
        ]
        print(json.dumps(rows, indent=2))
    else:
        for line in [f"{title}: {each.statement}" for title, each in found.items()] or ["Nothing is marked."]:
            say(line)


def _pair(text: str) -> "Pair":
    from grainscope.shadows.geometry import Pair

    try:
        (x, y, radius), (end_x, end_y, end_radius) = (map(float, end.split(",")) for end in text.split(":"))
    except ValueError:
        raise SettingsError(f"A pair is X,Y,RADIUS:X,Y,RADIUS, such as 410,620,4:300,210,3; not {text}.") from None
    return Pair((x, y), (end_x, end_y), radius, end_radius)
