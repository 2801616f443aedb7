"""`grainscope case shadows`, `ruler` and `sun`: the examiner's constructions."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from grainscope.errors import SettingsError
from grainscope_app.cli.case.arguments import As, AsJson, Comment, Folder, InReport, OneExhibit, the_one, worked_on
from grainscope_app.cli.terminal import say

if TYPE_CHECKING:
    from grainscope.case import Case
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
    text: Comment = "",
    in_report: InReport = True,
    remove: Annotated[int | None, typer.Option(metavar="N", help="Remove the one with this number.")] = None,
    as_json: AsJson = False,
    person: As = "",
) -> None:
    """Test whether marked shadows fit one light, or reflections one mirror, and list an exhibit's marks."""
    from grainscope.case import Case
    from grainscope.case.examinations.shadows import Construction, constructions, save_construction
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
        _list(case, own, as_json)


def ruler(
    folder: Folder,
    exhibit: OneExhibit,
    lines: Annotated[
        list[str],
        typer.Argument(
            metavar="LINE=X,Y,RADIUS:X,Y,RADIUS[=METRES]...",
            help="LINE is along or across (level edges), upright (foot, then top) or length. METRES if it is known.",
        ),
    ],
    text: Comment = "",
    in_report: InReport = True,
    as_json: AsJson = False,
    person: As = "",
) -> None:
    """Measure lengths, and heights from vanishing lines and one known height."""
    from grainscope.case.examinations.shadows import Construction, save_construction
    from grainscope.shadows.wording import Kind

    marked = tuple(map(_line, lines))
    with worked_on(folder, person) as case:
        own = the_one(case, exhibit)
        save_construction(case, Construction(own, Kind.RULER, marked, text.strip(), in_report))
        _list(case, own, as_json)


def sun(
    folder: Folder,
    exhibit: OneExhibit,
    time: Annotated[str | None, typer.Option(help="With its zone, such as '2024-06-01 14:30+02:00'.")] = None,
    latitude: Annotated[float | None, typer.Option(help="Degrees north.")] = None,
    longitude: Annotated[float | None, typer.Option(help="Degrees east.")] = None,
    focal: Annotated[float | None, typer.Option(help="Millimetres, as for 35 mm film.")] = None,
    tilt: Annotated[float | None, typer.Option(help="Degrees upwards; else from a ruler's horizon.")] = None,
    tilt_error: Annotated[float | None, typer.Option(help="Degrees; 5 unless given.")] = None,
    heading: Annotated[float | None, typer.Option(help="Degrees clockwise from north.")] = None,
    heading_error: Annotated[float | None, typer.Option(help="Degrees; 30 unless given.")] = None,
    as_json: AsJson = False,
    person: As = "",
) -> None:
    """Set the sun's position against an exhibit's latest marked shadows. What is not given comes from the file."""
    from grainscope.case.examinations.shadows import Construction, constructions, save_construction
    from grainscope.shadows.sun import Sighting, completed, recorded
    from grainscope.shadows.wording import Kind

    values = time, latitude, longitude, focal, tilt, tilt_error, heading, heading_error
    given: dict[str, Any] = {
        name: each for name, each in zip(Sighting._fields, values, strict=True) if each is not None
    }
    with worked_on(folder, person) as case:
        own = the_one(case, exhibit)
        latest, photo = {each.kind: each for each in constructions(case, own)}, case.exhibits.photo(own)
        lines = latest[Kind.RULER].pairs if Kind.RULER in latest else ()
        sighting = completed(recorded(photo.data, photo.upright_shape)._replace(**given), photo.upright_shape, lines)
        save_construction(case, replace(latest.get(Kind.SHADOWS, Construction(own)), sighting=sighting))
        _list(case, own, as_json)


def _list(case: "Case", exhibit: int, as_json: bool) -> None:
    from grainscope.case.examinations.shadows import constructions, titled

    described = case.exhibits.description(exhibit)
    shape = (described.height, described.width) if described else (0, 0)
    rows = [
        {"title": title, "kind": each.kind, "pairs": [pair._asdict() for pair in each.pairs], "text": each.text}
        | {"in_front": each.solution.in_front, "behind": each.solution.behind, "statement": each.statement}
        | {"conflict": [index + 1 for index in each.solution.conflict], "sun": each.sun_words(shape)}
        for title, each in titled(constructions(case, exhibit)).items()
    ]
    if as_json:
        print(json.dumps(rows, indent=2))
    else:
        for line in ["{title}: {statement} {sun}".format(**row).strip() for row in rows] or ["Nothing is marked."]:
            say(line)


def _line(text: str) -> "Pair":
    role, _, rest = text.partition("=")
    ends, _, metres = rest.partition("=")
    try:
        return _pair(ends or text)._replace(role=role, metres=float(metres or 0))
    except ValueError:
        raise SettingsError(f"A known length is a number of metres, such as 2.1; not {metres}.") from None


def _pair(text: str) -> "Pair":
    from grainscope.shadows.geometry import Pair

    try:
        (x, y, radius), (end_x, end_y, end_radius) = (map(float, end.split(",")) for end in text.split(":"))
    except ValueError:
        raise SettingsError(f"A pair is X,Y,RADIUS:X,Y,RADIUS, such as 410,620,4:300,210,3; not {text}.") from None
    return Pair((x, y), (end_x, end_y), radius, end_radius)
