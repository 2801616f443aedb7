"""Putting on record the files that an intake leaves out, each once, and listing them."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from grainscope.case.case import Case
from grainscope.case.exhibits.sources import LEFT_OUT, Sources
from grainscope.case.handover.exporting import exported
from grainscope.case.storage.ledger import Ledger, storable
from grainscope.intake.left_out import LeftOut
from grainscope.runtime.tables import csv_table
from grainscope.runtime.text import counted

_EXPORTED = ("name", "path", "source", "reason", "detail", "size", "sha256")


class LeftOutRecorder:
    """One serves one intake."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        earlier = Sources(ledger).left_out()
        self._total = len(earlier)
        self._recorded = set(map(hash, earlier))
        self.failures = Counter(each.source for each in earlier if each.reason.may_hide_pictures)
        """The sources that could not be looked into earlier, and have not failed again."""
        self.waiting: list[LeftOut] = []
        self._cleared: set[str] = set()

    def add(self, file: LeftOut) -> None:
        file = replace(file, source=storable(file.source), path=storable(file.path), detail=storable(file.detail))
        if not file.reason.may_hide_pictures:
            self.was_read(file.source)
        else:
            self.failures.pop(file.source, None)
            self._cleared.discard(file.source)
        if hash(file) not in self._recorded:
            self._recorded.add(hash(file))
            self.waiting.append(file)

    def was_read(self, source: str) -> None:
        if self.failures and (source := storable(source)) in self.failures:
            self._cleared.add(source)

    def write(self, finished: bool) -> None:
        """Only when the intake has `finished` is it known which earlier failures did not come again."""
        cleared = sorted(self._cleared) if finished else []
        if self.waiting or cleared:
            self._total += len(self.waiting) - sum(self.failures[each] for each in cleared)
            files = [
                [each.source, each.path, each.reason, each.detail, each.size, each.sha256] for each in self.waiting
            ]
            summary = [f"{counted(len(files), 'file')} left out"] if files else []
            summary += [f"{counted(len(cleared), 'file')} that failed earlier could be read"] if cleared else []
            body = {"files": files, "cleared": cleared, "total": self._total}
            self._ledger.revise(LEFT_OUT, uuid4().hex, body, "; ".join(summary))
            self.waiting = []


def left_out_json(files: Sequence[LeftOut]) -> str:
    return json.dumps([{name: getattr(each, name) for name in _EXPORTED} for each in files], indent=1)


def left_out_csv(files: Sequence[LeftOut]) -> str:
    return csv_table(_EXPORTED, ([getattr(each, name) for name in _EXPORTED] for each in files))


def export_left_out(case: Case, path: Path) -> None:
    """As CSV, with the mark by which spreadsheets know UTF-8."""
    files = Sources(case.ledger).left_out()
    summary = f"List of {counted(len(files), 'file')} left out exported as {path.name}"
    with exported(case, path, "list of files left out", summary) as file:
        file.write(left_out_csv(files).encode("utf-8-sig"))
