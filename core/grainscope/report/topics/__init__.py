"""What each examination adds to a report: one module here, named by its key, defines one `Topic`."""

import pkgutil
from collections.abc import Collection, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from grainscope.case.examinations import registry
from grainscope.report.blocks import Block
from grainscope.report.figures import Figures

if TYPE_CHECKING:
    from grainscope.report.case_facts import CaseFacts


class Topic:
    """Override what applies. A topic lives for one report, and says nothing where the case has nothing of its kind.

    A case may hold tens of thousands of exhibits: only `deciding`, `exhibit` and `provenance` may ask about one.
    """

    def __init__(self, known: "CaseFacts") -> None:
        self.known, self.case, self.choices = known, known.case, known.choices

    def cautions(self) -> list[str]:
        """What a reader of the statement alone must know of the whole case."""
        return []

    def by_chance(self) -> list[str]:
        """For the statement: how many false alarms to expect in a case of this size."""
        return []

    def annotated(self) -> Collection[int]:
        """The exhibits on which the examiner marked work for the report. They are set out in full by default."""
        return ()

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


def topics_of(known: "CaseFacts") -> list[Topic]:
    """In the order of the examinations, after any that belongs to none. An examination need not have a topic."""
    order = {each.key: number for number, each in enumerate(registry.EXAMINATIONS)}
    keys = sorted((each.name for each in pkgutil.iter_modules(__path__)), key=lambda key: order.get(key, -1))
    modules = [import_module(f"{__name__}.{key}").__name__ for key in keys]
    return [kind(known) for module in modules for kind in Topic.__subclasses__() if kind.__module__ == module]
