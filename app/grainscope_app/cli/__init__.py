"""The command line. Command modules import the library inside their functions, so that `--help` is quick."""

import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Annotated

import typer

from grainscope import __version__
from grainscope.errors import GrainscopeError, SettingsError
from grainscope.runtime.outputs import tidy_endings
from grainscope.runtime.process import tune_for_one_command
from grainscope_app.cli import (
    analyze,
    camera,
    case,
    demo,
    error_rates,
    evaluate,
    inspect,
    select_denoiser,
    selftest,
    versions,
    window,
)
from grainscope_app.cli.options import summary_of
from grainscope_app.cli.terminal import complain, say, write_utf8
from grainscope_app.cli.wildcards import expanded

app = typer.Typer(
    help="Shows where a photo's camera traces are inconsistent. With no command, or with a case or images, "
    "it opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "window": window.window,
    "demo": demo.demo,
    "analyze": analyze.analyze,
    "inspect": inspect.inspect,
    "compare": versions.compare,
    "versions": versions.versions,
    "learn-origin": inspect.learn_origin,
    "evaluate": evaluate.evaluate,
    "error-rates": error_rates.error_rates,
    "select-denoiser": select_denoiser.select_denoiser,
    "selftest": selftest.selftest,
}
_GROUPS = {"case": case.app, "camera": camera.app}
for _name, _command in _COMMANDS.items():
    app.command(_name, short_help=summary_of(_command))(_command)
for _name, _group in _GROUPS.items():
    app.add_typer(_group, name=_name, short_help=str(_group.info.help))


@app.callback(invoke_without_command=True)
def _before_any_command(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    if version:
        say(f"Grainscope {__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> int:
    """Run one command. Returns 0 when the work was done, 1 when a file or a check failed, 2 for a wrong call."""
    # Work is spread over threads of our own; more inside each matrix product would only fight them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    own_process = arguments is None
    if arguments is None:
        arguments = expanded(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]
    write_utf8()
    if not arguments or arguments[0] not in {*_COMMANDS, *_GROUPS, "-h", "--help", "--version"}:
        arguments = ["window", *arguments]
    if own_process and arguments[0] != "window":
        tune_for_one_command()
    try:
        with nullcontext() if arguments[0] == "window" else tidy_endings():
            return int(app(arguments, prog_name="grainscope", standalone_mode=False) or 0)
    except SystemExit as ending:  # The reader of a pipe has gone.
        return int(ending.code or 0)
    except typer.TyperException as error:
        complain(f"{error.format_message().removesuffix('.')}. See --help.".replace("?.", "?"))
        return error.exit_code
    except typer.Abort:
        return 1
    except GrainscopeError as error:
        complain(str(error))
        return 2 if isinstance(error, SettingsError) else 1
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}.")
        return 1
