"""What leaves a case, and how it is checked."""

import getpass
import os
import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from grainscope_app.cli import options
from grainscope_app.cli.case.arguments import As, Folder, chosen, worked_on
from grainscope_app.cli.terminal import note, progress_bar, say

PASSWORD_VARIABLE = "GRAINSCOPE_KEY_PASSWORD"


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


def report(
    folder: Folder,
    out: Annotated[Path, typer.Option(metavar="FILE.pdf")],
    exhibits: Annotated[
        str | None, typer.Option(metavar="A,B", help="Those to set out in full, by label or file name.")
    ] = None,
    sign: Annotated[
        Path | None,
        typer.Option(metavar="KEY.p12", help=f"Sign it. The password is asked for, or read from {PASSWORD_VARIABLE}."),
    ] = None,
    final: Annotated[bool, typer.Option("--final", help="Issue it as final. Otherwise it is marked draft.")] = False,
    paper: Annotated[Paper | None, typer.Option(case_sensitive=False)] = None,
    no_pictures: Annotated[bool, typer.Option("--no-pictures", help="Leave out every picture.")] = False,
    gps: Annotated[bool, typer.Option("--gps", help="Print GPS positions.")] = False,
    accounts: Annotated[bool, typer.Option("--accounts", help="Print the computer accounts that were used.")] = False,
    stages: Annotated[bool, typer.Option("--stages", help="Print residual and pattern for every exhibit.")] = False,
    statement: Annotated[bool, typer.Option("--statement", help="Only the statement, without the annex.")] = False,
    person: As = "",
) -> None:
    """Write the report as PDF/A-3b, and keep a copy in the case."""
    from grainscope.case import open_items
    from grainscope.report import export_report, load_key

    with worked_on(folder, person) as case:
        saved = case.reporting.choices()
        choices = replace(
            saved,
            exhibits=saved.exhibits if exhibits is None else tuple(chosen(case, exhibits)),
            paper=paper.value if paper else saved.paper,
            pictures=saved.pictures and not no_pictures,
            gps=gps,
            accounts=accounts,
            stages=saved.stages or stages,
            annex=not statement,
        )
        key = load_key(sign, _password(sign)) if sign else None
        withheld: list[str] = []
        with progress_bar("Writing the report") as progress:
            sha256 = export_report(case, out, choices, final, key, progress, withheld.append)
        for words in withheld:
            note(f"{words} Look at each, and then use `case release`.")
        for item in open_items(case) if final else ():
            note(f"still open: {item.words}")
        if case.read_only:
            note(f"The report is a draft, and is not recorded in the case. {case.read_only}")
    say(f"{sha256}  {out}")


def pack(folder: Folder, out: Annotated[Path, typer.Option(metavar="FILE.zip")], person: As = "") -> None:
    """Write the hand-over: the whole case, never redacted, as a zipped BagIt bag."""
    from grainscope.case.handover import bag

    with worked_on(folder, person) as case, progress_bar("Packing") as progress:
        say(f"{bag.pack(case, out, progress)}  {out}")
    note("The bag is not redacted: it holds every original, note and GPS position.")


def verify(
    path: Annotated[Path, typer.Argument(metavar="CASE|FILE.zip", show_default=False)],
    replay: Annotated[bool, typer.Option("--replay", help="Also compute each result again, and compare.")] = False,
    log_hash: Annotated[str, typer.Option(metavar="HASH", help="From a report: it must be in the log.")] = "",
    container: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also check the exhibits that came out of this archive, document or mail."),
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Check originals, results, notes, reports and the log, and name whatever has changed."""
    from grainscope.case.handover.checking import check_path
    from grainscope.case.handover.replay import replay_summary

    with progress_bar("Verifying") as progress:
        check = check_path(path, replay, progress, jobs, log_hash, container or ())
    for line in (*check.integrity.problems, *check.integrity.remarks):
        say(line)
    say(check.integrity.summary)
    for checked in check.containers:
        for line in (*checked.problems, checked.statement):
            say(line)
    if check.replayed is not None:
        for each in check.replayed:
            say(each.statement)
        say(replay_summary(check.replayed))
    elif replay:
        note("Nothing was replayed, since the case is not as it was recorded.")
    raise typer.Exit(int(not check.holds))


def log(folder: Folder) -> None:
    """Print the log: who did what, and when."""
    from grainscope.case import Case

    with Case.open(folder, read_only=True) as case:
        clock_faults = case.log.clock_faults()
        for entry in case.log.entries():
            if entry.id in clock_faults:
                say(f"       {clock_faults[entry.id]}")
            say(f"{entry.id:>5}  {entry.time} (local {entry.utc_offset})  {entry.who}  {entry.summary}")
        say(f"The log ends in {case.log.head()[1]}")


def _password(key: Path) -> str:
    if (password := os.environ.get(PASSWORD_VARIABLE)) is not None:
        return password
    if sys.stdin.isatty():
        return getpass.getpass(f"Password for {key.name}: ")
    return sys.stdin.readline().rstrip("\r\n")
