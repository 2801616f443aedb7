"""`grainscope error-rates`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from grainscope.errors import SettingsError
from grainscope_app.cli import options
from grainscope_app.cli.terminal import complain, note, progress_bar, say


def error_rates(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets error_rates.json and files.csv.")],
    sources: Annotated[list[Path] | None, typer.Argument(metavar="[IMAGE|FOLDER...]", show_default=False)] = None,
    sets: Annotated[
        list[Path] | None, typer.Option("--set", metavar="SET", help="A set as for evaluate, to count too. Repeatable.")
    ] = None,
    scenarios: Annotated[
        str,
        typer.Option(metavar="A,B|all|none", help="From developed, lossless, resaved, messenger, lifelike and sent."),
    ] = "all",
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Decides the scripted edits.")] = 0,
    corpus: Annotated[str, typer.Option(metavar="TEXT", help="How the table describes the photos.")] = "",
    keep: Annotated[bool, typer.Option("--keep", help="Keep the forgeries, as sets in DIR/scenarios.")] = False,
    jobs: options.Jobs = None,
) -> None:
    """Measure how often the tests are wrong on your own untouched photos, and on scripted edits of them."""
    from grainscope.evaluation.measuring import measure
    from grainscope.evaluation.outputs import prepare
    from grainscope.evaluation.scenarios import SCENARIOS
    from grainscope.evaluation.sets import read_sets

    names = list(dict.fromkeys(scenarios.lower().replace(" ", "").split(",")))
    names = list(SCENARIOS) if names == ["all"] else [] if names == ["none"] else names
    if unknown := [name for name in names if name not in SCENARIOS]:
        raise SettingsError(f"There is no scenario called {unknown[0]!r}. Choose from {', '.join(SCENARIOS)}.")
    if not sources and not sets:
        raise SettingsError("Give untouched photos, or a set with --set.")
    photos = options.photos_in(sources) if sources else []
    truth_sets = read_sets(sets or [])
    prepare(out, "error_rates.json", {"corpus", "rows"}, "files.csv", *["scenarios"] * keep)
    with progress_bar("Measuring") as progress:
        measured = measure(photos, truth_sets, names, seed, out / "scenarios" if keep else None, jobs, progress)
    replace(measured, corpus=corpus or measured.corpus).write(out)
    for line in measured.text_table():
        say(line)
    for remark in measured.remarks:
        note(remark)
    for problem in measured.problems:
        complain(problem)
    note(f"Counted in source photos. The table, and the result for each file, are in {out}.")
    raise typer.Exit(int(bool(measured.problems)))
