"""What a report may not show of each photo."""

from grainscope.case import Box, Case


class Redactions:
    def __init__(self, case: Case) -> None:
        self._case = case

    def of(self, exhibit: int) -> tuple[Box, ...]:
        return self._case.reporting.redactions(exhibit)
