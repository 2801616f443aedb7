"""`grainscope demo`."""

from pathlib import Path
from typing import Annotated

import typer

from grainscope.runtime.work import part
from grainscope_app.cli.terminal import note, progress_bar, say
from grainscope_app.cli.window import has_display, window


def demo(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Gets the case and its report. By default, a temporary folder.")
    ] = None,
    show: Annotated[bool, typer.Option("--window/--no-window", help="Open the case, if there is a display.")] = True,
) -> None:
    """Generate a sample case, analyse it, write its report, and open it."""
    from tempfile import mkdtemp

    from grainscope.case import Case
    from grainscope.demo import DETAILS, fill_demo_case
    from grainscope.report import export_report
    from grainscope.results.files import new_folder
    from grainscope.runtime.outputs import check_folder

    note("Generating photos and examining them. The first run also compiles the tests, which takes a while.")
    check_folder(place := (out or Path(mkdtemp(prefix="grainscope-"))).absolute())
    folder = new_folder(place, "demo-case")
    report = folder.with_name(f"{folder.name}.pdf")
    with Case.create(folder, DETAILS) as case:
        with progress_bar("Demo") as progress:
            fill_demo_case(case, part(progress, 0, 0.7))
            export_report(case, report, progress=part(progress, 0.7, 1))
        for row in case.triage():
            altered, *others = (each.first for each in row.answers.values())
            briefs = dict.fromkeys(each.brief for each in (altered, *(each for each in others if each.matters)))
            say(f"{row.label} {row.name}: {'; '.join(briefs)}")
    say(f"Case:   {folder}")
    say(f"Report: {report}")
    if show and has_display():
        window([folder])
    elif show:
        note("There is no display, so the window was not opened.")
