"""`grainscope case hashes` and `case places`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from grainscope.runtime.text import counted
from grainscope_app.cli.case.arguments import Folder
from grainscope_app.cli.terminal import note, progress_bar, say


class ListingName(StrEnum):
    KNOWN = "known"
    NOTABLE = "notable"


def hashes(
    folder: Folder,
    hash_list: Annotated[Path, typer.Argument(metavar="LIST", help="Plain text, CSV or Project VIC's JSON.")],
    listing: Annotated[ListingName, typer.Option("--as", case_sensitive=False, help="What the list's files are.")],
) -> None:
    """Mark the exhibits whose MD5, SHA-1 or SHA-256 is on a list."""
    from grainscope.case import Case
    from grainscope.case.examinations.hash_lists import Listing, apply_list

    with Case.open(folder) as case:
        with progress_bar("Reading the list") as progress:
            facts = apply_list(case, hash_list, Listing(listing), progress).facts
        for exhibit, _, category in facts["matches"]:
            say(f"{case.exhibits.get(exhibit).title}: {listing}" + f", category {category}" * bool(category))
    note(f"{counted(len(facts['matches']), 'exhibit')} found among {facts['hashes']:,} hashes.")


def places(
    folder: Folder, out: Annotated[Path, typer.Option(metavar="FILE.kml|FILE.geojson|FILE.csv", show_default=False)]
) -> None:
    """Export the positions that the exhibits record, for a map."""
    from grainscope.case import Case
    from grainscope.case.handover.places import export_places

    with Case.open(folder) as case:
        count = export_places(case, case.triage(), out)
    say(f"Wrote the positions of {counted(count, 'exhibit')} to {out}")
