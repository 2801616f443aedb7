"""What the commands print. Names and metadata pass through here, so they cannot drive the terminal."""

import ctypes
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from grainscope.runtime.text import visible
from grainscope.runtime.work import Progress

_ERROR_ICON = 0x10


def write_utf8() -> None:
    """Output to a file or a pipe is UTF-8 everywhere. Windows would use a code page that lacks most scripts.

    A terminal keeps its own encoding, and spells out what that lacks.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def say(line: str) -> None:
    """One line of the result, on standard output."""
    print(visible(line))


def note(line: str) -> None:
    """One line of progress, on standard error."""
    print(visible(line), file=sys.stderr)


def complain(message: str) -> None:
    note(f"grainscope: {message}")
    if sys.platform == "win32" and sys.stderr is None:  # Started from the Start menu, it has no console.
        ctypes.windll.user32.MessageBoxW(None, visible(message), "Grainscope", _ERROR_ICON)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal. It sways until there is a share to show."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import BarColumn, TaskProgressColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    with Bar(
        *("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        disable=not _is_terminal(sys.stderr),
        redirect_stdout=_is_terminal(sys.stdout),  # Results appear above the bar, unless they go to a file.
    ) as bar:
        task = bar.add_task(escape(visible(title)), total=None)
        yield lambda share: bar.update(task, completed=share, total=1 if share else None)


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
