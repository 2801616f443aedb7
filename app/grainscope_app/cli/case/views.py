"""`grainscope case view`: bookmark a view of an exhibit for the report."""

import json
from dataclasses import replace
from typing import Annotated

import typer

from grainscope.errors import SettingsError
from grainscope_app.cli.case.arguments import As, AsJson, Comment, Folder, InReport, OneExhibit, box_from, the_one
from grainscope_app.cli.terminal import say


def view(
    folder: Folder,
    exhibit: OneExhibit,
    name: Annotated[
        str, typer.Argument(metavar="[VIEW]", help="spectrum, dct, ghosts, channels, bits, levels or bytes.")
    ] = "",
    options: Annotated[
        list[str] | None, typer.Argument(metavar="[OPTION=VALUE]...", help="Such as channel=red.")
    ] = None,
    box: Annotated[str, typer.Option(metavar="LEFT,TOP,WIDTH,HEIGHT", help="A selection, in upright pixels.")] = "",
    text: Comment = "",
    in_report: InReport = True,
    remove: Annotated[int | None, typer.Option(metavar="N", help="Remove the one with this number.")] = None,
    as_json: AsJson = False,
    person: As = "",
) -> None:
    """Bookmark a spectrum, JPEG ghosts or another view for the report, and list an exhibit's views."""
    from grainscope.case import Case
    from grainscope.case.examinations.views import Bookmark, bookmarks, save_bookmark
    from grainscope.views import DECIDES_NOTHING

    if not name and (box or text):
        raise SettingsError("Name the view, such as spectrum.")
    chosen = {key: value for key, _, value in (each.partition("=") for each in options or ())}
    with Case.open(folder, read_only=not name and remove is None) as case:
        case.people.work_as(person)
        own = the_one(case, exhibit)
        kept = bookmarks(case, own)
        if remove is not None and not 1 <= remove <= len(kept):
            raise SettingsError(f"{case.exhibits.get(own).title} has no view with the number {remove}.")
        if name:
            save_bookmark(case, Bookmark(own, name, box_from(box) if box else None, chosen, text.strip(), in_report))
        if remove is not None:
            save_bookmark(case, replace(kept[remove - 1], removed=True))
        kept = bookmarks(case, own)
        words = [each.sheet(photo).words for photo in ([case.exhibits.photo(own)] if kept else ()) for each in kept]
    if as_json:
        keys = "view", "box", "options", "text", "in_report"
        rows = [
            {key: getattr(each, key) for key in keys} | {"statement": said}
            for each, said in zip(kept, words, strict=True)
        ]
        print(json.dumps(rows, indent=2))
        return
    for number, (each, said) in enumerate(zip(kept, words, strict=True), 1):
        say(f"{number}  {each.title}. {each.settings}. {said} {DECIDES_NOTHING}")
    if not kept:
        say("No view is bookmarked.")
