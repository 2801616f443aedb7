"""Arguments and options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from grainscope.errors import GrainscopeError, SettingsError
from grainscope.model.settings import Settings
from grainscope.registry import NAMES
from grainscope.runtime.process import load_numba_without_blas
from grainscope_app.cli.terminal import note

DEFAULT_DETECTORS = ",".join(Settings().detectors)

Photos = Annotated[list[Path], typer.Argument(metavar="IMAGE|FOLDER...", show_default=False)]
Detectors = Annotated[str, typer.Option(metavar="A,B", help=f"The tests to run, from: {', '.join(NAMES)}.")]
BlockSize = Annotated[
    str, typer.Option(metavar="N|auto", help="Block side in the paper's stages; auto follows the pattern's period.")
]
Denoiser = Annotated[
    str,
    typer.Option(metavar="NAME|auto", help="tv, wavelet or bilateral, with optional settings, for the paper's stages."),
]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Photos at a time. By default, one for each core.")]


def summary_of(command: Callable[..., None]) -> str:
    """Its docstring's first line, for the list of commands, which would otherwise cut it short."""
    return (command.__doc__ or "").partition("\n")[0]


def settings_from(detectors: str = DEFAULT_DETECTORS, block_size: str = "auto", denoiser: str = "tv") -> Settings:
    """Checked settings from the options as typed."""
    from grainscope.analysis import check

    block_size = block_size.strip().lower()
    if block_size != "auto" and not block_size.isdecimal():
        raise SettingsError(f"The block size must be a whole number or auto, not {block_size!r}.")
    names = dict.fromkeys(name.strip().lower() for name in detectors.split(",") if name.strip())
    settings = Settings(tuple(names), None if block_size == "auto" else int(block_size), denoiser)
    load_numba_without_blas()
    check(settings)
    return settings


def photos_in(sources: Iterable[Path]) -> list[Path]:
    """At least one photo, from files and folders as typed. Whatever is skipped is named."""
    from grainscope.photo import find_photos

    paths, skipped = find_photos(sources)
    for path in skipped:
        note(f"skipped, not an image: {path}")
    if not paths:
        raise GrainscopeError("No image was found.")
    return paths
