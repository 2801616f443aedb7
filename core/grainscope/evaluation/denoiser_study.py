"""The paper's Table 1 and Figure 2, for any photos."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grainscope.errors import GrainscopeError
from grainscope.methods.paper.denoisers import WAVELET_FAMILIES
from grainscope.methods.paper.selection import SIGMAS, Trial, best, sweep
from grainscope.photo import read_photo
from grainscope.render.panels import save_figure
from grainscope.runtime.tables import aligned, write_csv
from grainscope.runtime.work import Progress

_ALGORITHMS = ("wavelet", "tv", "bilateral")


def sweep_file(path: Path, progress: Progress) -> list[Trial]:
    trials = sweep(read_photo(path), SIGMAS, progress)
    if not trials:
        raise GrainscopeError("The photo is too small, blank or clipped to compare denoisers on.")
    return trials


def averaged(sweeps: Sequence[list[Trial]]) -> list[Trial]:
    """Each setting's mean over the photos."""
    return [
        Trial(same[0].denoiser, fmean(each.rho for each in same), fmean(each.typical for each in same))
        for same in zip(*sweeps, strict=True)
    ]


def text_table(trials: list[Trial]) -> list[str]:
    rows = [(row["denoiser"], f"{row['rho']:.3f}", "selected" * row["selected"]) for row in _winners(trials)]
    return aligned([("best settings of each algorithm", "rho", ""), *rows], labels=1)


def write_study(sweeps: dict[Path, list[Trial]], folder: Path) -> None:
    """Write `best.csv` (Table 1), `sweep.png` (Figure 2), `sweep.csv`, and `selection.json` with each photo's own."""
    trials = averaged(list(sweeps.values()))
    write_csv(_winners(trials), folder / "best.csv")
    write_csv([_row(trial) for trial in trials], folder / "sweep.csv")
    record = {
        "selected": str(best(trials).denoiser),
        "best": _winners(trials),
        "photos": [{"file": str(path), "best": _winners(own)} for path, own in sweeps.items()],
    }
    (folder / "selection.json").write_text(json.dumps(record, indent=1), encoding="utf-8")
    _plot(trials, folder / "sweep.png")


def _row(trial: Trial) -> dict[str, Any]:
    return {
        "algorithm": trial.denoiser.name,
        "denoiser": str(trial.denoiser),
        "rho": round(trial.rho, 4),
        "median_residual": round(trial.typical, 4),
        "usable": trial.usable,
    }


def _winners(trials: list[Trial]) -> list[dict[str, Any]]:
    winners = [best(_of(trials, name)) for name in _ALGORITHMS]
    return [_row(winner) | {"selected": winner is best(trials)} for winner in winners]


def _of(trials: list[Trial], name: str) -> list[Trial]:
    return [trial for trial in trials if trial.denoiser.name == name]


def _plot(trials: list[Trial], path: Path) -> None:
    figure = Figure((14, 7), layout="constrained")
    *wavelets, tv, bilateral = figure.subplots(2, 4, sharey=True).flat
    for axes, family in zip(wavelets, WAVELET_FAMILIES, strict=True):
        own = [trial for trial in _of(trials, "wavelet") if trial.denoiser.settings["family"] == family]
        _curves(axes, f"wavelet {family}", own, "sigma", "levels")
    _curves(tv, "total variation", _of(trials, "tv"), "weight")
    tv.set_xscale("log")
    _curves(bilateral, "bilateral", _of(trials, "bilateral"), "sigma", "window")
    figure.supylabel("rho (sensed over interpolated pixels)")
    save_figure(figure, path)


def _curves(axes: Axes, title: str, trials: list[Trial], along: str, apart: str = "") -> None:
    """Rho against the setting `along`, with a curve for each value of the setting `apart`."""
    for value in dict.fromkeys(trial.denoiser.settings.get(apart) for trial in trials):
        own = [trial for trial in trials if trial.usable and trial.denoiser.settings.get(apart) == value]
        axes.plot([each.denoiser.settings[along] for each in own], [each.rho for each in own], label=str(value))
    axes.set(title=title, xlabel=along)
    axes.grid(alpha=0.3)
    if apart:
        axes.legend(title=apart, fontsize=8)
