"""Create a case, add photos, analyse them and list them."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grainscope.errors import GrainscopeError, SettingsError
from grainscope.runtime.text import counted
from grainscope.runtime.work import of_many
from grainscope_app.cli import options
from grainscope_app.cli.case.arguments import Folder, chosen
from grainscope_app.cli.terminal import complain, note, progress_bar, say

if TYPE_CHECKING:
    from grainscope.case import LeftOut, TriageRow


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
    sources: Annotated[list[Path], typer.Argument(metavar="IMAGE|FOLDER|CONTAINER...", show_default=False)],
    received_from: Annotated[str, typer.Option("--from", metavar="NAME", help="Who supplied the files.")] = "",
    code_page: Annotated[
        str, typer.Option(metavar="NAME", help="For names in old ZIP files, such as cp866, cp932 or gbk.")
    ] = "cp437",
) -> None:
    """Copy pictures and videos into the case, also out of archives, documents and mail.

    Every other file is recorded as left out. After an interruption, the same command carries on.
    """
    from grainscope.case import Case, Exhibit, add_files
    from grainscope.case.exhibits.intake import MOST_NAMED

    with Case.open(folder) as case:

        def added(exhibit: Exhibit) -> None:
            twin = f"  duplicate of {case.exhibits.get(exhibit.duplicate_of).label}" if exhibit.duplicate_of else ""
            say(f"{exhibit.label}  {exhibit.sha256}  {exhibit.name}{twin}")
            sys.stdout.flush()

        intake = add_files(case, sources, received_from, added=added, code_page=code_page)
    for file in intake.passed_over:
        note(f"skipped, {file.reason.words}: {file.source}")
    for exhibit, problem in intake.undecodable:
        complain(f"{exhibit.title} is kept as an exhibit, but cannot be analysed. {problem}")
    for file in intake.problems:
        complain(f"{file.source}: {file.statement}")
    for exhibit in intake.known[:MOST_NAMED]:
        note(f"already in the case as {exhibit.label}: {exhibit.source}")
    if intake.guessed_names:
        note(
            f"{counted(intake.guessed_names, 'name')} in ZIP files did not state a code page, and were read as "
            f"{code_page}. If they look wrong, give another with --code-page."
        )
    if intake.left_out or len(intake.known) > MOST_NAMED:
        note(intake.summary + " Those left out are listed by: case list --left-out" * bool(intake.left_out))
    if not (intake.added or intake.known or intake.problems):
        raise GrainscopeError("No image was found.")
    raise typer.Exit(int(bool(intake.problems or intake.undecodable)))


def frame(
    folder: Folder,
    video: Annotated[str, typer.Argument(metavar="VIDEO", help="Its label or file name.", show_default=False)],
    numbers: Annotated[list[int] | None, typer.Argument(metavar="[N]...", help="Frames, counted from 1.")] = None,
    at: Annotated[list[float] | None, typer.Option(metavar="SECONDS", min=0, help="The frame shown then.")] = None,
    track: Annotated[int, typer.Option(metavar="N", min=1, help="Which video track, such as a rear camera's.")] = 1,
    hidden: Annotated[bool, typer.Option("--hidden", help="Count among the frames that a trim hides.")] = False,
) -> None:
    """Make frames of a video exhibits; or, given none, describe the video and list its leads."""
    from grainscope.case import Case
    from grainscope.case.exhibits.carried_pictures import add_frame, opened_video
    from grainscope.case.videos.judgements import places
    from grainscope.case.videos.timelines import examined
    from grainscope.runtime.tables import aligned
    from grainscope.video.formats import clock

    with Case.open(folder, read_only=not (numbers or at)) as case:
        exhibit, *others = chosen(case, video)
        if others:
            raise SettingsError(f"{video} names more than one exhibit. Give one label, such as E1.")
        with opened_video(case, exhibit, track, hidden) as opened:
            wanted = [*(numbers or ()), *map(opened.shown_at, at or ())]
            times = {number: clock(opened.seconds(number)) for number in wanted}
            rows = [] if wanted else opened.rows()
        if rows and not hidden:
            rows += found.rows() if (found := examined(case, exhibit, track)) else []
            for each in (each for each in places(case, exhibit) if each.track == track):
                rows.append((each.label, each.words + f" ({each.status})" * bool(each.verdict)))
        for line in aligned(rows, 2) if rows else ():
            say(line)
        for number, time in times.items():
            made = add_frame(case, exhibit, number, track=track, hidden=hidden)
            say(f"{made.label}  {made.sha256}  {made.name}  at {time}")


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
    """Analyse the exhibits that have no result yet, and find their versions.

    It carries on where an earlier run stopped.
    """
    with progress_bar("Loading the tests"):
        from grainscope.case import Case, Question, Run, RunQueue, RunStatus
        from grainscope.case.examinations.registry import following_up
        from grainscope.case.triage import triage_rows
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
                say(f"{title}, by the tests: {(run.outcome or run.status).words}. {' '.join((run.reason, *remarks))}")
                sys.stdout.flush()

        with progress_bar("Analysing") as progress:
            runs = queue.work(of_many(progress, queue.size), finished, jobs)
        for examination in following_up() if exhibits is None else ():
            with progress_bar(examination.doing) as progress:
                examination.follow_up(case, progress, jobs)
        ran = {run.exhibit for run in runs}
        rows = triage_rows(case, sorted(ran.union(case.runs.pending(retry=True))))
        left = [row for row in rows if row.run and row.id not in ran and row.outcome is Outcome.FAILED]
        aside = [row for row in left if row.run and case.runs.get(row.run).status is RunStatus.SET_ASIDE]
    for row in rows:
        altered = row.answers[Question.ALTERED]
        if altered.first.matters and not row.findings and row.id in ran:
            say(f"{row.label} ({row.name}): {altered.statement}")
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
    left_out: Annotated[bool, typer.Option("--left-out", help="The files that were offered and not taken in.")] = False,
) -> None:
    """List the exhibits with their answers, or the files that were left out."""
    from grainscope.case import Case, Sources, triage_csv, triage_json
    from grainscope.case.exhibits.left_out import left_out_csv, left_out_json
    from grainscope.case.triage import with_hashes
    from grainscope.runtime.tables import aligned

    if as_json and as_csv:
        raise SettingsError("Choose --json or --csv, not both.")
    with Case.open(folder, read_only=True) as case:
        sources = Sources(case.ledger)
        rows, files = ([], sources.left_out()) if left_out else (case.triage(), [])
        rows = with_hashes(case, rows) if as_json or as_csv else rows
        for request in sources.unfinished():
            note(f"{request.warning} To carry on, add it again.")
    # Both forms spell out control characters themselves.
    if as_json:
        sys.stdout.buffer.write(f"{left_out_json(files) if left_out else triage_json(rows)}\n".encode())
    elif as_csv:
        sys.stdout.buffer.write((left_out_csv(files) if left_out else triage_csv(rows)).encode())
    else:
        table = _left_out_table(files) if left_out else _exhibit_table(rows)
        for line in aligned(table, len(table[0])):
            say(line)


def _left_out_table(files: "Sequence[LeftOut]") -> list[tuple[str, ...]]:
    rows = [(each.reason.words, each.bytes_words, each.sha256[:12], f"{each.path}  {each.detail}") for each in files]
    return [("Reason", "Bytes", "SHA-256", "Path"), *rows]


def _exhibit_table(rows: "Sequence[TriageRow]") -> list[tuple[str, ...]]:
    from grainscope.case import Question

    table: list[tuple[str, ...]] = [("Exhibit", *(each.capitalize() for each in Question), "SHA-256", "Path")]
    for row in rows:
        briefs = [
            "; ".join(filter(None, (each.brief, each.first.note, *(point.brief for point in each.further))))
            for each in row.answers.values()
        ]
        table.append((row.label, *briefs, row.sha256[:12], row.path))
    return table
