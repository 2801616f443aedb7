"""What a report may not show of each photo."""

from grainscope.case import Box, Case


class Redactions:
    def __init__(self, case: Case) -> None:
        self._case = case

    def of(self, exhibit: int) -> tuple[Box, ...]:
        return self._case.reporting.redactions(exhibit)

    def words(self, exhibit: int) -> str:
        return "Redacted areas are shown black in every figure." if self.of(exhibit) else ""
