"""What a study is: a module with a function `run(collection, progress) -> Report`, listed in `STUDIES`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from grainscope.evaluation.studies.collection import Collection
from grainscope.runtime.work import Progress

STUDIES = {
    "calibration": "calibration.study",
    "generator": "generator",
    "watermarks": "watermarks",
    "camera": "camera",
    "sensor": "sensor",
    "signatures": "signatures",
    "origins": "origins",
    "versions": "versions",
    "other_files": "other_files",
    "video": "video",
}


@dataclass(frozen=True)
class Report:
    tables: Mapping[str, Any]
    """JSON values, or the text of one, by the name under which `runtime.shipped.shipped_table` reads them."""
    lines: Sequence[str] = ()
    """Figures for the docs, beyond those in the tables."""

    def write(self, folder: Path) -> None:
        for name, table in self.tables.items():
            text = table if isinstance(table, str) else _as_json(table)
            (folder / f"{name}.json").write_text(text, encoding="utf-8", newline="\n")


def run_study(name: str, collection: Collection, progress: Progress) -> Report:
    report: Report = import_module(f"{__package__}.{STUDIES[name]}").run(collection, progress)
    return report


def tally(outcomes: Iterable[object]) -> list[int]:
    """How many are true, and how many there are: the form in which a table holds a `Tally`."""
    held = [bool(each) for each in outcomes]
    return [sum(held), len(held)]


def _as_json(table: Any) -> str:
    """With each list of numbers on one line."""
    return (
        re.sub(r"\[[-\d.,e\s]+\]", lambda found: json.dumps(json.loads(found[0])), json.dumps(table, indent=1)) + "\n"
    )
