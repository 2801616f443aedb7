"""`grainscope evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from grainscope.errors import SettingsError
from grainscope_app.cli import options
from grainscope_app.cli.terminal import complain, note, progress_bar, say


def evaluate(
    sets: Annotated[list[Path], typer.Argument(metavar="SET...", show_default=False)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets the tables and figures.")],
    detectors: options.Detectors = options.DEFAULT_DETECTORS,
    block_sizes: Annotated[
        str, typer.Option(metavar="4,8,12", help="Run the paper's method at each size, and plot it.")
    ] = "",
    denoiser: options.Denoiser = "tv",
    jobs: options.Jobs = None,
) -> None:
    """Score detectors on photos of known truth.

    A set is the Realistic Tampering Dataset or Columbia as distributed, or a folder with forged/ and masks/,
    authentic/, or all three.
    """
    from grainscope.evaluation import scoring, tables
    from grainscope.evaluation.figures import write_figures
    from grainscope.evaluation.outputs import prepare
    from grainscope.evaluation.sets import read_sets

    sizes = [size.strip() for size in block_sizes.split(",") if size.strip()]
    if not all(size.isdecimal() for size in sizes):
        raise SettingsError(f"The block sizes must be whole numbers, such as 4,8,12, not {block_sizes!r}.")
    methods = scoring.methods(options.settings_from(detectors, denoiser=denoiser), sorted(set(map(int, sizes))))
    truth_sets = read_sets(sets)
    prepare(
        out,
        "evaluation.json",
        {"summary", "photos"},
        "summary.txt",
        "summary.csv",
        "photos.csv",
        "*-stages.png",
        "*-block-sizes.png",
    )
    with progress_bar("Evaluating") as progress:
        evaluation = scoring.evaluate(truth_sets, methods, jobs, progress)
    tables.write_tables(evaluation, out)
    for line in tables.text_table(evaluation.summaries()):
        say(line)
    write_figures(evaluation, out)
    for problem in evaluation.problems:
        complain(problem)
    note(f"The tables and figures are in {out}.")
    raise typer.Exit(int(bool(evaluation.problems)))
