"""Options that several commands share."""

from typing import Annotated

import typer

from grainscope.detectors import NAMES
from grainscope.errors import SettingsError
from grainscope.settings import Settings

DEFAULT_DETECTORS = ",".join(Settings().detectors)

Detectors = Annotated[str, typer.Option(metavar="A,B", help=f"The tests to run, from: {', '.join(NAMES)}.")]
BlockSize = Annotated[
    str, typer.Option(metavar="N|auto", help="Block side in the paper's stages; auto follows the pattern's period.")
]
Denoiser = Annotated[
    str,
    typer.Option(metavar="NAME|auto", help="tv, wavelet or bilateral, with optional settings, for the paper's stages."),
]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Photos at a time. By default, one for each core.")]


def settings_from(detectors: str = DEFAULT_DETECTORS, block_size: str = "auto", denoiser: str = "tv") -> Settings:
    """Checked settings from the options as typed."""
    from grainscope.analysis import check

    block_size = block_size.strip().lower()
    if block_size != "auto" and not block_size.isdecimal():
        raise SettingsError(f"The block size must be a whole number or auto, not {block_size!r}.")
    names = dict.fromkeys(name.strip().lower() for name in detectors.split(",") if name.strip())
    settings = Settings(tuple(names), None if block_size == "auto" else int(block_size), denoiser)
    check(settings)
    return settings
