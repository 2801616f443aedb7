"""`grainscope [CASE | IMAGE...]`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from grainscope.errors import GrainscopeError, SettingsError


def has_display() -> bool:
    """Whether a window can be opened. Without this check Qt would abort the process."""
    if sys.platform in ("win32", "darwin"):
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def window(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[CASE | IMAGE...]", help="A case, or photos and folders to examine.")
    ] = None,
) -> None:
    """Open the window. The word `window` may be left out."""
    for path in paths or ():
        if not path.exists():
            raise SettingsError(f"{path} is not a file, a folder or a command. See grainscope --help.")
    if not has_display():
        raise GrainscopeError("There is no display to open a window on. For the commands, see grainscope --help.")
    try:
        from grainscope_app.window.launch import open_window
    except ImportError as error:
        raise GrainscopeError(f"The window cannot start, because a library is missing: {error}") from error
    raise typer.Exit(open_window(paths or ()))
