"""`grainscope case ...`."""

import getpass
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.errors import GrainscopeError, SettingsError
from grainscope.text import counted
from grainscope_app.cli import options
from grainscope_app.cli.terminal import complain, note, progress_bar, say

if TYPE_CHECKING:
    from grainscope.case import Case

PASSWORD_VARIABLE = "GRAINSCOPE_KEY_PASSWORD"

app = typer.Typer(help="Keep photos in a case, analyse them, report, hand over and verify.", rich_markup_mode=None)

Folder = Annotated[Path, typer.Argument(metavar="CASE", help="The case's folder.", show_default=False)]


class Paper(StrEnum):
    A4 = "a4"
    LETTER = "letter"


@app.command()
def new(
    folder: Folder,
    number: Annotated[str, typer.Option(metavar="N", help="The case number.")] = "",
    examiner: Annotated[str, typer.Option(metavar="NAME")] = "",
    organisation: Annotated[str, typer.Option(metavar="NAME")] = "",
    title: Annotated[str, typer.Option(metavar="TEXT")] = "",
) -> None:
    """Create a case in a new or empty folder."""
    from grainscope.case import Case, Details

    Case.create(folder, Details(number, title, organisation, examiner)).close()
    say(f"Created the case {folder}")


@app.command()
def add(
    folder: Folder,
    sources: Annotated[list[Path], typer.Argument(metavar="IMAGE|FOLDER...", show_default=False)],
    received_from: Annotated[str, typer.Option("--from", metavar="NAME", help="Who supplied the files.")] = "",
) -> None:
    """Copy photos into the case, and record their hashes and origin."""
    from grainscope.case import Case, Exhibit, add_files

    with Case.open(folder) as case:
        unreadable = []

        def added(exhibit: Exhibit) -> None:
            twin = f"  duplicate of {case.exhibits.get(exhibit.duplicate_of).label}" if exhibit.duplicate_of else ""
            say(f"{exhibit.label}  {exhibit.sha256}  {exhibit.name}{twin}")
            sys.stdout.flush()
            if (description := case.exhibits.description(exhibit.id)) and description.problem:
                unreadable.append(exhibit)
                complain(f"{exhibit.title} is kept as an exhibit, but cannot be analysed. {description.problem}")

        intake = add_files(case, sources, received_from, added=added)
    for path in intake.skipped:
        note(f"skipped, not an image: {path}")
    for exhibit in intake.known:
        note(f"already in the case as {exhibit.label}: {exhibit.source}")
    for path, why in intake.failed:
        complain(f"{path}: {why}")
    if not (intake.added or intake.known or intake.failed):
        raise GrainscopeError("No image was found.")
    raise typer.Exit(int(bool(intake.failed or unreadable)))


@app.command()
def run(
    folder: Folder,
    retry: Annotated[bool, typer.Option("--retry", help="Also run those that failed or were set aside.")] = False,
    exhibits: Annotated[
        str | None, typer.Option(metavar="A,B", help="Run these, by label or file name, even if they have a result.")
    ] = None,
    detectors: options.Detectors = options.DEFAULT_DETECTORS,
    block_size: options.BlockSize = "auto",
    denoiser: options.Denoiser = "tv",
    jobs: options.Jobs = None,
) -> None:
    """Analyse the exhibits that have no result yet. It carries on where an earlier run stopped."""
    from grainscope.case import Case, Run, RunQueue, RunStatus
    from grainscope.error_rates import expected_false_alarms
    from grainscope.outcome import Outcome

    settings = options.settings_from(detectors, block_size, denoiser)
    with Case.open(folder) as case:
        queue = RunQueue(case)
        queue.add(case.runs.pending(retry) if exhibits is None else _chosen(case, exhibits), settings)

        def finished(run: Run) -> None:
            title = case.exhibits.get(run.exhibit).title
            if run.outcome is Outcome.FAILED:
                complain(f"{title}: {run.reason}")
            else:
                say(f"{title}: {(run.outcome or run.status).words}. {run.reason}")
                sys.stdout.flush()

        runs = queue.work(finished=finished, jobs=jobs)
        ran = {run.exhibit for run in runs}
        rows = case.triage()
        left = [row for row in rows if row.run and row.id not in ran and row.outcome is Outcome.FAILED]
        aside = [row for row in left if row.run and case.runs.get(row.run).status is RunStatus.SET_ASIDE]
    for row in aside:
        complain(f"{row.label} ({row.name}): {row.reason}")
    if left:
        note(f"{counted(len(left), 'exhibit')} failed or set aside earlier can be run again with --retry.")
    elif not runs:
        note("No exhibit is waiting to be analysed.")
    conditions = [row.condition for row in rows if row.id in ran and row.condition and row.tests_applied]
    if len(conditions) > 1:
        note(expected_false_alarms(conditions))
    raise typer.Exit(int(bool(aside) or any(run.outcome is Outcome.FAILED for run in runs)))


