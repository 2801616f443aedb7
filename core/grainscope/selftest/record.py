"""The validation record."""

import platform
import sys
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from grainscope.runtime.version import versions


class Check(NamedTuple):
    name: str
    run: Callable[[], tuple[bool, str]]
    """Returns whether the answer was the known one, and what was observed and expected."""


def validate(checks: Iterable[Check], write: Callable[[str], None]) -> bool:
    """Write the record line by line, so that a crash shows where it happened. True if every check passed."""
    for line in _heading():
        write(line)
    verdicts = []
    for check in checks:
        try:
            passed, observed = check.run()
        except Exception as error:  # A missing library must not hide the other results.
            passed, observed = False, f"{type(error).__name__}: {error}"
        verdicts.append(passed)
        write(f"{'pass' if passed else 'FAIL'}  {check.name:20}{observed}")
    write("")
    write("These checks use generated photos. They show that this installation works as it was built to;")
    write("they do not measure how often the tests are wrong on real photos.")
    write("")
    write(f"Result: {sum(verdicts)} passed, {verdicts.count(False)} failed")
    return all(verdicts)


def _heading() -> list[str]:
    libraries = versions()
    facts = {
        "Grainscope": libraries["grainscope"] + " (bundle)" * getattr(sys, "frozen", False),
        "Time": datetime.now().astimezone().isoformat(" ", "seconds"),
        "Computer": platform.node(),
        "System": platform.platform(),
        **{name: version for name, version in libraries.items() if name != "grainscope"},
    }
    return ["Grainscope validation record", "", *(f"{name:26}{fact}" for name, fact in facts.items()), ""]
