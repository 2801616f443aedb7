"""`grainscope selftest`."""

import os
import sys
from functools import partial
from pathlib import Path

import typer

from grainscope_app.cli.terminal import say
from grainscope_app.cli.window import has_display


def selftest() -> None:
    """Check this installation against known answers, and print a validation record."""
    from tempfile import TemporaryDirectory

    from grainscope.selftest import casework, decoders, detectors, examinations, intake
    from grainscope.selftest.record import Check, validate

    with TemporaryDirectory(prefix="grainscope-selftest-") as scratch:
        case = Path(scratch, "case")
        checks = [
            *decoders.checks(),
            *intake.checks(),
            *detectors.checks(),
            *examinations.checks(),
            *casework.checks(case),
            Check("window", partial(_window, case)),
        ]
        passed = validate(checks, _write)
    raise typer.Exit(int(not passed))


def _write(line: str) -> None:
    say(line)
    sys.stdout.flush()


def _window(case: Path) -> tuple[bool, str]:
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from grainscope_app.window.selfcheck import check_window

    return check_window(case)
