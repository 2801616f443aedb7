"""What the examiner enters."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from grainscope.errors import SettingsError
from grainscope.runtime.text import read_text
from grainscope_app.cli.case.arguments import As, Exhibits, Folder, box_from, chosen, worked_on
from grainscope_app.cli.terminal import say


def details(
    folder: Folder,
    number: Annotated[str | None, typer.Option(metavar="N")] = None,
    examiner: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    organisation: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
) -> None:
    """Show the case's details, or change them."""
    from grainscope.case import Case

    given = {"number": number, "examiner": examiner, "organisation": organisation, "title": title}
    changes = {name: text for name, text in given.items() if text is not None}
    with Case.open(folder, read_only=not changes) as case:
        case.set_details(replace(case.details(), **changes))
        for name, text in vars(case.details()).items():
            say(f"{name}: {text}")


def custody(
    folder: Folder,
    released_by: Annotated[str, typer.Option("--from", metavar="NAME", help="Who released it.")],
    received_by: Annotated[str, typer.Option("--to", metavar="NAME", help="Who received it.")],
    when: Annotated[str, typer.Option(metavar="TIME", help="When the hand-over took place.")],
    purpose: Annotated[str, typer.Option(metavar="TEXT")] = "",
    exhibits: Annotated[str | None, typer.Option(metavar="A,B", help="By default, the whole case.")] = None,
    person: As = "",
) -> None:
    """Record a hand-over in the chain of custody."""
    from grainscope.case import Custody

    with worked_on(folder, person) as case:
        for exhibit in [None] if exhibits is None else chosen(case, exhibits):
            case.exhibits.add_custody(exhibit, Custody(when, released_by, received_by, purpose))
    say("Recorded the hand-over.")


def note(
    folder: Folder,
    exhibits: Exhibits,
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    in_report: Annotated[bool, typer.Option("--in-report", help="Print it in reports.")] = False,
    person: As = "",
) -> None:
    """Add a note to exhibits."""
    from grainscope.case import Note

    if not text.strip():
        raise SettingsError("The note is empty.")
    with worked_on(folder, person) as case:
        for exhibit in chosen(case, exhibits):
            case.notes.save(Note(exhibit, text=text, in_report=in_report))
            say(f"Noted on {case.exhibits.get(exhibit).title}.")


def write(
    folder: Folder,
    part: Annotated[
        str,
        typer.Argument(
            metavar="PART",
            help="conclusions, qualifications, request, propositions, opinion, limitations, review or declaration.",
        ),
    ],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Plain text in UTF-8.")],
    exhibits: Annotated[str | None, typer.Option(metavar="A,B", help="For an opinion on these exhibits.")] = None,
    person: As = "",
) -> None:
    """Set one of the examiner's parts of the report. Its earlier text stays in the case's history."""
    from grainscope.case import WriteUp

    parts = list(vars(WriteUp())) if exhibits is None else ["opinion"]
    if part not in parts:
        raise SettingsError(f"The part must be {', '.join(parts)}; not {part}.")
    text = read_text(file)
    with worked_on(folder, person) as case:
        if exhibits is None:
            case.reporting.set_write_up(replace(case.reporting.write_up(), **{part: text}))
        for exhibit in [] if exhibits is None else chosen(case, exhibits):
            case.reporting.set_opinion(exhibit, text)
    say(f"Saved the {part}.")


def redact(
    folder: Folder,
    exhibits: Exhibits,
    boxes: Annotated[
        list[str] | None, typer.Argument(metavar="[LEFT,TOP,WIDTH,HEIGHT]...", help="In pixels of the upright photo.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="First lift the earlier redactions.")] = False,
) -> None:
    """Remove areas of exhibits from every picture in reports, and list their redactions."""
    from grainscope.case import Case

    added = [box_from(text) for text in boxes or ()]
    with Case.open(folder) as case:
        rows = [case.triage(exhibit)[0] for exhibit in chosen(case, exhibits)]
        for row in rows:
            if added and not row.width:
                raise SettingsError(f"{row.label} cannot be read, so no report shows a picture of it.")
            if any(left >= row.width or top >= row.height for left, top, _, _ in added):
                raise SettingsError(f"An area lies outside {row.label}, which is {row.width} × {row.height} pixels.")
        for row in rows:
            areas = list(dict.fromkeys([*(() if clear else case.reporting.redactions(row.id)), *added]))
            case.reporting.set_redactions(row.id, areas)
            say(f"{row.label} ({row.name}): {' '.join(','.join(map(str, box)) for box in areas) or 'nothing'} redacted")


def release(
    folder: Folder,
    exhibits: Exhibits,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Withhold them again.")] = False,
    person: As = "",
) -> None:
    """Let reports print pictures that are related to a redacted one. First redact whatever they must not show."""
    with worked_on(folder, person) as case:
        for exhibit in chosen(case, exhibits):
            case.reporting.release(exhibit, not withdraw)
            say(f"{case.exhibits.get(exhibit).title} is {'not ' * withdraw}released.")
