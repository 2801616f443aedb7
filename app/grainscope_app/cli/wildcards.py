"""`*.jpg` on Windows, whose shells leave it to each program."""

from collections.abc import Iterable
from glob import glob


def expanded(arguments: Iterable[str]) -> list[str]:
    """Each pattern that matches is replaced by its files, in order of name. All else stays as it was typed.

    Only `*` and `?` count, which no file name on Windows can hold: `IMG[1].jpg` is a name. Click's expansion would
    read that as a pattern, and would also replace `%PATH%` and `~` in the text of a note.
    """
    return [each for argument in arguments for each in _matches(argument) or [argument]]


def _matches(argument: str) -> list[str]:
    if argument.startswith("-") or not ("*" in argument or "?" in argument):
        return []
    return sorted(glob(argument.replace("[", "[[]")))  # noqa: PTH207  `Path.glob` takes no absolute pattern.
