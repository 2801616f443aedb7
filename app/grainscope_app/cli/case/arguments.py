"""Arguments that several case commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.errors import SettingsError

if TYPE_CHECKING:
    from grainscope.case import Case, Run

Folder = Annotated[Path, typer.Argument(metavar="CASE", help="The case's folder.", show_default=False)]
Exhibits = Annotated[str, typer.Argument(metavar="EXHIBITS", help="Labels or file names, with commas between.")]
OneExhibit = Annotated[str, typer.Argument(metavar="EXHIBIT", help="A label or a file name.")]
As = Annotated[str, typer.Option("--as", metavar="NAME", help="Work under this name, and not the case's examiner's.")]
RunNumber = Annotated[
    int | None, typer.Option("--run", metavar="N", help="The exhibit's run that has the region, if not the one shown.")
]


class QuestionKey(StrEnum):
    ALTERED = "altered"
    VERSION = "version"
    GENERATED = "generated"
    HISTORY = "history"
    CAMERA = "camera"


Comment = Annotated[str, typer.Option(metavar="TEXT", help="The examiner's comment.")]
InReport = Annotated[bool, typer.Option(help="Print it in reports.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print a list with one object for each.")]
OnQuestion = Annotated[QuestionKey, typer.Option("--question", case_sensitive=False, help="What the verdict is on.")]


@contextmanager
def worked_on(folder: Path, person: str) -> Iterator["Case"]:
    from grainscope.case import Case

    with Case.open(folder) as case:
        case.people.work_as(person)
        yield case


def chosen(case: "Case", names: str) -> list[int]:
    """A file name may hold commas itself, so the whole text is tried first."""
    found = case.exhibits.named(names)
    for name in [] if found else filter(None, map(str.strip, names.split(","))):
        if not (named := case.exhibits.named(name)):
            raise SettingsError(f"The case has no exhibit {name}. Give a label, such as E1, or a file name.")
        found += named
    if not found:
        raise SettingsError("Name at least one exhibit.")
    return list(dict.fromkeys(exhibit.id for exhibit in found))


def the_one(case: "Case", name: str) -> int:
    found = chosen(case, name)
    if len(found) > 1:
        raise SettingsError(
            f"Give one label: {name} names {', '.join(case.exhibits.get(each).label for each in found)}."
        )
    return found[0]


def run_of(case: "Case", exhibit: int, number: int | None) -> "Run":
    """The exhibit's run with this number; or, given None, the one that accounts for its outcome."""
    runs = (
        [case.runs.current(exhibit)]
        if number is None
        else [run for run in case.runs.of(exhibit) if run.number == number]
    )
    if not runs or runs[0] is None:
        raise SettingsError(
            f"{case.exhibits.get(exhibit).title} has no {'result' if number is None else f'run {number}'}."
        )
    return runs[0]


def box_from(text: str) -> tuple[int, int, int, int]:
    numbers = [int(each) if each.strip().isdecimal() and len(each) < 10 else -1 for each in text.split(",")]
    if len(numbers) != 4 or min(numbers[:2]) < 0 or min(numbers[2:]) < 1:
        raise SettingsError(f"An area is four whole numbers, LEFT,TOP,WIDTH,HEIGHT; not {text}.")
    return numbers[0], numbers[1], numbers[2], numbers[3]
