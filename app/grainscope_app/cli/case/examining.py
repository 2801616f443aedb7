"""Create a case, add photos, analyse them and list them."""

import sys
from typing import Annotated

import typer

from grainscope.errors import GrainscopeError, SettingsError
from grainscope.runtime.text import counted
from grainscope_app.cli import options
from grainscope_app.cli.case.arguments import Folder, chosen
from grainscope_app.cli.terminal import complain, note, say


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


def add(
    folder: Folder,
    sources: options.Photos,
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
    from grainscope.decision.error_rates import expected_false_alarms
    from grainscope.model.outcome import Outcome

    settings = options.settings_from(detectors, block_size, denoiser)
    with Case.open(folder) as case:
        queue = RunQueue(case)
        queue.add(case.runs.pending(retry) if exhibits is None else chosen(case, exhibits), settings)

        def finished(run: Run) -> None:
            title = case.exhibits.get(run.exhibit).title
            if run.outcome is Outcome.FAILED:
                complain(f"{title}: {run.reason}")
            else:
                remarks = case.runs.analysis(run, maps=False).remarks if run.has_result else ()
                say(f"{title}: {(run.outcome or run.status).words}. {' '.join((run.reason, *remarks))}")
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


def list_exhibits(
    folder: Folder,
    as_json: Annotated[bool, typer.Option("--json", help="A list of objects.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="A table for a spreadsheet.")] = False,
) -> None:
    """List the exhibits with their outcomes."""
    from grainscope.case import Case, triage_csv, triage_json
    from grainscope.runtime.tables import aligned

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
