"""`grainscope select-denoiser`."""

from pathlib import Path
from typing import Annotated

import typer

from grainscope.errors import GrainscopeError
from grainscope_app.cli import options
from grainscope_app.cli.terminal import complain, note, progress_bar, say


def select_denoiser(
    sources: options.Photos,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets the tables and the plot.")],
) -> None:
    """Sweep the settings of three denoisers, to find the one whose residual best shows the camera's pattern."""
    from grainscope.evaluation import denoiser_study
    from grainscope.evaluation.outputs import prepare

    paths = list(dict.fromkeys(options.photos_in(sources)))
    prepare(out, "selection.json", {"selected", "best"}, "best.csv", "sweep.csv", "sweep.png")
    sweeps = {}
    for number, path in enumerate(paths, 1):
        try:
            with progress_bar(f"{path.name} ({number} of {len(paths)})") as progress:
                sweeps[path] = denoiser_study.sweep_file(path, progress)
        except GrainscopeError as error:
            complain(f"{path}: {error}")
    if sweeps:
        denoiser_study.write_study(sweeps, out)
        for line in denoiser_study.text_table(denoiser_study.averaged(list(sweeps.values()))):
            say(line)
        note(f"Any of these can be given to --denoiser. The tables and the plot are in {out}.")
    raise typer.Exit(int(len(sweeps) < len(paths)))