@app.command("list")
def list_exhibits(
    folder: Folder,
    as_json: Annotated[bool, typer.Option("--json", help="A list of objects.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="A table for a spreadsheet.")] = False,
) -> None:
    """List the exhibits with their outcomes."""
    from grainscope.case import Case, triage_csv, triage_json
    from grainscope.tables import aligned

    if as_json and as_csv:
        raise SettingsError("Choose --json or --csv, not both.")
    with Case.open(folder, read_only=True) as case:
        rows = case.triage()
    if as_json or as_csv:
        # Both forms spell out control characters themselves.
        sys.stdout.buffer.write((f"{triage_json(rows)}\n" if as_json else triage_csv(rows)).encode())
        return
    table = [("Exhibit", "Outcome", "Tests", "Condition", "SHA-256", "Name")]
    for row in rows:
        tests = f"{row.tests_applied} of {row.tests_tried}" if row.tests_tried else ""
        condition = row.condition.words if row.condition else ""
        table.append((row.label, row.outcome.words, tests, condition, row.sha256[:12], row.name))
    for line in aligned(table, len(table[0])):
        say(line)


@app.command()
def log(folder: Folder) -> None:
    """Print the log: who did what, and when."""
    from grainscope.case import Case

    with Case.open(folder, read_only=True) as case:
        for entry in case.log.entries():
            say(f"{entry.id:>5}  {entry.time} (local {entry.utc_offset})  {entry.who}  {entry.summary}")
        say(f"The log ends in {case.log.head()[1]}")


@app.command()
def custody(
    folder: Folder,
    released_by: Annotated[str, typer.Option("--from", metavar="NAME", help="Who released it.")],
    received_by: Annotated[str, typer.Option("--to", metavar="NAME", help="Who received it.")],
    when: Annotated[str, typer.Option(metavar="TIME", help="When the hand-over took place.")],
    purpose: Annotated[str, typer.Option(metavar="TEXT")] = "",
    exhibits: Annotated[str | None, typer.Option(metavar="A,B", help="By default, the whole case.")] = None,
) -> None:
    """Record a hand-over in the chain of custody."""
    from grainscope.case import Case, Custody

    with Case.open(folder) as case:
        for exhibit in [None] if exhibits is None else _chosen(case, exhibits):
            case.exhibits.add_custody(exhibit, Custody(when, released_by, received_by, purpose))
    say("Recorded the hand-over.")


@app.command()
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
) -> None:
    """Write the report as PDF/A-3b, and keep a copy in the case. The examiner's text is written in the window."""
    from dataclasses import replace

    from grainscope.case import Case
    from grainscope.report import export_report, load_key

    with Case.open(folder) as case:
        saved = case.reporting.choices()
        choices = replace(
            saved,
            exhibits=saved.exhibits if exhibits is None else tuple(_chosen(case, exhibits)),
            paper=paper.value if paper else saved.paper,
            pictures=saved.pictures and not no_pictures,
            gps=gps,
        )
        key = load_key(sign, _password(sign)) if sign else None
        with progress_bar("Writing the report") as progress:
            sha256 = export_report(case, out, choices, final=final, key=key, progress=progress)
        if case.read_only:
            note(f"The report is a draft, and is not recorded in the case. {case.read_only}")
    say(f"{sha256}  {out}")


@app.command()
def pack(folder: Folder, out: Annotated[Path, typer.Option(metavar="FILE.zip")]) -> None:
    """Write the hand-over: the whole case, never redacted, as a zipped BagIt bag."""
    from grainscope.case import Case, bag

    with Case.open(folder) as case, progress_bar("Packing") as progress:
        say(f"{bag.pack(case, out, progress)}  {out}")
    note("The bag is not redacted: it holds every original, note and GPS position.")


@app.command()
def verify(
    path: Annotated[Path, typer.Argument(metavar="CASE|FILE.zip", show_default=False)],
    replay: Annotated[bool, typer.Option("--replay", help="Also compute each result again, and compare.")] = False,
    log_hash: Annotated[str, typer.Option(metavar="HASH", help="From a report: it must be in the log.")] = "",
    jobs: options.Jobs = None,
) -> None:
    """Check originals, results, notes, reports and the log, and name whatever has changed."""
    from grainscope.case.checking import check_path
    from grainscope.case.replay import replay_summary

    with progress_bar("Verifying") as progress:
        check = check_path(path, replay, progress, jobs, log_hash)
    for problem in check.integrity.problems:
        say(problem)
    say(check.integrity.summary)
    if check.replayed is not None:
        for each in check.replayed:
            say(each.statement)
        say(replay_summary(check.replayed))
    elif replay:
        note("Nothing was replayed, since the case is not as it was recorded.")
    raise typer.Exit(int(not check.holds))


def _chosen(case: "Case", names: str) -> list[int]:
    """A file name may hold commas itself, so the whole text is tried first."""
    found = case.exhibits.named(names)
    for name in [] if found else filter(None, map(str.strip, names.split(","))):
        if not (named := case.exhibits.named(name)):
            raise SettingsError(f"The case has no exhibit {name}. Give a label, such as E1, or a file name.")
        found += named
    return list(dict.fromkeys(exhibit.id for exhibit in found))


def _password(key: Path) -> str:
    if (password := os.environ.get(PASSWORD_VARIABLE)) is not None:
        return password
    if sys.stdin.isatty():
        return getpass.getpass(f"Password for {key.name}: ")
    return sys.stdin.readline().rstrip("\r\n")
