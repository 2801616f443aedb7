"""Arguments that several case commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.errors import SettingsError

if TYPE_CHECKING:
    from grainscope.case import Case

Folder = Annotated[Path, typer.Argument(metavar="CASE", help="The case's folder.", show_default=False)]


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
