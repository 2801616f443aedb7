"""What each kind of work adds to a report. Every module here defines one `Topic`, and is found by itself."""

import pkgutil
from collections.abc import Collection, Mapping
from importlib import import_module

from grainscope.case import Case, ReportChoices
from grainscope.report.blocks import Block
from grainscope.report.figures import Figures


class Topic:
    """Override what applies. A topic lives for one report, and says nothing where the case has nothing of its kind.

    A case may hold tens of thousands of exhibits: only `exhibit` and `provenance` may ask about them one by one.
    """

    order = 50
    """Lower comes first."""

    def __init__(self, case: Case, choices: ReportChoices) -> None:
        self.case = case
        self.choices = choices

    def cautions(self) -> list[str]:
        """What a reader of the summary alone must know of the whole case."""
        return []

    def received(self) -> list[Block]:
        """For the section on what was received, taken out and left out."""
        return []

    def provenance(self, exhibit: int) -> list[tuple[str, str]]:
        """Names and values for an exhibit's entry in that section."""
        return []

    def deciding(self, exhibit: int, figures: Figures) -> list[Block]:
        """For the statement: one figure of what was found in an exhibit that is set out in full, if anything was."""
        return []

    def exhibit(self, exhibit: int, figures: Figures) -> list[Block]:
        """For an exhibit that is set out in full; begin with a heading. Several threads may call it at once."""
        return []

    def whole_case(self, in_full: Collection[int]) -> list[Block]:
        """After the exhibits: what concerns no single one, or one that is not set out in full."""
        return []

    def reliability(self) -> list[Block]:
        """The measured error rates of the methods that the case used."""
        return []

    def methods(self) -> list[Block]:
        """Each method that the case used, in plain words, with its limits and references."""
        return []

    def glossary(self) -> Mapping[str, str]:
        return {}

    def appendix(self) -> list[Block]:
        """Long lists, which follow that of the exhibits."""
        return []


def topics_of(case: Case, choices: ReportChoices) -> list[Topic]:
    modules = [import_module(f"{__name__}.{each.name}").__name__ for each in pkgutil.iter_modules(__path__)]
    kinds = [kind for kind in Topic.__subclasses__() if kind.__module__ in modules]
    return [kind(case, choices) for kind in sorted(kinds, key=lambda kind: (kind.order, kind.__module__))]
