"""What files say of themselves: `grainscope case describe`, `case take-out` and `case trust`."""

from pathlib import Path
from typing import Annotated

import typer

from grainscope.errors import SettingsError
from grainscope_app.cli.case.arguments import As, Folder, OneExhibit, chosen, the_one, worked_on
from grainscope_app.cli.terminal import progress_bar, say


def describe(
    folder: Folder,
    exhibits: Annotated[
        str | None, typer.Option(metavar="A,B", help="These, by label or file name, however recently described.")
    ] = None,
    history: Annotated[
        bool, typer.Option("--history", help="Change nothing; print what each description of --exhibits said.")
    ] = False,
) -> None:
    """Describe anew the files that an earlier version of Grainscope described. What it said is kept."""
    from grainscope.case import Case
    from grainscope.case.exhibits.describing_anew import describe_anew, descriptions_of
    from grainscope.runtime.text import counted

    if history and not exhibits:
        raise SettingsError("--history needs --exhibits.")
    with Case.open(folder, read_only=history) as case:
        wanted = chosen(case, exhibits) if exhibits else None
        if not history:
            with progress_bar("Describing") as progress:
                changed = describe_anew(case, wanted, progress)
            say(f"{counted(len(changed), 'exhibit')} described anew.")
            return
        for exhibit in wanted or ():
            versions = descriptions_of(case, exhibit)
            for number, each in enumerate(versions, 1):
                say(f"{case.exhibits.get(exhibit).title}, description {number} of {len(versions)}")
                recorded = {"Camera": each.camera, "Software": each.software, "Date": each.date}
                lines = {"Problem": each.problem, **recorded, "Content Credentials": each.credentials}
                for name, text in (*lines.items(), *((one.title, one.statement) for one in each.observed)):
                    if text:
                        say(f"  {name}: {text}")


def take_out(
    folder: Folder,
    exhibit: OneExhibit,
    numbers: Annotated[list[int] | None, typer.Argument(metavar="[N]...", help="As listed, from 1.")] = None,
) -> None:
    """Make exhibits of pictures that a photo's file carries; or, given none, list them."""
    from grainscope.case import Case
    from grainscope.case.exhibits.describing_anew import add_carried
    from grainscope.photo.carried import carried
    from grainscope.runtime.text import counted

    with Case.open(folder, read_only=not numbers) as case:
        parent = case.exhibits.get(the_one(case, exhibit))
        inside = dict(enumerate(carried(case.exhibits.data(parent.id)), 1))
        if not inside.keys() >= set(numbers or ()):
            raise SettingsError(f"{parent.title} carries {counted(len(inside), 'other picture')}, numbered from 1.")
        for number in numbers or ():
            made = add_carried(case, parent.id, inside[number].key)
            say(f"{made.label}  {made.sha256}  {made.name}")
        if not numbers:
            for line in [f"{number}  {each.words}" for number, each in inside.items()] or ["It carries no other."]:
                say(line)


def trust(
    folder: Folder,
    exhibit: OneExhibit,
    trust_list: Annotated[Path, typer.Argument(metavar="LIST.pem", help="The certificates of trusted signers.")],
    person: As = "",
) -> None:
    """Check an exhibit's Content Credentials against a trust list, and record both."""
    from grainscope.case.examinations.history import check_against

    with worked_on(folder, person) as case:
        check = check_against(case, the_one(case, exhibit), trust_list)
    for line in (check.point.words, *(f"  {name}: {value}" for name, value in check.rows)):
        say(line)
